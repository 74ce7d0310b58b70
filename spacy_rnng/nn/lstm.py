"""The stack LSTM of Dyer et al. 2015: each state continues any earlier state.

A pop is only a pointer to an older row, so the same LSTM reads stacks, action histories,
sentences and a phrase's children. `cell.py` has the equations.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.autograd import Function

from ..trees.derivations import Ints
from .affine import Affine
from .cell import Trace, advance, advance_sharing, retrace
from .dropout import Dropout
from .levels import Chains
from .table import Table, as_index

#: The row of the state that has read nothing.
EMPTY = 0


class StackLSTM(nn.Module):
    """The weights. `begin` starts a pass that holds states."""

    def __init__(self, inputs: int, width: int, *, layers: int = 1) -> None:
        super().__init__()
        self.width = width
        sizes = [inputs] + [width] * (layers - 1)
        self.layers: Any = nn.ModuleList(Affine(size + width, 4 * width) for size in sizes)
        self.dropout = Dropout()

    def begin(self, capacity: int) -> States:
        return States(self, capacity)

    def forward(self, inputs: Tensor, chains: Chains) -> Tensor:
        """Read sequences that lie end to end in `inputs`: (entries, inputs) to (entries, width)."""
        ordered = inputs.index_select(0, as_index(chains.levels.order, inputs))
        outputs = self.begin(len(inputs)).read(ordered, chains, np.array(EMPTY))
        return outputs.index_select(0, as_index(chains.levels.rank, inputs))


class States:
    """Every state that one pass has made."""

    def __init__(self, lstm: StackLSTM, capacity: int) -> None:
        self.dropout = lstm.dropout
        self.products = [layer.begin() for layer in lstm.layers]
        like = self.products[0].matrix.weight
        self.dtype = like.dtype
        #: Each layer's h and c.
        self.tables = [
            (Table(capacity + 1, lstm.width, like), Table(capacity + 1, lstm.width, like))
            for _ in self.products
        ]
        for table in chain(*self.tables):
            table.values[table.reserve(1)] = 0
        # What the next push must follow in the backward pass.
        self._tokens = [product.token for product in self.products if product.token is not None]

    @property
    def size(self) -> int:
        """The row that the next state will get."""
        return self.tables[0][0].size

    def push(self, inputs: Tensor, parents: Ints, levels: Sequence[slice]) -> Tensor:
        """Add a state for each input, continuing the rows `parents`; return the top layer's h.

        A parent may be one of the new rows if it belongs to an earlier one of `levels`.
        """
        inputs, index = inputs.to(self.dtype), as_index(parents, inputs)
        if not self._tokens:
            return self.advance(inputs, index, levels, None)[0]
        outputs, *self._tokens = _Push.apply(self, inputs, index, levels, *self._tokens)
        return outputs

    def push_sharing(self, inputs: Tensor, copies: Ints, parents: Ints) -> Tensor:
        """One level of `push` on `inputs[copies]`, outside training."""
        index, level = as_index(parents, inputs), [slice(0, len(parents))]
        first, *others = (product.matrix for product in self.products)
        outputs = advance_sharing(first, *self.tables[0], inputs, as_index(copies, inputs), index)
        for matrix, (h, c) in zip(others, self.tables[1:]):
            outputs = advance(matrix, h, c, outputs, index, level, None)
        return outputs

    def keep(self, first: int, rows: Ints) -> None:
        for table in chain(*self.tables):
            table.keep(first, rows)

    def read(self, inputs: Tensor, chains: Chains, origins: Ints) -> Tensor:
        """`push` sequences that are in level order. Each continues its row of `origins`."""
        parents = chains.before + self.size
        parents[chains.levels.slices[0]] = origins
        return self.push(inputs, parents, chains.levels.slices)

    def advance(
        self, inputs: Tensor, parents: Tensor, levels: Sequence[slice], traces: list[Trace] | None
    ) -> tuple[Tensor, list[Tensor | None]]:
        """`push` outside autograd. Also returns the dropout mask on each layer's input."""
        masks = []
        for depth, (product, (h, c)) in enumerate(zip(self.products, self.tables)):
            masks.append(mask := self.dropout.mask(inputs) if depth else None)
            inputs = inputs if mask is None else inputs * mask
            inputs = advance(product.matrix, h, c, inputs, parents, levels, traces)
        return inputs, masks


class _Push(Function):
    @staticmethod
    def forward(
        ctx: Any,
        states: States,
        inputs: Tensor,
        parents: Tensor,
        levels: Sequence[slice],
        *tokens: Tensor,
    ) -> Any:
        traces: list[Trace] = []
        outputs, masks = states.advance(inputs, parents, levels, traces)
        ctx.layers = list(zip(traces, [product.uses for product in states.products], masks))
        return outputs.clone(), outputs.new_empty(0)

    @staticmethod
    def backward(ctx: Any, d_vectors: Tensor, d_token: Tensor) -> Any:
        while ctx.layers:
            trace, uses, mask = ctx.layers.pop()
            d_vectors = retrace(trace, uses, d_vectors)
            d_vectors = d_vectors if mask is None else d_vectors * mask
        return None, d_vectors, *[None] * (len(ctx.needs_input_grad) - 2)
