"""Signs that rows are not in the order of reading, or that passages have fallen apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

from .evidence import ALONE, BY, ORDER, Evidence, Rows, blocks, flat, runs, share_of_singles
from .places import Places
from .seams import END, starts_lower, starts_upper

#: In no text do so many words or regions repeat the one before.
_TWINS = 0.15


def check_counters(table: Evidence, passages: list[Rows]) -> None:
    """A column of any name may number the rows, and in another order than they have."""
    longer = [rows for rows in passages if len(rows) > 1]
    for name, values in table.others.items():
        if not longer or not all(_is_counter([values[row] for row in rows]) for rows in longer):
            continue
        for rows in longer:
            steps = runs(rows, values.__getitem__)
            numbers = [int(values[step[0]]) for step in steps]
            first = min(numbers)
            rises = numbers[0] == first and all(b in (a + 1, first) for a, b in pairwise(numbers))
            is_factor = len(set(numbers)) == len(numbers) and not share_of_singles(steps)
            is_sorted_by = len(steps[0]) > 1 and table.cells[rows[0]] == table.cells[rows[1]]
            if is_sorted_by or not (rises or is_factor):
                raise table.doubt(
                    f"{name!r} seems to give the rows another order",
                    rows,
                    f"If it does, name it with --order. If not: {ORDER}",
                )


def _is_counter(values: Sequence[str]) -> bool:
    """Whether they could be the positions in some passages of two rows or more."""
    counts = Counter(values)
    first = int("0" not in counts)
    sizes = [counts[str(number)] for number in range(first, first + len(counts))]
    return "2" in counts and all(sizes) and sizes[0] == sizes[1] and sizes == sorted(sizes)[::-1]


def split_at_gaps(table: Evidence, passages: list[Rows], names: Places | None) -> list[Rows]:
    """Without numbers, rows that lie apart are two passages or one that was taken to pieces."""
    pieces = list(map(blocks, passages))
    if not (apart := [own for own in pieces if len(own) > 1]):
        return passages
    if names and table.is_told:
        return passages
    seams, are_single = table.seams(apart), share_of_singles(flat(apart)) > 0.5
    are_whole = seams.fresh == 1 and not are_single
    if not are_whole and (names or are_single or seams.running_on):
        remedy = (
            f"{ORDER} Or, if they are in order as they stand: {BY}" if names else f"{ORDER} {ALONE}"
        )
        raise table.doubt(
            "The rows of one passage seem to lie apart", flat(apart[:1])[0] + apart[0][1], remedy
        )
    return flat(pieces)


def check_order(table: Evidence, passages: list[Rows], names: Places | None) -> None:
    """Sorting a table by its regions' names, or at random, leaves them in the wrong order."""
    orders = {tuple(dict.fromkeys(names.of(rows))) for rows in passages} if names else set()
    pairs = {pair for own in orders for pair in combinations(own, 2)}
    is_alphabetical = bool(pairs) and all(a < b for a, b in pairs)
    is_suspect = is_alphabetical or any((b, a) in pairs for a, b in pairs)
    for rows in passages:
        if (any if is_suspect else all)(_signs_of_disorder(table, rows)):
            remedy = f"{ORDER} Or, if they are in order as they stand: {BY}"
            raise table.doubt("The rows seem to be out of order", rows, remedy)


def _signs_of_disorder(table: Evidence, rows: Rows) -> tuple[bool, bool]:
    """Whether a capital comes late, and a full stop early, in a text that lacks its own."""
    first, *others = cells = [table.cells[row] for row in rows if table.cells[row]] or [""]
    starts_late = starts_lower(first) and any(map(starts_upper, others))
    return starts_late, not END.search(cells[-1]) and any(map(END.search, cells))


def check_twins(table: Evidence, passages: list[Rows]) -> None:
    """Conditions share most of their parts. Read across, they say each part twice."""
    pairs = [[a, b] for rows in passages for a, b in pairwise(rows)]
    twins = [[a, b] for a, b in pairs if table.cells[a] == table.cells[b] != ""]
    are_common = len({table.cells[a] for a, _ in twins}) > 1 and len(twins) > _TWINS * len(pairs)
    if are_common or all(
        len(rows) > 3 and table.cells[rows[0]] == table.cells[rows[1]] != "" for rows in passages
    ):
        raise table.doubt("Many rows repeat the one before", twins[0], f"{BY} {ORDER}")


def check_crossing(table: Evidence, passages: list[Rows]) -> None:
    """Regions crossed with conditions are several passages, whatever the columns are called."""
    longer = [rows for rows in passages if len(rows) > 1]

    def is_balanced(names: Sequence[str]) -> bool:
        counts = (Counter(map(table.values(names), rows)) for rows in longer)
        return all(len(own) > 1 and len(set(own.values())) == 1 for own in counts)

    def levels(*names: str) -> int:
        return len(set(map(table.values(names), longer[0])))

    for a, b in combinations([name for name in table.others if longer and is_balanced([name])], 2):
        if levels(a, b) == levels(a) * levels(b) and is_balanced([a, b]):
            raise table.doubt(
                f"{a!r} and {b!r} are crossed within one passage", longer[0], f"{BY} {ORDER}"
            )


def check_breaks(table: Evidence, passages: list[Rows], places: Places) -> None:
    """A mistyped or missing label cuts a passage where its places and its sentence go on."""
    for first, second in pairwise(sorted(passages)):
        goes_on = second[0] == first[-1] + 1 and not places.shared([first, second])
        if goes_on and starts_upper(table.text(first)) and table.seams([[first, second]]).run_on():
            raise table.doubt(
                "A label changes in the middle of a sentence",
                first[-6:] + second,
                f"Mend the label, if it is wrong. If not: {BY}",
            )


def check_singles(table: Evidence, passages: list[Rows], places: Places | None) -> None:
    """A column such as `id` may count the words, and so make a passage of each."""
    if len(passages) == 1 or share_of_singles(passages) < 1 or not table.groups:
        return
    rows = [rows[0] for rows in passages]
    is_counted = places is not None and 1 < len(set(places.of(rows))) <= len(rows) / 2
    is_text = any(map(END.search, table.cells)) and table.seams([passages]).run_on()
    if is_counted or is_text:
        listed = ", ".join(map(repr, table.groups))
        raise table.doubt(
            f"By {listed}, no two rows belong together",
            rows,
            f"{BY} {ALONE}",
        )
