"""The options that say how to join rows, and the sets of them that might suit a table."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .. import columns
from .rows import Places, Rows, Table


class JoinOptions(NamedTuple):
    """What the user said. `None` leaves it to the table, and an empty value names no column."""

    by: list[str] | None = None
    order: list[str] | None = None
    sentence_column: str | None = None
    join: bool = True

    def flags(self) -> str:
        """Return the options as they are typed after the command."""
        names = [""] if self.by == [] else self.by or []
        words = [word for name in names for word in ("--by", str(name))]
        words += [word for name in self.order or () for word in ("--order", str(name))]
        words += ["--sentence-column", self.sentence_column] if self.sentence_column else []
        return shlex.join(words) if self.join else "--no-join"


def possible_options(table: Table, labels: list[str]) -> Iterator[JoinOptions]:
    """Yield ways to read a table. Any column but its `labels` may be a factor, or give places."""
    groups = table.group(labels)
    others = table.changing(table.frame, groups)
    known = table.changing(table.named(columns.PLACE), groups)
    yield from (JoinOptions(labels), JoinOptions(labels + in_blocks(table, others, groups)))
    for name in others:
        places = Places(table.labels(name), True)
        by = labels + factors(table, places, groups)
        for factor in by[len(labels) :]:
            if places.are_unique(table.group(fewer := [each for each in by if each != factor])):
                by = fewer
        is_place = places.are_unique(parts := table.group(by))
        if name not in known and is_place and table.is_count(name, parts):
            yield JoinOptions(by, [name])
        elif name in known or (is_place and not known):
            yield JoinOptions(by)
        if not known and (table.is_count(name, groups) or not table.numbers(name)):
            yield JoinOptions(order=[name])
    yield JoinOptions(join=False)


def in_blocks(table: Table, names: list[str], groups: list[Rows]) -> list[str]:
    """Return the columns that together cut the groups into blocks of two rows or more."""
    found = []
    for name in sorted(names, key=lambda name: table.change_rate(name, groups)):
        value = table.labels(name).__getitem__
        blocks = [list(run) for rows in groups for _, run in groupby(rows, value)]
        if min(map(len, blocks)) > 1:
            found.append(name)
            groups = blocks
    return found


def factors(table: Table, places: Places, groups: list[Rows]) -> list[str]:
    """Return the columns that divide groups into parts with mostly the same places."""

    def is_factor(name: str) -> bool:
        divided = ([{*places.of(part)} for part in table.group([name], [rows])] for rows in groups)
        return all(
            len(parts) == 1 or 2 * len(set.intersection(*parts)) > max(2, *map(len, parts))
            for parts in divided
        )

    return list(filter(is_factor, table.changing(table.frame, groups)))
