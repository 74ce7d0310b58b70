"""The rule that joins rows, as `docs/surprisal.md` states it.

Only options, columns with known names and places that start again decide.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise

from ....errors import InputError, InputWarning
from .. import columns
from ..columns import END
from .doubts import OpenQuestion, check_columns, check_text
from .options import JoinOptions, possible_options
from .rows import Layout, Places, Table, cut, find_places


def join_rows(table: Table, options: JoinOptions) -> Layout:
    """Return the table's passages, or raise `InputError` with the flags for each reading."""
    for name in options.order or ():
        if not table.numbers(name) and any(map(str.isdigit, table.labels(name))):
            raise InputError(f"--order needs a number in every row of {name!r}, and some lack one.")
    try:
        layout = _join(table, options)
    except OpenQuestion as question:
        raise InputError("\n".join(_message(table, options, *question.args))) from None
    if (places := layout.places) and places.are_numbers:
        if places.clash(layout.passages):
            message = "Some rows of one passage have the same place. They are joined as --by says."
            warnings.warn(message, InputWarning, stacklevel=1)
        if table.unit == "word" and (rows := places.after_gaps(layout.passages)):
            message = (
                f"Gaps in the words' numbers: {len(rows):,}, such as before "
                f"{table.cells[rows[0]]!r}. The model reads only the words that are there, so "
                "measure the whole text before you filter out rows."
            )
            warnings.warn(message, InputWarning, stacklevel=1)
    return layout


def _join(table: Table, options: JoinOptions) -> Layout:
    """Return the table's passages, or raise `OpenQuestion`."""
    alone = Layout([[row] for row in range(len(table.cells))], [])
    if not options.join:
        return alone
    if options.by is not None:
        return _group(table, options, options.by)
    layout = _group(table, options, labels := _labels(table, options))
    column, is_story = layout.sentence_column, table.named(columns.STORY) or options.sentence_column
    if table.unit == "sentence" and not (is_story or options.order):
        if column and table.named(columns.ITEM):
            raise OpenQuestion(f"{column!r} may number the sentences of one item")
        return alone
    if column and not is_story:
        layout = _group(table, options, apart := [*labels, column])
        is_id = column in table.named(columns.SENTENCE_ID) and layout.shares_places
        if table.numbers(column) and not is_id:
            problem = f"{column!r} may tell passages apart, or number the sentences of one"
            raise OpenQuestion(problem, JoinOptions(apart), JoinOptions(labels, None, column))
    if layout.places:
        layout = _cut_into_rounds(table, layout, layout.places)
    check_columns(table, layout, options.order or [])
    if not layout.shares_places:
        layout = _cut_at_gaps(layout)
    if table.context and not layout.places and _are_rivals(table, layout, table.context):
        return alone
    if table.unit != "sentence" and not table.context:
        check_text(table, layout)
    return layout._replace(passages=sorted(layout.passages, key=min))


def _labels(table: Table, options: JoinOptions) -> list[str]:
    """Return the columns that are known to tell passages apart."""
    named = [options.sentence_column, *(options.order or ())]
    labels = [name for name in table.named(columns.LABEL) if name not in named]
    if table.context:
        texts = columns.texts(table.frame, table.context)
        if any(len({texts[row] for row in rows} - {""}) > 1 for rows in table.group(labels)):
            labels.append(table.context)
    return labels


def _group(table: Table, options: JoinOptions, labels: list[str]) -> Layout:
    """Return a passage for each group of rows that agree in the labels, whatever they hold."""
    groups, column = table.group(labels), options.sentence_column
    if column is None:
        column = next(iter(table.changing(table.named(columns.SENTENCE), groups)), None)
    sentences = columns.sentence_numbers(table.frame, column) if column else None
    numbers, names = find_places(table, groups, options.order, sentences)
    is_told = options.order and options.by is not None
    if numbers and options.order != [] and (is_told or numbers.are_unique(groups)):
        groups = [sorted(rows, key=numbers.values.__getitem__) for rows in groups]
    # Numbers that never come again only count the rows, so names may say more.
    if names and not (numbers and len(set(numbers.values)) < len(table.cells)):
        return Layout(groups, labels, column or None, sentences, names)
    return Layout(groups, labels, column or None, sentences, numbers)


def _cut_into_rounds(table: Table, layout: Layout, places: Places) -> Layout:
    """Return the passages, cut where their places start again."""
    groups = layout.passages
    if places.are_unique(groups):
        return layout
    rounds = list(map(places.rounds, groups))
    passages = list(chain(*rounds))
    # The columns that change just where the places start again.
    more = [n for n in table.changing(table.frame, groups) if not table.changing([n], passages)]
    is_regular = all(map(places.are_alike, rounds)) and not places.clash(passages)
    if not is_regular or set(more) & set(table.named(columns.REGION)):
        raise OpenQuestion("Rows with the same labels have the same place or region")
    if table.named(columns.STORY) and passages != groups and not more:
        raise OpenQuestion("The places start again within one story")
    return layout._replace(passages=passages, labels=layout.labels + more)


def _cut_at_gaps(layout: Layout) -> Layout:
    """Return the passages, cut where rows of others lie between."""
    rows = sorted(chain(*layout.passages))
    if layout.places and layout.places.are_numbers:
        rows.sort(key=layout.places.values.__getitem__)
    following = dict(pairwise(rows))
    blocks = [cut(group, lambda a, b: following.get(a) != b) for group in layout.passages]
    if any(len(each) > 1 and min(map(len, each)) == 1 for each in blocks):
        raise OpenQuestion("Rows with the same labels lie apart")
    return layout._replace(passages=list(chain(*blocks)))


def _are_rivals(table: Table, layout: Layout, context: str) -> bool:
    """Return whether rows repeat a context because each continues it on its own."""
    texts = columns.texts(table.frame, context)
    repeats = any(sum(bool(texts[row]) for row in rows) > 1 for rows in layout.passages)
    if repeats and (set(layout.labels) - {context} or any(map(END.search, texts))):
        raise OpenQuestion("Rows with one context may be rival continuations, or parts of one")
    return repeats


def _message(table: Table, given: JoinOptions, problem: str, *offers: JoinOptions) -> Iterator[str]:
    """Yield the problem, and then the flags of each distinct reading beside its passages."""
    yield f"{problem}. Add the flags of the right reading:"
    seen = []
    for offer in [*offers, *possible_options(table, _labels(table, given))]:
        options = given._replace(by=offer.by, order=given.order or offer.order, join=offer.join)
        with suppress(OpenQuestion):
            if (passages := _join(table, options).passages) not in seen:
                seen.append(passages)
                text = " ".join(table.cells[row] for row in passages[0])
                yield f"  {offer.flags()}   # passages: {len(passages):,}, from {text[:60]!r}"
    yield "Or name each column that tells passages apart with --by, and their places with --order."
