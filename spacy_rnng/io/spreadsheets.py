"""Writing tables so that the user's text stays that text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from tempfile import gettempdir
from typing import IO, Any

import pandas as pd

from ..errors import InputError
from .atomic import writing_to

_DECIMALS = 5
_EXCEL_ROWS, _EXCEL_CELL_LENGTH = 1_048_576, 32_767
#: A sign before a number, or before mere punctuation, starts no formula.
_FORMULA = re.compile(r"""\s*(="|(?![-+][\d.,]+([eE][-+]?\d+|%)?$)[-=+@]\W*\w)""")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def delimited_lines(rows: Iterable[Iterable[object]], suffix: str, *, raw: bool) -> Iterator[str]:
    """Yield the lines of a CSV or TSV file. The file's `suffix` picks which.

    Unless `raw`, an apostrophe keeps a spreadsheet program from running a cell as a formula.
    """
    delimiter = "\t" if suffix.lower() in (".tsv", ".tab") else ","
    for row in rows:
        line = io.StringIO()
        # With its own line ending, the writer quotes a cell that holds either kind of break.
        csv.writer(line, delimiter=delimiter).writerow(row if raw else map(_as_text, row))
        yield line.getvalue().removesuffix("\r\n") + "\n"


def write_delimited(frame: pd.DataFrame, file: IO[str], suffix: str, *, raw: bool = False) -> None:
    """Write the table as CSV or TSV. See `delimited_lines`."""
    file.writelines(delimited_lines(_rows(frame), suffix, raw=raw))


def write_table(
    header: Sequence[str],
    chunks: Iterator[Iterable[Sequence[object]]],
    file: IO[bytes],
    suffix: str,
    *,
    title: str,
    raw: bool,
) -> None:
    """Write chunks of rows as CSV, TSV or a workbook, by `suffix`. `title` names the sheet."""
    if suffix.lower() == ".xlsx":
        frame = pd.DataFrame(chain.from_iterable(chunks), columns=header, dtype=object)
        write_excel(frame, file, title)
        return
    # The header waits for the first chunk, so that a job that fails at once prints nothing.
    first = chain([header], next(chunks, ()))
    for chunk in chain([first], chunks):
        file.write("".join(delimited_lines(chunk, suffix, raw=raw)).encode())
        file.flush()


def check_fits_excel(frame: pd.DataFrame) -> None:
    """Raise `InputError` if a workbook cannot hold all the rows, or the whole of some cell."""
    if len(frame) >= _EXCEL_ROWS:
        raise InputError(f"Excel cannot hold {len(frame):,} rows. Write a .csv file.")
    for name, cells in frame.items():
        for text in {cell for cell in [name, *cells] if isinstance(cell, str)}:
            # Excel counts in units of UTF-16.
            if len(_escaped(text).encode("utf-16-le")) > 2 * _EXCEL_CELL_LENGTH:
                raise InputError(
                    f"A cell of Excel holds {_EXCEL_CELL_LENGTH:,} characters, too few for "
                    f"{text[:40]!r}... in the column {name!r:.40}. Write a .csv file."
                )


def write_excel(frame: pd.DataFrame, file: IO[bytes], title: str = "surprisal") -> None:
    """Write the table as a workbook with one sheet, in which no string is a formula."""
    import openpyxl
    from openpyxl.cell.cell import WriteOnlyCell

    check_fits_excel(frame)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _escaped(value))
        text.data_type = "s"
        return text

    # If openpyxl is left with an open file on a full disk, it prints a traceback later.
    saved = io.BytesIO()
    try:
        with writing_to(gettempdir()):
            for row in _rows(frame):
                sheet.append(list(map(cell, row)))
            book.save(saved)
    except OSError:
        with suppress(Exception):
            sheet.close()
        raise
    file.write(saved.getbuffer())


def _escaped(text: str) -> str:
    """Return the text with Excel's escape for each character that XML cannot hold."""
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    """The header, and then the cells, with `None` for a missing one."""
    # The user's columns hold objects, so these are ours. Adding 0 turns −0 into 0.
    rounded = {name: frame[name].round(_DECIMALS) + 0 for name in frame.select_dtypes(float)}
    yield list(frame.columns)
    for row in frame.assign(**rounded).astype(object).itertuples(index=False):
        yield [None if pd.isna(cell) is True else cell for cell in row]
