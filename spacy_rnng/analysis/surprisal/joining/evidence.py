"""A table as evidence of where its passages are, and ways to cut up a list of its rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import pandas as pd

from ....errors import InputError
from .. import columns
from .seams import Seams, read_seams

#: Numbers of rows, in reading order.
Rows = list[int]

BY = "Name every column that tells passages apart with --by (or pass --by '' if none does)."
ALONE = "If each row stands alone, pass --rows sentence."
ORDER = "Number the rows of each passage, and name that column with --order."


@dataclass
class Evidence:
    cells: list[str]
    #: The columns that may be a factor of the design, or as well a measure of each row.
    others: dict[str, list[str]]
    #: Whether the user has said which columns tell passages apart.
    is_told: bool
    #: The columns that have told passages apart so far.
    groups: list[str] = field(default_factory=list)

    def text(self, rows: Rows) -> str:
        return " ".join(filter(None, (self.cells[row] for row in rows)))

    def seams(self, passages: Iterable[Sequence[Rows]]) -> Seams:
        return read_seams(list(map(self.text, pieces)) for pieces in passages)

    def values(self, names: Sequence[str]) -> Callable[[int], Hashable]:
        return lambda row: tuple(self.others[name][row] for name in names)

    def doubt(self, problem: str, rows: Rows, remedy: str = BY) -> InputError:
        return InputError(f"{problem}, as in {self.text(rows[:12])[:70]!r}. {remedy}")


def other_columns(
    frame: pd.DataFrame, skipped: Sequence[str], cells: list[str]
) -> dict[str, list[str]]:
    lengths = [
        [str(len(cell)) for cell in cells],
        [str(len(re.sub(r"^\W+|\W+$", "", cell))) for cell in cells],
    ]
    found = {}
    for name in frame:
        own = columns.labels(frame, name, fill=False)
        # Merged cells never repeat a label. Elsewhere an empty cell is a value like any other.
        if own[0] and not any(a and a == b for a, b in pairwise(own)):
            own = columns.labels(frame, name)
        if name not in skipped and own not in lengths:
            found[name] = own
    return found


def gathered(rows: Iterable[int], key: Callable[[int], Hashable]) -> list[Rows]:
    """The rows that share a key, wherever they lie."""
    found: dict[Hashable, Rows] = {}
    for row in rows:
        found.setdefault(key(row), []).append(row)
    return list(found.values())


def runs(rows: Rows, key: Callable[[int], Hashable]) -> list[Rows]:
    """The rows that share a key and follow each other."""
    return [list(own) for _, own in groupby(rows, key)]


def cut(rows: Rows, is_start: Callable[[int, int], bool]) -> list[Rows]:
    """`is_start` is asked about each row, after the one before it."""
    pieces = [rows[:1]]
    for before, row in pairwise(rows):
        if is_start(before, row):
            pieces.append([])
        pieces[-1].append(row)
    return pieces


def blocks(rows: Rows) -> list[Rows]:
    """The rows that are neighbours in the table."""
    return cut(rows, lambda before, row: row != before + 1)


def flat(passages: Iterable[Sequence[Rows]]) -> list[Rows]:
    return [piece for pieces in passages for piece in pieces]


def share_of_singles(pieces: Sequence[Rows]) -> float:
    return sum(len(piece) == 1 for piece in pieces) / len(pieces)
