"""Text files of cells, with a header somewhere near the top. No cell is ever interpreted."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import InputError

#: The last one, which no text holds, reads a table of one column.
_DELIMITERS = "\t;,|\x1f"


#: The header is sought among this many rows.
_TITLE_ROWS = 30


#: Whether a cell is the name of a column that the caller needs.
IsName = Callable[[str], bool]


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]


def read_rows(
    lines: Sequence[str], source: str, is_name: IsName
) -> tuple[Sequence[str], list[Row]] | None:
    """The first header that has a needed name, and the rows under it. `None` if there is none."""
    headers = {}
    for delimiter in _DELIMITERS:
        rows = [
            Row(number, _cells(line, delimiter)) for number, line in enumerate(lines[:_TITLE_ROWS])
        ]
        if header := find_header(rows, is_name):
            headers[delimiter] = header
    if not headers:
        return None
    delimiter = max(reversed(headers), key=lambda own: len(headers[own].cells))
    first, names = headers[delimiter]
    # A table that was copied from Markdown ends with a fence.
    body = ["" if line.strip() == "```" else line for line in lines[first + 1 :]]
    # Some programs write quotation marks as they stand, where others quote cells.
    raw = [
        Row(n, line.rstrip("\n").split(delimiter))
        for n, line in enumerate(body, first + 2)
        if line.strip()
    ]
    is_even = all(len(row.cells) == len(names) for row in raw)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        for cells in reader:
            if len(cells) > 1 or body[reader.line_num - 1].strip():
                rows.append(Row(first + 1 + reader.line_num, cells))
    except csv.Error as error:
        if not is_even:
            line = rows[-1].line + 1 if rows else first + 2
            raise InputError(
                f"{source}, line {line}: {error}. Put a cell that holds quotation marks in "
                "quotation marks, and double its own."
            ) from None
        rows = []
    return names, raw if is_even and len(rows) != len(raw) else rows


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


def find_header(rows: Sequence[Row], is_name: IsName) -> Row | None:
    """Of the rows with a needed name, the first that does not look like a title."""
    named = [row for row in rows[:_TITLE_ROWS] if any(map(is_name, _texts(row)))]

    def is_like_a_title(row: Row) -> tuple[bool, bool]:
        first, *others = filter(None, _texts(row))
        return not others, not others and " " in first

    return min(named, key=is_like_a_title, default=None)


def _texts(row: Row) -> list[str]:
    return [str(cell).strip() for cell in row.cells]
