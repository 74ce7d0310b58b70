"""A stimulus table with the measures added."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from spacy.language import Language

from ...errors import IncompleteWarning, InputError
from ...pipeline.loading import PipelineSource, load
from ...trees.costs.words import Costs
from ...trees.measures import Measures
from .columns import Names, free_name
from .given_trees import TreeSource, given_costs
from .output_rows import OutputRows, output_rows
from .passages import Watch, Word, are_scored, read_passages
from .plots import Plot
from .predictors import spill_over, tree_predictors, word_predictors
from .sources import StimulusSource
from .stimuli import Stimuli, read_stimuli

MAX_SPILLOVER = 10
_DTYPES = {"actions": "Int64", "opened": "Int64", "closed": "Int64", "depth": "Int64"}
_DTYPES |= {"unknown": "boolean", "recovered": "boolean", "tokens": "Int64"}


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
    context_column: str | None = None,
    predictors: bool = False,
    spillover: int = 0,
    sentence_column: str | None = None,
    join: bool = True,
    region_separator: str | None = None,
    quoting: bool = True,
    paragraphs: bool = False,
    trees: TreeSource | None = None,
    preset: str = "penn",
    **settings: Any,
) -> pd.DataFrame:
    """Return the table's columns and rows, with surprisal and effort for each word or region.

    table: a DataFrame, a file, a list of sentences, or a list of lists of regions.
    model: a pipeline or its name. Default: the bundled model.
    settings: those of the search, such as `beam_size`, `context` or `language_model`.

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
        sentence_column=sentence_column,
        join=join,
        context_column=context_column,
        side_by_side=side_by_side,
        region_separator=region_separator,
        marker=marker,
        sheet=sheet,
        encoding=encoding,
        quoting=quoting,
        paragraphs=paragraphs,
    )
    figure = None if plot is None else Plot(stimuli, Path(plot), condition)
    costs = None if trees is None else given_costs(stimuli, trees, preset=preset, encoding=encoding)
    output = Output(output_rows(stimuli, per), predictors, spillover, figure, costs)
    return measure_stimuli(stimuli, load(model), output, split=split, watch=watch, **settings)


class Output(NamedTuple):
    """What to make of the measured words. `predictors` and `spillover` are as for `surprisal`."""

    rows: OutputRows
    predictors: bool
    spillover: int
    plot: Plot | None
    #: From the user's trees, for the tokens of each word of each row.
    costs: list[list[list[Costs]]] | None = None


def measure_stimuli(
    stimuli: Stimuli, nlp: Language, output: Output, *, split: bool, **settings: Any
) -> pd.DataFrame:
    """Return the table that `surprisal` does. `settings` go to `read_passages`."""
    rows, predictors, spillover, plot, costs = output
    if spillover not in range(MAX_SPILLOVER + 1):
        raise InputError(f"spillover is {spillover}, but must be from 0 to {MAX_SPILLOVER}.")
    words = _read_words(stimuli, nlp, split, settings)
    for row, of_words in enumerate(costs or ()):
        pairs = zip(words[row], of_words)
        words[row] = [replace(word, costs=given, is_beam_tree=[]) for word, given in pairs]

    frame, parts = rows.frame.copy(), rows.gather(words)
    if stimuli.targets:
        frame[free_name(frame, "target")] = list(map(any, rows.gather(stimuli.targets)))
    measures = _measure(parts)
    if predictors or spillover or costs:
        measures = measures.join(word_predictors(nlp, parts)).join(tree_predictors(parts))
        measures = measures.join(spill_over(measures, rows.within(stimuli.passages), spillover))
    # An empty sentence gets empty cells, while an empty region of any other costs 0.
    empty = [each for each in stimuli.sentences if not any(words[row] for row in each)]
    is_empty = frame.index.isin(list(chain(*rows.within(empty))))
    for name, values in measures.items():
        frame[free_name(frame, name)] = values.mask(is_empty)
    notes = [stimuli.describe(), rows.note, *_notes(stimuli, words, measures)]
    frame.attrs["layout"] = " ".join(filter(None, notes))
    if plot is not None:
        try:
            plot.draw(words)
        except Exception as error:  # The search may have taken hours.
            message = f"The table is complete, but {plot.path} could not be drawn: {error}"
            warnings.warn(message, IncompleteWarning, stacklevel=3)
    return frame


def _read_words(
    stimuli: Stimuli, nlp: Language, split: bool, settings: dict[str, Any]
) -> list[list[Word]]:
    """Return the measured words of each row."""
    passages = read_passages(
        nlp,
        [[stimuli.cells[row] for row in rows] for rows in stimuli.passages],
        split=split and not stimuli.sentence_column,
        verbatim=stimuli.is_verbatim,
        contexts=stimuli.contexts,
        starts=[
            [place for place, row in enumerate(rows) if row in stimuli.sentence_starts]
            for rows in stimuli.passages
        ],
        **settings,
    )
    by_row = dict(zip(chain(*stimuli.passages), chain(*passages)))
    words = [by_row[row] for row in range(len(stimuli.cells))]
    if unscored := [word.text for word in chain(*words) if not word.surprisals]:
        message = (
            f"{len(unscored):,} words, from {' '.join(unscored[:6])[:60]!r} on, have empty cells: "
            "they are in sentences past the parser's max_length. If the text has no full stops, "
            "say where its sentences end with --sentence-column."
        )
        warnings.warn(message, IncompleteWarning, stacklevel=4)
    return words


def _notes(stimuli: Stimuli, words: list[list[Word]], measures: pd.DataFrame) -> Iterator[str]:
    """Yield what a reader of these measures might not expect."""
    if hidden := [word.text for word in chain(*words) if set(word.surprisals) == {0}]:
        yield (
            f"Words that are taken for markup, and cost 0: {len(hidden):,}, such as {hidden[0]!r}. "
            "To score them, pass --marker ''."
        )
    filled = measures.count()
    if filled.get("dlt_integration", 0) < filled.get("nodes_top_down", 0):
        yield "The dlt columns are empty where a tree lacks the Penn Treebank's labels."
    if stimuli.context_column and "lm_context" not in measures:
        yield "Without a language model, only passage_surprisal depends on earlier sentences."


def _measure(parts: Sequence[Sequence[Word]]) -> pd.DataFrame:
    """Return a row of measures for each part, in those columns that the model can fill."""
    words = list(chain(*parts))
    context = next((word.lm_context for word in words if word.lm_context), None)
    has_language_model = any(word.lm_entropy is not None for word in words)
    has_beam = not has_language_model or any(word.measures for word in words)
    has_both = has_language_model and has_beam
    first, *of_beam = Measures._fields
    names = [
        first,
        *["lm_surprisal"] * bool(context),
        *["grammar_surprisal", "grammar_end_surprisal", "blended_surprisal"] * has_both,
        *["lm_surprisal_uncorrected", "lm_entropy"] * has_language_model,
        "end_surprisal",
        "passage_surprisal",
        *of_beam * has_beam,
        "tokens",
    ]
    frame = pd.DataFrame([_row(part) if are_scored(part) else {} for part in parts], columns=names)
    frame = frame.astype({name: _DTYPES.get(name, "float64") for name in names})
    return frame.assign(lm_context=context) if context else frame


def _row(words: Sequence[Word]) -> dict[str, Any]:
    """Return every measure of these words together."""
    measures = Measures.over([token for word in words for token in word.measures])
    surprisals = [bits for word in words for bits in word.surprisals]
    return measures._asdict() | {
        "surprisal": math.fsum(surprisals),
        "lm_surprisal": math.fsum(bits for word in words for bits in word.lm_surprisals),
        "grammar_surprisal": measures.grammar_surprisal,
        "grammar_end_surprisal": sum(word.grammar_end_surprisal for word in words),
        "blended_surprisal": sum(word.blended_surprisal for word in words),
        "lm_surprisal_uncorrected": sum(word.lm_uncorrected for word in words),
        "lm_entropy": words[0].lm_entropy if words else None,
        "end_surprisal": sum(word.end_surprisal for word in words),
        "passage_surprisal": sum(word.passage_surprisal for word in words),
        "tokens": len(surprisals),
    }
