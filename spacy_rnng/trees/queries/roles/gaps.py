"""A tree with its empty nodes, and the words that each of them stands for."""

from __future__ import annotations

from ...linked import ADVERBIAL, WH_PHRASES, Node, link
from ...tree import Tree
from .clauses import modified_noun, subject

#: These mark where a phrase belongs. `*` and `*PRO*` share one that has a role of its own.
_MOVEMENTS = ("*T*", "*ICH*", "*RNR*", "*EXP*")


def link_with_gaps(tree: Tree) -> Node:
    """Return the root of the tree's nodes, with its empty nodes bound to their antecedents."""
    root = link(tree)
    nodes = sorted(root.phrases(), key=lambda phrase: phrase.number)
    added: dict[Node, list[Node]] = {}
    for empty in tree.empties or ():
        node = Node(empty.label).over(empty.position, empty.position)
        node.functions, node.kind = empty.functions, empty.kind
        added.setdefault(nodes[empty.parent], []).append(node)
        nodes.append(node)
    for parent, gaps in added.items():
        parent.adopt(sorted([*gaps, *parent.children], key=lambda node: node.start))
    for node, empty in zip(nodes[len(tree.phrases) :], tree.empties or ()):
        if empty.antecedent is not None:
            bind(node, nodes[empty.antecedent])
    return root


def add_gap(phrase: Node, label: str, place: int) -> Node:
    """Insert an empty node among the phrase's children, and return it."""
    gap = Node(label)
    phrase.adopt([*phrase.children[:place], gap, *phrase.children[place:]])
    return gap


def bind(gap: Node, antecedent: Node) -> None:
    """Point the gap at its antecedent. If that has moved, the gap is its home."""
    gap.antecedent = antecedent
    if gap.kind in _MOVEMENTS:
        antecedent.home = gap


def filler(node: Node | None) -> Node | None:
    """Return the node with words at the end of the chain, or `None` if it breaks or goes round."""
    seen = set()
    while node is not None and node not in seen:
        seen.add(node)
        if node.is_a(WH_PHRASES) and (noun := _relative_head(node)):
            node = noun
        elif not node.has_words:
            node = node.antecedent or next(reversed(node.children), None)
        else:
            # *It is hard to say*: the clause is what *it* stands for.
            clauses = (child.antecedent for child in node.children if child.kind == "*EXP*")
            moved = next(clauses, None) if node.is_a("NP") else None
            if moved is None or not moved.has_words:
                return node
            return moved
    return None


def _relative_head(pronoun: Node) -> Node | None:
    """What *which*, *in which*, *where* or a null relativiser refers to. Not *whose cat*."""
    clause = pronoun.parent
    is_bare = pronoun.end - pronoun.start <= 1 + pronoun.is_a("WHPP")
    if not is_bare or not clause.is_a("SBAR") or clause.serves("NOM"):
        return None
    while clause.parent.is_a("SBAR") and clause.parent is not clause:
        clause = clause.parent
    above = clause.home.parent
    if above.is_a("ADJP") and not pronoun.has_words:
        return subject(above)  # *It is easy to read.*
    is_cleft = clause.serves("CLF") or above.parent.serves("CLF")
    if is_cleft and not clause.serves(ADVERBIAL) and (focus := clause.parent.tagged("PRD")):
        return focus[0]  # *It was Ann who left.*
    return modified_noun(clause)
