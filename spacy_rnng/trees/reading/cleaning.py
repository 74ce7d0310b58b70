"""From a tree as it is written in a treebank to one that a parser can learn."""

from __future__ import annotations

from ..labels import ROOT_WRAPPERS, base_label, without_indices
from ..tree import Phrase, Tree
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
    for label, start, end in tree.phrases:
        start, end = kept_before[start], kept_before[end]
        category = base_label(label)
        is_wrapper = not label or (
            category in ROOT_WRAPPERS and not phrases and end - start == len(words)
        )
        is_known = preset.phrase_labels is None or category in preset.phrase_labels
        if start < end and is_known and not is_wrapper:
            phrases.append(Phrase(shorten(label), start, end))
    if not phrases or phrases[0].end - phrases[0].start < len(words):
        phrases.insert(0, Phrase(FALLBACK_ROOT, 0, len(words)))
    return Tree(tuple(words), tuple(tags), tuple(phrases))
