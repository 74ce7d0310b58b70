"""The discriminative RNNG: q(tree | words), the words' tags, and a tree's annotation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError
from ..trees.annotation.gaps import Filling
from ..trees.transitions.derivations import Derivations
from ..trees.transitions.system import TransitionSystem
from ..trees.tree import Tree
from .activations import Activations
from .annotation.annotator import Annotator
from .controller import Controller, Settings
from .engine.affine import Affine
from .engine.modes import inference
from .engine.single_path import SinglePath
from .engine.table import as_index
from .passes import ActionPass
from .summary import Buffer


class Discriminative(nn.Module):
    """Reads one vector for each word, from any encoder: shape (words, `inputs`).

    The encoder has read the whole sentence, so the buffer is summarised by the vectors on
    either side of the parser's position.
    """

    def __init__(
        self,
        system: TransitionSystem,
        settings: Settings,
        *,
        inputs: int,
        tags: Sequence[str],
        words: Sequence[str] = (),
        functions: Sequence[str] = (),
        fillings: Sequence[Filling] = (),
    ) -> None:
        super().__init__()
        self.controller = Controller(system, settings)
        self.tags = tuple(tags)
        self._tag_numbers = {tag: i for i, tag in enumerate(tags)}
        self.word = Affine(inputs, settings.width)
        self.tagger = Affine(inputs, len(tags))
        if settings.buffer:
            # The vectors that stand before and after a sentence.
            self.edges = nn.Parameter(torch.zeros(2, inputs))
            self.from_buffer = Affine(2 * inputs, settings.summary_width)
        self.annotator = None
        if functions or fillings:
            self.annotator = Annotator(inputs, system.labels, words, functions, fillings)

    @property
    def system(self) -> TransitionSystem:
        return self.controller.system

    @inference
    def begin(
        self, derivations: Derivations, vectors: Tensor, *, branches: bool = True
    ) -> ActionPass | SinglePath:
        """A pass for a search."""
        if not branches and SinglePath.suits(self.controller, derivations, vectors):
            buffer = self._read_buffer(derivations, vectors)
            return SinglePath(self.controller, derivations, self.word(vectors), buffer)
        return ActionPass(self._activations(derivations, vectors))

    def _activations(self, derivations: Derivations, vectors: Tensor) -> Activations:
        has_buffer = self.controller.settings.buffer
        return Activations(
            self.controller,
            derivations,
            words=self.word(vectors),
            buffer=self._read_buffer(derivations, vectors) if has_buffer else None,
            known_length=True,
        )

    def _read_buffer(self, derivations: Derivations, vectors: Tensor) -> Buffer:
        words = np.arange(len(vectors))
        behind = np.insert(words, derivations.word_starts, len(vectors))
        ahead = np.insert(words, derivations.word_ends, len(vectors) + 1)
        sides = as_index(np.column_stack([behind, ahead]).ravel(), vectors)
        around = torch.cat([vectors, self.edges]).index_select(0, sides)
        return Buffer(around.view(len(behind), -1), self.from_buffer)

    @inference
    def predict_tags(self, vectors: Tensor) -> list[str]:
        return [self.tags[i] for i in self.tagger(vectors).argmax(1).tolist()]

    @inference
    def annotate(
        self, trees: Sequence[Tree], vectors: Tensor, *, functions: bool, traces: bool
    ) -> Sequence[Tree]:
        if self.annotator is None or not (functions or traces):
            return trees
        return self.annotator(trees, vectors, functions=functions, traces=traces)

    def loss(self, trees: Sequence[Tree], vectors: Tensor) -> Tensor:
        """−Σ log q(tree | words) − Σ log q(tag | words), and the same for any annotation."""
        try:
            tags = np.array([self._tag_numbers[tag] for tree in trees for tag in tree.tags])
        except KeyError as error:
            raise InputError(f"The model has no tag {error}.") from None
        vectors = self.controller.dropout(vectors)
        derivations, _ = self.system.replay(trees)
        tagging = functional.cross_entropy(
            self.tagger(vectors), as_index(tags, vectors), reduction="sum"
        )
        loss = tagging - self._activations(derivations, vectors).taken_actions().sum()
        return loss + self.annotator.loss(trees, vectors) if self.annotator else loss
