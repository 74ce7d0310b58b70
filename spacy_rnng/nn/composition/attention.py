"""Gated attention, the composition of the GA-RNNG (Kuncoro et al. 2017)."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ...trees.arrays import Ragged
from ..engine.affine import Affine
from ..engine.table import Table, as_index
from ..lstm import StackLSTM, read_both_ways
from .interface import Composed, Composer, Composition, Phrases


class GatedAttention(Composition):
    """A weighted mean of the children, mixed with the label.

    With the children as the columns of C, two embeddings o and t of the label, and the
    summary u of the state that chose to reduce:

        a = softmax(Cᵀ V [u; o])
        m = C a
        g = σ(W [t; m] + b)
        c = ReLU(W' (g ⊙ t + (1 − g) ⊙ m) + b')

    V is stored times √width, which keeps the first updates from saturating the softmax.
    """

    reads_state = True

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__()
        self.scale = width**-0.5
        self.label = nn.Embedding(labels, 2 * width)
        nn.init.normal_(self.label.weight, std=0.3)
        self.query = Affine(summary_width + width, width, bias=False)
        self.gate = Affine(2 * width, width)
        self.output = Affine(width, width)
        # A phrase starts out as a copy of its mix, so that words reach far up a tree.
        nn.init.eye_(self.output.weight)

    def begin(self, items: Table, capacity: int) -> Composer:
        query, gate, output = self.query.begin(), self.gate.begin(), self.output.begin()
        labels = self.label.weight.to(items.values.dtype)
        read = self._reader(items, capacity)

        def compose(phrases: Phrases, summary: Tensor | None) -> Composed:
            assert summary is not None
            children = read(phrases.children)  # (children, width)
            owners = as_index(phrases.children.owners, children)
            o, t = labels.index_select(0, as_index(phrases.labels, owners)).chunk(2, 1)
            queries = query(torch.cat([summary, o], 1)).index_select(0, owners)
            a = _softmax_by_phrase((children * queries).sum(1) * self.scale, phrases.children)
            m = t.new_zeros(t.shape).index_add_(0, owners, children * a[:, None])
            g = gate(torch.cat([t, m], 1)).sigmoid()
            return Composed(output(torch.lerp(m, t, g)).relu(), a, g.detach().mean(1))

        return compose

    def _reader(self, items: Table, capacity: int) -> Callable[[Ragged], Tensor]:
        return lambda children: items[children.values]


class BiLSTMGatedAttention(GatedAttention):
    """The columns of C are the states of a BiLSTM over the children, as in the authors' code.

    Each has read its siblings, so a weight need not be on what that child itself says.
    """

    def __init__(self, labels: int, width: int, summary_width: int) -> None:
        super().__init__(labels, width, summary_width)
        self.rightwards = StackLSTM(width, width // 2)
        self.leftwards = StackLSTM(width, width - width // 2)

    def _reader(self, items: Table, capacity: int) -> Callable[[Ragged], Tensor]:
        readers = [lstm.begin(capacity) for lstm in (self.rightwards, self.leftwards)]

        def read(children: Ragged) -> Tensor:
            return torch.cat(read_both_ways(readers, items[children.values], children.lengths), 1)

        return read


def _softmax_by_phrase(scores: Tensor, children: Ragged) -> Tensor:
    count, longest = len(children.lengths), int(children.lengths.max())
    cells = as_index(children.owners * longest + children.places, scores)
    padded = scores.new_full((count * longest,), -torch.inf).index_copy_(0, cells, scores)
    return padded.view(count, longest).softmax(1).view(-1).index_select(0, cells)
