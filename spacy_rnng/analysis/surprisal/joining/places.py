"""The columns that give a row its place in a passage: positions, and the names of regions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from ....io.tables import plain_name
from .. import columns
from .evidence import Rows, cut, flat, gathered

#: Designs have factors with these names too.
_VAGUE = ("order", "position", "pos")


class Places(NamedTuple):
    names: list[str]
    #: For each row, a tuple of numbers or a name. An empty name says nothing.
    values: Sequence[Any]
    are_numbers: bool
    #: Whether each row of a passage has its own, unlike the words of one region.
    are_exact: bool

    def of(self, rows: Rows) -> list[Any]:
        return [self.values[row] for row in rows if self.values[row]]

    def are_unique(self, rows: Rows) -> bool:
        return len(set(own := self.of(rows))) == len(own)

    def restart(self, passages: list[Rows]) -> bool:
        """Whether these are numbers that count within each passage, and not through the table."""
        return self.are_numbers and not self.are_unique([rows[0] for rows in passages])

    def rounds(self, rows: Rows) -> list[Rows]:
        """The rows, cut where a number falls or a name comes round again."""
        if self.are_numbers and self.are_unique(rows):
            return [sorted(rows, key=self.values.__getitem__)]
        if self.are_numbers:
            return cut(rows, lambda before, row: self.values[row] < self.values[before])
        found: list[Rows] = [[]]
        seen: set[str] = set()
        last = ""
        for row in rows:
            if (name := self.values[row]) in seen and name != last:
                found.append([])
                seen.clear()
            found[-1].append(row)
            if name:
                seen.add(last := name)
        return found

    def shared(self, pieces: Sequence[Rows]) -> set[Any]:
        """The places that all the pieces have."""
        return set.intersection(*(set(self.of(piece)) for piece in pieces))

    def could_be_passages(self, pieces: Sequence[Rows]) -> bool:
        """Whether each piece has a start of its own, as parts of one passage have not."""
        sets, shared = [set(self.of(piece)) for piece in pieces], self.shared(pieces)
        if len(pieces) == 1:
            return True
        if not self.are_exact:
            return len(shared) > 1 and 2 * len(shared) > max(map(len, sets))
        return min(map(min, sets)) in shared if self.are_numbers else bool(shared)


def find_places(
    frame: pd.DataFrame, skipped: Sequence[str], order: list[str], unit: str, items: list[Rows]
) -> tuple[Places | None, Places | None]:
    """The numbers and the names, of those that the table has. `items` share all known labels."""
    regions, positions = (
        [name for name in columns.matching(frame, names) if name not in skipped]
        for names in (columns.REGION, columns.POSITION)
    )
    numbered = {name: own for name in order or positions if (own := columns.numbers(frame, name))}
    named = [name for name in [*order, *regions] if name not in numbered]

    def numbers(names: list[str]) -> Places | None:
        are_exact = unit == "region" or not set(names) <= set(regions)
        values = list(zip(*map(numbered.__getitem__, names)))
        return Places(names, values, True, are_exact) if names else None

    def labels(*, are_exact: bool) -> Places | None:
        values = columns.labels(frame, named[0], fill=False) if named else []
        return Places(named[:1], values, False, are_exact) if any(values) else None

    kept = list(numbered)
    if not order:
        # The coarsest comes first, so that places rise even if words are counted by region.
        kept.sort(key=lambda name: (name not in regions, _changes(numbered[name])))
        for name in [own for own in kept if plain_name(own) in _VAGUE]:
            rest = [own for own in kept if own != name]
            other = numbers(rest) or labels(are_exact=unit == "region")
            if _is_factor(name, numbered[name], other, items):
                kept = rest
        if enough := [name for name in kept if _are_unique(numbered[name], items)]:
            best = min(enough, key=lambda name: plain_name(name) in _VAGUE)
            named += [name for name in kept if name in regions and name != best]
            kept = [best]
    has_both = named and len(kept) == 1 and unit == "word"
    if has_both and _counts_within(numbered[kept[0]], columns.labels(frame, named[0])):
        kept = []
    return numbers(kept), labels(are_exact=not kept and (unit == "region" or bool(order)))


def _is_factor(name: str, values: list[float], other: Places | None, items: list[Rows]) -> bool:
    """Whether a column with a vague name describes whole passages, and not their rows."""
    parts = [gathered(rows, values.__getitem__) for rows in items]
    if len(flat(parts)) == len(items):
        return True
    if plain_name(name) == "order":
        return not _are_unique(values, items)
    return other is not None and other.are_exact and all(map(other.could_be_passages, parts))


def _are_unique(values: list[float], items: list[Rows]) -> bool:
    return all(len({values[row] for row in rows}) == len(rows) for rows in items)


def _changes(values: Sequence[float]) -> int:
    return sum(a != b for a, b in pairwise(values))


def _counts_within(numbers: Sequence[float], regions: Sequence[str]) -> bool:
    """Whether the numbers start again with each region, and so say no more than its name."""
    first = min(numbers)
    steps = list(zip(pairwise(numbers), pairwise(regions)))
    return len(set(regions)) > 1 and all(
        b > a if x == y else b == first for (a, b), (x, y) in steps
    )
