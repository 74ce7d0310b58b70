"""Gated attention, the composition of the GA-RNNG (Kuncoro et al. 2017)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.arrays import Ragged
from ..engine.affine import Affine
from ..engine.table import Table, as_index
from ..lstm import StackLSTM, read_both_ways
from .interface import Composed, Composer, Composition, Phrases

#: Places further from an end share the last embedding.
_PLACES = 5
#: Adam's steps have a fixed size, so embeddings that are stored divided by this learn faster.
_PLACE_SCALE = 16


class GatedAttention(Composition):
    """A weighted mean of the children, mixed with the label.

    With the children as the columns of C, two embeddings o and t of the label, and the
    summary u of the state that chose to reduce:

        a = softmax(Cᵀ V [u; o])
        m = C a
        g = σ(W [t; m] + b)
        c = ReLU(W' (g ⊙ t + (1 − g) ⊙ m) + b')

    `label` holds [o; t], `query` is V, `gate` is W and `output` is W'. V is stored times √width,
    which keeps the first updates from saturating the softmax.

    Head rules speak of the first verb or the last noun, and C alone cannot tell equal children
    apart. With `add_places`, each column of the C in `a` also has an embedding of its place from
    the left, and one of its place from the right.
    """

    reads_state = True

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__()
        self.scale = width**-0.5
        self.label = nn.Embedding(labels, 2 * width)
        nn.init.normal_(self.label.weight, std=0.3)
        self.query = Affine(summary_width + width, width, bias=False, bits=8)
        self.gate = Affine(2 * width, width, bits=8)
        self.output = Affine(width, width, bits=8)
        # A phrase starts out as a copy of its mix, so that words reach far up a tree.
        nn.init.eye_(self.output.weight)
        self.places: nn.Parameter | None = None

    def add_places(self) -> None:
        """Let attention see each child's place from the left and from the right."""
        self.places = nn.Parameter(torch.zeros(2 * _PLACES, self.output.weight.shape[1]))

    def place_keys(self) -> Tensor | None:
        """Return the embeddings of the places from the left, then from the right, if any."""
        return None if self.places is None else _PLACE_SCALE * self.places

    def begin(self, items: Table, capacity: int) -> Composer:
        """Return the function that composes by these equations. It needs each phrase's u."""
        query, gate, output = self.query.begin(), self.gate.begin(), self.output.begin()
        read, places = self._columns(items, capacity), self.place_keys()

        def compose(phrases: Phrases, summary: Tensor | None) -> Composed:
            assert summary is not None
            children = read(phrases.children)  # (children, width)
            owners = as_index(phrases.children.owners, children)
            o, t = self.label.weight.index_select(0, as_index(phrases.labels, owners)).chunk(2, 1)
            # V [u; o], repeated for each child of its phrase.
            queries = query(torch.cat([summary, o], 1)).index_select(0, owners)
            keys = children if places is None else children + _place_keys(places, phrases.children)
            a = softmax_by_phrase((keys * queries).sum(1) * self.scale, phrases.children)
            m = t.new_zeros(t.shape).index_add_(0, owners, children * a[:, None])
            g = gate(torch.cat([t, m], 1)).sigmoid()
            return Composed(output(torch.lerp(m, t, g)).relu(), a, g.detach().mean(1))

        return compose

    def _columns(self, items: Table, capacity: int) -> Callable[[Ragged], Tensor]:
        """Return the function from some phrases' children to Cᵀ: (children, width)."""
        return lambda children: items[children.values]


class BiLSTMGatedAttention(GatedAttention):
    """The columns of C are the states of a BiLSTM over the children, as in the authors' code.

    Each has read its siblings, so a weight need not be on what that child itself says.
    """

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__(labels, width, summary_width)
        self.rightwards = StackLSTM(width, width // 2)
        self.leftwards = StackLSTM(width, width - width // 2)

    def _columns(self, items: Table, capacity: int) -> Callable[[Ragged], Tensor]:
        readers = [lstm.begin(capacity) for lstm in (self.rightwards, self.leftwards)]

        def read(children: Ragged) -> Tensor:
            return torch.cat(read_both_ways(readers, items[children.values], children.lengths), 1)

        return read


def _place_keys(table: Tensor, children: Ragged) -> Tensor:
    """Return the sum of each child's two place embeddings: (children, width)."""
    left = children.places
    right = children.lengths[children.owners] - 1 - left
    rows = np.stack([left, right], 1).clip(max=_PLACES - 1) + np.array([0, _PLACES])
    return table.index_select(0, as_index(rows.ravel(), table)).view(len(rows), 2, -1).sum(1)


def softmax_by_phrase(scores: Tensor, children: Ragged) -> Tensor:
    """Return the softmax of `scores`, (children,), within each phrase."""
    count, longest = len(children.lengths), int(children.lengths.max())
    cells = as_index(children.owners * longest + children.places, scores)
    padded = scores.new_full((count * longest,), -torch.inf).index_copy_(0, cells, scores)
    return padded.view(count, longest).softmax(1).view(-1).index_select(0, cells)
