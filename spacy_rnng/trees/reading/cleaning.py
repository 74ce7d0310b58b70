"""From a tree as it is written in a treebank to one that a parser can learn."""

from __future__ import annotations

from itertools import count

from ..labels import ROOT_WRAPPERS, base_label, function_tags, without_indices
from ..tree import Phrase, Tree
from .empties import read_empties
from .presets import Preset
from .report import Report

FALLBACK_ROOT = "X"


def rewrite(tree: Tree, preset: Preset, report: Report) -> Tree:
    """The steps that act on the tree as it is written."""
    for step in preset.steps:
        if step.rewrite:
            # A rewrite that only marks leaves for its step is counted with those leaves.
            new = step.rewrite(tree)
            tree = new if step.clean_leaf else _noting(step.name, tree, new, report)
    return tree


def clean_tree(
    tree: Tree, preset: Preset, *, keep_function_tags: bool = False, report: Report | None = None
) -> Tree | None:
    """Apply a preset and leave exactly one root phrase. `None` if no word is left."""
    report = report or Report()
    tree = rewrite(tree, preset, report)
    report.add_written(tree, preset.steps)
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
        report.note("no words left", "dropped", "tree")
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
        elif start < end and base_label(label) not in ROOT_WRAPPERS:
            report.note("penn-labels", "dropped", "phrase", base_label(label))
    functions = [function_tags(tree.phrases[number].label) for number in kept]
    if not phrases or phrases[0].end - phrases[0].start < len(words):
        phrases.insert(0, Phrase(FALLBACK_ROOT, 0, len(words)))
        functions.insert(0, ())
        report.note("no single root", f"put {FALLBACK_ROOT} over", "tree")
    numbers = dict(zip(kept, count(len(phrases) - len(kept))))
    empties = read_empties(tree, preset, kept_before, numbers, len(phrases))
    tree = Tree(tuple(words), tuple(tags), tuple(phrases), tuple(functions), empties)
    for step in preset.steps:
        if step.mend:
            tree = _noting(step.name, tree, step.mend(tree), report)
    report.add_cleaned(tree)
    return tree


def _noting(step: str, old: Tree, new: Tree, report: Report) -> Tree:
    if new is not old and new != old:
        report.note(step, "changed", "tree")
    return new
