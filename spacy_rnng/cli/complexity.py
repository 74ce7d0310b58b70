"""`spacy rnng complexity`: a row of syntactic complexity for each text."""

import warnings
from functools import cache, partial
from itertools import chain
from pathlib import Path

from ..errors import InputError, InputWarning
from ..io.texts import LineBreaks
from ..pipeline.loading import load_pipeline
from ._options import (
    ANY_LANGUAGE,
    ENCODING,
    GPU_ID,
    ID_FIELD,
    INFERENCE,
    IS_TREEBANK,
    LANG,
    LINE_BREAKS,
    LINES,
    MODEL,
    OUTPUT,
    PRESET,
    RAW_CELLS,
    SOURCES,
    TEXT_FIELD,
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
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    gpu_id: int = GPU_ID,
    raw_cells: bool = RAW_CELLS,
    line_breaks: LineBreaks | None = LINE_BREAKS,
    by_line: bool = LINES,
    text_field: str = TEXT_FIELD,
    id_field: str = ID_FIELD,
) -> None:
    """Write a CSV row for each text: L2SCA's counts and indices, then Yngve, Frazier and depth."""
    import pandas as pd

    from ..io import spreadsheets
    from ..io.corpus import Reader
    from ..io.tables import distinct_names
    from ..pipeline.inputs import read_documents
    from ..trees.queries.complexity import describe_text
    from ..trees.reading.report import counted

    line_breaks = LineBreaks.always if by_line else line_breaks
    load = cache(
        lambda: load_pipeline(model, gpu_id, language, line_breaks=line_breaks, inference=inference)
    )
    reader = Reader(encoding, text_field=text_field, id_field=id_field)
    read = partial(
        read_documents, is_treebank=is_treebank, preset=preset, any_language=any_language
    )
    about, measures = [], []
    with open_output(output, files) as file:
        documents = chain.from_iterable(
            read(path, load, reader, each_counts=True) for path in files
        )
        for name, parses, row_id, columns in progress(documents, unit="texts"):
            if output:
                refuse_overwriting(output, [name])
            row = describe_text(progress(parses, unit="trees"))
            measures.append({key: value and round(value, _DECIMALS) for key, value in row.items()})
            about.append((name, columns or ({} if row_id is None else {id_field: row_id})))
        if not measures:
            raise InputError("No text could be read.")
        if others := [name for (name, _), row in zip(about, measures) if row["W"] is None]:
            warnings.warn(
                f"L2SCA's columns are empty for {counted(len(others), 'file')}, such as "
                f"{others[0]}: its counts need the labels and tags of the English Penn Treebank.",
                InputWarning,
                stacklevel=1,
            )
        # As objects, counts stay whole numbers beside empty cells.
        given = pd.DataFrame([columns for _, columns in about], dtype=object)
        table = pd.DataFrame(measures, dtype=object)
        given.columns = distinct_names(["Filename", *table, *given])[1 + len(table.columns) :]
        table = pd.concat([given, table], axis=1)
        table.insert(0, "Filename", [name for name, _ in about])
        spreadsheets.write_delimited(table, file, output.suffix if output else "", raw=raw_cells)
