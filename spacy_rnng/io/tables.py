"""Tables as people save them: CSV, TSV and Excel. No cell of a text file is ever interpreted."""

from __future__ import annotations

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .delimited import IsName, Row, find_header, read_rows

TEXT_SUFFIXES = (".csv", ".tsv", ".tab")
EXCEL_SUFFIXES = (".xlsx", ".xlsm")
OTHER_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".docx", ".doc", ".rtf", ".pdf")


def plain_name(name: object) -> str:
    """`Item No.`, `item_no` and `ItemNo` all give `item no`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if pd.isna(cell) is True else str(cell).strip()


def is_text(cell: object) -> bool:
    """Whether `cell_text` gives what was written: of a string, a whole number or `None`."""
    if isinstance(cell, Real) and not isinstance(cell, bool):
        return float(cell).is_integer()
    return cell is None or isinstance(cell, str)


def read_delimited(lines: Sequence[str], source: str, is_name: IsName) -> pd.DataFrame | None:
    """The table under the first header that has a needed name, or `None` if there is none."""
    found = read_rows(lines, source, is_name)
    return None if found is None else _frame(*found, source)


def read_excel(path: Path, is_name: IsName, sheet: str | None = None) -> pd.DataFrame | None:
    """Like `read_delimited`, for the named sheet or the only one with such a header."""
    tables = {}
    for name, rows in _sheets(path):
        if sheet in (None, name) and (header := find_header(rows, is_name)):
            tables[name] = header.cells, rows[header.line :]
    if len(tables) > 1:
        raise InputError(
            f"{path} has tables on the sheets {', '.join(tables)}. Name one with --sheet."
        )
    if sheet is not None and not tables:
        raise InputError(f"{path} has no sheet {sheet!r} with a table. Check --sheet and --column.")
    return next((_frame(names, rows, str(path)) for names, rows in tables.values()), None)


def check_format(path: Path) -> None:
    if path.suffix.lower() in OTHER_SUFFIXES:
        raise InputError(
            f"{path}: cannot read {path.suffix} files. Save it as .xlsx, .csv or .txt."
        )


def _sheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    import openpyxl

    try:
        results, formulas = (openpyxl.load_workbook(path, data_only=only) for only in (True, False))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is no readable Excel workbook ({error}).") from None
    for sheet in results.worksheets:
        rows = []
        for line, cells in enumerate(zip(sheet.values, formulas[sheet.title].values), 1):
            # A "formula" that was never calculated is text that begins with =.
            values = (formula if result is None else result for result, formula in zip(*cells))
            rows.append(Row(line, ["" if value is None else value for value in values]))
        yield sheet.title, rows


def _frame(header: Sequence[Any], rows: Sequence[Row], source: str) -> pd.DataFrame:
    names, kept = list(map(cell_text, header)), []
    for line, cells in rows:
        texts = list(map(cell_text, cells))
        if any(texts[len(names) :]):
            raise InputError(
                f"{source}, line {line}: more cells than the header's {len(names)}. "
                "Put a cell that holds the separator in quotation marks."
            )
        # In a table of one column, an empty cell may be an empty region.
        if len(names) == 1 or (any(texts) and texts != names):
            trimmed = (text if isinstance(cell, str) else cell for cell, text in zip(cells, texts))
            kept.append([*trimmed, *[""] * len(names)][: len(names)])
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{source} has two columns named {twice[0]!r}. Rename one.")
    frame = pd.DataFrame(kept, columns=range(len(names)), dtype=object)
    used = [i for i, name in enumerate(names) if name or any(map(cell_text, frame[i]))]
    return frame[used].set_axis([names[i] or f"column {i + 1}" for i in used], axis=1)
