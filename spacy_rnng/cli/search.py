"""`spacy rnng search`: the phrases that match a pattern."""

import itertools
import json
import sys
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..errors import InputError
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
    SOURCES,
    TEXT_FIELD,
)
from ._support import (
    is_standard_stream,
    open_output,
    progress,
    refuse_overwriting,
    reporting_errors,
)

if TYPE_CHECKING:
    from ..trees.queries.patterns import Node
    from ..trees.tree import Tree


class Format(StrEnum):
    """What `search` can write of a match."""

    text = "text"
    brackets = "brackets"
    jsonl = "jsonl"


@reporting_errors()
def search(
    pattern: str = typer.Argument(..., help="A label, or a Tregex pattern such as 'NP < PP'."),
    source: list[str] = SOURCES,
    is_treebank: bool = IS_TREEBANK,
    output_format: Format = typer.Option(Format.text, "--format", help="What to write of a match."),
    count: bool = typer.Option(False, "--count", help="Write only the number of matches."),
    location: bool | None = typer.Option(
        None, help="Start lines with file:sentence. Default: on a terminal, or for several sources."
    ),
    exact: bool = typer.Option(False, "--exact", help="Match as Tregex does: NP is not NP-SBJ."),
    traces: bool = typer.Option(False, "--traces", help="Search the empty elements too."),
    every: bool = typer.Option(False, "--every", help="A match for each way to assign the names."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    inference: str | None = INFERENCE,
    preset: str = PRESET,
    encoding: str = ENCODING,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    gpu_id: int = GPU_ID,
    line_breaks: LineBreaks | None = LINE_BREAKS,
    by_line: bool = LINES,
    text_field: str = TEXT_FIELD,
    id_field: str = ID_FIELD,
) -> None:
    """Write one line for each match. Text is parsed first."""
    from ..io.corpus import Reader
    from ..pipeline.inputs import Inputs
    from ..trees.queries.patterns import compile_pattern, match

    traces = compile_pattern(pattern, exact=exact).has_traces or traces
    line_breaks = LineBreaks.always if by_line else line_breaks
    load = cache(
        lambda: load_pipeline(model, gpu_id, language, line_breaks=line_breaks, inference=inference)
    )
    reader = Reader(encoding, text_field=text_field, id_field=id_field)
    inputs = Inputs(load, reader, is_treebank, preset, any_language)
    if location is None:
        location = len(source) > 1 or (is_standard_stream(output) and sys.stdout.isatty())

    def sentences() -> Iterator[tuple[dict[str, Any], "Tree"]]:
        has_read = False
        for path in source:
            numbers = itertools.count()
            for name, documents in itertools.groupby(inputs.documents(path), attrgetter("file")):
                if output:
                    refuse_overwriting(output, [name])
                has_read, in_file = True, itertools.count()
                for _, parses, row_id, columns in documents:
                    row = {} if row_id is None else {"id": row_id, "columns": columns or {}}
                    for parse, number, overall in zip(parses, in_file, numbers):
                        place = {"file": name, "sentence_in_file": number, "sentence": overall}
                        yield place | row, parse.tree
        if reader.faults and not has_read:
            raise InputError("No text could be read.")

    with open_output(output, source) as file:
        total = 0
        for place, tree in progress(sentences(), unit="trees"):
            where = f"{place['file']}:{place.get('id', place['sentence_in_file'])}"
            hits = match(pattern, tree, exact=exact, traces=traces, every=every)
            total += len(hits)
            for node, names in [] if count else hits:
                row = _describe(node, tree, exact or traces)
                if output_format is Format.jsonl:
                    named = {
                        name: _describe(other, tree, exact or traces)
                        for name, other in names.items()
                    }
                    line = json.dumps(place | row | {"names": named}, ensure_ascii=False)
                else:
                    line = f"{where}\t{row[output_format]}" if location else row[output_format]
                print(line, file=file)
        if count:
            print(total, file=file)


def _describe(node: "Node", tree: "Tree", functions: bool) -> dict[str, Any]:
    start, end = node.words
    return {
        "start": start,
        "end": end,
        "label": node.label,
        "functions": node.functions,
        # An empty node has no words to show.
        "text": " ".join(tree.words[start:end]) or node.to_brackets(functions=True),
        "brackets": node.to_brackets(functions=functions),
    }
