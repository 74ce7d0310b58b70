"""`spacy rnng label`: plain text to model-labelled training data."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import typer
from spacy.language import Language

from ..errors import InputError
from ..io.texts import LineBreaks
from ..pipeline.loading import find_parser, load_pipeline
from ._options import (
    ANY_LANGUAGE,
    ENCODING,
    EXISTING,
    GPU_ID,
    INFERENCE,
    JOBS,
    LANG,
    LINE_BREAKS,
    MODEL,
    SAMPLES,
    TEXT_FIELD,
    Existing,
)
from ._support import progress, reporting_errors


class Paragraphs(StrEnum):
    blank_lines = "blank-lines"
    lines = "lines"


class _Teacher(NamedTuple):
    model: str | None
    gpu_id: int
    language: str | None
    inference: str | None
    samples: int | None
    int8: bool
    line_breaks: LineBreaks | None
    #: The fingerprint that a worker's model must have, if any.
    expected_model: str = ""


@reporting_errors()
def label(
    text: str = typer.Argument(..., help="A file, a folder or an archive of texts."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder for the shards."),
    model: str | None = MODEL,
    inference: str | None = INFERENCE,
    words: int = typer.Option(0, min=0, help="About how many words to take. Default: all."),
    paragraphs: Paragraphs = typer.Option(Paragraphs.blank_lines, help="What ends a paragraph."),
    split_table: str = typer.Option("", help="Read only the files that this table calls train."),
    shard_words: int = typer.Option(25_000, min=1, help="The words in each shard."),
    jobs: int = JOBS,
    int8: bool = typer.Option(
        False, "--int8", help="Run a transformer in 8 bits, which is faster."
    ),
    existing: Existing = EXISTING,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    samples: int | None = SAMPLES,
    skip: int = typer.Option(0, min=0, help="Leave out the text that --words with this took."),
    any_language: bool = ANY_LANGUAGE,
    language: str | None = LANG,
    vectors: int = typer.Option(
        0, min=0, help="Keep so many components of each word's vector, a byte each, to imitate."
    ),
    line_breaks: LineBreaks | None = LINE_BREAKS,
    text_field: str = TEXT_FIELD,
    rescore: bool = typer.Option(
        True, help="Let the generative model help to choose among samples, which takes longer."
    ),
) -> None:
    """Parse text into training data for a smaller model. Repeat the command to resume it."""
    from ..jobs.workers import local_workers
    from ..pipeline.fingerprint import fingerprint, model_fingerprint
    from ..pipeline.language_check import check_language
    from ..training import labelling
    from ..training.selection import select_text
    from ..trees.reading.splits import read_split

    if text in ("", "-"):
        raise InputError("Name the text's file, folder or archive (in the project: --vars.text).")
    split = read_split(Path(split_table).expanduser(), "train") if split_table else None
    by_line = paragraphs is Paragraphs.lines
    texts = select_text(
        Path(text).expanduser(),
        words,
        by_line=by_line,
        encoding=encoding,
        select=split,
        skip=skip,
        text_field=text_field,
        say=typer.echo,
    )
    if split is not None:
        split.check_complete()
    if not texts:
        raise InputError(
            f"No paragraph of {text} is left to parse. Give more text, more --words or a smaller "
            "--skip (in the project: --vars.words, --vars.skip)."
        )
    version = labelling.version_of(output)
    shards = labelling.in_shards(texts, shard_words, version)

    _load.cache_clear()
    teacher = _Teacher(model, gpu_id, language, inference, samples, int8, line_breaks)
    nlp = _load(teacher)
    check_language(nlp, chain.from_iterable(shards), any_language)
    work = fingerprint(nlp, find_parser(nlp)[1].search_settings, shards)
    options = {"--vectors": vectors, "--lang": nlp.lang, "--rescore": rescore}
    settings = labelling.teacher_settings(nlp) | options
    paths = {labelling.shard_path(output, number): shard for number, shard in enumerate(shards)}
    labelling.claim(output, version, work, settings, overwrite=existing is Existing.replace)
    left = {path: shard for path, shard in paths.items() if not path.exists()}
    size = sum(len(paragraph.split()) for paragraph in texts)
    typer.echo(f"{size:,} words in {len(shards)} shards, of which {len(left)} are left to parse.")

    if jobs > 1:
        teacher = teacher._replace(expected_model=model_fingerprint(nlp))
    with local_workers(jobs) as run:
        work_on = partial(_label, teacher, vectors, rescore)
        tasks = (partial(work_on, shard, path) for path, shard in left.items())

        def first_tasks() -> Iterator[int]:
            """Every worker needs the projection, which the first shard decides."""
            while vectors and not (output / labelling.PROJECTION).exists():
                if (task := next(tasks, None)) is None:
                    return
                yield task()

        done = chain(first_tasks(), run(tasks))
        too_long = sum(progress(done, unit="shards", total=len(left), always=True))
    if too_long:
        typer.echo(f"Sentences that are too long to learn from, left out: {too_long:,}.")


@cache
def _load(teacher: _Teacher) -> Language:
    from ..pipeline.fingerprint import require_model
    from ..training import labelling, memory

    nlp = load_pipeline(
        teacher.model,
        teacher.gpu_id,
        teacher.language,
        line_breaks=teacher.line_breaks,
        inference=teacher.inference,
        samples=teacher.samples,
        language_model="",
    )
    find_parser(nlp)[1].networks()  # This loads the weights.
    require_model(nlp, teacher.model, teacher.expected_model)
    if teacher.int8:
        labelling.use_int8(nlp)
    memory.settle()
    return nlp


def _label(
    teacher: _Teacher, vectors: int, rescore: bool, paragraphs: list[str], path: Path
) -> int:
    from ..training import labelling

    return labelling.label(_load(teacher), paragraphs, path, vectors, rescore)
