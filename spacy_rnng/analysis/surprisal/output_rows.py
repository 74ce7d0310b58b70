"""The output's rows: the table's own, one for each of their words, or several merged into one."""

from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple, TypeVar

import pandas as pd

from ...errors import InputError
from . import columns
from .joining.rows import Rows, cut
from .stimuli import UNITS, Stimuli

Value = TypeVar("Value")

_ALL_WORDS = slice(None)


class OutputRows(NamedTuple):
    """The output before it has any measures."""

    frame: pd.DataFrame
    #: For each of its rows, the table's rows that it stands for, and which of their words.
    sources: list[tuple[Rows, slice]]
    #: What its user should know about it.
    note: str = ""

    def gather(self, by_row: Sequence[Sequence[Value]]) -> list[list[Value]]:
        """Return each output row's values, given one for each word of each of the table's rows."""
        return [[*chain(*(by_row[row][words] for row in rows))] for rows, words in self.sources]

    def within(self, groups: Sequence[Rows]) -> list[Rows]:
        """Return the output's rows for each group of the table's rows, in the group's order."""
        made: dict[int, Rows] = {}
        for number, (rows, _) in enumerate(self.sources):
            made.setdefault(rows[0], []).append(number)
        return [[number for row in rows for number in made.get(row, ())] for rows in groups]


def output_rows(stimuli: Stimuli, per: str | None) -> OutputRows:
    """Return a row for each word, region or sentence, as `per` says."""
    per = per or ("word" if stimuli.unit == "sentence" else stimuli.unit)
    if per not in UNITS:
        raise InputError(f"per is {per!r}. Choose from: {', '.join(UNITS)}.")
    if per == stimuli.unit:
        return OutputRows(stimuli.frame, [([row], _ALL_WORDS) for row in range(len(stimuli.cells))])
    if per == "word":
        return _by_word(stimuli)
    return _merged(stimuli, stimuli.sentences if per == "sentence" else _regions(stimuli), per)


def _by_word(stimuli: Stimuli) -> OutputRows:
    """Return a row for each word. A row without any stays, as one empty word with no number."""
    numbered: dict[int, list[tuple[str, int | None]]] = {}
    for rows in stimuli.passages:
        numbers = count(1)
        for row in rows:
            numbered[row] = [*zip(stimuli.cells[row].split(), numbers)] or [("", None)]
    places = [(row, place) for row in sorted(numbered) for place in range(len(numbered[row]))]
    words, word_numbers = zip(*(numbered[row][place] for row, place in places))
    frame = stimuli.frame.loc[[row for row, _ in places]].reset_index(drop=True)
    frame[columns.free_name(frame, "word_number")] = pd.array(list(word_numbers), dtype="Int64")
    frame[columns.free_name(frame, "word")] = list(words)
    return OutputRows(frame, [([row], slice(place, place + 1)) for row, place in places])


def _regions(stimuli: Stimuli) -> list[Rows]:
    """Return the rows of each region, in a table of words."""
    if stimuli.unit == "sentence":
        raise InputError(
            "The rows hold whole sentences. Give each region a row or a column, or mark where "
            "they meet and pass --region-separator."
        )
    if not stimuli.region_columns:
        raise InputError("To add words up by region, the table needs a column named region.")
    labels = columns.labels(stimuli.frame, stimuli.region_columns[0])
    return [
        run for rows in stimuli.passages for run in cut(rows, lambda a, b: labels[a] != labels[b])
    ]


def _merged(stimuli: Stimuli, groups: list[Rows], per: str) -> OutputRows:
    """Return a row for each group. Columns with two values within one are left out."""
    merged: dict[str, object] = {}
    for name in stimuli.frame:
        texts = columns.texts(stimuli.frame, name)
        if name == stimuli.text:
            merged[name] = [" ".join(chain(*(stimuli.cells[r].split() for r in g))) for g in groups]
        elif all(len({texts[row] for row in rows} - {""}) < 2 for rows in groups):
            filled = [next(filter(texts.__getitem__, rows), rows[0]) for rows in groups]
            merged[name] = stimuli.frame[name].loc[filled].reset_index(drop=True)
    dropped = ", ".join(repr(name) for name in stimuli.frame if name not in merged)
    note = dropped and f"Left out, as they differ within a {per}: {dropped}."
    return OutputRows(pd.DataFrame(merged), [(rows, _ALL_WORDS) for rows in groups], note)
