"""The layout of a whole text, by its characters."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from ...io.texts import LineBreaks
from ..languages import conventions
from .breaks import Block, neighbours_of
from .inline import Mark, inline_marks
from .lines import LABEL, Line, read_lines

_LABEL_IN_LINE = regex.compile(rf"""[.!?:]["”)]?[ \t]+\K{LABEL}(?=[ \t]+[*?#%]*\p{{Lu}})""")
#: It is blank to `read_lines`, and parts the paragraphs of a quotation.
_EMPTY_QUOTED_LINE = regex.compile(r"(?m)^[ \t]*+>[> \t]*+(?=\r?$)")


class TextLayout(NamedTuple):
    """Places in a text."""

    #: The starts of the lines, other than the first, that begin a sentence.
    breaks: list[int]
    #: The bars between the cells of a table's rows.
    cell_edges: list[int]
    marks: list[Mark]


def find_layout(text: str, language: str, line_breaks: LineBreaks) -> TextLayout:
    """Return the text's markup, and the lines that begin a sentence whatever their punctuation."""
    lines = list(read_lines(text))
    firsts = [number for number, line in enumerate(lines) if line.starts_block]
    starts = set(firsts)
    for first, end in pairwise([*firsts, len(lines)]):
        block = Block(lines[first:end], conventions(language))
        block.drop_false_markers()
        if line_breaks is LineBreaks.auto:
            starts.update(first + number + 1 for number in block.ending_lines())
    if line_breaks is LineBreaks.always:
        starts.update(range(len(lines)))
    breaks = [
        line.start
        for number, (before, line) in enumerate(pairwise(lines), 1)
        # A rule stays with the text above it, and a number on a line by itself with that below.
        if (number in starts or before.is_rule) and not line.is_rule and not _only_leads(before)
    ]
    edges = [edge for line in lines for edge in line.cell_edges]
    marks = [Mark(line.start, line.start + line.marker_end) for line in lines if line.marker_end]
    marks += [*(Mark(edge, edge + 1) for edge in edges), *_later_labels(lines)]
    marks += [Mark(*found.span()) for found in _EMPTY_QUOTED_LINE.finditer(text)]
    return TextLayout(breaks, edges, [*marks, *inline_marks(text)])


def _only_leads(line: Line) -> bool:
    return not line.content and not line.is_rule


def _later_labels(lines: list[Line]) -> Iterator[Mark]:
    """Yield the labels of a list that goes on within a line: `a. It rained. b. We left.`"""
    expected: set[str] = set()
    for line in lines:
        expected.update(neighbours_of(label)[1] for label in line.labels)
        for found in _LABEL_IN_LINE.finditer(line.text, line.marker_end) if expected else ():
            if found["label"] in expected:
                expected ^= {found["label"], neighbours_of(found["label"])[1]}
                yield Mark(line.start + found.start(), line.start + found.end())
