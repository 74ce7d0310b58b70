"""Measures of the syntactic complexity of a sentence or a text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..labels import PUNCTUATION_TAGS, base_label
from ..parses import Parse
from ..tree import Tree
from .l2sca import count_structures, with_indices

_CLAUSES = ("S", "SINV", "SQ")
_SENTENCES = (*_CLAUSES, "SBAR", "SBARQ")


class Complexity(NamedTuple):
    """Punctuation counts in none of these. `docs/complexity.md` defines each."""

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
    is_word = [
        tag not in PUNCTUATION_TAGS if tag else any(map(str.isalnum, word))
        for tag, word in zip(tree.tags, tree.words)
    ]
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


def combine(sentences: Sequence[Complexity]) -> Complexity:
    """The measures of a text. Its means are over all its words."""
    if len(sentences) < 2:
        return sentences[0] if sentences else Complexity(0, 0, 0, 0.0, 0, 0.0, 0.0)
    words = sum(own.words for own in sentences)
    return Complexity(
        words,
        max(own.depth for own in sentences),
        sum(own.clauses for own in sentences),
        sum(own.mean_yngve * own.words for own in sentences) / (words or 1),
        max(own.max_yngve for own in sentences),
        sum(own.mean_frazier * own.words for own in sentences) / (words or 1),
        max(own.max_frazier for own in sentences),
    )


def describe_text(parses: Iterable[Parse]) -> dict[str, float]:
    """L2SCA's columns and then ours. Sentences that were too long to parse are only counted."""
    counts: Counter[str] = Counter()
    sentences, unparsed = [], 0
    for parse in parses:
        if parse.is_fallback:
            unparsed += 1
        else:
            counts.update(count_structures(parse.tree))
            sentences.append(measure(parse.tree))
    whole = combine(sentences)
    return with_indices(counts) | {
        "mean_depth": fmean([own.depth for own in sentences] or [0]),
        "max_depth": whole.depth,
        "mean_yngve": whole.mean_yngve,
        "max_yngve": whole.max_yngve,
        "mean_frazier": whole.mean_frazier,
        "max_frazier": whole.max_frazier,
        "unparsed": unparsed,
    }
