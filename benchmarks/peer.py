"""Workloads for a checkout of aistairc/rnng-pytorch, with its model in our model's sizes."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from spacy.util import load_model_from_config
from torch import Tensor

from spacy_rnng.trees.counts import Counts
from spacy_rnng.trees.tree import Tree

from . import parsing, training
from .turns import Rounds

#: A beam search takes longer or shorter with what the model has learned, so it is trained a little.
TRAINING_STEPS, STEP_SENTENCES = 100, 8
#: Its own default.
BEAM_BATCH = 10
#: It reads one in so many of our sentences, which takes it minutes.
SHARE = 12

Batch = tuple[Tensor, Tensor, int]


class Peer:
    """Its batched model on our vocabulary, with its default optimizer."""

    def __init__(self, corpus: Path, checkout: Path) -> None:
        sys.path.insert(0, str(checkout))
        with warnings.catch_warnings(action="ignore"):
            actions, models, self.utils = map(
                importlib.import_module, ["action_dict", "fixed_stack_models", "utils"]
            )
        self.run = training.make_run(corpus / "train.spacy", corpus / "dev.spacy")
        filled = load_model_from_config(self.run.config, auto_fill=True).config
        shape = filled["components"]["rnng_parser"]["model"]["generative"]
        counts = Counts(self.run.train.corpora[0])
        known = counts.vocabulary(min_count=shape["min_count"], max_words=shape["max_words"])
        self.rows = {word: row for row, word in enumerate(known, 2)}
        self.inventory = actions.TopDownActionDict(counts.labels)
        torch.manual_seed(0)
        self.model = models.FixedStackRNNG(
            self.inventory,
            vocab=2 + len(self.rows),
            padding_idx=0,
            w_dim=shape["width"],
            h_dim=shape["width"],
            num_layers=shape["layers"],
            dropout=self.run.schedule.dropout,
        )
        self.optimizer = torch.optim.Adam(self.model.parameters())

    def words(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        return _padded([[self.rows.get(word.lower(), 1) for word in words] for words in sentences])

    def prepare(self, numbers: Sequence[int]) -> Batch:
        trees = [self.run.train[number] for number in numbers]
        oracles = list(map(_named_actions, trees))
        return (
            self.words([tree.words for tree in trees]),
            _padded(list(map(self.inventory.to_id, oracles))),
            max(map(self.utils.get_top_down_max_stack_size, oracles)),
        )

    def step(self, batch: Batch) -> None:
        words, oracles, depth = batch
        self.optimizer.zero_grad()
        loss = self.model(words, oracles, stack_size_bound=depth, subword_end_mask=words != 0)[0]
        (loss / len(words)).backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 5)
        self.optimizer.step()

    @torch.no_grad()
    def search(self, sentences: Sequence[Sequence[str]]) -> int:
        sentences = sorted(sentences, key=len)
        for first in range(0, len(sentences), BEAM_BATCH):
            words = self.words(sentences[first : first + BEAM_BATCH])
            bound = min(100, words.shape[1] + 20)
            self.model.word_sync_beam_search(words, words != 0, 100, 10, 1, stack_size_bound=bound)
        return sum(map(len, sentences))


def train(corpus: Path, checkout: Path) -> Rounds:
    peer = Peer(corpus, checkout)
    # It reads files in which this is done already, so it is not timed.
    batches = peer.run.batches()[: training.BATCHES]
    prepared = {batch[0]: peer.prepare(batch.tolist()) for batch in batches}
    return training.rounds(peer.run, lambda batch: peer.step(prepared[batch[0]]))


def beam(corpus: Path, checkout: Path) -> Rounds:
    peer = Peer(corpus, checkout)
    for batch in peer.run.batches()[:TRAINING_STEPS]:
        peer.step(peer.prepare(batch[:STEP_SENTENCES].tolist()))
    while True:
        yield partial(peer.search, parsing.beam_sentences(corpus)[::SHARE])


def _named_actions(tree: Tree) -> list[str]:
    opening = [f"NT({phrase.label})" for phrase in tree.phrases]
    return [
        "REDUCE" if node is None else "SHIFT" if node.is_word else opening[node.number]
        for node in tree.walk()
    ]


def _padded(rows: list[list[int]]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)
