"""From a stimulus table to passages: the texts that the model reads from their start."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from ...errors import InputError
from ...io import tables
from ...io.sources import read_lines
from ...io.texts import read_texts
from . import columns

UNITS = ("sentence", "region", "word")
StimulusSource: TypeAlias = pd.DataFrame | str | Path | Sequence[str] | Sequence[Sequence[str]]
Names = str | Sequence[str] | None

_END = re.compile(r"[.!?…。:]['\"”’)\]]*$")


class Stimuli(NamedTuple):
    """A table with one unit in each row."""

    frame: pd.DataFrame
    unit: str
    text: str
    #: The rows of each passage, in reading order.
    passages: list[list[int]]
    #: The columns that tell passages apart.
    groups: list[str]

    def describe(self) -> str:
        found = f"Read {len(self.frame):,} {self.unit}s from the column {self.text!r}"
        if self.unit == "sentence":
            return f"{found}."
        by = f", by {', '.join(map(repr, self.groups))}" if self.groups else ""
        return f"{found}, and joined them into {len(self.passages):,} passages{by}."


def read_stimuli(
    source: StimulusSource,
    *,
    column: Names,
    rows: str | None,
    by: Names,
    sheet: str | None,
    encoding: str,
) -> Stimuli:
    if rows not in (None, *UNITS):
        raise InputError(f"rows is {rows!r}. Choose from: {', '.join(UNITS)}.")
    if isinstance(source, str | Path):
        frame = _read_file(source, column, sheet, encoding, by_line=rows is not None)
    else:
        frame = source if isinstance(source, pd.DataFrame) else _from_lists(source)
    if frame.empty:
        raise InputError("There are no stimuli: the table or text is empty.")
    if not frame.columns.is_unique:
        raise InputError("Two columns have the same name. Rename one.")
    frame = frame.reset_index(drop=True)
    text, *others = names = columns.find(frame, column) or columns.find_text(frame)
    if not others and not any(columns.texts(frame, text)):
        raise InputError(f"There are no stimuli: the column {text!r} is empty.")
    if others:
        return _from_wide(frame, names)
    groups = columns.find(frame, by) or columns.matching(frame, columns.GROUP)
    groups = [name for name in groups if name != text]
    positions = [name for name in columns.matching(frame, columns.POSITION) if name != text]
    unit = rows or _guess_unit(frame, text, groups, is_in_parts=bool(by or positions))
    if unit == "sentence":
        if len(frame.columns) == 1:
            frame = frame[list(map(bool, columns.texts(frame, text)))].reset_index(drop=True)
        return Stimuli(frame, unit, text, [[row] for row in range(len(frame))], [])
    return Stimuli(frame, unit, text, _join_rows(frame, groups, positions), groups)


def free_name(frame: pd.DataFrame, name: str) -> str:
    """A name for a new column that leaves the user's alone."""
    while name in map(str.casefold, map(str, frame)):
        name = f"rnng_{name}"
    return name


def _read_file(
    source: str | Path, column: Names, sheet: str | None, encoding: str, *, by_line: bool
) -> pd.DataFrame:
    path = Path(source).expanduser()
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    tables.check_format(path)
    wanted = set(map(tables.plain_name, [column] if isinstance(column, str) else column or ()))
    is_table = bool(wanted) or suffix in tables.TEXT_SUFFIXES + tables.EXCEL_SUFFIXES

    def is_name(cell: str) -> bool:
        if wanted:
            return bool(cell) and tables.plain_name(cell) in wanted
        # In what may be prose, a clause must not pass for a header.
        return columns.is_text_name(cell) and (is_table or bool(re.fullmatch(r"\w+", cell)))

    if suffix in tables.EXCEL_SUFFIXES:
        frame = tables.read_excel(path, is_name, sheet)
    else:
        lines = list(read_lines(path, encoding=encoding))
        filled = [line.strip() for line in lines if line.strip()]
        is_table = is_table or 2 * sum("\t" in line for line in filled) > len(filled)
        if not filled or not (
            is_table or tables.read_delimited(filled[:1], "", is_name) is not None
        ):
            texts = read_texts(lines, by_line=by_line or not _is_wrapped(filled))
            return _from_lists([" ".join(text.split()) for text in texts])
        frame = tables.read_delimited(lines, str(source), is_name)
    if frame is None:
        names = " or ".join(map(repr, sorted(wanted))) or "sentence, region, word or text"
        raise InputError(
            f"{source} has no header with a column named {names}. Name the text's column with "
            "--column. Plain text without a header belongs in a .txt file."
        )
    return frame


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether sentences run on from line to line, as in prose and not in a list of stimuli."""
    runs_on = sum(not _END.search(a) and b[0].islower() for a, b in pairwise(lines))
    return 4 * runs_on >= len(lines) and any(map(_END.search, lines)) and not lines[0][0].islower()


def _from_lists(items: Sequence[str] | Sequence[Sequence[str]]) -> pd.DataFrame:
    if all(isinstance(item, str) for item in items):
        return pd.DataFrame(enumerate(items, 1), columns=["item", "sentence"])
    if any(isinstance(item, str) for item in items):
        raise InputError("Give a list of sentences, or a list of lists of regions, but no mixture.")
    rows = [(i, *region) for i, item in enumerate(items, 1) for region in enumerate(item, 1)]
    return pd.DataFrame(rows, columns=["item", "region_number", "region"])


def _from_wide(frame: pd.DataFrame, names: list[str]) -> Stimuli:
    long = frame.loc[frame.index.repeat(len(names))].reset_index(drop=True)
    long[free_name(frame, "region")] = names * len(frame)
    long[text := free_name(frame, "text")] = frame[names].to_numpy().ravel()
    starts = range(0, len(long), len(names))
    return Stimuli(long, "region", text, [list(range(i, i + len(names))) for i in starts], [])


def _guess_unit(frame: pd.DataFrame, text: str, groups: list[str], *, is_in_parts: bool) -> str:
    kind = columns.text_kind(text)
    if kind in UNITS:
        return kind
    cells = columns.texts(frame, text)
    if not any(" " in cell for cell in cells):
        return "word"
    if all(_END.search(cell) for cell in cells if cell):
        return "sentence"
    if is_in_parts:
        return "region"
    if all(not cell[:1].islower() for cell in cells) or (
        groups and len(_join_rows(frame, groups, [])) == len(frame)
    ):
        return "sentence"
    if groups:
        return "region"
    raise InputError(f"Does a row of {text!r} hold a sentence or a region? Say so with --rows.")


def _join_rows(frame: pd.DataFrame, groups: list[str], positions: list[str]) -> list[list[int]]:
    keys = list(zip(*(columns.labels(frame, name) for name in groups))) or [()] * len(frame)
    numbered = filter(None, (columns.numbers(frame, name) for name in positions))
    # With the coarsest first, the places of a passage rise even if words are counted by region.
    by_changes = sorted(numbered, key=lambda values: sum(a != b for a, b in pairwise(values)))
    places = list(zip(*by_changes)) or [()] * len(frame)
    if groups and by_changes and len(set(zip(keys, places))) == len(frame):
        # The rows may then come in any order.
        passages: dict[object, list[int]] = {}
        for row, key in enumerate(keys):
            passages.setdefault(key, []).append(row)
        return [sorted(own, key=places.__getitem__) for own in passages.values()]
    starts = [
        row
        for row in range(1, len(frame))
        if keys[row] != keys[row - 1] or places[row] < places[row - 1]
    ]
    return [list(range(*ends)) for ends in pairwise([0, *starts, len(frame)])]
