"""Signs that rows were joined wrongly, in columns of unknown name and in the text itself.

They can raise a question, and never answer one.
"""

from itertools import pairwise

from .. import columns
from ..columns import END
from .options import JoinOptions, factors, in_blocks
from .rows import Layout, Places, Rows, Table


class OpenQuestion(Exception):
    """Its arguments are what the table leaves open, and any `JoinOptions` that would settle it."""


def check_columns(table: Table, layout: Layout, order: list[str]) -> None:
    """Ask about a column of unknown name that changes within a passage, and is no measure."""
    passages, places = layout.passages, layout.places
    if places and places.are_numbers and places.are_exact and layout.shares_places:
        return
    known = {table.context, layout.sentence_column, *order, *table.named(columns.PLACE)}
    # A `position` without numbers gives no places, and may be a factor.
    known -= {name for name in table.named(columns.VAGUE) if not table.numbers(name)} - {*order}
    names = [name for name in table.changing(table.frame, passages) if name not in known]
    if layout.sentence_column or layout.shares_places:
        suspects = in_blocks(table, names, passages)
    else:
        suspects = [name for name in names if not _is_measure(table, name, passages)]
    if places and not layout.sentence_column:
        suspects += factors(table, places, passages)
        suspects += [name for name in names if _reorders(table, name, passages)]
    for name in suspects:
        if name not in table.named(columns.REMARK):
            raise OpenQuestion(f"{name!r} may tell passages apart, or describe the parts of one")


def _is_measure(table: Table, name: str, passages: list[Rows]) -> bool:
    """Return whether a column has numbers that change at most rows, and are no places."""
    numbers = table.numbers(name)
    if not numbers or table.change_rate(name, passages) <= 0.5:
        return False
    return numbers == sorted(numbers) or not table.is_count(name, passages)


def _reorders(table: Table, name: str, passages: list[Rows]) -> bool:
    """Return whether a column numbers each passage's rows, in another order than they have."""
    places = Places(table.numbers(name) or (), True)
    is_place = table.is_count(name, passages) and places.are_unique(passages)
    return is_place and any(places.of(rows) != sorted(places.of(rows)) for rows in passages)


def check_text(table: Table, layout: Layout) -> None:
    """Ask where the passages are single rows, pieces of a sentence, or several stimuli."""
    passages, labels, places = layout.passages, layout.labels, layout.places
    if len(table.cells) == len(passages) > 1:
        shared = [name for name in labels if len(table.group([name])) < len(passages)]
        raise OpenQuestion("By their labels, no two rows belong together", JoinOptions(shared))
    is_delimited = places or table.named(columns.STORY) or table.named(columns.CONDITION)
    for before, rows in pairwise([[], *sorted(passages)]):
        above, (start, *rest) = ([table.cells[row] for row in each] for each in (before, rows))
        is_cut = above and above[0][:1].isupper() and not END.search("".join(above))
        has_same_places = places and {*places.of(before)} & {*places.of(rows)}
        if start[:1].islower() and is_cut and not has_same_places:
            same = [name for name in labels if not table.changing([name], [before + rows])]
            raise OpenQuestion(f"A label changes mid-sentence, at {start!r}", JoinOptions(same))
        goes_on = any(END.search(a) and b[:1].isalpha() for a, b in pairwise([start, *rest]))
        capitals = [cell.split()[0] for cell in rest if cell[:1].isupper()]
        if start[:1].islower() and goes_on and capitals:
            orders = (JoinOptions(labels, [name]) for name in table.frame if table.numbers(name))
            raise OpenQuestion("The rows seem out of order, and --order needs numbers", *orders)
        if not is_delimited and (goes_on or start.partition(" ")[0] in capitals):
            raise OpenQuestion(f"The rows from {start!r} may be two stimuli that no column parts")
