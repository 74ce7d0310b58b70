"""Measures of a sentence's syntactic complexity."""

from __future__ import annotations

from statistics import fmean
from typing import NamedTuple

from ..labels import PUNCTUATION_TAGS, base_label
from ..tree import Tree

_CLAUSES = ("S", "SINV", "SQ")
_SENTENCES = (*_CLAUSES, "SBAR", "SBARQ")


class Complexity(NamedTuple):
    """Punctuation counts in none of these. `docs/phrases.md` defines each."""

    words: int
    depth: int
    clauses: int
    mean_yngve: float
    max_yngve: int
    mean_frazier: float
    max_frazier: float


def clauses(tree: Tree) -> list[int]:
    """The clauses that have a verb of their own, and so do not merely join others."""
    return [
        number
        for number, (phrase, children) in enumerate(zip(tree.phrases, tree.children()))
        if base_label(phrase.label) in _CLAUSES
        and any(tree.label_of(child).startswith(("VP", "VB", "MD")) for child in children)
    ]


def measure(tree: Tree) -> Complexity:
    is_word = [tag not in PUNCTUATION_TAGS for tag in tree.tags]
    # For each phrase: how many are above it, and the Yngve and Frazier scores down to it.
    above = {0: (0, 0, 0.0)}
    scores = []
    for number, children in enumerate(tree.children()):
        kept = [own for own in children if any(is_word[slice(*tree.range_of(own))])]
        if not kept:
            continue
        depth, yngve, frazier = above[number]
        frazier += 1.5 if base_label(tree.phrases[number].label) in _SENTENCES else 1
        for place, child in enumerate(kept):
            own = depth + 1, yngve + len(kept) - 1 - place, 0.0 if place else frazier
            if child.is_word:
                scores.append(own)
            else:
                above[child.number] = own
    depths, yngves, fraziers = zip(*scores or [above[0]])
    counts = len(scores), max(depths), len(clauses(tree))
    return Complexity(*counts, fmean(yngves), max(yngves), fmean(fraziers), max(fraziers))
