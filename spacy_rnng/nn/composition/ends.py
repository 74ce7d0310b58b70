"""The composition that reads only a phrase's first and last word."""

from __future__ import annotations

import numpy as np
from torch import Tensor, nn

from ..engine.affine import Affine
from ..engine.table import Table, as_index
from .interface import Composed, Composer, Composition, Phrases


class EndsComposition(Composition):
    """c = ReLU(W [first word; last word] + t), with t the label's embedding.

    It is cheap, and enough where the word vectors have already read the whole sentence.
    """

    reads_children = False

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__()
        self.label = nn.Embedding(labels, width)
        nn.init.normal_(self.label.weight, std=0.3)
        self.output = Affine(2 * width, width, bias=False, bits=8)

    def begin(self, items: Table, capacity: int) -> Composer:
        """Return the function that composes phrases from the items of their end words."""
        output, labels = self.output.begin(), self.label.weight

        def compose(phrases: Phrases, summary: Tensor | None) -> Composed:
            rows = np.array([phrases.first_words, phrases.last_words]).T
            ends = items[rows.ravel()].view(len(rows), -1)
            label = labels.index_select(0, as_index(phrases.labels, ends))
            return Composed((output(ends) + label).relu())

        return compose
