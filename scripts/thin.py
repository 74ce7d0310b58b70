"""Copy every so many trees of a corpus."""

from pathlib import Path

import typer

from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.pipeline.corpus import TreeCorpus, write_corpus


@reporting_errors()
def main(corpus: Path, output: Path, every: int = typer.Option(..., min=1)) -> None:
    trees = TreeCorpus(corpus)
    write_corpus((trees[number] for number in range(0, len(trees), every)), output)
    print(f"Wrote {trees.lengths[::every].sum():,} words to {output}")


if __name__ == "__main__":
    typer.run(main)
