"""A tree as the page shows it: a picture with notes on its labels, and the same tree as text."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from spacy.glossary import GLOSSARY

from ....doc.queries.glossary import explain
from ....trees.annotation.notation import FullTree
from ....trees.labels import EMPTY_TAG, coindex, without_indices
from ....trees.parses import Parse
from ....trees.tree import Child
from ..diagram import ROOT, Node, fold, nodes_of
from ..latex import forest
from ..pictures import Picture, in_notation


def figure(
    parse: Parse,
    *,
    has_glossary: bool,
    weights: bool = False,
    functions: bool = False,
    traces: bool = False,
    arrows: bool = False,
    marked: Collection[int] = (),
    folded: Collection[str] = (),
) -> dict[str, Any]:
    """Return the tree's SVG, brackets and LaTeX, and the meanings of its labels.

    has_glossary: whether the labels are the Penn Treebank's, and the tags its or UD's.
    marked: the numbers of the phrases to highlight.
    folded: the phrases to put under triangles, each as `NP:0-2`.
    """
    shown = in_notation(parse, functions, traces)
    meanings = dict(sorted(_meanings(shown))) if has_glossary else {}
    nodes = nodes_of(shown, parse.attention if weights else None)
    for child, note in _notes(shown, parse, meanings):
        for node in [nodes[child], *(nodes[child].children if child.is_word else ())]:
            node.note, node.is_marked = note, not child.is_word and child.number in marked
    _identify(nodes, shown)
    keys = {
        nodes[child]: "{}:{}-{}".format(*parse.tree.phrases[origin.number])
        for child, origin in shown.origins.items()
        if not child.is_word
    }
    fold(nodes[ROOT], [node for node, key in keys.items() if key in folded], arrows=arrows)
    return {
        "svg": Picture([nodes[ROOT]]).get_svg().tostring(),
        "brackets": shown.tree.to_brackets(),
        "latex": forest(nodes[ROOT]),
        "meanings": list(meanings.items()),
    }


def percent(probability: float) -> str:
    """Return a probability in per cent, never rounded to impossible or to certain."""
    if probability < 0.001:
        return "< 0.1%"
    return "> 99.9%" if probability > 0.999 else f"{probability:.1%}"


def _identify(nodes: dict[Child, Node], shown: FullTree) -> None:
    """Give each node its number among the plain tree's phrases, words or empty elements."""
    for child, origin in shown.origins.items():
        nodes[child].data = {"tag" if child.is_word else "phrase": str(origin.number)}
        if child.is_word:
            nodes[child].leaves()[0].data = {"word": str(origin.number)}
    empties = (leaf for leaf in nodes[ROOT].leaves() if leaf.kind == "empty")
    for number, leaf in enumerate(empties):
        leaf.data = {"empty": str(number)}


def _meanings(shown: FullTree) -> Iterator[tuple[str, str]]:
    for node in filter(None, shown.tree.walk()):
        name = without_indices(_name(shown, node))
        # `explain` would take the parts of speech `ADV` and `PRP` for function tags.
        is_tag = node.is_word and node in shown.origins
        if meaning := GLOSSARY.get(name) if is_tag else explain(name):
            yield name, meaning.partition(" (English)")[0]


def _notes(shown: FullTree, parse: Parse, meanings: dict[str, str]) -> Iterator[tuple[Child, str]]:
    tree = shown.tree
    indexed = {coindex(phrase.label): Child(False, i) for i, phrase in enumerate(tree.phrases)}
    for node in filter(None, tree.walk()):
        name = _name(shown, node)
        meaning = meanings.get(without_indices(name))
        parts = [f"{name}: {meaning}."] if meaning else []
        origin = shown.origins.get(node)
        if node.is_word and not origin and (index := coindex(name)):
            target = indexed[index]
            spoken = (i for i in range(*tree.range_of(target)) if tree.tags[i] != EMPTY_TAG)
            words = " ".join(tree.words[i] for i in spoken)
            parts.append(f"It is linked to {tree.label_of(target)}{words and f', “{words}”'}.")
        if origin and not node.is_word and parse.confidence:
            parts.append(f"Confidence in this phrase: {percent(parse.confidence[origin.number])}.")
        yield node, " ".join(parts)


def _name(shown: FullTree, node: Child) -> str:
    """A phrase's label, a word's tag, or an empty element's kind."""
    label = shown.tree.label_of(node)
    return shown.tree.words[node.number] if label == EMPTY_TAG else label
