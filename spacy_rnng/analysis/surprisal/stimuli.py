"""From a stimulus table to passages: the texts that the model reads from their start."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...errors import InputError
from ...io import tables
from . import columns, markup, sources
from .columns import Names
from .joining.evidence import Rows, blocks, flat
from .joining.rule import by_labels, join_rows
from .joining.seams import END
from .side_by_side import KINDS, guess_kind, stacked
from .sources import StimulusSource

UNITS = ("sentence", "region", "word")


class Stimuli(NamedTuple):
    """A table with one unit in each row."""

    frame: pd.DataFrame
    unit: str
    text: str
    #: The rows of each passage, in reading order.
    passages: list[Rows]
    #: The columns that tell passages apart.
    groups: list[str]
    #: What the model reads of each row.
    cells: list[str]
    #: With a marker, whether each word of each row is a target.
    targets: list[list[bool]] | None = None

    def describe(self) -> str:
        found = f"Read {len(self.frame):,} {self.unit}s from the column {self.text!r}"
        if self.unit == "sentence":
            return f"{found}."
        by = f", by {', '.join(map(repr, self.groups))}" if self.groups else ""
        return f"{found}, and joined them into {len(self.passages):,} passages{by}."


def read_stimuli(
    source: StimulusSource,
    *,
    column: Names = None,
    rows: str | None = None,
    by: Names = None,
    order: Names = None,
    side_by_side: str | None = None,
    marker: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> Stimuli:
    for option, value, choices in [("rows", rows, UNITS), ("side_by_side", side_by_side, KINDS)]:
        if value not in (None, *choices):
            raise InputError(f"{option} is {value!r}. Choose from: {', '.join(choices)}.")
    unnamed: list[str] = []
    if isinstance(source, str | Path):
        frame = sources.read_file(source, column, sheet, encoding, by_line=rows is not None)
    elif isinstance(source, pd.DataFrame):
        frame, unnamed = sources.from_frame(source)
    else:
        frame = sources.from_lists(list(source))
    if frame.empty:
        raise InputError("There are no stimuli: the table or text is empty.")
    names = columns.find(frame, column) or columns.find_text(frame)
    for name in names:
        tables.check_text(frame, name)
    frame.attrs.pop(tables.TYPED, None)
    if len(names) == 1 and not any(columns.texts(frame, names[0])):
        raise InputError(f"There are no stimuli: the column {names[0]!r} is empty.")
    if side_by_side and len(names) == 1:
        raise InputError("--side-by-side needs several columns. Name each with --column.")
    # An empty name says that no column tells passages apart.
    given = [by] if isinstance(by, str) else list(by or ())
    labels = columns.find(frame, [name for name in given if name != ""]) if given else None
    places = columns.find(frame, order)

    if len(names) == 1:
        found = _from_column(frame, names[0], rows, labels, places, marker)
        if not column and isinstance(source, str | Path | pd.DataFrame):
            _check_text_is_no_label(found)
    elif (side_by_side or guess_kind(frame, names, rows)) == "regions":
        found = _from_regions(frame, names)
    else:
        found = _from_conditions(frame, names, rows, labels, places, marker)
    return _read_markup(found._replace(frame=found.frame.drop(columns=unnamed)), marker)


def _from_column(
    frame: pd.DataFrame,
    text: str,
    rows: str | None,
    by: list[str] | None,
    order: list[str],
    marker: str | None,
) -> Stimuli:
    cells, rest = columns.texts(frame, text), frame.drop(columns=[text])
    plain = [markup.without_marks(cell, marker) for cell in cells] if marker else cells
    by = by and [name for name in by if name != text]
    unit = rows or _guess_unit(rest, text, plain, is_in_parts=by is not None or bool(order))
    if unit == "sentence":
        if len(frame.columns) == 1:
            frame, cells = (
                frame[list(map(bool, cells))].reset_index(drop=True),
                [*filter(None, cells)],
            )
        return Stimuli(frame, unit, text, [[row] for row in range(len(frame))], [], cells)
    order = [name for name in order if name != text]
    passages, groups = join_rows(
        rest, plain, unit=unit, is_unit_given=bool(rows), by=by, order=order
    )
    return Stimuli(frame, unit, text, passages, groups, cells)


def _from_regions(frame: pd.DataFrame, names: list[str]) -> Stimuli:
    long, _, text = stacked(frame, names, "region")
    passages = [list(range(i, i + len(names))) for i in range(0, len(long), len(names))]
    return Stimuli(long, "region", text, passages, [], columns.texts(long, text))


def _from_conditions(
    frame: pd.DataFrame,
    names: list[str],
    rows: str | None,
    by: list[str] | None,
    order: list[str],
    marker: str | None,
) -> Stimuli:
    """Each column is read as a table of its own."""
    if not rows:
        has_parts = order or set(columns.matching(frame, columns.PART)) - set(names)
        rows = "region" if has_parts else "sentence"
    long, label, text = stacked(frame, names, "condition")
    passages: list[Rows] = []
    groups: dict[str, None] = {}
    for offset in range(len(names)):
        own = long[offset :: len(names)].drop(columns=names).reset_index(drop=True)
        found = _from_column(own, text, rows, by, order, marker)
        passages += [[row * len(names) + offset for row in each] for each in found.passages]
        groups |= dict.fromkeys([*found.groups, label])
    return Stimuli(long, rows, text, sorted(passages), list(groups), columns.texts(long, text))


def _read_markup(found: Stimuli, marker: str | None) -> Stimuli:
    if marker is None:
        markup.check_unmarked(found.cells)
    if not marker:
        return found
    markup.check_marker(found.cells, marker)
    by_row: dict[int, list[tuple[str, bool]]] = {}
    for rows in found.passages:
        by_row.update(zip(rows, markup.read_marks([found.cells[row] for row in rows], marker)))
    words = [by_row[row] for row in range(len(found.cells))]
    return found._replace(
        cells=[" ".join(word for word, _ in own) for own in words],
        targets=[[is_target for _, is_target in own] for own in words],
    )


def _check_text_is_no_label(found: Stimuli) -> None:
    """`region` may hold the regions' names, while the text has another header, or is missing."""
    texts = {tuple(found.cells[row] for row in rows) for rows in found.passages}
    if not columns.REGION.fullmatch(tables.plain_name(found.text)) or len(texts) > 1:
        return
    others = found.frame.drop(columns=[found.text, *found.groups], errors="ignore")
    has_rival = any(" " in cell for name in others for cell in set(columns.texts(others, name)))
    is_sentence = any(map(END.search, found.cells))
    if not is_sentence and (len(found.passages) > 1 or has_rival):
        raise InputError(
            f"{found.text!r} seems to hold only names. Name the text's column with --column."
        )


def _guess_unit(rest: pd.DataFrame, text: str, cells: list[str], *, is_in_parts: bool) -> str:
    kind = columns.text_kind(text)
    if kind in UNITS:
        return kind
    if not any(" " in cell for cell in cells):
        return "word"
    if all(END.search(cell) for cell in cells if cell):
        return "sentence"
    if is_in_parts or columns.matching(rest, columns.POSITION):
        return "region"
    groups = columns.matching(rest, columns.GROUP)
    if all(not cell[:1].islower() for cell in cells) or (
        groups and len(by_labels(rest, groups)) == len(rest)
    ):
        return "sentence"
    if groups and len(flat(map(blocks, by_labels(rest, groups)))) < len(rest):
        return "region"
    raise InputError(f"Does a row of {text!r} hold a sentence or a region? Say so with --rows.")
