"""The notations of treebanks. Each parser gives trees as they are written, for `cleaning`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ....io.formats import peek_format
from ....io.sources import Source
from ...tree import Tree
from ..brackets import parse_brackets
from ..report import Report
from .columns import parse_columns
from .export import parse_export
from .sinica import parse_sinica
from .tiger import parse_tiger


def parse_source(source: Source, report: Report, has_markup: bool) -> Iterator[Tree]:
    """The trees of a file in any format, which its first lines tell."""
    kind, start = peek_format(source.lines)
    lines = chain(start, source.lines)
    # The SGML around a file's brackets may start with <corpus> too.
    if kind == "export" or (kind == "tiger" and not has_markup):
        for graph in (parse_export if kind == "export" else parse_tiger)(lines, source.name):
            tree, was_crossing = graph.continuous()
            report.crossing += was_crossing
            yield tree
    elif kind == "columns":
        yield from parse_columns(lines, source.name, report)
    elif kind == "sinica":
        yield from parse_sinica(lines, source.name)
    else:
        kept = ("\n" if has_markup and line.lstrip().startswith("<") else line for line in lines)
        yield from parse_brackets(kept, source.name)
