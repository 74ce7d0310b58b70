"""From a tree as it is written in a treebank to one that a parser can learn."""

from __future__ import annotations

from itertools import count

from ..labels import ROOT_WRAPPERS, base_label, function_tags, without_indices
from ..tree import Phrase, Tree
from .empties import read_empties
from .presets import Preset

FALLBACK_ROOT = "X"


def clean_tree(tree: Tree, preset: Preset, *, keep_function_tags: bool = False) -> Tree | None:
    """Apply a preset and leave exactly one root phrase. `None` if no word is left."""
    shorten = without_indices if keep_function_tags else base_label
    words: list[str] = []
    tags: list[str] = []
    kept_before = [0]
    for leaf in preset.clean_leaves(zip(tree.tags, tree.words)):
        if leaf is not None:
            tags.append(shorten(leaf[0]))
            words.append(leaf[1])
        kept_before.append(len(words))
    if not words:
        return None

    phrases: list[Phrase] = []
    kept: list[int] = []
    for number, (label, start, end) in enumerate(tree.phrases):
        start, end = kept_before[start], kept_before[end]
        is_wrapper = (
            base_label(label) in ROOT_WRAPPERS and not phrases and end - start == len(words)
        )
        if start < end and preset.knows(label) and not is_wrapper:
            phrases.append(Phrase(shorten(label), start, end))
            kept.append(number)
    functions = [function_tags(tree.phrases[number].label) for number in kept]
    if not phrases or phrases[0].end - phrases[0].start < len(words):
        phrases.insert(0, Phrase(FALLBACK_ROOT, 0, len(words)))
        functions.insert(0, ())
    numbers = dict(zip(kept, count(len(phrases) - len(kept))))
    empties = read_empties(tree, preset, kept_before, numbers, len(phrases))
    tree = Tree(tuple(words), tuple(tags), tuple(phrases), tuple(functions), empties)
    for mend in preset.mends:
        tree = mend(tree)
    return tree
