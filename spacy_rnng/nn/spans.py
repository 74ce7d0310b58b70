"""A classifier of every span, as in a chart parser (Stern et al. 2017): a second opinion on a tree.

With fᵢ the encoder's vectors on either side of position i, the span from i to j gets

    h = [ReLU(A fᵢ + B fⱼ); C fᵢ ⊙ D fⱼ]
    s(label) = W h + b

as the log odds that it is a phrase with that label. A tree's score is the sum over its phrases.
Unlike the RNNG, it learns from wrong phrases too.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..trees.arrays import Ints
from ..trees.tree import Tree
from .engine.affine import Affine
from .engine.table import as_index

#: Of a longer sentence's spans, training takes its phrases and an even share of the others.
_MOST_SPANS = 3000
#: Few spans are phrases, so the log odds start this low. Stored weights rely on it.
_PRIOR_LOG_ODDS = -6


class SpanScorer(nn.Module):
    """The weights: `ends` holds A, C, B and D side by side, and `output` is W.

    In each method, `fences` are the fᵢ of a batch, with a row before each word and one at each
    sentence's end: (words + sentences, `inputs`).
    """

    def __init__(self, inputs: int, width: int, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = {label: number for number, label in enumerate(labels)}
        self.ends = Affine(inputs, 4 * width, blocks=4)
        self.output = Affine(2 * width, len(labels))

    def forward(self, fences: Tensor, starts: Ints, ends: Ints) -> Tensor:
        """Return s, (spans, labels), for the spans between these rows of `fences`."""
        left, right = self.ends(fences).chunk(2, 1)
        a, c = left.index_select(0, as_index(starts, left)).chunk(2, 1)
        b, d = right.index_select(0, as_index(ends, right)).chunk(2, 1)
        return self.output(torch.cat([(a + b).relu(), c * d], 1)) + _PRIOR_LOG_ODDS

    def loss(self, trees: Sequence[Tree], fences: Tensor) -> Tensor:
        """Return the binary cross-entropy of every label on the spans of the trees' sentences."""
        starts, ends, wanted, first = [], [], [], 0
        for tree in trees:
            size = len(tree.words) + 1
            gold = np.array([(p.start * size + p.end, self._labels[p.label]) for p in tree.phrases])
            spans = np.ravel_multi_index(np.triu_indices(size, 1), (size, size))
            spans = np.union1d(spans[:: 1 + len(spans) // _MOST_SPANS], gold[:, 0])
            wanted.append(np.zeros((len(spans), len(self._labels)), dtype=np.float32))
            wanted[-1][spans.searchsorted(gold[:, 0]), gold[:, 1]] = 1
            starts.append(first + spans // size)
            ends.append(first + spans % size)
            first += size
        odds = self(fences, np.concatenate(starts), np.concatenate(ends))
        targets = as_index(np.concatenate(wanted), odds).to(odds.dtype)
        return functional.binary_cross_entropy_with_logits(odds, targets, reduction="sum")
