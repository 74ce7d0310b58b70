"""`spacy rnng parse`: text to trees."""

import sys
from enum import StrEnum
from pathlib import Path

import typer
from spacy.tokens import DocBin

from ..errors import InputError
from ..pipeline.corpus import replacing
from ..trees.dependencies.conversion import Rules
from ._options import ENCODING, GPU_ID, INFERENCE, MODEL, OUTPUT, SAMPLES, load_pipeline
from ._support import (
    is_standard_stream,
    open_output,
    progress,
    refuse_overwriting,
    reporting_errors,
)


class Format(StrEnum):
    brackets = "brackets"
    jsonl = "jsonl"
    conllu = "conllu"
    spacy = "spacy"


@reporting_errors()
def parse(
    text: str = typer.Argument(..., metavar="TEXT", help="A text file, or - for standard input."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    output_format: Format = typer.Option(Format.brackets, "--format", help="What to write."),
    rules: Rules = typer.Option(Rules.attention, help="Which heads conllu has."),
    pretokenized: bool = typer.Option(
        False, "--pretokenized", help="Each line is one sentence, with spaces between its tokens."
    ),
    by_line: bool = typer.Option(False, "--lines", help="No sentence runs across a line break."),
    inference: str | None = INFERENCE,
    samples: int | None = SAMPLES,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
) -> None:
    """Find the sentences of a text, and write a tree for each."""
    from ..pipeline import export
    from ..pipeline.dependencies import choose_rules
    from ..pipeline.texts import read_docs
    from ..trees.sources import read_lines

    if not is_standard_stream(text) and not Path(text).exists():
        raise InputError(f"No such file: {text!r}. To parse a string, pipe it in and name -.")
    if output_format is Format.spacy and is_standard_stream(output) and sys.stdout.isatty():
        raise InputError("--format spacy is binary. Give --output X.spacy.")
    attention = (output_format is Format.conllu and rules is Rules.attention) or None
    nlp = load_pipeline(model, gpu_id, inference=inference, samples=samples, attention=attention)
    choose_rules(rules, nlp.vocab.lang)
    lines = read_lines(text, encoding=encoding)
    docs = read_docs(nlp, lines, by_line=by_line, pretokenized=pretokenized)
    docs = progress(nlp.pipe(docs), unit="lines" if by_line or pretokenized else "paragraphs")

    if output_format is not Format.spacy:
        settings = {"rules": rules} if output_format is Format.conllu else {}
        with open_output(output, [text]) as file:
            for line in getattr(export, f"to_{output_format}")(docs, **settings):
                file.write(f"{line}\n")
    elif output is None or is_standard_stream(output):
        sys.stdout.buffer.write(DocBin(docs=docs, store_user_data=True).to_bytes())
    else:
        refuse_overwriting(output, [text])
        with replacing(output) as binary:
            binary.write(DocBin(docs=docs, store_user_data=True).to_bytes())
