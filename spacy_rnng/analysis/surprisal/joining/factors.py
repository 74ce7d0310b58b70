"""Columns of any name that say, by how their values lie, that a passage is several."""

from __future__ import annotations

from itertools import pairwise

from .evidence import ALONE, BY, Evidence, Rows, cut, flat, runs, share_of_singles
from .places import Places
from .seams import END

#: No factor changes within a sentence, or from row to row, as often as this.
_OFTEN = 1 / 3


def split_at_factors(
    table: Evidence, passages: list[Rows], places: Places | None, *, is_unit_given: bool
) -> list[Rows]:
    """Where `places` go on across a change, the table contradicts itself, and nothing is split."""
    are_parts = is_unit_given or places is not None
    is_counted = places is not None and places.restart(passages)
    # A split can explain what another column leaves in doubt, so the doubts wait.
    for may_doubt in (False, True):
        for name, values in table.others.items():
            for cutter in (_by_value, _by_cycle):
                pieces = [cutter(rows, values) for rows in passages]
                divided = [own for own in pieces if len(own) > 1]
                # A measure may repeat itself by chance, but not in most passages.
                if not divided or (cutter is _by_cycle and 2 * len(divided) <= len(passages)):
                    continue
                if share_of_singles(flat(divided)) >= _OFTEN:
                    verdict = _judge_rows(table, divided, values, are_parts)
                else:
                    verdict = _judge_blocks(table, divided, values, is_counted)
                if verdict and places is None and 2 * len(divided) >= len(passages):
                    passages = flat(pieces)
                    table.groups.append(name)
                elif verdict is not False and may_doubt:
                    raise table.doubt(
                        f"{name!r} may tell passages apart, or describe the parts of one",
                        flat(divided[:1])[0][-6:] + divided[0][1],
                        f"{BY} {ALONE}",
                    )
    return passages


def _by_value(rows: Rows, values: list[str]) -> list[Rows]:
    return runs(rows, values.__getitem__)


def _by_cycle(rows: Rows, values: list[str]) -> list[Rows]:
    """Positions and regions start again under any header."""
    first = values[rows[0]]
    pieces = cut(rows, lambda before, row: values[row] == first != values[before])
    cycles = sorted(([values[run[0]] for run in _by_value(own, values)] for own in pieces), key=len)
    are_alike = all(a == b[: len(a)] for a, b in pairwise(cycles))
    # A flag goes back and forth as well.
    is_flag = len(cycles[-1]) == 2 and max(map(len, pieces)) > 2
    is_cycle = are_alike and len(cycles[0]) > 1 and not is_flag
    return pieces if is_cycle else [rows]


def _judge_blocks(
    table: Evidence, divided: list[list[Rows]], values: list[str], is_counted: bool
) -> bool | None:
    """Whether the pieces are passages, or `None` if they may be."""
    seams = table.seams(divided)
    # Without a full stop, one stimulus that begins with a name may seem to run on into the next.
    is_closed = all(END.search(table.text(own[-1])) for own in divided)
    is_patchy = share_of_singles(flat(divided)) and seams.alike < _OFTEN
    if not seams.total or (seams.run_on(_OFTEN) and (is_closed or is_patchy)):
        return False
    if is_counted and seams.alike < 1:
        # The sentences of a story may be numbered. The items of a design repeat their levels.
        return None if seams.fresh == 1 and _is_design(divided, values) else False
    return True if seams.fresh == 1 else None


def _judge_rows(
    table: Evidence, divided: list[list[Rows]], values: list[str], are_parts: bool
) -> bool | None:
    """A column that changes at most rows is a measure, unless each row may be a condition."""
    seams = table.seams(divided)
    if seams.alike == 1:
        return None
    if seams.run_on(_OFTEN) or any(
        character.isdigit() for character in values[divided[0][0][0]][:2]
    ):
        return False
    if are_parts:
        return None if seams.fresh == 1 and share_of_singles(flat(divided)) < 1 else False
    are_conditions = share_of_singles(flat(divided)) == 1 and _is_design(divided, values)
    return None if seams.fresh == 1 or are_conditions else False


def _is_design(divided: list[list[Rows]], values: list[str]) -> bool:
    """Whether several passages have the same values, once each."""
    levels = [sorted(values[rows[0]] for rows in own) for own in divided]
    return len(levels) > 1 and all(own == sorted(set(levels[0])) for own in levels)
