"""Text files of cells, with a header somewhere near the top. No cell is ever interpreted."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..errors import InputError

#: The last one, which no text holds, reads a table of one column.
_DELIMITERS = "\t;,|\x1f"
#: The header is sought among this many rows.
_TITLE_ROWS = 30
#: `csv` would stop at 131,072 characters, less than a chapter. This is the most that Windows takes.
_LONGEST_CELL = 2**31 - 1

#: Whether a cell is the name of a column that the caller needs.
IsName = Callable[[str], bool]


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]


def read_rows(
    lines: Sequence[str],
    source: str,
    is_name: IsName,
    *,
    quoting: bool | None = None,
    has_paragraphs: bool = False,
) -> tuple[Sequence[str], list[Row]] | None:
    """Return the first header that has a needed name and the rows under it, or else `None`.

    quoting: `False` makes quotation marks text like any other. `True` says that the user has
        that choice, as `--no-quoting`, so that a message may advise it.
    has_paragraphs: cells of several lines are usual. They are then a sign of a stray quotation
        mark only if tabs make rows of them, since prose has commas and indents but no other tabs.
    """
    csv.field_size_limit(_LONGEST_CELL)
    headers = {}
    for delimiter in _DELIMITERS:
        rows = [Row(n, _cells(line, delimiter)) for n, line in enumerate(lines[:_TITLE_ROWS], 1)]
        if header := find_header(rows, is_name):
            headers[delimiter] = header
    if not headers:
        return None
    delimiter = max(reversed(headers), key=lambda delimiter: len(headers[delimiter].cells))
    header = headers[delimiter]
    return header.cells, list(
        _rows_under(header, lines, delimiter, source, quoting, has_paragraphs)
    )


def find_header(rows: Sequence[Row], is_name: IsName) -> Row | None:
    """Return the first row with a needed name that looks like neither a title nor data."""
    top = [_texts(row) for row in rows[:_TITLE_ROWS]]

    def is_header(number: int) -> bool:
        """`text` is no name in a column `type` that has it several times, under a full row."""
        cells = top[number]
        is_under_a_row = any(
            sum(map(bool, above)) >= sum(map(bool, cells)) for above in top[:number]
        )
        others = [other for other in top if other != cells] if is_under_a_row else []
        return any(
            is_name(cell) and not any(other[column : column + 1] == [cell] for other in others)
            for column, cell in enumerate(cells)
        )

    def is_like_a_title(row: Row) -> tuple[bool, bool]:
        first, *others = filter(None, _texts(row))
        return not others, not others and " " in first

    named = (rows[number] for number in range(len(top)) if is_header(number))
    return min(named, key=is_like_a_title, default=None)


def _rows_under(
    header: Row,
    lines: Sequence[str],
    delimiter: str,
    source: str,
    quoting: bool | None,
    has_paragraphs: bool,
) -> Iterator[Row]:
    # A table that was copied from Markdown ends with a fence.
    body = (
        "" if line.strip() == "```" else line.rstrip(" \r\n") + "\n"
        for line in lines[header.line :]
    )
    quote = None if quoting is False else '"'
    reader = csv.reader(
        body, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
    )
    last = header.line
    try:
        for cells in reader:
            spanned = lines[last : header.line + reader.line_num]
            separators = {line.count(delimiter) for line in spanned}
            is_indented = any(line.startswith("\t") for line in spanned)
            may_be_prose = has_paragraphs and (delimiter != "\t" or is_indented)
            if len(spanned) > 1 and not may_be_prose and separators == {len(header.cells) - 1}:
                raise csv.Error("a quotation mark makes one cell of several rows")
            if cells:
                yield Row(last + 1, cells)
            last += len(spanned)
    except csv.Error as error:
        choice = " If no cell of the file is quoted, pass --no-quoting." if quoting else ""
        raise InputError(
            f"{source}, line {last + 1}: {error}. Put a cell that holds quotation marks in "
            f"quotation marks, with nothing after them, and double those inside.{choice}"
        ) from None


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


def _texts(row: Row) -> list[str]:
    return [str(cell).strip() for cell in row.cells]
