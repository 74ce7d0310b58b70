"""`spacy rnng search`: the phrases that match a pattern."""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

import typer

from ..pipeline.loading import load_pipeline
from ._options import ENCODING, GPU_ID, INFERENCE, MODEL, OUTPUT, PRESET
from ._support import open_output, progress, reporting_errors


class Format(StrEnum):
    text = "text"
    brackets = "brackets"
    jsonl = "jsonl"


@reporting_errors()
def search(
    pattern: str = typer.Argument(..., help="A label, or a pattern such as 'NP < PP'."),
    source: str = typer.Argument(..., help="A text, a treebank, stored Docs, or - for text."),
    is_treebank: bool = typer.Option(False, "--trees", help="Read a treebank, whatever its name."),
    output_format: Format = typer.Option(Format.text, "--format", help="What to write of a match."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    inference: str | None = INFERENCE,
    preset: str = PRESET,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
) -> None:
    """Write one line for each match. Text is parsed first."""
    from ..doc.records import read_trees
    from ..doc.texts import read_docs
    from ..io.sources import is_named_as_treebank, read_lines
    from ..pipeline.corpus import read_any_trees
    from ..trees.queries.patterns import compile_pattern, match
    from ..trees.tree import Tree

    compile_pattern(pattern)
    with open_output(output, [source]) as file:
        trees: Iterable[Tree]
        if is_treebank or source.endswith(".spacy") or is_named_as_treebank(Path(source)):
            trees = read_any_trees(source, preset=preset, encoding=encoding)
        else:
            nlp = load_pipeline(model, gpu_id, inference=inference)
            lines = read_lines(source, encoding=encoding)
            docs = nlp.pipe(read_docs(nlp, lines))
            trees = (tree for doc in docs for tree in read_trees(doc))
        for number, tree in enumerate(progress(trees, unit="trees")):
            for node in match(pattern, tree):
                found, (start, end) = tree.part(node), tree.range_of(node)
                row = {"sentence": number, "start": start, "end": end, "label": tree.label_of(node)}
                row |= {"text": " ".join(found.words), "brackets": found.to_brackets()}
                is_json = output_format is Format.jsonl
                print(
                    json.dumps(row, ensure_ascii=False) if is_json else row[output_format],
                    file=file,
                )
