"""What a picture of a tree shows, before anything has a place: labels, weights and highlights."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from ...trees.annotation.notation import FullTree
from ...trees.labels import EMPTY_TAG, coindex
from ...trees.tree import Child

#: The characters that Unicode has as subscripts.
SUBSCRIPTS = dict(zip("0123456789aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))


@dataclass(eq=False)
class Node:
    """One label or word of a picture, with those below it."""

    text: str
    #: `phrase`, `tag`, `word` or `empty`.
    kind: str
    children: list[Node] = field(default_factory=list)
    #: Its share of the attention among its sisters, and whether it lies on the path to the head.
    weight: float | None = None
    is_head: bool = False
    is_marked: bool = False
    #: What a viewer shows when the pointer rests on it.
    note: str = ""
    #: Whether its only child holds all its words, under a triangle.
    is_folded: bool = False
    #: Where arrows from here point, each with the character at which its trace starts. That is 0
    #: but under a triangle, whose words may hold several traces.
    antecedents: dict[Node, int] = field(default_factory=dict)
    #: What the explorer's page needs to know of it. The SVG has these as `data-` attributes.
    data: dict[str, str] = field(default_factory=dict)

    def walk(self) -> Iterator[tuple[Node, Node | None]]:
        """Yield each node in pre-order, with its parent."""
        waiting: list[tuple[Node, Node | None]] = [(self, None)]
        while waiting:
            node, parent = waiting.pop()
            yield node, parent
            waiting += [(child, node) for child in reversed(node.children)]

    def leaves(self) -> list[Node]:
        """Return the nodes at the ends of its branches, left to right."""
        return [node for node, _ in self.walk() if not node.children]

    def arrows(self) -> list[tuple[Node, Node]]:
        """Return each trace at or below it, with its antecedent."""
        return [(node, target) for node, _ in self.walk() for target in node.antecedents]


#: The first phrase of a tree.
ROOT = Child(False, 0)


def nodes_of(
    shown: FullTree, attention: Sequence[Sequence[float]] | None = None
) -> dict[Child, Node]:
    """Return the node for each phrase and word of `shown.tree`. A word's is its tag, if it has one.

    attention: for each phrase of the plain tree, the weights of its children.
    """
    tree = shown.tree
    nodes = {Child(False, i): Node(phrase.label, "phrase") for i, phrase in enumerate(tree.phrases)}
    for number, (tag, word) in enumerate(zip(tree.tags, tree.words)):
        leaf = Node(word, "empty" if tag == EMPTY_TAG else "word")
        nodes[Child(True, number)] = Node(tag, "tag", [leaf]) if tag else leaf
    for number, children in enumerate(tree.children()):
        phrase = Child(False, number)
        nodes[phrase].children = [nodes[child] for child in children]
        if attention and phrase in shown.origins:
            spoken = [nodes[child] for child in children if child in shown.origins]
            weights = list(attention[shown.origins[phrase].number])
            for node, weight in zip(spoken, weights):
                node.weight = weight if len(spoken) > 1 else None
            head = spoken[weights.index(max(weights))]
            head.is_head = phrase == ROOT or nodes[phrase].is_head
            if head.kind == "tag":
                head.children[0].is_head = head.is_head
    bearers = {coindex(node.text): node for node in nodes.values() if node.kind == "phrase"}
    for node, _ in nodes[ROOT].walk():
        if node.kind == "empty" and (index := coindex(node.text)) and index in bearers:
            node.antecedents = {bearers[index]: 0}
    return nodes


def fold(root: Node, phrases: Collection[Node], *, arrows: bool = True) -> None:
    """Put the words of each of these phrases under a triangle.

    arrows: whether the arrows stay. Those of folded nodes then end at the triangle's words.
    """
    #: For each hidden node, the words that stand for it and where in them its text starts.
    stand_ins: dict[Node, tuple[Node, int]] = {}
    links = [(trace, target, trace.antecedents[target]) for trace, target in root.arrows()]
    for phrase in [node for node, _ in root.walk() if node in phrases]:
        if phrase not in stand_ins and phrase.children:
            leaves = phrase.leaves()
            words = Node(" ".join(leaf.text for leaf in leaves), "word", is_head=phrase.is_head)
            starts = dict(
                zip(leaves, accumulate((len(leaf.text) + 1 for leaf in leaves), initial=0))
            )
            stand_ins |= {node: (words, starts.get(node, 0)) for node, up in phrase.walk() if up}
            phrase.children, phrase.is_folded = [words], True
    for trace, target, place in links:
        del trace.antecedents[target]
        (start, offset), (end, _) = (stand_ins.get(node, (node, 0)) for node in (trace, target))
        if arrows and end.leaves() != [start]:
            start.antecedents[end] = offset + place
