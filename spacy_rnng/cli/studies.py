"""`spacy rnng compare`, `heads` and `vectors`: one of the paper's analyses, of any pipeline."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from spacy.language import Language

from ..errors import InputError
from ..pipeline.loading import load_pipeline
from ..trees.tree import Tree
from ._options import ANY_LANGUAGE, ENCODING, GPU_ID, INFERENCE, LANG, MODEL, PRESET, SAMPLES, TREES
from ._support import open_output, reporting_errors

if TYPE_CHECKING:
    from ..analysis.display.pages import Section

PAGE = typer.Option(
    None, "--output", "-o", help="An .html file gets the figures too. Default: standard output."
)
SEED = typer.Option(0, min=0, max=2**32 - 1)


@reporting_errors()
def compare(
    gold: str = TREES,
    model: list[str] = typer.Option(
        ["bundled"], help="A pipeline. Repeat it to test the others against the first."
    ),
    output: Path | None = PAGE,
    inference: str | None = INFERENCE,
    samples: int | None = SAMPLES,
    seed: int = SEED,
    preset: str = PRESET,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Score pipelines on the same gold trees, with intervals and paired tests."""
    from ..analysis.studies import comparison

    if len(set(model)) < len(model):
        raise InputError("A model is named twice.")
    with open_output(output, [gold]) as file:
        pipelines = {
            name: load_pipeline(name, gpu_id, language, inference=inference, samples=samples)
            for name in model
        }
        trees = _read(gold, preset, encoding, pipelines.values(), any_language)
        found = comparison.compare(trees, pipelines, seed=seed)
        file.write(_render("Comparison", found.sections(model[0]), output))


@reporting_errors()
def heads(
    trees: str = TREES,
    model: str | None = MODEL,
    output: Path | None = PAGE,
    preset: str = PRESET,
    encoding: str = ENCODING,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Show where the attention looks, and how far it agrees with head rules."""
    from ..analysis.studies.heads import head_statistics

    with open_output(output, [trees]) as file:
        nlp = load_pipeline(model, language=language)
        found = head_statistics(_read(trees, preset, encoding, [nlp], any_language), nlp)
        file.write(_render("Attention heads", found.sections(), output))


@reporting_errors()
def vectors(
    trees: str = TREES,
    model: str | None = MODEL,
    output: Path | None = PAGE,
    seed: int = SEED,
    preset: str = PRESET,
    encoding: str = ENCODING,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Show how the vectors of phrases cluster."""
    from ..analysis.studies.clusters import phrase_clusters

    with open_output(output, [trees]) as file:
        nlp = load_pipeline(model, language=language)
        found = phrase_clusters(_read(trees, preset, encoding, [nlp], any_language), nlp, seed=seed)
        file.write(_render("Phrase vectors", found.sections(), output))


def _read(
    source: str, preset: str, encoding: str, pipelines: Iterable[Language], any_language: bool
) -> list[Tree]:
    """Return the trees, unless they are plainly not in the language of one of the pipelines."""
    from ..pipeline.corpus import read_any_trees
    from ..pipeline.language_check import check_language

    trees = list(read_any_trees(source, preset=preset, encoding=encoding))
    for nlp in pipelines:
        check_language(nlp, (" ".join(tree.words) for tree in trees), any_language)
    return trees


def _render(heading: str, sections: list[Section], output: Path | None) -> str:
    from ..analysis.display.pages import to_html, to_text

    is_page = output is not None and output.suffix.lower() in (".html", ".htm")
    return to_html(heading, sections) if is_page else to_text(sections)
