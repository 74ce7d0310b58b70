"""Training workloads. All take the same batches, and a step ends with the optimizer's update."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from spacy.util import load_config
from torch import Tensor

from spacy_rnng.training.run import Run
from spacy_rnng.trees.counts import Counts
from spacy_rnng.trees.derivations import Ints
from spacy_rnng.trees.tree import Tree

from .turns import Rounds

CONFIG = Path(__file__).parent.parent / "configs" / "default.cfg"
BATCHES = 8


def ours(corpus: Path, composition: str, precision: str = "auto") -> Rounds:
    """The steps of `spacy rnng train --part generative`, from stored trees to new weights."""
    run = _run(corpus / "train.spacy", corpus / "dev.spacy", composition, precision)
    run.start()
    return _rounds(run, run.update)


def large(corpus: Path, words: int) -> Rounds:
    """The default model on as many copies of the training corpus as make `words`."""
    train = (corpus / "train.spacy").resolve()
    with TemporaryDirectory() as folder:
        own = int(_run(train, train).train.lengths.sum())
        for copy in range(-(-words // own)):
            Path(folder, f"{copy}.spacy").symlink_to(train)
        run = _run(Path(folder), corpus / "dev.spacy")
        run.start()
    return _rounds(run, run.update, batches=10 * BATCHES)


def rnng_pytorch(corpus: Path, checkout: Path) -> Rounds:
    """Its batched model in our model's sizes, on our vocabulary, with its default optimizer."""
    sys.path.insert(0, str(checkout))
    with warnings.catch_warnings(action="ignore"):
        actions, models, utils = map(
            importlib.import_module, ["action_dict", "fixed_stack_models", "utils"]
        )
    run = _run(corpus / "train.spacy", corpus / "dev.spacy")
    shape = run.config["components"]["rnng_parser"]["model"]["generative"]
    counts = Counts(run.train.corpora[0])
    known = counts.vocabulary(min_count=shape["min_count"], max_words=shape["max_words"])
    rows = {word: row for row, word in enumerate(known, 2)}
    inventory = actions.TopDownActionDict(counts.labels)
    model = models.FixedStackRNNG(
        inventory,
        vocab=2 + len(rows),
        padding_idx=0,
        w_dim=shape["width"],
        h_dim=shape["width"],
        num_layers=shape["layers"],
        dropout=run.schedule.dropout,
    )
    optimizer = torch.optim.Adam(model.parameters())

    # It reads files in which this is done already, so it is not timed.
    prepared = {}
    for batch in run.batches()[:BATCHES]:
        trees = [run.train[number] for number in batch]
        oracles = list(map(_named_actions, trees))
        prepared[batch[0]] = (
            _padded([[rows.get(word.lower(), 1) for word in tree.words] for tree in trees]),
            _padded(list(map(inventory.to_id, oracles))),
            max(map(utils.get_top_down_max_stack_size, oracles)),
        )

    def step(batch: Ints) -> None:
        words, oracles, depth = prepared[batch[0]]
        optimizer.zero_grad()
        loss = model(words, oracles, stack_size_bound=depth, subword_end_mask=words != 0)[0]
        (loss / len(words)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimizer.step()

    return _rounds(run, step)


def _run(train: Path, dev: Path, composition: str = "attention", precision: str = "auto") -> Run:
    overrides = {
        "paths.train": str(train),
        "paths.dev": str(dev),
        "components.rnng_parser.model.generative.composition": composition,
        "components.rnng_parser.training_precision": precision,
    }
    with TemporaryDirectory() as folder:
        return Run(load_config(CONFIG, overrides), "generative", Path(folder), overwrite=False)


def _rounds(run: Run, step: Callable[[Ints], object], batches: int = BATCHES) -> Rounds:
    chosen = run.batches()[:batches]

    def train() -> int:
        for batch in chosen:
            step(batch)
        return sum(int(run.train.lengths[batch].sum()) for batch in chosen)

    while True:
        yield train


def _named_actions(tree: Tree) -> list[str]:
    opening = [f"NT({phrase.label})" for phrase in tree.phrases]
    return [
        "REDUCE" if node is None else "SHIFT" if node.is_word else opening[node.number]
        for node in tree.walk()
    ]


def _padded(rows: list[list[int]]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)
