"""The stack LSTM of Dyer et al. 2015: each state continues any earlier state.

A pop is only a pointer to an older row, so the same LSTM reads stacks, action histories,
sentences and a phrase's children. For input x and the parent's state (h', c'):

    i, f, o, g = σ, σ, σ, tanh of (xW + h'U + b)
    c = f ⊙ c' + i ⊙ g
    h = o ⊙ tanh(c)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import Function

from ..trees.derivations import Ints
from .affine import Affine, Reused
from .dropout import Dropout
from .levels import Chains
from .products import Matrix
from .table import Table, as_index

#: The row of the state that has read nothing.
EMPTY = 0
_MINUS_ONE = torch.tensor(-1.0, device="cpu")


class StackLSTM(nn.Module):
    """The weights. `begin` starts a pass that holds states."""

    def __init__(self, inputs: int, width: int, *, layers: int = 1) -> None:
        super().__init__()
        self.width = width
        sizes = [inputs] + [width] * (layers - 1)
        self.input = nn.ModuleList(Affine(size, 4 * width) for size in sizes)
        self.recurrent = nn.ModuleList(Affine(width, 4 * width, bias=False) for _ in sizes)
        self.dropout = Dropout()

    def begin(self, capacity: int) -> States:
        return States(self, capacity)

    def forward(self, inputs: Tensor, chains: Chains) -> Tensor:
        """Read sequences that lie end to end in `inputs`: (entries, inputs) to (entries, width)."""
        ordered = inputs.index_select(0, as_index(chains.levels.order, inputs))
        outputs = self.begin(len(inputs)).read(ordered, chains, np.array(EMPTY))
        return outputs.index_select(0, as_index(chains.levels.rank, inputs))


class States:
    """Every state that one pass has made. Row `r` of each layer's table holds its h and c."""

    def __init__(self, lstm: StackLSTM, capacity: int) -> None:
        self.dropout = lstm.dropout
        self.layers = []
        for input_, recurrent in zip(lstm.input, lstm.recurrent):
            table = Table(capacity + 1, 2 * lstm.width, input_.weight)
            table.values[table.reserve(1)] = 0
            self.layers.append((input_.begin(), recurrent.begin(), table))

    @property
    def size(self) -> int:
        """The row that the next state will get."""
        return self.layers[0][2].size

    def push(self, inputs: Tensor, parents: Ints, levels: Sequence[slice]) -> Tensor:
        """Add a state for each input, continuing the rows `parents`; return the top layer's h.

        A parent may be one of the new rows if it belongs to an earlier one of `levels`.
        """
        index = as_index(parents, inputs)
        for depth, (input_, recurrent, table) in enumerate(self.layers):
            gates = input_(self.dropout(inputs) if depth else inputs)
            if recurrent.token is None:
                inputs = _recur(gates, recurrent.matrix, table, index, levels)[0]
            else:
                inputs, table.token = _Recur.apply(
                    gates, table.token, recurrent.token, recurrent, table, index, levels
                )
        return inputs

    def read(self, inputs: Tensor, chains: Chains, origins: Ints) -> Tensor:
        """`push` sequences that are in level order. Each continues its row of `origins`."""
        parents = chains.before + self.size
        parents[chains.levels.slices[0]] = origins
        return self.push(inputs, parents, chains.levels.slices)


def _recur(
    gates: Tensor, recurrent: Matrix, table: Table, parents: Tensor, levels: Sequence[slice]
) -> tuple[Tensor, Tensor, Tensor]:
    """Run the equations on `gates` = xW + b, in place. Returns h, (h', c') and tanh(c)."""
    width = gates.shape[1] // 4
    rows = table.reserve(len(gates))
    states = table.values[rows]
    before = torch.empty_like(states)
    squashed = gates.new_empty(len(gates), width)
    for level in levels:
        parent = torch.index_select(table.values, 0, parents[level], out=before[level])
        h_before, c_before = parent.chunk(2, 1)
        h, c = states[level].chunk(2, 1)
        active = recurrent.add_to(gates[level], h_before)
        i, f, o, g = active.chunk(4, 1)
        # tanh(z) = 2σ(2z) − 1, and torch's own tanh is ten times as slow on some processors.
        g.add_(g)
        active.sigmoid_()
        torch.add(_MINUS_ONE, g, alpha=2, out=g)
        torch.mul(f, c_before, out=c).addcmul_(i, g)
        tanh_c = torch.add(c, c, out=squashed[level]).sigmoid_()
        torch.mul(o, torch.add(_MINUS_ONE, tanh_c, alpha=2, out=tanh_c), out=h)
    return states[:, :width], before, squashed


class _Recur(Function):
    """`_recur`, with its derivative taken by hand, level by level from the last."""

    @staticmethod
    def forward(
        ctx: Any,
        gates: Tensor,
        table_token: Tensor,
        weight_token: Tensor,
        recurrent: Reused,
        table: Table,
        parents: Tensor,
        levels: Sequence[slice],
    ) -> Any:
        # Nothing else reads the input layer's product, so it can be overwritten.
        gates = gates.detach()
        ctx.rows = slice(table.size, table.size + len(gates))
        h, before, squashed = _recur(gates, recurrent.matrix, table, parents, levels)
        ctx.kept = gates, before, squashed, parents, levels, table.gradient, recurrent.uses
        return h.clone(), h.new_empty(0)

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor, d_token: Tensor) -> Any:
        gates, before, squashed, parents, levels, gradient, uses = ctx.kept
        del ctx.kept
        through_sigmoid = torch.ops.aten.sigmoid_backward.grad_input
        through_tanh = torch.ops.aten.tanh_backward.grad_input
        width = squashed.shape[1]
        d_table = gradient.values(gates)
        d_states = d_table[ctx.rows]
        for level in reversed(levels):
            # Each gate's value is replaced by the gradient of its sum, once it has been used.
            active, tanh_c = gates[level], squashed[level]
            i, f, o, g = active.chunk(4, 1)
            d_state = d_states[level]
            d_h, d_c = d_state.chunk(2, 1)
            d_h += d_outputs[level]
            d_o = d_h * tanh_c
            d_c += through_tanh(d_h.mul_(o), tanh_c, grad_input=tanh_c)
            d_i, d_f, d_g = d_c * g, d_c * before[level, width:], d_c * i
            d_c *= f
            through_sigmoid(d_i, i, grad_input=i)
            through_sigmoid(d_f, f, grad_input=f)
            through_sigmoid(d_o, o, grad_input=o)
            through_tanh(d_g, g, grad_input=g)
            d_parent = torch.cat([uses.transposed(active), d_c], 1)
            d_table.index_add_(0, parents[level], d_parent)
        uses.record(before[:, :width], gates)
        return gates, None, None, None, None, None, None
