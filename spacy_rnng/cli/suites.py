"""`spacy rnng syntaxgym` and `spacy rnng pairs`: accuracy on test suites."""

from __future__ import annotations

import json
from enum import StrEnum
from pathlib import Path
from typing import TextIO

import typer

from ..analysis.suites.accuracy import Report, suite_files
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
    OUTPUT,
    PUBLISHED_BEAM,
    RECOVERY,
    SAMPLES,
    WORD_BEAM_SIZE,
)
from ._support import open_output, reporting_errors, watch_docs
from .surprisal import QUOTING

AS_JSON = typer.Option(False, "--json", help="Write JSON.")


class Inference(StrEnum):
    sampling = "sampling"
    beam = "beam"


@reporting_errors()
def syntaxgym(
    suites: list[Path] = typer.Argument(..., help="SyntaxGym's JSON files, or folders of them."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    as_json: bool = AS_JSON,
    skip: list[str] = typer.Option([], help="A suite to leave out. Repeatable."),
    beam_size: int | None = BEAM_SIZE,
    word_beam_size: int | None = WORD_BEAM_SIZE,
    fast_track: int | None = FAST_TRACK,
    look_ahead: bool | None = LOOK_AHEAD,
    recovery: bool | None = RECOVERY,
    published_beam: int | None = PUBLISHED_BEAM,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """Test predictions about the surprisal of regions."""
    from ..analysis.suites.syntaxgym import SUFFIXES, read_suites, run_suites
    from ..analysis.surprisal.passages import check_stimulus_language

    files = list(suite_files(suites, SUFFIXES))
    found = read_suites(files, skip=skip, encoding=encoding)
    nlp = load_pipeline(
        model,
        gpu_id,
        language,
        inference="beam",
        beam_size=beam_size,
        word_beam_size=word_beam_size,
        language_model=language_model,
        fast_track=fast_track,
        look_ahead=look_ahead,
        recovery=recovery,
        published_beam=published_beam,
    )
    conditions = (regions for suite in found for item in suite.items for regions in item.values())
    check_stimulus_language(nlp, (" ".join(each.values()) for each in conditions), any_language)
    with open_output(output, files) as file:
        _write(run_suites(nlp, found, watch_docs), file, as_json)


@reporting_errors()
def pairs(
    files: list[Path] = typer.Argument(..., help="JSON lines or tables, or folders of them."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    as_json: bool = AS_JSON,
    limit: int | None = typer.Option(None, min=1, help="Take only so many pairs of each suite."),
    inference: Inference = typer.Option(Inference.sampling, help="How to sum over the trees."),
    samples: int | None = SAMPLES,
    beam_size: int | None = BEAM_SIZE,
    word_beam_size: int | None = WORD_BEAM_SIZE,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    quoting: bool = QUOTING,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """Test whether the good sentence of each minimal pair is likelier than the bad one."""
    from ..analysis.suites.pairs import SUFFIXES, read_pairs, score_pairs
    from ..analysis.surprisal.passages import check_stimulus_language

    files = list(suite_files(files, SUFFIXES))
    found = read_pairs(files, limit=limit, encoding=encoding, quoting=quoting)
    nlp = load_pipeline(
        model,
        gpu_id,
        language,
        inference=inference.value,
        samples=samples,
        beam_size=beam_size,
        word_beam_size=word_beam_size,
        language_model=language_model,
    )
    sentences = (good for suite in found.values() for good, _ in suite)
    check_stimulus_language(nlp, sentences, any_language)
    with open_output(output, files) as file:
        _write(score_pairs(nlp, found, watch_docs), file, as_json)


def _write(report: Report, file: TextIO, as_json: bool) -> None:
    if as_json:
        print(json.dumps(_as_json(report), indent=2), file=file)
        return
    names = [*report.suites, f"Mean of {len(report.suites)}"]
    width, alone = max(map(len, names)), report.grammar_alone or report.lm_alone
    title = (
        f"{'Grammar' if report.grammar_alone else 'LM alone':>11}  95% interval" if alone else ""
    )
    print(f"{'Suite':{width}}   Items  Accuracy  95% interval{title}", file=file)
    columns = ([*each.suites.values(), each.mean] for each in filter(None, [report, alone]))
    for name, *row in zip(names, *columns):
        cells = (f"{accuracy:8.1f}  {low:5.1f} – {high:<5.1f}" for _, accuracy, low, high in row)
        print(f"{name:{width}}  {row[0].items:6}  {'  '.join(cells)}".rstrip(), file=file)


def _as_json(report: Report) -> dict[str, object]:
    suites = {name: suite._asdict() for name, suite in report.suites.items()}
    parts = {"lm_alone": report.lm_alone, "grammar_alone": report.grammar_alone}
    alone = {name: _as_json(part) for name, part in parts.items() if part}
    return {"suites": suites, "mean": report.mean._asdict(), **alone}
