"""`spacy rnng prepare` and `thin`: the corpora that the project's workflows train on."""

import re
from pathlib import Path

import typer

from ..errors import InputError
from ..trees.reading.presets import PRESETS
from ._options import ENCODING
from ._support import progress, refuse_overwriting, reporting_errors

#: A project's folder for the sample, the split tables and the treebanks that are fetched.
ASSETS = Path("assets")
_ABOUT_THE_SAMPLE = """\
The sample has only 200 model-labelled trees, so a model of it alone cannot parse real text.
To train on MASC, or on trees of your own:

    spacy project run train . --vars.treebank masc
    spacy project run train . --vars.treebank mine --vars.source path/to/trees"""


@reporting_errors()
def prepare(
    treebank: str = typer.Argument(..., help="sample, masc, craft, icon, sst, ptb or your own."),
    output: Path = typer.Argument(..., help="The folder to write."),
    source: str = typer.Option("", help="A file, folder or archive. Default: assets/TREEBANK."),
    split_table: str = typer.Option("", help="A table of which files are train, dev and test."),
    preset: str = typer.Option("", help="Default: the treebank's name if it is one, or penn."),
    encoding: str = ENCODING,
    origin: list[str] = typer.Option(
        [], metavar="NAME=URL@COMMIT", help="The git repository of a treebank to fetch."
    ),
    stand_in: Path | None = typer.Option(
        None, help="A corpus of a teacher's trees, to divide in place of the sample."
    ),
) -> None:
    """Convert a treebank to train.spacy, dev.spacy and test.spacy, within a project's folder."""
    from ..pipeline.corpus import TreeCorpus, write_corpus
    from ..training.fetching import CORPORA, fetch
    from ..training.preparation import divide_stand_in, read_parts
    from ..trees.reading.report import Report

    if not re.fullmatch(r"\w[\w.-]*", treebank):
        raise InputError(
            "The treebank is a name, not a path. Give the path as --source "
            f"(in the project: --vars.treebank mine --vars.source {treebank})."
        )
    if source and treebank == "sample":
        raise InputError("Give the treebank a name too: --vars.treebank masc, ptb or one of yours.")
    if stand_in and treebank == "sample":
        for part, trees in divide_stand_in(list(TreeCorpus(stand_in))):
            write_corpus(trees, output / f"{part}.spacy")
        typer.echo("There is no treebank, so dev and test scores are agreement with the teacher.")
        return
    origins = dict(entry.partition("=")[::2] for entry in origin)
    path = Path(source).expanduser() if source else ASSETS / treebank
    if not source and treebank in CORPORA and treebank in origins and not path.exists():
        repository, _, commit = origins[treebank].rpartition("@")
        typer.echo(f"Fetching {CORPORA[treebank].credit} from {repository}")
        fetch(CORPORA[treebank], repository, commit, path)
    if not source and not path.exists():
        raise InputError(
            f"Name the files of the treebank {treebank!r} with --source PATH "
            "(in the project: --vars.source PATH)."
        )
    if not split_table and treebank in ("ptb", *CORPORA):
        split_table = str(ASSETS / f"{treebank}-split.tsv")
    preset = preset or (treebank if treebank in PRESETS else "penn")

    report = Report()
    for part, trees in read_parts(path, split_table, preset, encoding, report, typer.echo):
        write_corpus(progress(trees, unit="trees"), output / f"{part}.spacy")
        typer.echo(f"Wrote {output / part}.spacy")
    typer.echo(report)
    if treebank == "sample":
        typer.echo(_ABOUT_THE_SAMPLE)


@reporting_errors()
def thin(
    corpus: Path = typer.Argument(..., help="A .spacy corpus, or a folder of them."),
    output: Path = typer.Argument(..., help="The .spacy file to write."),
    every: int = typer.Option(..., min=1, help="Take one tree in so many."),
) -> None:
    """Copy every so many trees of a corpus, to weight it in a mixture."""
    from ..pipeline.corpus import TreeCorpus, write_corpus

    refuse_overwriting(output, [corpus])
    trees = TreeCorpus(corpus)
    write_corpus((trees[number] for number in range(0, len(trees), every)), output)
    typer.echo(f"Wrote {trees.lengths[::every].sum():,} words to {output}")
