"""Training workloads. All take the same batches, and a step ends with the optimizer's update."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.util import load_config

from spacy_rnng.training.run import Run
from spacy_rnng.trees.arrays import Ints

from .turns import Rounds

CONFIG = Path(__file__).parent.parent / "configs" / "default.cfg"
BATCHES = 8


def ours(corpus: Path, composition: str, precision: str = "auto") -> Rounds:
    """The steps of `spacy rnng train --part generative`, from stored trees to new weights."""
    run = make_run(corpus / "train.spacy", corpus / "dev.spacy", composition, precision)
    run.start()
    return rounds(run, lambda batch: run.update(run.objective.read(batch)))


def make_run(
    train: Path, dev: Path, composition: str = "attention", precision: str = "auto"
) -> Run:
    overrides = {
        "paths.train": str(train),
        "paths.dev": str(dev),
        "components.rnng_parser.model.generative.composition": composition,
        "components.rnng_parser.training_precision": precision,
    }
    with TemporaryDirectory() as folder:
        return Run(load_config(CONFIG, overrides), "generative", Path(folder), overwrite=False)


def rounds(run: Run, step: Callable[[Ints], object], batches: int = BATCHES) -> Rounds:
    chosen = run.batches()[:batches]

    def train() -> int:
        for batch in chosen:
            step(batch)
        return sum(int(run.train.lengths[batch].sum()) for batch in chosen)

    while True:
        yield train
