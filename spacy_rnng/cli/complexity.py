"""`spacy rnng complexity`: a row of syntactic complexity for each text."""

from functools import cache
from pathlib import Path

import typer

from ..pipeline.loading import load_pipeline
from ._options import (
    ENCODING,
    GPU_ID,
    INFERENCE,
    IS_TREEBANK,
    MODEL,
    OUTPUT,
    PRESET,
    RAW_CELLS,
    SOURCES,
)
from ._support import open_output, progress, refuse_overwriting, reporting_errors

_DECIMALS = 4


@reporting_errors()
def complexity(
    files: list[str] = SOURCES,
    is_treebank: bool = IS_TREEBANK,
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    inference: str | None = INFERENCE,
    preset: str = PRESET,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    raw_cells: bool = RAW_CELLS,
) -> None:
    """Write a CSV row for each file: L2SCA's counts and indices, then Yngve, Frazier and depth."""
    import pandas as pd
    from spacy.language import Language

    from ..doc.queries.phrases import require_english
    from ..io import spreadsheets
    from ..pipeline.inputs import parses_by_file
    from ..trees.queries.complexity import describe_text

    @cache
    def load() -> Language:
        nlp = load_pipeline(model, gpu_id, inference=inference)
        require_english(nlp.vocab.lang, "complexity")
        return nlp

    rows = []
    with open_output(output, files) as file:
        texts = (
            text
            for source in files
            for text in parses_by_file(
                source, load, is_treebank=is_treebank, preset=preset, encoding=encoding
            )
        )
        for name, parses in progress(texts, unit="files"):
            if output:
                refuse_overwriting(output, [name])
            row = describe_text(progress(parses, unit="trees"))
            rows.append({"Filename": name, **row})
            if row["unparsed"]:
                typer.echo(f"{name}: sentences too long to parse are left out.", err=True)
        table = pd.DataFrame(rows).round(_DECIMALS)
        spreadsheets.write_delimited(table, file, output.suffix if output else "", raw=raw_cells)
