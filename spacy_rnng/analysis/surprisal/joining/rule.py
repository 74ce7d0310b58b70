"""The rule: rows are joined only where nothing in the table says that they differ.

Names are a first hint and no more. A column that is not known by its name is judged by how its
values lie among the places and the text. What can be read two ways raises `InputError`.
"""

from __future__ import annotations

import pandas as pd

from .. import columns
from . import doubts
from .evidence import Evidence, Rows, gathered, other_columns
from .factors import split_at_factors
from .places import find_places
from .rounds import split_rounds


def join_rows(
    frame: pd.DataFrame,
    cells: list[str],
    *,
    unit: str,
    is_unit_given: bool,
    by: list[str] | None,
    order: list[str],
) -> tuple[list[Rows], list[str]]:
    """The rows of each passage, and the columns that tell them apart.

    frame: the table without its text, which is in `cells`.
    """
    groups = columns.matching(frame, columns.GROUP) if by is None else by
    groups = [name for name in groups if name not in order]
    passages = by_labels(frame, groups)
    numbers, names = find_places(frame, groups, order, unit, passages)
    skipped = [name for own in (numbers, names) if own for name in own.names]
    others = other_columns(frame, skipped + columns.matching(frame, columns.REGION), cells)
    table = Evidence(cells, others, by is not None, groups)

    if numbers:
        passages = split_rounds(table, passages, numbers, is_checked=False)
    if names:
        is_checked = numbers is not None and numbers.restart(passages)
        passages = split_rounds(table, passages, names, is_checked=is_checked)
    if not numbers:
        if not order:
            doubts.check_counters(table, passages)
        passages = doubts.split_at_gaps(table, passages, names)
    if not table.is_told:
        passages = split_at_factors(table, passages, numbers or names, is_unit_given=is_unit_given)
        if not numbers:
            doubts.check_crossing(table, passages)
            doubts.check_order(table, passages, names)
        doubts.check_twins(table, passages)
        doubts.check_singles(table, passages, numbers or names)
        if places := numbers or names:
            doubts.check_breaks(table, passages, places)
    return sorted(passages, key=min), list(dict.fromkeys(table.groups))


def by_labels(frame: pd.DataFrame, names: list[str]) -> list[Rows]:
    keys = list(zip(*(columns.labels(frame, name) for name in names))) or [()] * len(frame)
    return gathered(range(len(frame)), keys.__getitem__)
