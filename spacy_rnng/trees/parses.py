"""What a search finds for one sentence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .measures import Reading
from .tree import Phrase, Tree


class Parse(NamedTuple):
    tree: Tree
    #: For each of the tree's phrases, one weight for each of its children.
    attention: Sequence[Sequence[float]] | None = None
    #: The natural log of p(words), with the trees summed out.
    lm_score: float | None = None
    #: Whether the tree is a flat stand-in for a sentence that was too long to parse.
    is_fallback: bool = False
    #: What each word cost a beam search.
    reading: Reading | None = None


def fallback(words: tuple[str, ...]) -> Parse:
    """One phrase `X` over all the words, each tagged `XX`."""
    tree = Tree(words, ("XX",) * len(words), (Phrase("X", 0, len(words)),))
    return Parse(tree, is_fallback=True)
