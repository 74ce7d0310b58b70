"""Tables as people save them: CSV, TSV and Excel. No cell of a text file is ever interpreted."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, count
from numbers import Real
from pathlib import Path
from typing import IO, Any, NamedTuple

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
#: How Excel stores a control character, such as the carriage return of a pasted text.
_ESCAPE = re.compile("_x(00[01][0-9A-F])_")

#: Its path, or its bytes in an object whose `str` is its name.
Workbook = Path | IO[bytes]


class Typed(NamedTuple):
    """A cell of a workbook that shows something else than Python would print for its value."""

    value: Any
    address: str


def plain_name(name: object) -> str:
    """Return a header for comparing: `Item No.`, `item_no` and `ItemNo` all give `item no`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def cell_text(cell: object) -> str:
    """Return a cell as trimmed text. A missing one is empty, and `12.0` is `12`."""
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
    """Return the names without repeats: a second `note` becomes `note (2)`."""
    found: list[Any] = []
    for name in names:
        options = chain([name], (f"{name} ({number})" for number in count(2)))
        found.append(next(option for option in options if option not in found))
    return found


def read_delimited(
    lines: Sequence[str],
    source: str,
    is_name: IsName,
    *,
    quoting: bool | None = None,
    has_paragraphs: bool = False,
) -> pd.DataFrame | None:
    """Return the table under the first header that has a needed name, or else `None`.

    quoting, has_paragraphs: as for `delimited.read_rows`.
    """
    found = read_rows(lines, source, is_name, quoting=quoting, has_paragraphs=has_paragraphs)
    return None if found is None else _frame(*found, source)


def read_excel(path: Workbook, is_name: IsName, sheet: str | None = None) -> pd.DataFrame | None:
    """Like `read_delimited`, for the named sheet or the only one with such a header."""
    tables = {}
    for name, rows in _sheets(path):
        if sheet in (None, name) and (header := find_header(rows, is_name)):
            tables[name] = header.cells, [row for row in rows if row.line > header.line]
    if len(tables) > 1:
        raise InputError(
            f"{path}: it has tables on the sheets {', '.join(tables)}. Save each as a file, "
            "or in `surprisal` name one with --sheet."
        )
    if sheet is not None and not tables:
        raise InputError(f"{path} has no sheet {sheet!r} with a table. Check --sheet and --column.")
    return next((_from_sheet(names, rows, str(path)) for names, rows in tables.values()), None)


def check_format(path: Path) -> None:
    """Raise `InputError` for a file that is named as a format that we cannot read."""
    if path.suffix.lower() in OTHER_SUFFIXES:
        raise InputError(
            f"{path}: cannot read {path.suffix} files. Save it as .xlsx, .csv or .txt."
        )


def _sheets(path: Workbook) -> Iterator[tuple[str, list[Row]]]:
    """Yield each sheet's name and rows. A cell that has only formatting does not count."""
    import openpyxl

    try:
        with ExitStack() as stack:
            results, formulas = (
                stack.enter_context(closing(openpyxl.load_workbook(path, True, data_only=only)))
                for only in (True, False)
            )
            for sheets in zip(results.worksheets, formulas.worksheets):
                yield sheets[0].title, _sheet_rows(path, *sheets)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is no readable Excel workbook ({error}).") from None


def _sheet_rows(path: Workbook, results: Any, formulas: Any) -> list[Row]:
    # The size that a sheet states for itself includes its formatting.
    results.reset_dimensions()
    formulas.reset_dimensions()
    filled: dict[int, dict[int, Any]] = {}
    for line, cells in enumerate(zip(results.rows, formulas.rows), 1):
        for column, (result, source) in enumerate(zip(*cells)):
            if source.value is not None:
                filled.setdefault(line, {})[column] = _value(path, result, source)
    used = sorted(set().union(*filled.values()))
    # In a table of one column, an empty cell may be an empty region.
    lines = range(1, max(filled) + 1) if len(used) == 1 else filled
    return [Row(line, [filled.get(line, {}).get(column, "") for column in used]) for line in lines]


def _value(path: Workbook, result: Any, source: Any) -> Any:
    value = result.value
    if value is None and result.data_type in ("s", "str"):
        return ""  # The formula's result is empty.
    if value is None:
        # What was never calculated, and names no cell or function, is text that begins with =.
        value = getattr(source.value, "text", source.value)
        is_shown = isinstance(value, str) and not re.search('[A-Za-z"]', value)
    elif result.data_type == "n":
        is_plain = result.number_format in ("General", "@") and len(str(value)) <= _SHOWN_DIGITS
        is_shown = (is_plain and "e" not in str(value)) or (
            result.number_format == "0" and is_text(value)
        )
    elif result.data_type == "s":
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
    else:
        is_shown = False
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
    names, records = list(map(cell_text, header)), []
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
            records.append([*trimmed, *[""] * len(names)][: len(names)])
    frame = pd.DataFrame(records, columns=range(len(names)), dtype=object)
    used = [i for i, name in enumerate(names) if name or any(map(cell_text, frame[i]))]
    return frame[used].set_axis(
        distinct_names([names[i] or f"column {i + 1}" for i in used]), axis=1
    )
