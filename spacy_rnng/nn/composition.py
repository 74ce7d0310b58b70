"""Composition functions: from a phrase's label and children to one vector."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.derivations import Ints, Ragged
from .affine import Affine
from .levels import Chains
from .lstm import EMPTY, StackLSTM
from .table import Table, as_index


class Phrases(NamedTuple):
    """Phrases to compose together. All but `labels` are rows of the item table."""

    labels: Ints
    children: Ragged
    first_words: Ints
    last_words: Ints


class Composed(NamedTuple):
    vectors: Tensor
    #: With gated attention: one weight for each child, and each phrase's mean gate.
    attention: Tensor | None = None
    gates: Tensor | None = None


#: A composition that `reads_state` also gets the u that predicted each REDUCE.
Composer = Callable[[Phrases, Tensor | None], Composed]


class Composition(nn.Module, ABC):
    #: Whether a phrase needs its children's vectors, and whether it needs the parser's state.
    #: The less it needs, the more phrases are composed at once.
    reads_children = True
    reads_state = False

    @abstractmethod
    def begin(self, items: Table, capacity: int) -> Composer:
        """The function that composes during one pass over about `capacity` children."""


class BiLSTMComposition(Composition):
    """Two LSTMs read the label, then the children, from opposite ends (Dyer et al. 2016).

    c = ReLU(W [h→; h←] + b)
    """

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__()
        self.label = nn.Embedding(labels, width)
        self.rightwards = StackLSTM(width, width)
        self.leftwards = StackLSTM(width, width)
        self.output = Affine(2 * width, width)

    def begin(self, items: Table, capacity: int) -> Composer:
        labels = self.label.weight
        readers = [lstm.begin(len(labels) + capacity) for lstm in (self.rightwards, self.leftwards)]
        # Every phrase continues from the state that has read its label.
        first_label = readers[0].size
        for reader in readers:
            reader.push(labels, np.full(len(labels), EMPTY), [slice(0, len(labels))])
        output = self.output.begin()

        def compose(phrases: Phrases, summary: Tensor | None) -> Composed:
            finals = []
            for reader, backwards in zip(readers, (False, True)):
                chains = Chains.of(phrases.children.lengths, backwards=backwards)
                children = items[phrases.children.values[chains.levels.order]]
                states = reader.read(children, chains, first_label + phrases.labels)
                finals.append(states.index_select(0, as_index(chains.last, states)))
            return Composed(output(torch.cat(finals, 1)).relu())

        return compose


class EndsComposition(Composition):
    """c = ReLU(W [first word; last word] + t), with t the label's embedding.

    It is cheap, and enough where the word vectors have already read the whole sentence.
    """

    reads_children = False

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__()
        self.label = nn.Embedding(labels, width)
        nn.init.normal_(self.label.weight, std=0.3)
        self.output = Affine(2 * width, width, bias=False)

    def begin(self, items: Table, capacity: int) -> Composer:
        output, labels = self.output.begin(), self.label.weight.to(items.values.dtype)

        def compose(phrases: Phrases, summary: Tensor | None) -> Composed:
            rows = np.array([phrases.first_words, phrases.last_words]).T
            ends = items[rows.ravel()].view(len(rows), -1)
            label = labels.index_select(0, as_index(phrases.labels, ends))
            return Composed((output(ends) + label).relu())

        return compose
