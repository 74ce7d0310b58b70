"""A layout as SVG, and through matplotlib as PNG or PDF."""

from __future__ import annotations

import math
from typing import Any, BinaryIO

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D
from svgwrite import Drawing
from svgwrite.shapes import Polyline

from ...io.texts import printable
from .fonts import families_for, width_of
from .layout import FONT_SIZE, Layout, Line, Text

_MARK_FILL = "#bbf7d0"
#: A browser's pixels and a printer's points, in an inch.
_PIXELS, _POINTS = 96, 72
#: A PNG has this many dots for each pixel of the layout, if that keeps within the two limits.
_PNG_SCALE, _MAX_SIDE, _MAX_AREA = 3, 2**16 - 1, 2**26


def to_svg(layout: Layout) -> Drawing:
    """Return the drawing, with one group for each node, in pre-order."""
    width, height = math.ceil(layout.width), math.ceil(layout.height)
    svg = Drawing(size=(f"{width}px", f"{height}px"), viewBox=f"0 0 {width} {height}", debug=False)
    # In a shrunken tree, letters rounded to whole pixels would run into the next label.
    svg.update({"font-family": "sans-serif", "text-rendering": "geometricPrecision"})

    def polyline(line: Line, kind: str) -> Polyline:
        points = [(round(x, 1), round(y, 1)) for x, y in line.points]
        return svg.polyline(
            points, fill="none", stroke=line.colour, stroke_width=line.width, class_=kind
        )

    for node, shapes in layout.shapes.items():
        group = svg.add(svg.g(**{f"data-{name}": value for name, value in node.data.items()}))
        if node.note:
            group.set_desc(printable(node.note))
        for shape in shapes:
            if isinstance(shape, Line):
                group.add(polyline(shape, "roof" if len(shape.points) > 2 else "edge"))
                continue
            if node.is_marked and shape is shapes[0]:
                size = FONT_SIZE * (width_of(shape.text) + 0.6), FONT_SIZE * 1.3
                corner = shape.x - size[0] / 2, shape.y - FONT_SIZE
                group.add(svg.rect(corner, size, rx=4, fill=_MARK_FILL, class_="mark"))
            style = {"font_size": shape.size, "fill": shape.colour, "text_anchor": "middle"}
            group.add(
                svg.text(shape.text, (round(shape.x, 1), shape.y), class_=shape.kind, **style)
            )
    for arrow in layout.arrows:
        svg.add(polyline(arrow, "arrow"))
    return svg


def paint(layout: Layout, file: BinaryIO, format: str) -> None:
    """Write the layout on white, as `png` or `pdf`."""
    width, height, points = layout.width, layout.height, _POINTS / _PIXELS
    shapes = [shape for shapes in layout.shapes.values() for shape in shapes]
    shapes += layout.arrows
    families = families_for("".join(shape.text for shape in shapes if isinstance(shape, Text)))
    figure = Figure(figsize=(width / _PIXELS, height / _PIXELS))
    to_page = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
    # Labels are the user's text, in which $ means no mathematics.
    plain: dict[str, Any] = {"family": families, "parse_math": False, "usetex": False}
    for shape in shapes:
        ink: dict[str, Any] = {"color": shape.colour, "transform": to_page}
        if isinstance(shape, Line):
            figure.add_artist(Line2D(*zip(*shape.points), linewidth=shape.width * points, **ink))
        else:
            size = shape.size * points
            figure.text(shape.x, shape.y, shape.text, size=size, ha="center", **plain, **ink)
    scale = min(_PNG_SCALE, _MAX_SIDE / max(width, height), math.sqrt(_MAX_AREA / width / height))
    figure.savefig(file, format=format, dpi=_PIXELS * scale, facecolor="white")
