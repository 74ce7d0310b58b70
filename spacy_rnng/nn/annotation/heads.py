"""Attention over the children of each phrase of a finished tree, trained on a treebank's heads.

It takes no part in building trees, so no search pays for it. With v a word's vector from the
encoder, and a node's first and last word at i and j:

    x = ReLU(A vᵢ + B vⱼ + e_label)
    s = w · ReLU(W [x of the child, of its parent and of its two neighbours] + b)
    a = softmax(s), over the children of one phrase
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...trees.annotation.family import Family
from ...trees.arrays import Ints, Ragged
from ...trees.heads import head_places
from ...trees.tree import Tree
from ..composition.attention import softmax_by_phrase
from ..engine.affine import Affine
from ..engine.table import as_index

#: The sizes of x and of the hidden layer, and the number of nodes whose x goes into it.
_NODE_WIDTH, _HIDDEN_WIDTH, _RELATIVES = 96, 128, 4
#: The embeddings that come before the labels'.
_NOBODY, _WORD, _LABELS = range(3)
#: Keeps the log of a weight finite.
_LEAST_WEIGHT = 1e-9


class HeadAttention(nn.Module):
    """Weighs each phrase's children. In each method, `vectors` are (words, `inputs`)."""

    def __init__(self, inputs: int, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = {label: number for number, label in enumerate(labels)}
        self.ends = Affine(inputs, 2 * _NODE_WIDTH, bias=False)
        self.label = nn.Embedding(_LABELS + len(labels), _NODE_WIDTH)
        nn.init.normal_(self.label.weight, std=0.5)
        self.hidden = Affine(_RELATIVES * _NODE_WIDTH, _HIDDEN_WIDTH)
        self.score = nn.Parameter(torch.randn(_HIDDEN_WIDTH) * _HIDDEN_WIDTH**-0.5)

    def forward(self, trees: Sequence[Tree], vectors: Tensor) -> list[list[list[float]]]:
        """Return, for each phrase of each tree, the weight on each of its children."""
        family = Family(trees, self._labels)
        weights, children = self._weights(family, vectors)
        flat = weights.tolist()
        phrases = [flat[start:end] for start, end in pairwise([*children.starts, len(flat)])]
        return [phrases[first:last] for first, last in pairwise(family.first_phrase)]

    def loss(self, trees: Sequence[Tree], vectors: Tensor) -> Tensor:
        """Return −Σ log of the weight on each head child, over the trees that have heads."""
        family = Family(trees, self._labels)
        weights, children = self._weights(family, vectors)
        wanted: list[Ints] = [np.zeros(0, dtype=np.int64)]
        for tree, (first, last) in zip(trees, pairwise(family.first_phrase)):
            if tree.heads is not None:
                wanted.append(children.starts[first:last] + head_places(tree))
        on_heads = weights.index_select(0, as_index(np.concatenate(wanted), weights))
        return -on_heads.clamp(min=_LEAST_WEIGHT).log().sum()

    def _weights(self, family: Family, vectors: Tensor) -> tuple[Tensor, Ragged]:
        """Return a, (children,), and the nodes that are each phrase's children."""
        ends = self.ends(vectors).reshape(-1, _NODE_WIDTH)
        first, last = (
            ends.index_select(0, as_index(side, ends))
            for side in (2 * family.start, 2 * family.end - 1)
        )
        kinds = np.concatenate([_LABELS + family.label, np.full(len(vectors), _WORD), [_NOBODY]])
        x = (functional.pad(first + last, (0, 0, 0, 1)) + self.label(as_index(kinds, ends))).relu()
        nodes = np.flatnonzero(family.parent != family.nobody)
        nodes = nodes[np.lexsort((family.start[nodes], family.parent[nodes]))]
        children = Ragged(nodes, np.bincount(family.parent[nodes]))
        relatives = [nodes, family.parent[nodes], family.before[nodes], family.after[nodes]]
        joined = x.index_select(0, as_index(np.stack(relatives, 1).ravel(), x))
        hidden = self.hidden(joined.view(len(nodes), -1)).relu()
        return softmax_by_phrase((hidden * self.score).sum(1), children), children
