"""Tables as people save them: CSV, TSV and Excel. No cell of a text file is ever interpreted."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, count
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError
from .delimited import IsName, Row, find_header, read_rows

TEXT_SUFFIXES = (".csv", ".tsv", ".tab")
EXCEL_SUFFIXES = (".xlsx", ".xlsm")
OTHER_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".docx", ".doc", ".rtf", ".pdf")
#: Excel rounds a longer number to show it.
_SHOWN_DIGITS = 11


#: The key in a workbook's `attrs` of the first `Typed` cell's address in each column.
TYPED = "typed_cells"


class Typed(NamedTuple):
    """A cell of a workbook that shows something else than Python would print for its value."""

    value: Any
    address: str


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


def check_text(frame: pd.DataFrame, name: str) -> None:
    """Raise `InputError` unless there is one such column, and its cells are what was written."""
    stem = re.sub(r" \(\d+\)$", "", str(name))
    if stem in frame and f"{stem} (2)" in frame:
        raise InputError(f"The table has two columns named {stem!r}. Rename one.")
    if TYPED in frame.attrs:
        if address := frame.attrs[TYPED].get(name):
            raise InputError(
                f"{address} holds no text, but a date, a truth value, a formatted number, an error "
                "or a formula that was never calculated. Store it as text: type an apostrophe and "
                "then the words."
            )
        return
    for row, cell in enumerate(frame[name], 1):
        if not is_text(cell):
            remedy = "Give each cell as a string."
            if pd.isna(cell) is True:
                remedy = (
                    "pandas makes that of empty cells, but also of words such as None and NA. Read "
                    "the file with keep_default_na=False, or use fillna('') if the cell is empty."
                )
            raise InputError(
                f"Row {row} of {name!r} holds {cell!r:.60}, which is no text. {remedy}"
            )


def distinct_names(names: Sequence[Any]) -> list[Any]:
    """A second column named `note` becomes `note (2)`."""
    found: list[Any] = []
    for name in names:
        options = chain([name], (f"{name} ({number})" for number in count(2)))
        found.append(next(own for own in options if own not in found))
    return found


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
    return next((_from_sheet(names, rows, str(path)) for names, rows in tables.values()), None)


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
        for line, cells in enumerate(zip(sheet.rows, formulas[sheet.title].rows), 1):
            rows.append(Row(line, [_value(path, *pair) for pair in zip(*cells)]))
        yield sheet.title, rows


def _value(path: Path, result: Any, source: Any) -> Any:
    value = result.value
    if value is None and (source.value is None or result.data_type in ("s", "str")):
        return ""  # The cell is empty, or its formula's result is.
    if value is None:
        # What was never calculated, and names no cell or function, is text that begins with =.
        value = getattr(source.value, "text", source.value)
        is_shown = isinstance(value, str) and not re.search('[A-Za-z"]', value)
    elif result.data_type == "n":
        is_plain = result.number_format in ("General", "@") and len(str(value)) <= _SHOWN_DIGITS
        is_shown = (is_plain and "e" not in str(value)) or (
            result.number_format == "0" and is_text(value)
        )
    else:
        is_shown = result.data_type == "s"
    return (
        value
        if is_shown
        else Typed(value, f"{path}: the cell {result.parent.title}!{result.coordinate}")
    )


def _from_sheet(header: Sequence[Any], rows: Sequence[Row], source: str) -> pd.DataFrame:
    def plain(cell: Any) -> Any:
        return cell.value if isinstance(cell, Typed) else cell

    frame, typed = _frame(list(map(plain, header)), rows, source), {}
    for name in frame:
        typed[name] = next((cell.address for cell in frame[name] if isinstance(cell, Typed)), None)
        frame[name] = pd.Series(list(map(plain, frame[name])), dtype=object)
    frame.attrs[TYPED] = typed
    return frame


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
    frame = pd.DataFrame(kept, columns=range(len(names)), dtype=object)
    used = [i for i, name in enumerate(names) if name or any(map(cell_text, frame[i]))]
    return frame[used].set_axis(
        distinct_names([names[i] or f"column {i + 1}" for i in used]), axis=1
    )
