"""`spacy rnng parse`: text to trees."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from .. import __version__
from ..errors import InputError
from ..io.atomic import is_stream, replacing
from ..io.texts import LineBreaks, in_chunks
from ..pipeline.loading import find_parser
from ..trees.dependencies.conversion import Rules
from ._options import (
    ANY_LANGUAGE,
    ENCODING,
    GPU_ID,
    ID_FIELD,
    INFERENCE,
    JOBS,
    LANG,
    LANGUAGE_MODEL,
    LINE_BREAKS,
    LINES,
    MODEL,
    OUTPUT,
    RAW_CELLS,
    SAMPLES,
    TEXT_FIELD,
)
from ._support import (
    is_standard_stream,
    open_binary,
    progress,
    refuse_overwriting,
    reporting_errors,
)

if TYPE_CHECKING:
    from ..io.corpus import Text
    from ..jobs.chunks import Job
    from ..jobs.journal import Part
    from ..jobs.workers import Runner


class Format(StrEnum):
    """What `parse` can write."""

    brackets = "brackets"
    full = "full"
    jsonl = "jsonl"
    conllu = "conllu"
    spacy = "spacy"
    phrases = "phrases"
    predicates = "predicates"
    segments = "segments"


@reporting_errors()
def parse(
    text: list[str] = typer.Argument(
        ..., help="Files, folders, archives, or - for standard input."
    ),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    output_format: Format = typer.Option(
        Format.brackets,
        "--format",
        help="What to write. full has function tags and traces. The last three are tables.",
    ),
    rules: Rules = typer.Option(Rules.attention, help="Which heads conllu has."),
    pretokenized: bool = typer.Option(
        False, "--pretokenized", help="Each line is one sentence, with spaces between its tokens."
    ),
    by_line: bool = LINES,
    is_json: bool = typer.Option(False, "--jsonl", help="Read JSON Lines, whatever the name."),
    text_field: str = TEXT_FIELD,
    id_field: str = ID_FIELD,
    line_breaks: LineBreaks | None = LINE_BREAKS,
    inference: str | None = INFERENCE,
    samples: int | None = SAMPLES,
    jobs: int = JOBS,
    scheduler: str | None = typer.Option(None, help="A Dask scheduler's address, to run there."),
    chunk_words: int = typer.Option(20_000, min=1, help="The words in each piece of work."),
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    raw_cells: bool = RAW_CELLS,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    max_words: int | None = typer.Option(None, min=1, help="The most words in a segment."),
    max_characters: int | None = typer.Option(None, min=1, help="The most characters in one."),
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """Write a tree for each sentence. With --output, repeat the command to resume it."""
    from ..io.corpus import Reader
    from ..jobs.chunks import Job
    from ..jobs.workers import dask_workers, local_workers
    from ..pipeline.language_check import check_language

    for source in text:
        if source != "-" and not Path(source).exists():
            raise InputError(f"No such file: {source!r}. To parse a string, pipe it in and name -.")
    output = None if is_standard_stream(output) else output
    if output is not None:
        refuse_overwriting(output, text)
        if any(output.resolve().is_relative_to(Path(source).resolve()) for source in text):
            raise InputError(f"{output} lies in an input folder. Choose another --output.")
        if output.is_dir():
            if output_format is not Format.spacy or any(output.iterdir()):
                raise InputError(
                    f"{output} is a folder. Name a file, or for --format spacy an empty folder."
                )
            output = output.resolve()  # The finished chunks go beside it, also if it is named ".".
    elif output_format is Format.spacy and sys.stdout.isatty():
        raise InputError("--format spacy is binary. Give --output X.spacy.")
    # A Dask worker may have started in another folder.
    model, language_model = (
        str(Path(name).resolve()) if name and Path(name).exists() else name
        for name in (model, language_model)
    )
    job = Job(model, gpu_id, inference, samples, output_format.value, rules, by_line, pretokenized)
    if max_words or max_characters:
        if output_format is not Format.segments:
            raise InputError("--max-words and --max-characters need --format segments.")
        job = replace(job, limits=(max_words, max_characters))
    reader = Reader(encoding, by_line or pretokenized, text_field, id_field, is_json)
    columns = tuple(reader.column_names(text)) if job.is_table else ()
    job = replace(
        job,
        line_breaks=line_breaks,
        columns=columns,
        language=language,
        language_model=language_model,
    )
    find_parser(job.pipeline())[1].traits.require_rules(rules)

    records = check_language(job.pipeline(), reader.read(text), any_language, attrgetter("text"))
    records = progress(records, unit="texts", always=output is not None)
    chunks = in_chunks(records, chunk_words, attrgetter("text"))
    with dask_workers(scheduler) if scheduler else local_workers(jobs) as run:
        parse_chunk = (job.for_workers() if scheduler or jobs > 1 else job).parse
        _write(job, parse_chunk, chunks, run, output, raw_cells)


def _write(
    job: "Job",
    parse_chunk: Callable[[list["Text"]], "Part"],
    chunks: Iterator[list["Text"]],
    run: "Runner",
    output: Path | None,
    raw_cells: bool,
) -> None:
    from ..jobs.chunks import REVISIONS
    from ..jobs.docbins import write_docbins
    from ..jobs.earlier_work import SENTENCE_RULES
    from ..jobs.journal import Journal, Part
    from ..pipeline.fingerprint import config_text, fingerprint

    if output is None or is_stream(output):
        # A stream cannot be resumed.
        parts = run(partial(parse_chunk, chunk) for chunk in chunks)
        with open_binary(output) as file:
            job.write(map(Part.reported, parts), file, output, raw_cells)
        return
    nlp = job.pipeline()
    settings = __version__, job, find_parser(nlp)[1].search_settings, config_text(nlp), *job.limits
    revision = [REVISIONS[job.output_format]] if job.output_format in REVISIONS else []
    earlier = fingerprint(nlp, (*settings, *revision), [])
    journal = Journal(output, f"{earlier} {SENTENCE_RULES}", earlier, job.would_cut_alike)
    journal.fill(chunks, parse_chunk, run)
    if output.is_dir():
        write_docbins(map(Part.reported, journal.parts()), output)
    else:
        with replacing(output) as file:
            job.write(map(Part.reported, journal.parts()), file, output, raw_cells)
    journal.remove()
