"""A stimulus table with the measures added."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError
from ...pipeline.loading import PipelineSource, load
from ...trees.measures import Measures
from . import columns
from .columns import Names, free_name
from .passages import Watch, Word, read_passages
from .plots import Plot, PlotWarning
from .sources import StimulusSource
from .stimuli import UNITS, Stimuli, read_stimuli

_DTYPES = {"actions": "Int64", "opened": "Int64", "closed": "Int64", "depth": "Int64"}
_DTYPES |= {"unknown": "boolean", "recovered": "boolean"}


def surprisal(
    table: StimulusSource,
    model: PipelineSource = None,
    *,
    column: Names = None,
    rows: str | None = None,
    by: Names = None,
    order: Names = None,
    side_by_side: str | None = None,
    marker: str | None = None,
    per: str | None = None,
    split: bool = True,
    plot: str | Path | None = None,
    condition: Names = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    watch: Watch | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """The table's columns and rows, with surprisal and effort for each word or region.

    table: a DataFrame, a file, a list of sentences, or a list of lists of regions.
    model: a pipeline or its name. Default: the bundled model.
    settings: those of the beam search, such as `beam_size`.

    The other arguments are the options of `spacy rnng surprisal`: see `docs/surprisal.md`.
    The result's `attrs["layout"]` says how the table was understood. If the plot fails after
    the search, there is a warning, and the table is returned all the same.
    """
    stimuli = read_stimuli(
        table,
        column=column,
        rows=rows,
        by=by,
        order=order,
        side_by_side=side_by_side,
        marker=marker,
        sheet=sheet,
        encoding=encoding,
    )
    per = per or ("word" if stimuli.unit == "sentence" else stimuli.unit)
    if per not in UNITS:
        raise InputError(f"per is {per!r}. Choose from: {', '.join(UNITS)}.")
    is_finer = UNITS.index(per) > UNITS.index(stimuli.unit)
    if is_finer and per == "region":
        raise InputError("The rows hold whole sentences. Give each region a row or a column.")
    merged = None if is_finer or per == stimuli.unit else _merged_rows(stimuli, per)
    figure = None if plot is None else Plot(stimuli, Path(plot), condition)

    texts = stimuli.cells
    passages = [[texts[row] for row in passage] for passage in stimuli.passages]
    found = read_passages(load(model), passages, split=split, watch=watch, **settings)
    by_row = dict(zip(chain(*stimuli.passages), chain(*found)))
    words = [by_row[row] for row in range(len(texts))]
    if stimuli.targets:
        words = [
            [replace(word, is_target=flag) for word, flag in zip(own, flags)]
            for own, flags in zip(words, stimuli.targets)
        ]

    if is_finer:
        frame, parts = _by_word(stimuli, words)
    elif merged is not None:
        frame, parts = _by_group(stimuli, words, merged)
    else:
        frame, parts = stimuli.frame.copy(), words
    if stimuli.targets:
        frame[free_name(frame, "target")] = [any(own.is_target for own in part) for part in parts]
    for name, values in _measure(parts).items():
        frame[free_name(frame, name)] = values
    frame.attrs["layout"] = stimuli.describe()
    if figure is not None:
        try:
            figure.draw(words)
        except Exception as error:  # The search may have taken hours.
            frame.attrs["plot_error"] = problem = f"Cannot draw {plot}: {error}"
            warnings.warn(PlotWarning(problem), stacklevel=2)
    return frame


def _merged_rows(stimuli: Stimuli, per: str) -> list[list[int]]:
    if per == "sentence":
        return stimuli.passages
    names = columns.matching(stimuli.frame, columns.REGION)
    if not names:
        raise InputError("To add words up by region, the table needs a column named region.")
    labels = columns.labels(stimuli.frame, names[0])
    return [
        list(rows)
        for passage in stimuli.passages
        for _, rows in groupby(passage, labels.__getitem__)
    ]


def _by_word(
    stimuli: Stimuli, words: Sequence[list[Word]]
) -> tuple[pd.DataFrame, list[list[Word]]]:
    """A row without words stays, as one empty word."""
    parts = [[[word] for word in own] or [[]] for own in words]
    numbers: list[list[int | None]] = [[None] for _ in words]
    for passage in stimuli.passages:
        first = 1
        for row in passage:
            numbers[row] = [*range(first, first := first + len(words[row]))] or [None]
    frame = stimuli.frame.loc[stimuli.frame.index.repeat(list(map(len, parts)))]
    frame = frame.reset_index(drop=True)
    frame[free_name(frame, "word_number")] = pd.array(list(chain(*numbers)), dtype="Int64")
    frame[free_name(frame, "word")] = [_text(part) for part in chain(*parts)]
    return frame, list(chain(*parts))


def _by_group(
    stimuli: Stimuli, words: Sequence[list[Word]], groups: Sequence[list[int]]
) -> tuple[pd.DataFrame, list[list[Word]]]:
    """A column stays if it has one value, apart from empty cells, in each group."""
    kept = []
    for name in stimuli.frame:
        cells = columns.texts(stimuli.frame, name)
        if name == stimuli.text or all(
            len({cells[row] for row in rows} - {""}) < 2 for rows in groups
        ):
            kept.append(name)
    frame = stimuli.frame.loc[[rows[0] for rows in groups], kept].reset_index(drop=True)
    parts = [[word for row in rows for word in words[row]] for rows in groups]
    frame[stimuli.text] = list(map(_text, parts))
    return frame, parts


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _measure(parts: Sequence[Sequence[Word]]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for words in parts:
        tokens = [token for word in words for token in word.tokens]
        row = Measures.over(tokens)._asdict()
        row |= {"end_surprisal": sum(word.end_surprisal for word in words), "tokens": len(tokens)}
        row["passage_surprisal"] = sum(word.passage_surprisal for word in words)
        # The words of a sentence that was too long to parse have no tokens.
        rows.append(row if all(word.tokens for word in words) else {})
    first, *others = Measures._fields
    names = [first, "end_surprisal", "passage_surprisal", *others, "tokens"]
    dtypes = dict.fromkeys(names, "float64") | _DTYPES | {"tokens": "Int64"}
    return pd.DataFrame(rows, columns=names).astype(dtypes)
