"""A tree's base noun phrases: each noun with the words of its phrase that are no other phrase's."""

from __future__ import annotations

from ..linked import Node, link
from ..tree import Tree
from .coordination import conjuncts
from .function_words import CONJUNCTIONS, MARKS

#: `ADD` is a web or email address.
_NOUNS = "NN NNS NNP NNPS PRP WP WDT ADD NOUN PROPN PRON"
#: After the noun, these are no part of its chunk. `ADP` is a case marker such as Japanese は.
_AFTER_CHUNK = f"NP PP VP S SBAR RRC PRN ADP {MARKS}"


def base_noun_phrases(tree: Tree) -> list[tuple[int, int]]:
    """Return the range of words of each, from left to right. None lies inside another."""
    found, waiting = [], [link(tree)]
    while waiting:
        phrase = waiting.pop()
        rest = phrase.children
        if phrase.is_a("NP WHNP") and phrase.has(_NOUNS):
            noun = phrase.all(_NOUNS)[-1]
            later = (node.place for node in rest[noun.place :] if _ends_chunk(node))
            end = next(later, len(rest))
            first = next(node for node in rest if not node.is_a(f"{MARKS} {CONJUNCTIONS}"))
            found += _cut_at_conjunctions(phrase, first.start, rest[end - 1].end)
            rest = rest[end:]
        waiting += [child for child in rest if child.children]
    return sorted(found)


def _ends_chunk(node: Node) -> bool:
    """The hyphen of *check-in* does not."""
    return node.is_a(_AFTER_CHUNK) and not (node.is_a("HYPH") and node.sibling(1).word.isalnum())


def _cut_at_conjunctions(phrase: Node, start: int, end: int) -> list[tuple[int, int]]:
    """*The cats and dogs* are two chunks, but *salt and oil jars* is one."""
    parts = [part.nodes for part in conjuncts(phrase)]
    if not parts or parts[-1][-1].end != end or not all(p[-1].is_a(_NOUNS) for p in parts):
        return [(start, end)]
    return [(start, parts[0][-1].end), *((nodes[0].start, nodes[-1].end) for nodes in parts[1:])]
