"""The stack LSTM of Dyer et al. 2015: each state continues any earlier state.

A pop is only a pointer to an older row, so the same LSTM reads stacks, action histories,
sentences and a phrase's children. For input x and the parent's state (h', c'):

    i, f, o, g = σ, σ, σ, tanh of ([x; h'] W + b)
    c = f ⊙ c' + i ⊙ g
    h = o ⊙ tanh(c)
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .dropout import Dropout
from .engine.affine import Affine
from .engine.cells import CompiledCell
from .engine.levels import Chains
from .engine.table import Table, as_index

#: The row of the state that has read nothing.
EMPTY = 0


def cell(from_x: Tensor, from_h: Tensor, c_before: Tensor) -> tuple[Tensor, Tensor]:
    """Return h and c, each (states, width).

    from_x, from_h: (states, 4 · width) the two terms of [x; h'] W + b, in the order i, f, o, g.
        `from_h` is overwritten.
    c_before: (states, width) the parents' c.
    """
    gates, g = from_h.add_(from_x).split_with_sizes([3 * c_before.shape[1], c_before.shape[1]], 1)
    i, f, o = gates.sigmoid().chunk(3, 1)
    c = torch.addcmul(f * c_before, i, g.tanh())
    return o * c.tanh(), c


class StackLSTM(nn.Module):
    """The weights of an LSTM from vectors of size `inputs` to states of size `width`."""

    def __init__(self, inputs: int, width: int, *, layers: int = 1) -> None:
        super().__init__()
        self.width = width
        sizes = [inputs] + [width] * (layers - 1)
        self.layers: Any = nn.ModuleList(
            Affine(size + width, 4 * width, bits=8, blocks=4) for size in sizes
        )
        self.dropout = Dropout()

    def begin(self, capacity: int) -> States:
        """Return an empty table of states for one pass, which will hold about `capacity`."""
        return States(self, capacity)


class States:
    """Every state that one pass has made, one to a row."""

    def __init__(self, lstm: StackLSTM, capacity: int) -> None:
        self._dropout = lstm.dropout.forward
        #: Each layer's products for x and for h', and its h and c.
        self._products = [layer.begin_parts(-lstm.width) for layer in lstm.layers]
        empty = lstm.layers[0].weight.new_zeros(1, lstm.width)
        self._cell: Any = CompiledCell.apply if self._products[0][0].matrix.bits else cell
        self._tables = [[Table(capacity + 1, lstm.width, empty) for _ in "hc"] for _ in lstm.layers]
        for table in chain(*self._tables):
            table.append(empty)

    @property
    def size(self) -> int:
        """The row that the next state will get."""
        return self._tables[0][0].size

    def push(self, inputs: Tensor, parents: Ints, levels: Sequence[slice]) -> Tensor:
        """Add a state for each input, and return the top layer's h: (states, width).

        inputs: (states, inputs).
        parents: (states,) the row that each continues. It may be a new one, of an earlier level.
        levels: slices of the inputs that are computed together, in order.
        """
        x, sizes = inputs, [level.stop - level.start for level in levels]
        for depth, ((for_x, for_h), (all_h, all_c)) in enumerate(zip(self._products, self._tables)):
            from_x, outputs = for_x(self._dropout(x) if depth else x), []
            for level, x_part in zip(levels, from_x.split(sizes) if len(sizes) > 1 else [from_x]):
                h, c = self._cell(x_part, for_h(all_h[parents[level]]), all_c[parents[level]])
                all_h.append(h)
                all_c.append(c)
                outputs.append(h)
            x = torch.cat(outputs) if len(outputs) > 1 else h
        return x

    def read(self, inputs: Tensor, chains: Chains, origins: Ints | int = EMPTY) -> Tensor:
        """Read sequences that lie end to end, and return h at each entry: (entries, width).

        inputs: (entries, inputs).
        chains: the order in which each sequence's entries are read.
        origins: the row that each sequence continues, or one row for all.
        """
        levels, parents = chains.levels, chains.before + self.size
        parents[levels.slices[0]] = origins
        ordered = inputs.index_select(0, as_index(levels.order, inputs))
        outputs = self.push(ordered, parents, levels.slices)
        return outputs.index_select(0, as_index(levels.rank, outputs))

    def keep(self, first: int, rows: Ints) -> None:
        """Drop all states from `first` on, except `rows`."""
        for table in chain(*self._tables):
            table.keep(first, rows)


def read_both_ways(
    readers: Sequence[States], inputs: Tensor, lengths: Ints, origins: Ints | int = EMPTY
) -> list[Tensor]:
    """Run a BiLSTM. Return h from left to right and from right to left, each (entries, width).

    readers: the states of the two directions.
    inputs: (entries, inputs) sequences of these `lengths`, end to end.
    origins: the row that each sequence continues, or one row for all.
    """
    return [
        reader.read(inputs, Chains.of(lengths, backwards=backwards), origins)
        for reader, backwards in zip(readers, (False, True))
    ]
