"""Trees as people also type them. Only the discriminative model may train on these."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from .tree import Phrase, Tree


def vary(tree: Tree, random: Random) -> Tree:
    """The tree in lower case, in capitals or without its final punctuation, or both."""
    draw = random.random()
    if draw < 0.5:
        tree = replace(tree, words=tuple(word.lower() for word in tree.words))
    elif draw < 0.7:
        tree = replace(tree, words=tuple(word.upper() for word in tree.words))
    if draw < 0.7 and random.random() < 0.5:
        return tree
    return _without_final_punctuation(tree)


def _without_final_punctuation(tree: Tree) -> Tree:
    last = len(tree.words) - 1
    if last == 0 or tree.tags[last] != ".":
        return tree
    phrases = [Phrase(label, start, min(end, last)) for label, start, end in tree.phrases]
    kept = tuple(phrase for phrase in phrases if phrase.start < phrase.end)
    return Tree(tree.words[:last], tree.tags[:last], kept)
