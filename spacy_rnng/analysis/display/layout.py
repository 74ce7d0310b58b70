"""A tree laid out by svgling, with room for every label."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import svgling.core
from svgling.core import em, perc
from svgwrite import Drawing
from svgwrite.container import SVG
from svgwrite.shapes import Line, Rect
from svgwrite.text import Text

from ...errors import InputError
from ...io.texts import printable
from ...trees.annotation.notation import FullTree
from ...trees.labels import EMPTY_TAG
from ...trees.tree import Child, extent

#: svgling recurses.
MAX_DEPTH = 150
FONT_FAMILY, FONT_SIZE = "sans-serif", 14
# The legends of the explorer's page.css have these colours too.
_COLOURS = {"phrase": "#1e3a8a", "tag": "#5b6472", "word": "#111111", "empty": "#7e22ce"}
_EDGE, _HEAD, _MARK, _MARK_FILL = "#8b93a1", "#c2410c", "#047857", "#bbf7d0"
# In ems. The narrowest node still has room for the weight above it.
_PADDING, _NARROWEST = 0.7, 2.2


def lay_out(
    shown: FullTree,
    attention: Sequence[Sequence[float]] | None = None,
    *,
    notes: Mapping[Child, str] | None = None,
    marked: Collection[int] = (),
) -> svgling.core.TreeLayout:
    """`attention` follows the plain tree. The rest is numbered as in `shown.tree`.

    notes: what a viewer shows when the pointer rests on a node.
    marked: the phrases to highlight.
    """
    tree, children, notes = shown.tree, shown.tree.children(), notes or {}
    if extent(tree)[0] > MAX_DEPTH:
        raise InputError(f"A picture holds at most {MAX_DEPTH} levels of phrases.")
    weights, path = _attended(shown, attention)
    nodes: dict[Child, list[Any]] = {}
    for number, phrase in enumerate(tree.phrases):
        node = Child(False, number)
        nodes[node] = [_Label.of(phrase.label, "phrase", notes.get(node), number in marked)]
    for number, (tag, word) in enumerate(zip(tree.tags, tree.words)):
        node = Child(True, number)
        leaf = _Label.of(word, "empty" if tag == EMPTY_TAG else "word", notes.get(node))
        leaf.colour = _HEAD if node in path else leaf.colour
        nodes[node] = [_Label.of(tag, "tag", notes.get(node)), leaf] if tag else [leaf]
    for number, own in enumerate(children):
        nodes[Child(False, number)] += map(nodes.__getitem__, own)

    options = svgling.core.TreeOptions(
        font_style=f"font-family: {FONT_FAMILY};",
        font_size=FONT_SIZE,
        distance_to_daughter=2.4 if weights else 1.7,
        tree_split=_split,
    )
    layout = _Layout(nodes[Child(False, 0)], options)
    ways: dict[Child, tuple[int, ...]] = {Child(False, 0): ()}
    for number, own in enumerate(children):
        for place, child in enumerate(own):
            way = ways[child] = (*ways[Child(False, number)], place)
            colour = _MARK if number in marked else _HEAD if child in path else _EDGE
            layout.set_edge_style(way, _Edge(colour, weights.get(child)))
            if child.is_word and tree.tags[child.number]:
                layout.set_edge_style((*way, 0), _Edge(_EDGE))
    return layout


def _attended(
    shown: FullTree, attention: Sequence[Sequence[float]] | None
) -> tuple[dict[Child, float], set[Child]]:
    """The weight of each node that has sisters, and the nodes on the way to the head."""
    weights: dict[Child, float] = {}
    path = {Child(False, 0)}
    for number, children in enumerate(shown.tree.children()):
        parent = Child(False, number)
        if attention and parent in shown.origins:
            spoken = (child for child in children if child in shown.origins)
            own = dict(zip(spoken, attention[shown.origins[parent].number]))
            weights |= own if len(own) > 1 else {}
            if parent in path:
                path.add(max(own, key=own.__getitem__))
    return weights, path


class _Label(str):
    """A string, so that the layout's `tree` still prints as plain lists."""

    kind: str
    colour: str
    note: str | None
    is_marked: bool

    @classmethod
    def of(cls, text: str, kind: str, note: str | None, is_marked: bool = False) -> _Label:
        label = cls(printable(text))
        label.kind, label.colour, label.is_marked = kind, _COLOURS[kind], is_marked
        label.note = note and printable(note)
        return label

    def build(self, options: svgling.core.TreeOptions) -> svgling.core.NodePos:
        width, box = sum(map(_advance, self)) + _PADDING, SVG(x=0, y=0, width="100%")
        if self.note:
            box.set_desc(self.note)
        if self.is_marked:
            size = em(width, options), em(1.3, options)
            centred = f"translate({options.em_to_px(-width / 2):g})"
            box.add(Rect(("50%", 0), size, rx=4, transform=centred, fill=_MARK_FILL, class_="mark"))
        paint = {"fill": options.text_color or self.colour, "stroke": options.text_stroke}
        place = "50%", em(1, options)
        box.add(Text(str(self), place, text_anchor="middle", class_=self.kind, **paint))
        width = max(width, _NARROWEST)
        return svgling.core.NodePos(box, 50, 0, width, 1, options, text=str(self))


def _split(tree: Any) -> tuple[Any, Sequence[Any]] | None:
    label, *children = tree if isinstance(tree, list) else [tree]
    if not isinstance(label, _Label):
        return None
    return svgling.core.DeferredNodePos(label.build, label), children


@cache
def _advance(character: str) -> float:
    """In ems, in DejaVu Sans. The viewer chooses the font, and few are wider than that."""
    import matplotlib.ft2font

    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    font = matplotlib.ft2font.FT2Font(str(path))
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    is_wide = unicodedata.east_asian_width(character) in "WF"
    if is_wide or not font.get_char_index(ord(character)):
        # Chinese is square. Emoji, and the letters of some scripts, are wider still.
        return 1.05 if is_wide and character.isalpha() else 1.4
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


class _Layout(svgling.core.TreeLayout):
    def svg_build_tree(self, name: str = "tree") -> Drawing:
        # Each subtree is an `svg` of its own, which would cut a label in an unusually wide font.
        drawing = super().svg_build_tree(name)
        waiting = [drawing]
        while waiting:
            for inner in waiting.pop().elements:
                if isinstance(inner, SVG):
                    inner["overflow"] = "visible"
                    waiting.append(inner)
        # In a shrunken tree, letters rounded to whole pixels would run into the next label.
        drawing["text-rendering"] = "geometricPrecision"
        return drawing


class _Edge(svgling.core.EdgeStyle):
    def __init__(self, colour: str, weight: float | None = None) -> None:
        super().__init__(stroke=colour, stroke_width=1 if colour == _EDGE else 2)
        self.weight = weight

    def draw(self, svg_parent: Any, tree_layout: Any, parent: Any, child: Any) -> None:
        if self.weight is None:
            super().draw(svg_parent, tree_layout, parent, child)
            return
        # The edge stops above the weight, and so crosses none of its sisters' weights.
        options, x = tree_layout.options, perc(child.x + child.width / 2)
        top = tree_layout.y_distance(parent.depth, child.depth) + child.y
        start = "50%", em(parent.y + parent.em_height(margin=True), options)
        svg_parent.add(Line(start, (x, em(top - 0.8, options)), **self.svg_opts()))
        colour = _HEAD if self.stroke == _HEAD else _COLOURS["tag"]
        style = {"text_anchor": "middle", "font_size": 10, "fill": colour, "class_": "weight"}
        svg_parent.add(Text(f"{self.weight:.2f}", (x, em(top - 0.05, options)), **style))
