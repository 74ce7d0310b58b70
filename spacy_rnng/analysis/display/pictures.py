"""A constituent as SVG, as LaTeX, and as the steps that build it."""

from __future__ import annotations

from typing import Any

import svgling.core
import svgwrite.text
from spacy.tokens import Span

from ...doc.lookup import find_phrase
from ...errors import InputError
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


def draw(phrase: Span, *, attention: bool = False) -> svgling.core.TreeLayout:
    """A picture that shows itself in a notebook, and has `saveas("tree.svg")`.

    attention: write the weights on the edges, and mark the path to the head.
    """
    parse = _parse_of(phrase)
    if extent(parse.tree)[0] > MAX_DEPTH:
        raise InputError(f"A picture holds at most {MAX_DEPTH} levels of phrases.")
    if attention and parse.attention is None:
        raise InputError('These trees have no attention. Parse with the setting "attention": true.')
    return draw_parse(parse if attention else Parse(parse.tree))


def draw_parse(parse: Parse) -> svgling.core.TreeLayout:
    tree, children = parse.tree, parse.tree.children()
    words = [[_printable(tag), _printable(word)] for tag, word in zip(tree.tags, tree.words)]
    phrases: list[list[Any]] = [[_printable(phrase.label)] for phrase in tree.phrases]
    for node, own in zip(phrases, children):
        node += [(words if child.is_word else phrases)[child.number] for child in own]
    layout = svgling.draw_tree(phrases[0], font_style="font-family: sans-serif;", font_size=14)
    # For each phrase: the way to it, and whether that is the way to the head.
    ways: dict[int, tuple[tuple[int, ...], bool]] = {0: ((), True)}
    for number, weights in enumerate(parse.attention or ()):
        way, leads_to_head = ways[number]
        for place, (child, weight) in enumerate(zip(children[number], weights)):
            is_head = leads_to_head and place == list(weights).index(max(weights))
            label = f"{weight:.2f}" if len(weights) > 1 else ""
            layout.set_edge_style((*way, place), _Weighted(label, is_head))
            if not child.is_word:
                ways[child.number] = (*way, place), is_head
    return layout


def to_latex(phrase: Span) -> str:
    """A `forest` environment, for the LaTeX package of that name."""
    tree, parts = _parse_of(phrase).tree, []
    for node in tree.walk():
        if node is None:
            parts.append("]")
            continue
        parts.append(f" [{_latex(tree.label_of(node))}")
        if node.is_word:
            parts.append(f" [{_latex(tree.words[node.number])}]]")
    return f"\\begin{{forest}}\n{''.join(parts)[1:]}\n\\end{{forest}}"


def trace(phrase: Span, *, generative: bool = False) -> str:
    """A table of the stack, the words and the action at each step, with SHIFT or with GEN."""
    header = "Stack", "Generated" if generative else "Buffer", "Action"
    rows = [header, *steps(_parse_of(phrase).tree, generative=generative)]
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


def _parse_of(phrase: Span) -> Parse:
    view, number = find_phrase(phrase)
    tree: Tree = view.parse.tree.part(Child(False, number))
    attention = view.parse.attention
    return Parse(tree, attention and attention[number : number + len(tree.phrases)])


def _printable(text: str) -> str:
    """XML cannot hold control characters."""
    return "".join(own if own.isprintable() else "\ufffd" for own in " ".join(text.split()))


def _latex(text: str) -> str:
    # The braces keep forest from reading commas, equals signs and square brackets.
    return f"{{{_printable(text).translate(_LATEX)}}}"
