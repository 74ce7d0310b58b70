"""A sentence as words with heads, and the two changes that it needs before it can have phrases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

#: The head of the word that has none.
ROOT = -1
# fmt: off
RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound",
    "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat",
    "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
    "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
})
# fmt: on


class Word(NamedTuple):
    """A word of a UD sentence. `head` is another word's place in the sentence, or `ROOT`."""

    text: str
    #: A UPOS tag, such as `NOUN`.
    tag: str
    head: int
    #: A relation with any subtype, such as `acl:relcl`.
    relation: str
    #: Such as `PronType=Rel`, with one value in each.
    features: frozenset[str] = frozenset()
    #: Whether a space follows it in the text.
    has_space: bool = True
    #: Whether its arc crossed another, so that `head` is a word above its true head.
    is_lifted: bool = False


class NoTree(ValueError):
    """A sentence's dependencies make no tree. The message completes "the sentence ..."."""


def text_of(words: Sequence[Word]) -> str:
    """Return the words as they stand in text, each with any space after it."""
    return "".join(word.text + " " * word.has_space for word in words)


def read_features(column: str) -> frozenset[str]:
    """Return `PronType=Int,Rel|Case=Nom` as three features."""
    pairs = (feature.partition("=") for feature in column.split("|"))
    return frozenset(
        f"{key}={value}" for key, _, values in pairs for value in values.split(",") if value
    )


def depth_first(words: Sequence[Word]) -> list[int]:
    """Return the words' places, each followed by all that are below it.

    Raises `NoTree` unless the heads make one tree.
    """
    below: dict[int, list[int]] = {place: [] for place in range(ROOT, len(words))}
    for place, word in enumerate(words):
        if word.head not in below:
            raise NoTree("has a head that is none of its words")
        below[word.head].append(place)
    waiting, order = below[ROOT], []
    if len(waiting) > 1:
        raise NoTree(f"has {len(waiting)} words without a head, but may have only one")
    while waiting:
        order.append(waiting.pop())
        waiting += below[order[-1]]
    if len(order) < len(words):
        raise NoTree("has heads that go round in a circle")
    return order


def join(words: Sequence[Word], contractions: Sequence[tuple[range, str]]) -> list[Word]:
    """Return the sentence with each range of words as the one word whose text is given with it.

    That word takes the place of its highest part, and of an adposition before an article: German
    *zum* is the preposition *zu*, and Spanish *dámelo* the verb *da*.
    """
    depths = {ROOT: 0}
    for place in depth_first(words):
        depths[place] = depths[words[place].head] + 1
    groups = {parts.start: (parts, text) for parts, text in contractions}
    joined: list[Word] = []
    numbers = {ROOT: ROOT}
    for place, word in enumerate(words):
        if place not in numbers:
            parts, text = groups.get(place, (range(place, place + 1), word.text))
            numbers |= dict.fromkeys(parts, len(joined))
            highest = min(parts, key=lambda part: (depths[part], words[part].relation == "det"))
            joined.append(words[highest]._replace(text=text, has_space=words[parts[-1]].has_space))
    return [word._replace(head=numbers[word.head]) for word in joined]


def lift_crossing_arcs(words: Sequence[Word]) -> list[Word]:
    """Return the sentence without crossing arcs, much as in Nivre and Nilsson 2005.

    From the bottom up, each word takes the finished subtrees beside it that lie below it. A
    dependent that is cut off from its head is thus left for the lowest word that can reach it.
    """
    order, lifted = depth_first(words), list(words)
    ranks = {place: rank for rank, place in enumerate(order)}
    sizes = [1] * len(words)
    # For the first and last word of each finished subtree: its top word and its other end.
    edges: dict[int, tuple[int, int]] = {}
    for head in reversed(order):
        ends = []
        for step in (-1, 1):
            end = head
            while end + step in edges:
                top, far_end = edges[end + step]
                if not 0 < ranks[top] - ranks[head] < sizes[head]:
                    break
                if words[top].head != head:
                    lifted[top] = words[top]._replace(head=head, is_lifted=True)
                end = far_end
            ends.append(end)
        first, last = ends
        edges[first], edges[last] = (head, last), (head, first)
        if words[head].head != ROOT:
            sizes[words[head].head] += sizes[head]
    return lifted
