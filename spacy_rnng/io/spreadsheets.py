"""Writing tables so that the user's text stays that text."""

from __future__ import annotations

import re
from typing import IO, Any

import pandas as pd

from ..errors import InputError

_DECIMALS = 5
_EXCEL_ROWS = 1_048_576
_FORMULA = re.compile(r"\s*(=|[-+@](?![\d.,]*$|-*$))")


def write_delimited(frame: pd.DataFrame, file: IO[str], delimiter: str) -> None:
    _rounded(frame).to_csv(file, sep=delimiter, index=False, lineterminator="\n")


def write_excel(frame: pd.DataFrame, file: IO[bytes], title: str = "surprisal") -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(frame) >= _EXCEL_ROWS:
        raise InputError(f"Excel cannot hold {len(frame):,} rows. Write a .csv file.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        # Excel's own escape for a control character.
        text = WriteOnlyCell(
            sheet, ILLEGAL_CHARACTERS_RE.sub(lambda c: f"_x{ord(c[0]):04X}_", value)
        )
        text.data_type = "s"
        return text

    for row in [frame.columns, *_rounded(frame).astype(object).itertuples(index=False)]:
        sheet.append(list(map(cell, row)))
    book.save(file)


def as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet program from running a CSV file's cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def first_formula(frame: pd.DataFrame) -> str | None:
    """A cell that a spreadsheet program would run if it opened the table as a CSV file."""
    cells = [*frame.columns, *frame.to_numpy().ravel()]
    return next((cell for cell in cells if isinstance(cell, str) and _FORMULA.match(cell)), None)


def _rounded(frame: pd.DataFrame) -> pd.DataFrame:
    # The user's columns hold objects, so these are ours. Adding 0 turns −0 into 0.
    return frame.assign(
        **{name: frame[name].round(_DECIMALS) + 0 for name in frame.select_dtypes(float)}
    )
