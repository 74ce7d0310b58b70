"""`spacy rnng surprisal`: a stimulus table with the measures added."""

from enum import StrEnum
from itertools import chain
from pathlib import Path

import typer

from ..errors import InputError
from ..io.atomic import check_writable, replacing
from ..pipeline.loading import load_pipeline
from ._options import (
    ANY_LANGUAGE,
    BEAM_SIZE,
    ENCODING,
    FAST_TRACK,
    GPU_ID,
    LANG,
    LANGUAGE_MODEL,
    LOOK_AHEAD,
    MODEL,
    PRESET,
    PUBLISHED_BEAM,
    RAW_CELLS,
    RECOVERY,
    WORD_BEAM_SIZE,
)
from ._support import (
    is_standard_stream,
    open_output,
    refuse_overwriting,
    reporting_errors,
    watch_docs,
)

QUOTING = typer.Option(
    True, help="With --no-quoting, a CSV or TSV file's quotation marks are text."
)


class Unit(StrEnum):
    sentence = "sentence"
    region = "region"
    word = "word"


class Context(StrEnum):
    doc = "doc"
    sentence = "sentence"


class SideBySide(StrEnum):
    regions = "regions"
    conditions = "conditions"


@reporting_errors()
def surprisal(
    table: str = typer.Argument(
        ..., help="A CSV, TSV, Excel or plain text file, or - for standard input."
    ),
    output: Path | None = typer.Option(
        None, "--output", "-o", help="A .csv, .tsv or .xlsx file. Default: CSV to standard output."
    ),
    model: str | None = MODEL,
    column: list[str] = typer.Option(
        [], help="The text's column. Repeat it for regions or conditions side by side."
    ),
    rows: Unit | None = typer.Option(None, help="What a row holds. Default: by the column's name."),
    by: list[str] = typer.Option([], help="A column that tells passages apart. Repeatable."),
    per: Unit | None = typer.Option(None, help="What a row of the output holds."),
    split: bool = typer.Option(True, help="Whether a passage may hold several sentences."),
    plot: Path | None = typer.Option(
        None, help="Draw mean surprisal to a .png, .svg or .pdf file."
    ),
    condition: list[str] = typer.Option(
        [], help="A column that gives the plot's lines. Repeatable."
    ),
    sheet: str | None = typer.Option(None, help="The Excel sheet, if several hold a table."),
    beam_size: int | None = BEAM_SIZE,
    word_beam_size: int | None = WORD_BEAM_SIZE,
    fast_track: int | None = FAST_TRACK,
    look_ahead: bool | None = LOOK_AHEAD,
    recovery: bool | None = RECOVERY,
    published_beam: int | None = PUBLISHED_BEAM,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    order: list[str] = typer.Option([], help="A column that gives each row's place. Repeatable."),
    side_by_side: SideBySide | None = typer.Option(None, help="What several text columns are."),
    marker: str | None = typer.Option(
        None, help="What marks the target words, such as '*' or '[]'. With '', nothing does."
    ),
    raw_cells: bool = RAW_CELLS,
    context: Context | None = typer.Option(
        None, help="Whether a language model reads earlier sentences (doc, the default) or not."
    ),
    context_column: str | None = typer.Option(
        None, help="Text to read first and not score. Default: a column named context. '' for none."
    ),
    predictors: bool = typer.Option(
        False, "--predictors", help="Add length, frequency, node counts and Gibson's costs."
    ),
    trees: str | None = typer.Option(
        None, help="A treebank of these sentences, for the predictors. Default: the parser's trees."
    ),
    preset: str = PRESET,
    spillover: int = typer.Option(0, help="Add those and surprisal for so many earlier rows too."),
    sentence_column: str | None = typer.Option(
        None, help="A column that says where a passage's sentences end. '' for none."
    ),
    join: bool = typer.Option(True, help="With --no-join, each row is a passage of its own."),
    region_separator: str | None = typer.Option(
        None, help="What stands between the regions in one cell, such as '*'."
    ),
    quoting: bool = QUOTING,
    paragraphs: bool = typer.Option(False, "--paragraphs", help="Read plain text by paragraphs."),
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """Add surprisal and parsing effort to a table of sentences, regions or words."""
    from ..analysis.surprisal.given_trees import given_costs
    from ..analysis.surprisal.output_rows import output_rows
    from ..analysis.surprisal.passages import check_stimulus_language
    from ..analysis.surprisal.plots import Plot
    from ..analysis.surprisal.stimuli import read_stimuli
    from ..analysis.surprisal.table import Output, measure_stimuli
    from ..io import spreadsheets, tables

    suffix = output.suffix.lower() if output else ""
    if suffix in (*tables.OTHER_SUFFIXES, ".xlsm"):
        raise InputError(f"Cannot write {suffix} files. Choose .csv, .tsv or .xlsx.")
    for path in filter(None, [output, plot]):
        refuse_overwriting(path, [table, trees])
    if plot and output and plot.resolve() == output.resolve():
        raise InputError("--plot and --output name the same file.")
    if output and not is_standard_stream(output):
        check_writable(output)
    stimuli = read_stimuli(
        table,
        column=column,
        rows=rows and rows.value,
        by=by,
        order=order,
        sentence_column=sentence_column,
        join=join,
        context_column=context_column,
        side_by_side=side_by_side and side_by_side.value,
        region_separator=region_separator,
        marker=marker,
        sheet=sheet,
        encoding=encoding,
        quoting=quoting,
        paragraphs=paragraphs,
    )
    shape = output_rows(stimuli, per and per.value)
    if suffix == ".xlsx":
        spreadsheets.check_fits_excel(shape.frame)
    figure = Plot(stimuli, plot, condition) if plot else None
    costs = None if trees is None else given_costs(stimuli, trees, preset=preset, encoding=encoding)
    nlp = load_pipeline(model, gpu_id, language, language_model=language_model)
    texts = (" ".join(stimuli.cells[row] for row in rows) for rows in stimuli.passages)
    check_stimulus_language(nlp, chain(stimuli.contexts, texts), any_language)
    frame = measure_stimuli(
        stimuli,
        nlp,
        Output(shape, predictors, spillover, figure, costs),
        split=split,
        watch=watch_docs,
        context=context and context.value,
        beam_size=beam_size,
        word_beam_size=word_beam_size,
        fast_track=fast_track,
        look_ahead=look_ahead,
        recovery=recovery,
        published_beam=published_beam,
    )
    typer.echo(frame.attrs["layout"], err=True)
    if output and suffix == ".xlsx":
        with replacing(output) as binary:
            spreadsheets.write_excel(frame, binary)
    else:
        with open_output(output) as file:
            spreadsheets.write_delimited(frame, file, suffix, raw=raw_cells)
