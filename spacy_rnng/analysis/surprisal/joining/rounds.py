"""A place that comes round again shows that rows with the same labels hold several passages."""

from __future__ import annotations

from .evidence import BY, Evidence, Rows, blocks, flat, gathered, runs, share_of_singles
from .places import Places


def split_rounds(
    table: Evidence, items: list[Rows], places: Places, *, is_checked: bool
) -> list[Rows]:
    """is_checked: other numbers have already shown each item to be one passage."""
    rounds = list(map(places.rounds, items))
    if not table.is_told and (factors := _factors_of_rounds(table, rounds, places)):
        table.groups += factors
        return flat(rounds)
    if factors := _factors_in_any_order(table, items, places):
        parts = [gathered(rows, table.values(factors)) for rows in items]
        is_plain = not _stutters(rounds, places) and _are_orderly(rounds, places)
        lie_together = all(len(blocks(part)) == 1 for part in flat(parts))
        is_sure = places.are_exact and all(map(places.could_be_passages, parts))
        if not table.is_told and is_sure and (lie_together or not is_plain):
            table.groups += factors
            items = flat(parts)
            rounds = list(map(places.rounds, items))
        elif not (table.is_told and is_plain):
            rows = next(rows for rows, own in zip(items, parts) if len(own) > 1)
            listed = ", ".join(map(repr, factors))
            raise table.doubt(f"Rows that differ in {listed} may be separate passages", rows)
    _check_stutters(table, rounds, places)
    return _split_unlabelled(table, items, rounds, places, is_checked or table.is_told)


def _factors_of_rounds(table: Evidence, rounds: list[list[Rows]], places: Places) -> list[str]:
    """The columns that change just where the places start again, if they tell all rounds apart."""
    repeated = [own for own in rounds if len(own) > 1]
    if not repeated or share_of_singles(flat(repeated)) > 0.5 or _stutters(rounds, places):
        return []
    factors = [
        name
        for name, values in table.others.items()
        if all(len({values[row] for row in rows}) == 1 for rows in flat(repeated))
        and any(len({values[rows[0]] for rows in own}) > 1 for own in repeated)
    ]
    key = table.values(factors)
    are_apart = all(len({key(rows[0]) for rows in own}) == len(own) for own in repeated)
    return factors if are_apart and all(map(places.shared, repeated)) else []


def _factors_in_any_order(table: Evidence, items: list[Rows], places: Places) -> list[str]:
    """The columns of which each value has a passage's worth of places. A measure's have not."""
    items = [rows for rows in items if not places.are_unique(rows)]

    def is_factor(values: list[str]) -> bool:
        if not all(places.could_be_passages(gathered(rows, values.__getitem__)) for rows in items):
            return False
        parts = [gathered(rows, values.__getitem__) for rows in items]
        is_one_text = not places.are_exact and table.seams(parts).run_on()
        return len(flat(parts)) > len(items) and not is_one_text

    return [name for name, values in table.others.items() if is_factor(values)]


def _stutters(rounds: list[list[Rows]], places: Places) -> list[Rows]:
    """The rounds in which a row has the place of the one before, though it should not."""
    return [rows for rows in flat(rounds) if places.are_exact and not places.are_unique(rows)]


def _check_stutters(table: Evidence, rounds: list[list[Rows]], places: Places) -> None:
    """Two rows may well be named `filler`. But a table may also be sorted by its regions."""
    if not (found := _stutters(rounds, places)):
        return
    twins = [
        [[[row] for row in run] for run in runs(rows, places.values.__getitem__)] for rows in found
    ]
    are_versions = all(table.seams(own).alike for own in twins)
    if are_versions or not (
        table.is_told or table.seams(run for own in twins for run in own).run_on()
    ):
        raise table.doubt(f"Several rows have the same {places.names[-1]!r}", found[0])


def _are_orderly(rounds: list[list[Rows]], places: Places) -> bool:
    """Whether each round is a block of the table, and they all start alike."""
    ends = [0] if places.are_numbers else [0, -1]
    return all(
        all(len(blocks(rows)) == 1 for rows in own)
        and all(len({places.of(rows)[end] for rows in own}) == 1 for end in ends)
        for own in rounds
        if len(own) > 1
    )


def _split_unlabelled(
    table: Evidence, items: list[Rows], rounds: list[list[Rows]], places: Places, is_trusted: bool
) -> list[Rows]:
    """No column says that the rounds differ. One sentence may also have two regions named `NP`."""
    if not (repeated := [own for own in rounds if len(own) > 1]):
        return flat(rounds)
    seams, are_orderly = table.seams(repeated), _are_orderly(rounds, places)
    whole = [own[0] if len(own) == 1 else rows for rows, own in zip(items, rounds)]
    if places.are_numbers:
        if are_orderly and not seams.run_on():
            return flat(rounds)
        if are_orderly and table.is_told:
            return whole
    elif seams.run_on():
        # Where a sentence ends at some of the seams, some may be real.
        if is_trusted or not seams.fresh or seams.running_on + seams.fresh > 1:
            return whole
    elif are_orderly or seams.fresh == 1:
        return flat(rounds)
    elif is_trusted:
        return whole
    raise table.doubt(
        f"{places.names[-1]!r} starts again where no passage seems to",
        flat(repeated[:1])[0] + repeated[0][1],
        f"{BY} If other numbers give the order of the rows, name their column with --order.",
    )
