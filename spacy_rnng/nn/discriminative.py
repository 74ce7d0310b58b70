"""The discriminative RNNG: q(tree | words), and the words' tags."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError
from ..trees.derivations import Derivations
from ..trees.transitions import TransitionSystem
from ..trees.tree import Tree
from .activations import Activations
from .affine import Affine
from .controller import Controller, Settings
from .table import as_index


class Discriminative(nn.Module):
    """Reads one vector for each word, from any encoder: shape (words, `inputs`).

    The encoder has read the whole sentence, so the buffer is summarised by the vectors on
    either side of the parser's position.
    """

    def __init__(
        self, system: TransitionSystem, settings: Settings, *, inputs: int, tags: Sequence[str]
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

    def begin(self, derivations: Derivations, vectors: Tensor) -> Activations:
        buffer = self.read_buffer(derivations, vectors) if self.controller.settings.buffer else None
        return Activations(
            self.controller, derivations, words=self.word(vectors), buffer=buffer, known_length=True
        )

    def read_buffer(self, derivations: Derivations, vectors: Tensor) -> Tensor:
        """The buffer's part of u before each word and at each sentence's end."""
        words = np.arange(len(vectors))
        behind = np.insert(words, derivations.word_starts, len(vectors))
        ahead = np.insert(words, derivations.word_ends, len(vectors) + 1)
        sides = as_index(np.column_stack([behind, ahead]).ravel(), vectors)
        around = torch.cat([vectors, self.edges]).index_select(0, sides)
        return self.from_buffer(around.view(len(behind), -1))

    def predict_tags(self, vectors: Tensor) -> list[str]:
        return [self.tags[i] for i in self.tagger(vectors).argmax(1).tolist()]

    def loss(self, trees: Sequence[Tree], vectors: Tensor) -> Tensor:
        """−Σ log q(tree | words) − Σ log q(tag | words)."""
        try:
            tags = np.array([self._tag_numbers[tag] for tree in trees for tag in tree.tags])
        except KeyError as error:
            raise InputError(f"The model has no tag {error}.") from None
        vectors = self.controller.dropout(vectors)
        derivations, _ = self.controller.system.replay(trees)
        tagging = functional.cross_entropy(
            self.tagger(vectors), as_index(tags, vectors), reduction="sum"
        )
        return tagging - self.begin(derivations, vectors).taken_actions().sum()
