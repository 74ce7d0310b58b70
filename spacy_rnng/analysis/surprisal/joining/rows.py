"""A table's rows: the groups that its labels make, and the places that order them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd

from .. import columns

#: Numbers of rows, in reading order.
Rows = list[int]


class Table:
    """`cells` has each row's text, `frame` the other columns, and `unit` says what a row holds.

    context: the column of contexts, if there is one.
    """

    def __init__(
        self, frame: pd.DataFrame, cells: list[str], unit: str, context: str | None = None
    ) -> None:
        self.frame, self.cells, self.unit, self.context = frame, cells, unit, context
        self.labels = cache(partial(columns.labels, frame))
        self.numbers = cache(partial(columns.numbers, frame))
        self.named = partial(columns.matching, frame)

    def group(self, names: Sequence[str], within: Sequence[Rows] | None = None) -> list[Rows]:
        """Return the rows that agree in the named columns, within each of the given groups."""
        values = list(map(self.labels, names))
        groups: dict[Hashable, Rows] = {}
        for number, rows in enumerate(within or [list(range(len(self.cells)))]):
            for row in rows:
                groups.setdefault((number, *(column[row] for column in values)), []).append(row)
        return list(groups.values())

    def changing(self, names: Iterable[str], groups: Sequence[Rows]) -> list[str]:
        """Return those of the columns that have two values within some group."""
        return [name for name in names if len(self.group([name], groups)) > len(groups)]

    def change_rate(self, name: str, groups: Sequence[Rows]) -> float:
        """Return how often a column changes from one row of a group to the next."""
        values = self.labels(name)
        return fmean(values[a] != values[b] for rows in groups for a, b in pairwise(rows))

    def is_count(self, name: str, groups: Sequence[Rows]) -> bool:
        """Return whether a column has every number from 0 or 1 up to its highest, in each group."""
        values = self.numbers(name) or []
        found = ({values[row] for row in rows} - {0} for rows in groups)
        return bool(values) and all(each == {*range(1, len(each) + 1)} for each in found)


class Places(NamedTuple):
    """Each row's place in its passage: a tuple of numbers, or a region's name."""

    values: Sequence[Any]
    #: Whether no two rows of a passage may share one, as the words of a region do.
    are_exact: bool

    @property
    def are_numbers(self) -> bool:
        """Whether they are numbers, which also put rows in order."""
        return isinstance(self.values[0], tuple)

    def of(self, rows: Rows) -> list[Any]:
        """Return the places of the rows."""
        return [self.values[row] for row in rows]

    def are_unique(self, groups: Sequence[Rows]) -> bool:
        """Return whether no two rows of a group have the same place."""
        return all(len(set(self.of(rows))) == len(rows) for rows in groups)

    def clash(self, groups: Sequence[Rows]) -> bool:
        """Return whether two rows of a group share a place that only one may have."""
        return self.are_exact and not self.are_unique(groups)

    def after_gaps(self, groups: Sequence[Rows]) -> Rows:
        """Return the rows before which a number is skipped, if places mostly count in ones."""
        steps = {
            row: self.values[row][-1] - self.values[before][-1]
            for rows in groups
            for before, row in pairwise(rows)
            if self.values[row][:-1] == self.values[before][:-1]
        }
        counts_in_ones = 2 * list(steps.values()).count(1) >= len(steps)
        return [row for row, step in steps.items() if step > 1 and counts_in_ones]

    def rounds(self, rows: Rows) -> list[Rows]:
        """Return the rows, cut where the first place comes again."""
        values = self.values
        return cut(rows, lambda before, row: values[before] != values[row] == values[rows[0]])

    def are_alike(self, rounds: list[Rows]) -> bool:
        """Return whether each round is a block of several places: rising numbers, or like names."""
        places = list(map(self.of, rounds))
        is_scattered = any(rows[-1] - rows[0] >= len(rows) for rows in rounds)
        if len(rounds) > 1 and (is_scattered or any(len(set(each)) == 1 for each in places)):
            return False
        if self.are_numbers:
            return all(each == sorted(each) for each in places)
        return set().union(*places) in map(set, places)


class Layout(NamedTuple):
    #: The rows of each passage, in reading order.
    passages: list[Rows]
    #: The columns that tell passages apart.
    labels: list[str]
    #: The column that says where sentences end, and each row's sentence by it.
    sentence_column: str | None = None
    sentences: list[float] | None = None
    places: Places | None = None

    @property
    def shares_places(self) -> bool:
        """Whether some place is in two passages, so that the places do not just count the rows."""
        each = [{*self.places.of(rows)} for rows in self.passages] if self.places else []
        return sum(map(len, each)) > len(set().union(*each))


def find_places(
    table: Table, groups: list[Rows], order: list[str] | None, sentences: list[float] | None
) -> tuple[Places | None, Places | None]:
    """Return the places by numbers, in which `sentences` come first, and those by names."""
    regions = table.named(columns.REGION)
    known = dict.fromkeys(regions + table.named(columns.POSITION) + table.named(columns.VAGUE))
    usable = table.changing(known if order is None else order, groups)
    numbered = [name for name in usable if table.numbers(name)]
    named = [name for name in usable if name not in numbered and (order or name in regions)]
    by_name = Places(table.labels(named[0]), table.unit != "word") if named else None
    if order is None:
        for name in numbered:
            if (places := Places([*zip(table.numbers(name) or ())], True)).are_unique(groups):
                return places, by_name
        # Designs also have factors named `order`.
        positions = [name for name in numbered if name not in regions + table.named(columns.ORDER)]
        numbered = [name for name in numbered if name in regions][:1] + positions[:1]
    values = list(zip(*filter(None, [sentences, *map(table.numbers, numbered)])))
    is_finest = {"sentence": True, "region": bool(numbered), "word": bool({*numbered} - {*regions})}
    return Places(values, is_finest[table.unit]) if values else None, by_name


def cut(rows: Rows, is_start: Callable[[int, int], bool]) -> list[Rows]:
    """Return the rows in pieces. `is_start` is asked about each row, after the one before it."""
    pieces = [rows[:1]]
    for before, row in pairwise(rows):
        if is_start(before, row):
            pieces.append([])
        pieces[-1].append(row)
    return pieces
