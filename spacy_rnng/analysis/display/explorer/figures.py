"""A tree as the page shows it: a picture with notes on its labels, and the same tree as text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any

from ....doc.queries.glossary import explain
from ....trees.annotation.notation import FullTree
from ....trees.labels import EMPTY_TAG, coindex, without_indices
from ....trees.parses import Parse
from ....trees.tree import Child
from ..layout import FONT_FAMILY, FONT_SIZE, lay_out
from ..pictures import forest, in_notation


def figure(
    parse: Parse,
    *,
    is_english: bool,
    weights: bool = False,
    functions: bool = False,
    traces: bool = False,
    marked: Collection[int] = (),
) -> dict[str, Any]:
    """The glossary is the Penn Treebank's, so another language's labels go unexplained."""
    shown = in_notation(parse, functions, traces)
    meanings = dict(sorted(_meanings(shown))) if is_english else {}
    notes = dict(_notes(shown, parse, meanings))
    layout = lay_out(shown, parse.attention if weights else None, notes=notes, marked=marked)
    drawing = layout.get_svg()
    # The page's security policy allows no `style` attribute.
    del drawing.attribs["style"]
    drawing.update({"font-family": FONT_FAMILY, "font-size": FONT_SIZE})
    return {
        "svg": drawing.tostring(),
        "brackets": shown.tree.to_brackets(),
        "latex": forest(shown.tree),
        "meanings": list(meanings.items()),
    }


def percent(probability: float) -> str:
    """Nothing that the model finds is impossible, or certain."""
    if probability < 0.001:
        return "< 0.1%"
    return "> 99.9%" if probability > 0.999 else f"{probability:.1%}"


def _meanings(shown: FullTree) -> Iterator[tuple[str, str]]:
    for node in filter(None, shown.tree.walk()):
        name = without_indices(_name(shown, node))
        if meaning := explain(name):
            # Here `PRP` can only be the part of speech, and `JJ` only the English one.
            yield name, re.split(r"; as a function tag| \(English\)", meaning)[0]


def _notes(shown: FullTree, parse: Parse, meanings: dict[str, str]) -> Iterator[tuple[Child, str]]:
    tree = shown.tree
    indexed = {coindex(own.label): Child(False, number) for number, own in enumerate(tree.phrases)}
    for node in filter(None, tree.walk()):
        name = _name(shown, node)
        meaning = meanings.get(without_indices(name))
        parts = [f"{name}: {meaning}."] if meaning else []
        origin = shown.origins.get(node)
        if node.is_word and not origin and (index := coindex(name)):
            target = indexed[index]
            spoken = (own for own in range(*tree.range_of(target)) if tree.tags[own] != EMPTY_TAG)
            words = " ".join(tree.words[own] for own in spoken)
            parts.append(f"It is linked to {tree.label_of(target)}{words and f', “{words}”'}.")
        if origin and not node.is_word and parse.confidence:
            parts.append(f"Confidence in this phrase: {percent(parse.confidence[origin.number])}.")
        yield node, " ".join(parts)


def _name(shown: FullTree, node: Child) -> str:
    """A phrase's label, a word's tag, or an empty element's kind."""
    label = shown.tree.label_of(node)
    return shown.tree.words[node.number] if label == EMPTY_TAG else label
