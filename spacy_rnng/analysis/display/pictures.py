"""Trees as SVG, as LaTeX, and as the steps that build them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import svgling.core
import svgling.figure
import svgwrite.text

from ...doc.given import AnyTrees, parses_of
from ...errors import InputError
from ...io.texts import printable
from ...trees.notation import FullTree, full_tree
from ...trees.parses import Parse
from ...trees.transitions.steps import steps
from ...trees.tree import Child, Tree, extent

#: svgling recurses.
MAX_DEPTH = 150
_HEAD_COLOUR = "#c2410c"
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def draw(
    phrase: AnyTrees, *, attention: bool = False, functions: bool = False, traces: bool = False
) -> svgling.core.TreeLayout | Pictures:
    """A picture that shows itself in a notebook, and has `saveas("tree.svg")`.

    attention: write the weights on the edges, and mark the path to the head.
    functions: show the function tags, as in `NP-SBJ`.
    traces: show the empty elements and their indices.
    """
    pictures = []
    for parse in _parses(phrase):
        if attention and parse.attention is None and not parse.is_fallback:
            raise InputError(
                'These trees have no attention. Parse with the setting "attention": true.'
            )
        shown = _in_notation(parse, functions, traces)
        if extent(shown.tree)[0] > MAX_DEPTH:
            raise InputError(f"A picture holds at most {MAX_DEPTH} levels of phrases.")
        pictures.append(_layout(shown, parse.attention if attention else None))
    return pictures[0] if len(pictures) == 1 else Pictures(*pictures)


def draw_parse(parse: Parse) -> svgling.core.TreeLayout:
    return _layout(_in_notation(parse, False, False), parse.attention)


def to_latex(phrase: AnyTrees, *, functions: bool = False, traces: bool = False) -> str:
    """A `forest` environment for each tree, for the LaTeX package of that name.

    functions: show the function tags, as in `NP-SBJ`.
    traces: show the empty elements and their indices.
    """
    return "\n\n".join(
        _forest(_in_notation(own, functions, traces).tree) for own in _parses(phrase)
    )


def trace(phrase: AnyTrees, *, generative: bool = False) -> str:
    """A table of the stack, the words and the action at each step, with SHIFT or with GEN."""
    header = "Stack", "Generated" if generative else "Buffer", "Action"
    tables = ([header, *steps(own.tree, generative=generative)] for own in _parses(phrase))
    return "\n\n".join(map(_aligned, tables))


class Pictures(svgling.figure.RowByRow):
    """Several trees, one below the other."""

    def saveas(self, filename: str | Path, **options: Any) -> None:
        self.get_svg().saveas(filename, **options)


def _parses(given: AnyTrees) -> list[Parse]:
    if parses := [parse for parse, _ in parses_of(given)]:
        return parses
    raise InputError("There is no tree to show.")


def _in_notation(parse: Parse, functions: bool, traces: bool) -> FullTree:
    tree = parse.tree
    for name, is_lacking in [
        ("function tags", functions and tree.functions is None),
        ("traces", traces and tree.empties is None),
    ]:
        if is_lacking and not parse.is_fallback:
            raise InputError(f"These trees have no {name}. Parse with a model that has them.")
    empties = tree.empties or () if traces else ()
    if not functions:
        empties = tuple(own._replace(functions=()) for own in empties)
    return full_tree(
        replace(tree, functions=tree.functions if functions else None, empties=empties)
    )


def _layout(
    shown: FullTree, attention: Sequence[Sequence[float]] | None
) -> svgling.core.TreeLayout:
    (tree, origins), children = shown, shown.tree.children()
    words = [
        [printable(own) for own in (tag, word) if own] for tag, word in zip(tree.tags, tree.words)
    ]
    phrases: list[list[Any]] = [[printable(phrase.label)] for phrase in tree.phrases]
    for node, own in zip(phrases, children):
        node += [(words if child.is_word else phrases)[child.number] for child in own]
    layout = svgling.draw_tree(phrases[0], font_style="font-family: sans-serif;", font_size=14)
    # For each phrase that has words: the way to it, and whether that is the way to the head.
    ways: dict[int, tuple[tuple[int, ...], bool]] = {0: ((), True)}
    for number, own in enumerate(children):
        if not attention or number not in ways:
            continue
        way, leads_to_head = ways[number]
        weights = list(attention[origins[Child(False, number)].number])
        places = [place for place, child in enumerate(own) if child in origins]
        for place, weight in zip(places, weights):
            is_head = leads_to_head and place == places[weights.index(max(weights))]
            label = f"{weight:.2f}" if len(weights) > 1 else ""
            layout.set_edge_style((*way, place), _Weighted(label, is_head))
            if not own[place].is_word:
                ways[own[place].number] = (*way, place), is_head
    return layout


def _forest(tree: Tree) -> str:
    parts = []
    for node in tree.walk():
        if node is None:
            parts.append("]")
        elif not node.is_word:
            parts.append(f" [{_latex(tree.label_of(node))}")
        else:
            word, tag = f" [{_latex(tree.words[node.number])}]", tree.label_of(node)
            parts.append(f" [{_latex(tag)}{word}]" if tag else word)
    return f"\\begin{{forest}}\n{''.join(parts)[1:]}\n\\end{{forest}}"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class _Weighted(svgling.core.EdgeStyle):
    def __init__(self, label: str, is_head: bool) -> None:
        super().__init__(stroke=_HEAD_COLOUR if is_head else "#999", stroke_width=1 + is_head)
        self.label = label

    def draw(self, svg_parent: Any, tree_layout: Any, parent: Any, child: Any) -> None:
        super().draw(svg_parent, tree_layout, parent, child)
        x = svgling.core.perc(0.25 * 50 + 0.75 * (child.x + child.width / 2))
        top = tree_layout.y_distance(parent.depth, child.depth) + child.y
        place = x, svgling.core.em(top - 0.35, tree_layout.options)
        style = "font-size: 10px; paint-order: stroke; stroke: white; stroke-width: 3px"
        svg_parent.add(svgwrite.text.Text(self.label, place, text_anchor="middle", style=style))


def _latex(text: str) -> str:
    # The braces keep forest from reading commas, equals signs and square brackets.
    return f"{{{printable(text).translate(_LATEX)}}}"
