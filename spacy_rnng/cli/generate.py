"""`spacy rnng generate` and `spacy rnng next-words`: what the model would write."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Any

import typer

from ..pipeline.loading import load_pipeline
from ._options import (
    ANY_LANGUAGE,
    BEAM_SIZE,
    GPU_ID,
    LANG,
    LANGUAGE_MODEL,
    MODEL,
    OUTPUT,
    WORD_BEAM_SIZE,
)
from ._support import open_output, reporting_errors

PREFIX = typer.Argument("", help="The words that begin the sentence. Default: none.")


class Format(StrEnum):
    brackets = "brackets"
    text = "text"
    jsonl = "jsonl"


@reporting_errors()
def generate(
    prefix: str = PREFIX,
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    output_format: Format = typer.Option(Format.brackets, "--format", help="What to write."),
    count: int = typer.Option(10, "--count", "-n", help="How many sentences."),
    seed: int = typer.Option(0, help="The same seed gives the same sentences."),
    temperature: float = typer.Option(1.0, help="Below 1 favours likely words and phrases."),
    max_words: int = typer.Option(100, help="A sentence is closed after so many tokens."),
    beam_size: int | None = BEAM_SIZE,
    word_beam_size: int | None = WORD_BEAM_SIZE,
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """Sample sentences with their trees."""
    from ..analysis import generation
    from ..doc import export
    from ..pipeline.language_check import check_language

    sizes: dict[str, Any] = {"beam_size": beam_size, "word_beam_size": word_beam_size}
    nlp = load_pipeline(model, gpu_id, language, language_model=language_model, **sizes)
    check_language(nlp, [prefix], any_language)
    with open_output(output) as file:
        docs = generation.generate(
            prefix, nlp, count=count, seed=seed, temperature=temperature, max_words=max_words
        )
        typer.echo(f"The words are drawn from {generation.source_of_words(nlp)}.", err=True)
        is_text = output_format is Format.text
        for line in docs if is_text else getattr(export, f"to_{output_format}")(docs):
            print(line, file=file)


@reporting_errors()
def next_words(
    prefix: str = PREFIX,
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    count: int = typer.Option(10, "--count", "-n", help="How many words."),
    beam_size: int | None = BEAM_SIZE,
    word_beam_size: int | None = WORD_BEAM_SIZE,
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """List the likeliest next words."""
    from ..analysis import generation
    from ..pipeline.language_check import check_language

    sizes: dict[str, Any] = {"beam_size": beam_size, "word_beam_size": word_beam_size}
    nlp = load_pipeline(model, gpu_id, language, language_model=language_model, **sizes)
    check_language(nlp, [prefix], any_language)
    with open_output(output) as file:
        ranked = generation.next_words(prefix, nlp, count=count)
        typer.echo(f"The probabilities are from {generation.source_of_words(nlp)}.", err=True)
        print("word\tprobability\tsurprisal", file=file)
        for word, probability in ranked:
            bits = -math.log2(probability)
            print(f"{word or '(end of sentence)'}\t{probability:.4g}\t{bits:.2f}", file=file)
