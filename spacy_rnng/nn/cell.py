"""One LSTM layer in which each state continues any earlier state, and its derivative by hand.

For input x and the parent's state (h', c'):

    i, f, o, g = σ, σ, σ, tanh of ([x; h'] W + b)
    c = f ⊙ c' + i ⊙ g
    h = o ⊙ tanh(c)

One level of states takes one product. Several levels share one product for x, which leaves each
level a matrix half the size.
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


class Gates(NamedTuple):
    """The values of one level that its derivative needs."""

    i: Tensor
    f: Tensor
    o: Tensor
    g: Tensor
    c_before: Tensor
    tanh_c: Tensor


class Trace(NamedTuple):
    """What the backward pass needs of one call of `advance`."""

    #: The new states' rows in the tables, and their [x; h'].
    rows: slice
    joined: Tensor
    #: For each level, its place among the new states, and its parents' rows.
    levels: list[tuple[slice, Tensor, Gates]]
    d_h: Gradient
    d_c: Gradient


def advance(
    matrix: Matrix,
    all_h: Table,
    all_c: Table,
    x: Tensor,
    parents: Tensor,
    levels: Sequence[slice],
    traces: list[Trace] | None,
) -> Tensor:
    """Add a state for each row of `x`, one level at a time, and return their h."""
    count, size = x.shape
    rows, _ = all_h.reserve(count), all_c.reserve(count)
    h, c = all_h.values[rows], all_c.values[rows]
    width, kept = h.shape[1], []
    if len(levels) == 1:
        joined = with_slack(count, size + width, x)
        torch.cat([x, all_h.values.index_select(0, parents)], 1, out=joined[:count])
        gates = _step(matrix.of_rows(joined, 0, count), all_c.values.index_select(0, parents), h, c)
        kept.append((levels[0], parents, gates))
    else:
        for_x, for_h = matrix.split(size)
        from_x, h_before = for_x(x), with_slack(count, width, x)
        for level in levels:
            own = parents[level]
            torch.index_select(all_h.values, 0, own, out=h_before[level])
            sums = for_h.of_rows(h_before, level.start, level.stop).add_(from_x[level])
            gates = _step(sums, all_c.values.index_select(0, own), h[level], c[level])
            if traces is not None:
                kept.append((level, own, gates))
        joined = x if traces is None else torch.cat([x, h_before[:count]], 1)
    if traces is not None:
        traces.append(Trace(rows, joined[:count], kept, all_h.gradient, all_c.gradient))
    return h


def advance_sharing(
    matrix: Matrix, all_h: Table, all_c: Table, x: Tensor, copies: Tensor, parents: Tensor
) -> Tensor:
    """One level of `advance` on `x[copies]`, multiplying each row of `x` once. It has no trace."""
    count = len(copies)
    rows, _ = all_h.reserve(count), all_c.reserve(count)
    for_x, for_h = matrix.split(x.shape[1])
    h_before = with_slack(count, all_h.values.shape[1], x)
    torch.index_select(all_h.values, 0, parents, out=h_before[:count])
    sums = for_h.of_rows(h_before, 0, count).add_(for_x(x).index_select(0, copies))
    _step(sums, all_c.values.index_select(0, parents), all_h.values[rows], all_c.values[rows])
    return all_h.values[rows]


def retrace(trace: Trace, uses: Uses, d_outputs: Tensor) -> Tensor:
    """From the gradient of `advance`'s result to that of x, from the last level back."""
    count, width = d_outputs.shape
    size = trace.joined.shape[1] - width
    all_d_h, all_d_c = trace.d_h.values(d_outputs), trace.d_c.values(d_outputs)
    d_h, d_c = all_d_h[trace.rows].add_(d_outputs), all_d_c[trace.rows]
    d_sums = with_slack(count, 4 * width, d_outputs)
    uses.record(trace.joined, d_sums[:count])
    if len(trace.levels) == 1:
        _, parents, gates = trace.levels[0]
        all_d_c.index_add_(0, parents, _step_back(gates, d_h, d_c, d_sums[:count]))
        d_joined = uses.matrix.transposed.of_rows(d_sums, 0, count)
        all_d_h.index_add_(0, parents, d_joined[:, size:].contiguous())
        return d_joined[:, :size]
    for_x, for_h = (part.transposed for part in uses.matrix.split(size))
    for level, parents, gates in reversed(trace.levels):
        all_d_c.index_add_(0, parents, _step_back(gates, d_h[level], d_c[level], d_sums[level]))
        all_d_h.index_add_(0, parents, for_h.of_rows(d_sums, level.start, level.stop))
    return for_x.of_rows(d_sums, 0, count)


def _step(sums: Tensor, c_before: Tensor, h: Tensor, c: Tensor) -> Gates:
    """Fill `h` and `c` from `sums` = [x; h'] W + b, which is overwritten."""
    i, f, o, g = sums.chunk(4, 1)
    g = _tanh(g)
    sums[:, : 3 * h.shape[1]].sigmoid_()
    tanh_c = _tanh(torch.mul(f, c_before, out=c).addcmul_(i, g))
    torch.mul(o, tanh_c, out=h)
    return Gates(i, f, o, g, c_before, tanh_c)


def _step_back(gates: Gates, d_h: Tensor, d_c: Tensor, d_sums: Tensor) -> Tensor:
    """Fill `d_sums`, and return the gradient of c'."""
    i, f, o, g, c_before, tanh_c = gates
    d_i, d_f, d_o, d_g = d_sums.chunk(4, 1)
    _through_sigmoid(d_h * tanh_c, o, grad_input=d_o)
    d_c = _through_tanh(d_h * o, tanh_c, grad_input=tanh_c).add_(d_c)
    _through_sigmoid(d_c * g, i, grad_input=d_i)
    _through_sigmoid(d_c * c_before, f, grad_input=d_f)
    _through_tanh(d_c * i, g, grad_input=d_g)
    return d_c.mul_(f)


def _tanh(z: Tensor) -> Tensor:
    """As 2σ(2z) − 1 where that is precise enough: torch's own is slow on some processors."""
    if z.shape[0] < 8 or z.dtype == torch.bfloat16 or not z.is_cpu:
        return z.tanh()
    doubled = torch.add(z, z).sigmoid_()
    return torch.add(_MINUS_ONE, doubled, alpha=2, out=doubled)
