"""One LSTM layer in which each state continues any earlier state, and its derivative by hand.

For input x and the parent's state (h', c'):

    i, f, o, g = σ, σ, σ, tanh of ([x; h'] W + b)
    c = f ⊙ c' + i ⊙ g
    h = o ⊙ tanh(c)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .affine import Uses
from .products import Matrix, with_slack
from .table import Gradient, Table

_MINUS_ONE = torch.tensor(-1.0, device="cpu")
_through_sigmoid = torch.ops.aten.sigmoid_backward.grad_input
_through_tanh = torch.ops.aten.tanh_backward.grad_input


class Trace(NamedTuple):
    """What the backward pass needs of one call of `advance`."""

    #: The new states' rows in the table, and their [x; h'].
    rows: slice
    joined: Tensor
    #: For each level: the parents' rows, then i, f, o, g, c' and tanh(c).
    levels: list[tuple[slice, Tensor, tuple[Tensor, ...]]]


def advance(
    matrix: Matrix,
    table: Table,
    inputs: Tensor,
    parents: Tensor,
    levels: Sequence[slice],
    *,
    traced: bool,
) -> tuple[Tensor, Trace]:
    """Add a row (h, c) to `table` for each input, one level at a time. Returns their h."""
    count, size = inputs.shape
    width = table.values.shape[1] // 2
    rows = table.reserve(count)
    all_h, all_c = table.values[rows].chunk(2, 1)
    trace = Trace(rows, with_slack(count, size + width, inputs), [])
    trace.joined[:count, :size] = inputs
    is_whole = len(levels) == 1
    for level in levels:
        own, h, c = (
            (parents, all_h, all_c) if is_whole else (parents[level], all_h[level], all_c[level])
        )
        h_before, c_before = table.values.index_select(0, own).chunk(2, 1)
        trace.joined[level, size:] = h_before
        i, f, o, g = _squash(matrix.of_rows(trace.joined, level.start, level.stop))
        tanh_c = _tanh(torch.mul(f, c_before, out=c).addcmul_(i, g))
        torch.mul(o, tanh_c, out=h)
        if traced:
            trace.levels.append((level, own, (i, f, o, g, c_before, tanh_c)))
    return all_h, trace


def retrace(trace: Trace, uses: Uses, gradient: Gradient, d_outputs: Tensor) -> Tensor:
    """From the gradient of `advance`'s result to that of its inputs, from the last level back."""
    count, width = d_outputs.shape
    size = trace.joined.shape[1] - width
    d_table = gradient.values(d_outputs)
    all_d_h, all_d_c = d_table[trace.rows].chunk(2, 1)
    all_d_h += d_outputs
    d_gates = with_slack(count, 4 * width, d_outputs)
    d_inputs = []
    while trace.levels:
        level, parents, (i, f, o, g, c_before, tanh_c) = trace.levels.pop()
        d_h, d_c = all_d_h[level], all_d_c[level]
        d_i, d_f, d_o, d_g = d_gates[level].chunk(4, 1)
        _through_sigmoid(d_h * tanh_c, o, grad_input=d_o)
        d_c += _through_tanh(d_h * o, tanh_c, grad_input=tanh_c)
        _through_sigmoid(d_c * g, i, grad_input=d_i)
        _through_sigmoid(d_c * c_before, f, grad_input=d_f)
        _through_tanh(d_c * i, g, grad_input=d_g)
        d_joined = uses.transposed.of_rows(d_gates, level.start, level.stop)
        d_x, d_h_before = d_joined.split_with_sizes((size, width), 1)
        d_table.index_add_(0, parents, torch.cat([d_h_before, d_c * f], 1))
        d_inputs.append(d_x)
    uses.record(trace.joined[:count], d_gates[:count])
    return d_inputs[0] if len(d_inputs) == 1 else torch.cat(d_inputs[::-1])


def _squash(sums: Tensor) -> tuple[Tensor, ...]:
    gates = sums.chunk(4, 1)
    g = _tanh(gates[3])
    sums[:, : 3 * g.shape[1]].sigmoid_()
    return *gates[:3], g


def _tanh(z: Tensor) -> Tensor:
    """As 2σ(2z) − 1 where that is precise enough: torch's own is slow on some processors."""
    if z.dtype == torch.bfloat16 or z.shape[0] < 8:
        return z.tanh()
    doubled = torch.add(z, z).sigmoid_()
    return torch.add(_MINUS_ONE, doubled, alpha=2, out=doubled)
