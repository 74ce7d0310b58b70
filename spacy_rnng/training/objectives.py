"""What differs between the parts that a run can train: one step, and the scores on dev."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Model, Optimizer, set_dropout_rate

from ..pipeline.corpus import make_example
from ..pipeline.models.architectures import shims
from ..search.protocol import ReadingModel
from ..trees.arrays import Ints
from ..trees.tree import Tree
from ..trees.variation import join_hyphens, split_tokens, vary
from ..trees.words import normalise
from .imitation import Imitation, Taught
from .mixture import Mixture
from .schedule import Schedule
from .word_states import StateCache

#: An epoch's scores, by the column in which they are shown.
Row = dict[str, float]
#: Of some batches: the `loss`, and perhaps the `error` of so many words that were `imitated`.
Sums = dict[str, float]
#: In choosing the best epoch, function tags and traces count for this much beside brackets. They
#: are rarer, so their scores are noisier.
_ANNOTATION_WEIGHT = 0.25
_DEV_BATCH_TREES = 128
#: On a CPU, the generative model adds up a batch's gradient over parts of at most about so many
#: words. Larger ones would take more memory, and be no faster.
_PART_WORDS = 8000


@dataclass
class Objective(ABC):
    """How the component `name` learns from trees, and how an epoch is judged."""

    nlp: Language
    name: str
    schedule: Schedule
    optimizer: Optimizer
    train: Mixture

    def __post_init__(self) -> None:
        self._training = self.nlp.config.interpolate()["training"]
        #: The layers that learn beside the pipeline, by name. Only a checkpoint keeps them.
        self.scaffolding: dict[str, Model] = {}

    def read(self, batch: Ints) -> Any:
        """Return what `update` needs of the trees with these numbers, in this process or a fork."""
        return [self.train[number] for number in batch]

    def update(self, read: Any, random: Random) -> Sums:
        """Take one step on a batch that was `read`, with every component that learns."""
        return {"loss": self._step(self._varied(read, random))}

    def _varied(self, trees: list[Tree], random: Random) -> list[Tree]:
        share = self.schedule.variation
        trees = [vary(tree, random) if random.random() < share else tree for tree in trees]
        if share := self.schedule.joined_hyphens:
            trees = [join_hyphens(tree) if random.random() < share else tree for tree in trees]
        if share := self.schedule.split_tokens:
            cut = partial(
                split_tokens,
                tokenize=lambda word: [token.text for token in self.nlp.make_doc(word)],
            )
            trees = [cut(tree) if random.random() < share else tree for tree in trees]
        return trees

    def _step(self, trees: list[Tree], **arguments: Any) -> float:
        """Return the trees' loss, having passed the `arguments` to the component's `update`."""
        losses = self.nlp.update(
            [make_example(self.nlp.vocab, tree) for tree in trees],
            drop=self.schedule.dropout,
            sgd=self.optimizer,
            component_cfg={self.name: arguments},
            exclude=self._training["frozen_components"],
            annotates=self._training["annotating_components"],
        )
        return losses[self.name]

    def prepare(self, train: Iterable[Tree], dev: Iterable[Tree], folder: Path) -> Iterator[int]:
        """Do once what no step changes, and keep it in `folder`. Yields words as it goes."""
        return iter(())

    def unscored(self, dev: Iterable[Tree]) -> int:
        """Return how many of the dev trees `evaluate` leaves out."""
        return 0

    @abstractmethod
    def evaluate(self, dev: Iterable[Tree]) -> Row:
        """Return the scores on the dev trees."""

    @abstractmethod
    def merit(self, row: Row) -> float:
        """Return one number for an epoch's scores. The epoch with the highest is saved."""


class _Brackets(Objective):
    """The discriminative model's. It also imitates any teacher's vectors that the trees have."""

    def __post_init__(self) -> None:
        super().__post_init__()
        parser: Any = self.nlp.get_pipe(self.name)
        inputs = shims(parser.model)["discriminative"].inventory["inputs"]
        spaces = self.train.spaces if self.schedule.imitation else []
        self._imitation = Imitation(spaces, inputs, self.schedule.imitation)
        self.scaffolding = self._imitation.layers

    def read(self, batch: Ints) -> tuple[list[Tree], list[Taught | None]]:
        trees = super().read(batch)
        return trees, list(map(self.train.taught, batch, trees)) if self.scaffolding else []

    def update(self, read: tuple[list[Tree], list[Taught | None]], random: Random) -> Sums:
        trees, taught = read
        if not self.scaffolding:
            return super().update(trees, random)
        varied = self._varied(trees, random)
        # spaCy makes a deep copy of these arguments, which would follow a `partial` to its trees.
        loss = self._step(
            varied, further_loss=lambda x: self._imitation.backprop(varied, taught, x)
        )
        self._imitation.finish_update(self.optimizer)
        return {"loss": loss, "error": self._imitation.error, "imitated": self._imitation.words}

    def evaluate(self, dev: Iterable[Tree]) -> Row:
        examples = [make_example(self.nlp.vocab, tree) for tree in dev]
        search = {self.name: {"inference": "greedy", "attention": False, "language_model": ""}}
        scores = self.nlp.evaluate(examples, component_cfg=search)
        columns = {
            "dev F1": "brackets_f",
            "dev tags": "rnng_tag_acc",
            "functions": "functions_f",
            "traces": "antecedents_f",
        }
        return {name: 100 * scores[key] for name, key in columns.items() if scores[key] is not None}

    def merit(self, row: Row) -> float:
        return row["dev F1"] + _ANNOTATION_WEIGHT * (row.get("functions", 0) + row.get("traces", 0))


class _Sentiment(Objective):
    def evaluate(self, dev: Iterable[Tree]) -> Row:
        scores = self.nlp.evaluate([make_example(self.nlp.vocab, t, brackets=True) for t in dev])
        return {f"dev {kind}s": 100 * scores[f"sentiment_{kind}_acc"] for kind in ("root", "node")}

    def merit(self, row: Row) -> float:
        return row["dev roots"] + row["dev nodes"]


class _JointLoss(Objective):
    """The generative model's. It makes no Docs, which would take a tenth of the step."""

    @property
    def _layer(self) -> Any:
        return self.nlp.get_pipe(self.name).model.get_ref("generative")  # type: ignore[attr-defined]

    def prepare(self, train: Iterable[Tree], dev: Iterable[Tree], folder: Path) -> Iterator[int]:
        shim = self._layer.shims[0]
        if isinstance(shim.network, ReadingModel):
            shim.word_states = cache = StateCache(shim.network, folder)
            yield from cache.add(dev, in_context=False)
            yield from cache.add(train, in_context=True)

    def read(self, batch: Ints) -> tuple[list[Any], int]:
        words = int(self.train.lengths[batch].sum())
        count = math.ceil(words / _PART_WORDS) if self._layer.shims[0].device.type == "cpu" else 1
        return list(map(self._read_part, np.array_split(batch, min(count, len(batch))))), words

    def _read_part(self, part: Ints) -> Any:
        trees, shim = list(map(_normalised, super().read(part))), self._layer.shims[0]
        if isinstance(shim.network, ReadingModel):
            return trees
        return shim.network.lesson(trees, shim.guided_heads)

    def update(self, read: tuple[list[Any], int], random: Random) -> Sums:
        parts, words = read
        set_dropout_rate(self._layer, self.schedule.dropout)
        loss = sum(self._add_gradient(part, 1 / words) for part in parts)
        self._layer.finish_update(self.optimizer)
        return {"loss": loss}

    def _add_gradient(self, part: Any, weight: float) -> float:
        loss, backprop = self._layer.begin_update(part)
        backprop(weight)
        return loss

    def unscored(self, dev: Iterable[Tree]) -> int:
        return sum(not self._layer.shims[0].network.system.can_build(tree) for tree in dev)

    def evaluate(self, dev: Iterable[Tree]) -> Row:
        """Return −log p(words, tree) for each word of the trees that the model can build."""
        system = self._layer.shims[0].network.system
        trees = sorted(map(_normalised, filter(system.can_build, dev)), key=lambda t: len(t.words))
        loss = sum(self._layer.predict(batch) for batch in minibatch(trees, _DEV_BATCH_TREES))
        return {"dev loss": loss / sum(len(tree.words) for tree in trees) if trees else math.inf}

    def merit(self, row: Row) -> float:
        return -row["dev loss"]


OBJECTIVES: dict[str, type[Objective]] = {
    "discriminative": _Brackets,
    "generative": _JointLoss,
    "sentiment": _Sentiment,
}


def _normalised(tree: Tree) -> Tree:
    return replace(tree, words=tuple(map(normalise, tree.words)))
