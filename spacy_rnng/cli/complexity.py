"""`spacy rnng complexity`: a row of syntactic complexity for each text."""

import warnings
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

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
    """Write a row for each text: L2SCA's counts and indices, then Yngve, Frazier and depth."""
    from ..io.corpus import Reader
    from ..io.spreadsheets import write_table
    from ..io.tables import distinct_names
    from ..pipeline.inputs import Inputs
    from ..trees.queries.complexity import describe_text
    from ..trees.reading.report import counted

    line_breaks = LineBreaks.always if by_line else line_breaks
    load = cache(
        lambda: load_pipeline(model, gpu_id, language, line_breaks=line_breaks, inference=inference)
    )
    reader = Reader(encoding, text_field=text_field, id_field=id_field)
    inputs = Inputs(load, reader, is_treebank, preset, any_language, each_counts=True)
    rows: list[tuple[str, dict[str, Any], dict[str, float | None]]] = []
    with open_output(output, files) as file:
        documents = chain.from_iterable(map(inputs.documents, files))
        for name, parses, row_id, columns in progress(documents, unit="texts"):
            if output:
                refuse_overwriting(output, [name])
            exact = describe_text(progress(parses, unit="trees"))
            measures = {key: value and round(value, _DECIMALS) for key, value in exact.items()}
            rows.append((name, columns or ({} if row_id is None else {id_field: row_id}), measures))
        if not rows:
            raise InputError("No text could be read.")
        if others := [name for name, _, measures in rows if measures["W"] is None]:
            warnings.warn(
                f"L2SCA's columns are empty for {counted(len(others), 'file')}, such as "
                f"{others[0]}: its counts need the labels and tags of the English Penn Treebank.",
                InputWarning,
                stacklevel=1,
            )
        given = list(dict.fromkeys(key for _, cells, _ in rows for key in cells))
        # Where two columns have one name, the input's is the one that gets another.
        renamed = distinct_names(["Filename", *measures, *given])[1 + len(measures) :]
        table = [[name, *map(cells.get, given), *values.values()] for name, cells, values in rows]
        header, suffix = ["Filename", *renamed, *measures], output.suffix if output else ""
        write_table(header, iter([table]), file.buffer, suffix, title="complexity", raw=raw_cells)
