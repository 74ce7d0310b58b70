"""`spacy rnng convert`: treebanks to training data."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain, groupby, starmap
from pathlib import Path

import typer

from ..errors import InputError
from ..trees.binarising import Branching, binarised
from ._options import PRESET
from ._support import (
    is_standard_stream,
    open_output,
    progress,
    refuse_overwriting,
    reporting_errors,
)


class Format(StrEnum):
    """What `convert` can write."""

    spacy = "spacy"
    brackets = "brackets"


@reporting_errors()
def convert(
    treebanks: list[str] = typer.Argument(
        ...,
        metavar="TREEBANK...",
        help="Files, folders or archives, .spacy Docs with a UD parse, or - for standard input.",
    ),
    output: Path | None = typer.Option(None, "--output", "-o", help="The file to write."),
    output_format: Format = typer.Option(
        Format.spacy, "--format", help="Training data, or the cleaned trees, one per line."
    ),
    preset: str = PRESET,
    encoding: str = typer.Option("utf-8", help="The treebank's text encoding."),
    keep_function_tags: bool = typer.Option(
        False,
        "--keep-function-tags",
        help="Read NP-SBJ-1 as NP-SBJ instead of NP. Brackets also mark known heads with -H.",
    ),
    split_table: str = typer.Option("", help="A table with the columns file and split."),
    part: str = typer.Option("", help="The part of the split table to read, such as train."),
    binarise: Branching | None = typer.Option(
        None, "--binarise", "--binarize", help="Write binary trees that branch to this side."
    ),
) -> None:
    """Clean a treebank, save it for training, and report what was dropped and found."""
    from ..doc.universal import trees_from_docs
    from ..pipeline.corpus import read_doc_bin, write_corpus
    from ..trees.heads import with_head_marks
    from ..trees.reading.report import Report, counted
    from ..trees.reading.splits import read_split
    from ..trees.tree import Tree
    from ..trees.treebank import read_treebank

    if "" in treebanks:
        raise InputError("A treebank's path is empty.")
    if split_table and not part:
        raise InputError("--split-table needs --part, such as --part train.")
    if part and not split_table:
        # No error, since a project passes the same options with a table and without one.
        typer.echo(f"No --split-table, so every file is read for the part {part!r}.", err=True)
    split = read_split(Path(split_table), part) if split_table else None
    inputs = [*treebanks, split_table]
    report = Report()

    def read_group(are_docs: bool, paths: Iterable[str]) -> Iterator[Tree]:
        if not are_docs:
            yield from read_treebank(
                paths,
                preset=preset,
                encoding=encoding,
                keep_function_tags=keep_function_tags,
                select=split,
                report=report,
            )
            return
        for path in paths:
            if split is None or split(Path(path).name):
                docs = read_doc_bin(Path(path))
                yield from trees_from_docs(
                    docs, path, report, keep_function_tags=keep_function_tags
                )

    def read() -> Iterator[Tree]:
        trees = chain.from_iterable(starmap(read_group, groupby(treebanks, _is_doc_bin)))
        for tree in progress(trees, unit="trees"):
            yield binarised(tree, binarise) if binarise else tree
        # Checked here, before the output takes its place, so that a failure leaves no file.
        if split is not None:
            split.check_complete()

    if output_format is Format.brackets:
        folders = output.resolve().parents if output and output.is_file() else ()
        if any(Path(treebank).resolve() in folders for treebank in treebanks):
            raise InputError(f"{output} would be read with its folder. Choose another --output.")
        with open_output(output, inputs) as file:
            trees = map(with_head_marks, read()) if keep_function_tags else read()
            file.writelines(f"{tree.to_brackets()}\n" for tree in trees)
    elif output is None or is_standard_stream(output):
        raise InputError("Give --output X.spacy, or --format brackets to print the trees.")
    else:
        refuse_overwriting(output, inputs)
        write_corpus(read(), output)
    totals = counted(report.trees, "tree"), counted(report.tags.total(), "word")
    typer.echo(f"{report}\nConverted {', '.join(totals)}.", err=True)


def _is_doc_bin(path: str) -> bool:
    return Path(path).suffix == ".spacy" and not Path(path).is_dir()
