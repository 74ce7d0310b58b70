"""From a stimulus table to passages: the texts that the model reads from their start."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...errors import InputError
from ...io import tables
from ...io.sources import read_lines
from . import columns, markup, sources
from .columns import END, Names
from .contexts import find_context, passage_contexts
from .joining.options import JoinOptions
from .joining.rows import Rows, Table, cut
from .joining.rule import join_rows
from .side_by_side import KINDS, stacked, stated_kind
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
    labels: list[str]
    #: What the model reads of each row.
    cells: list[str]
    #: The rows that begin a sentence after the first of their passage, where the table says so.
    sentence_starts: set[int]
    sentence_column: str | None = None
    context_column: str | None = None
    #: What the model reads before each passage.
    contexts: Sequence[str] = ()
    #: With a marker, whether each word of each row is a target.
    targets: list[list[bool]] | None = None
    #: Whether the user said that nothing in the text is markup.
    is_verbatim: bool = False

    @property
    def sentences(self) -> list[Rows]:
        """The passages, cut where the table says that a sentence begins."""
        starts = self.sentence_starts
        return [part for rows in self.passages for part in cut(rows, lambda _, row: row in starts)]

    @property
    def region_columns(self) -> list[str]:
        """The columns that name or number each row's region."""
        return [name for name in columns.matching(self.frame, columns.REGION) if name != self.text]

    def describe(self) -> str:
        """Return how the table was understood, for its user to check."""
        note = f"Read {_count(len(self.frame), self.unit)} from the column {self.text!r}"
        if len(self.passages) < len(self.frame):
            note += f", and joined them into {_count(len(self.passages), 'passage')}"
            note += f", by {', '.join(map(repr, self.labels))}" if self.labels else ""
        elif len(self.frame) > 1:
            note += ", each as a passage of its own"
        if self.sentence_column:
            note += f". Sentences end where {self.sentence_column!r} says"
        if self.context_column:
            note += f". Each passage is read after its {self.context_column!r}, which is not scored"
        elif unread := {*columns.matching(self.frame, columns.CONTEXT)} - {self.text}:
            note += f". {min(unread)!r} seems to hold labels. To read it, pass --context-column"
        return f"{note}."


def read_stimuli(
    source: StimulusSource,
    *,
    column: Names = None,
    rows: str | None = None,
    by: Names = None,
    order: Names = None,
    sentence_column: str | None = None,
    join: bool = True,
    context_column: str | None = None,
    side_by_side: str | None = None,
    region_separator: str | None = None,
    marker: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    quoting: bool = True,
    paragraphs: bool = False,
) -> Stimuli:
    """Return the table with its passages. The arguments are those of `surprisal`."""
    for option, value, choices in [("rows", rows, UNITS), ("side_by_side", side_by_side, KINDS)]:
        if value not in (None, *choices):
            raise InputError(f"{option} is {value!r}. Choose from: {', '.join(choices)}.")
    unnamed: list[str] = []
    if isinstance(source, str | Path) and paragraphs:
        lines = read_lines(Path(source).expanduser(), encoding=encoding)
        frame = sources.from_text(lines, by_line=False)
    elif isinstance(source, str | Path):
        by_line = bool(rows or region_separator)
        frame = sources.read_file(source, column, sheet, encoding, by_line=by_line, quoting=quoting)
    elif isinstance(source, pd.DataFrame):
        frame, unnamed = sources.from_frame(source)
    else:
        frame = sources.from_lists(list(source))
    names = _text_columns(frame, column)
    is_list = frame.shape[1] == 1 and (rows or columns.text_kind(names[0])) in ("sentence", "text")
    if is_list and isinstance(source, str | Path):
        # In a file of one column, a gap between sentences is no stimulus.
        frame = frame[list(map(bool, columns.texts(frame, names[0])))].reset_index(drop=True)
    if side_by_side and len(names) == 1:
        raise InputError("--side-by-side needs several columns. Name each with --column.")
    sentence_column = sentence_column and columns.find(frame, sentence_column)[0]
    options = JoinOptions(_named(frame, by), _named(frame, order), sentence_column, join)
    if not join and (options.by is not None or options.order or sentence_column):
        raise InputError("--no-join leaves nothing for --by, --order or --sentence-column to do.")
    if both := set(names) & {*(options.by or ()), *(options.order or ()), sentence_column}:
        raise InputError(f"{both.pop()!r} holds the text, so it cannot also say what to join.")
    reader = _Reader(options, find_context(frame, names, context_column), marker)
    if region_separator:
        rows = "sentence"

    if len(names) == 1:
        if not column and isinstance(source, str | Path | pd.DataFrame):
            _check_text_is_no_label(frame, names[0])
        cells = columns.texts(frame, names[0])
        stimuli = reader.joined(frame, names, cells, rows or reader.find_unit(frame, names[0]))
    elif (side_by_side or stated_kind(frame, names, rows)) == "regions":
        texts = list(zip(*(columns.texts(frame, name) for name in names)))
        whole = reader.joined(frame, names, list(map(" ".join, texts)), "sentence")
        stimuli = _in_regions(whole, texts, "region", names)
    else:
        stimuli = reader.conditions(frame, names, rows)
    if region_separator:
        parts = [[*map(str.strip, cell.split(region_separator))] for cell in stimuli.cells]
        if (most := max(map(len, parts))) == 1:
            raise InputError(f"No stimulus holds {region_separator!r}. Check --region-separator.")
        stimuli = _in_regions(stimuli, parts, "region_number", range(1, most + 1))
    if context := reader.context:
        contexts = passage_contexts(stimuli.frame, context, stimuli.passages)
        stimuli = stimuli._replace(context_column=context, contexts=contexts)
    return _read_markup(stimuli._replace(frame=stimuli.frame.drop(columns=unnamed)), marker)


def _text_columns(frame: pd.DataFrame, wanted: Names) -> list[str]:
    if frame.empty:
        raise InputError("There are no stimuli: the table or text is empty.")
    names = columns.find(frame, wanted) or columns.find_text(frame)
    for name in names:
        tables.check_text(frame, name)
    frame.attrs.pop(tables.TYPED, None)
    if not any(any(columns.texts(frame, name)) for name in names):
        raise InputError(f"There are no stimuli: the column {names[0]!r} is empty.")
    return names


def _named(frame: pd.DataFrame, option: Names) -> list[str] | None:
    """Return an option's columns, or `None` if it was not given. An empty name stands for none."""
    given = [option] if isinstance(option, str) else list(option or ())
    return columns.find(frame, [name for name in given if name != ""]) if given else None


class _Reader(NamedTuple):
    options: JoinOptions
    context: str | None
    marker: str | None

    def joined(self, frame: pd.DataFrame, names: list[str], cells: list[str], unit: str) -> Stimuli:
        """Return the rows as passages. `cells` has their text, from the columns `names`."""
        table = Table(frame.drop(columns=names), self._plain(cells), unit, self.context)
        passages, labels, column, sentences, _ = join_rows(table, self.options)
        starts = {
            row
            for rows in passages
            for before, row in pairwise(rows)
            if (sentences[before] != sentences[row] if sentences else unit == "sentence")
        }
        return Stimuli(frame, unit, names[0], passages, labels, cells, starts, column)

    def conditions(self, frame: pd.DataFrame, names: list[str], unit: str | None) -> Stimuli:
        """Return a row for each cell. Each column is read as a table of its own."""
        has_places = set(columns.matching(frame, columns.PLACE)) - set(names)
        unit = unit or ("region" if has_places or self.options.order else "sentence")
        texts = [columns.texts(frame, name) for name in names]
        long, label, text = stacked(frame, list(zip(*texts)), "condition", names)
        passages, starts, width = [], set(), len(names)
        for offset, cells in enumerate(texts):
            one = self.joined(frame, names, cells, unit)
            passages += [[row * width + offset for row in rows] for rows in one.passages]
            starts |= {row * width + offset for row in one.sentence_starts}
        labels, cells = [*one.labels, label], columns.texts(long, text)
        return Stimuli(
            long, unit, text, sorted(passages), labels, cells, starts, one.sentence_column
        )

    def _plain(self, cells: list[str]) -> list[str]:
        return [markup.without_marks(cell, self.marker) for cell in cells] if self.marker else cells

    def find_unit(self, frame: pd.DataFrame, text: str) -> str:
        """Return what a row holds, by the column's name or, under `text`, by the other columns."""
        kind, cells = columns.text_kind(text), self._plain(columns.texts(frame, text))
        table = Table(frame.drop(columns=[text]), cells, "")
        if kind in ("region", "word"):
            return kind
        if kind != "sentence" and not any(map(columns.has_space, cells)):
            return "word"
        labels = table.named(columns.LABEL)
        groups = table.group(labels + table.named(columns.SENTENCE_ID))
        has_places = table.changing(table.named(columns.PLACE), groups)
        are_whole = kind == "sentence" or all(END.search(cell) for cell in cells if cell)
        if self.options != JoinOptions():
            return "sentence" if are_whole else "region"
        if not are_whole and (has_places or table.changing(table.named(columns.VAGUE), groups)):
            return "region"
        may_continue = labels or (not are_whole and any(cell[:1].islower() for cell in cells))
        if not has_places and (kind == "sentence" or len(groups) == len(cells) or not may_continue):
            return "sentence"
        raise InputError(
            f"Does a row of {text!r} stand alone, or is it part of a passage? "
            "Say so with --rows sentence or --rows region."
        )


def _in_regions(
    whole: Stimuli, texts: Sequence[Sequence[str]], label: str, names: Sequence[object]
) -> Stimuli:
    """Return the stimuli with a row for each region. `texts` has those of each row."""
    frame, _, text = stacked(whole.frame, texts, label, names)
    first = [0, *accumulate(map(len, texts))]
    passages = [[n for r in rows for n in range(first[r], first[r + 1])] for rows in whole.passages]
    starts = {first[row] for row in whole.sentence_starts}
    cells, column = columns.texts(frame, text), whole.sentence_column
    return Stimuli(frame, "region", text, passages, whole.labels, cells, starts, column)


def _read_markup(stimuli: Stimuli, marker: str | None) -> Stimuli:
    if marker is None:
        markup.check_unmarked(stimuli.cells)
    if not marker:
        return stimuli._replace(is_verbatim=marker is not None)
    markup.check_marker(stimuli.cells, marker)
    by_row: dict[int, list[tuple[str, bool]]] = {}
    for rows in stimuli.passages:
        by_row.update(zip(rows, markup.read_marks([stimuli.cells[row] for row in rows], marker)))
    marked = [by_row[row] for row in range(len(stimuli.cells))]
    return stimuli._replace(
        cells=[" ".join(word for word, _ in words) for words in marked],
        targets=[[is_target for _, is_target in words] for words in marked],
    )


def _check_text_is_no_label(frame: pd.DataFrame, text: str) -> None:
    """Raise if `region` holds the regions' names, while the text has another header or none."""
    table = Table(frame.drop(columns=[text]), columns.texts(frame, text), "region")
    if text not in columns.matching(frame, columns.REGION) or any(map(END.search, table.cells)):
        return
    groups = table.group(table.named(columns.LABEL))
    if len({frozenset(table.cells[row] for row in rows) for rows in groups}) > 1:
        return
    others = table.changing(table.frame, groups)
    if len(groups) > 1 or any(any(map(columns.has_space, table.labels(name))) for name in others):
        raise InputError(
            f"{text!r} seems to hold only names. Name the text's column with --column."
        )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
