"""Matrix products, which are most of the work.

They are torch's plain ones, or the compiled engine's. On a CPU new enough to have bfloat16, oneDNN
is faster in float32 too, with the weights packed once. It compiles a kernel for each new shape, so
rows of zeros round their count up.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ...native.library import build_name
from ...native.products import MAX_INPUTS, Product, Vectors
from ...native.training import add_outer_products
from .threads import share_out

#: Below this many multiplications, the call to oneDNN costs more than it saves.
_SMALL = 600_000
#: A thread is worth starting for this many multiplications, in at least this many rows.
_THREAD_WORK, _THREAD_ROWS = 50_000_000, 32
#: A thread adds about so many rows at a time to a weight's gradient.
_OUTER_ROWS = 1000
#: The rows that oneDNN is told to expect when it lays out a weight.
_USUAL_ROWS = 64
#: From so many rows on, oneDNN is faster even with a weight that it has not laid out.
_UNPACKED_ROWS = 32


@cache
def has_bfloat16() -> bool:
    """Return whether this CPU multiplies bfloat16 natively. Emulating it is very slow."""
    is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return torch.backends.mkldnn.is_available() and is_supported()


@cache
def has_onednn() -> bool:
    """Return whether oneDNN's operators work. They are private to torch, and may change."""
    try:
        ones = torch.ones(1, 1, dtype=torch.float32, device="cpu")
        return _linear(ones, _packed(ones), None).item() == 1
    except (AttributeError, RuntimeError, TypeError):
        return False


@contextmanager
def rough_products() -> Iterator[None]:
    """Let torch's own products in float32 round, in all threads: as TensorFloat32 on a GPU.

    On a CPU that has bfloat16 they round as that, in oneDNN. On AMD's they then take less than
    half the time.
    """
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium" if has_bfloat16() else "high")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


def suits_integers(weight: Tensor) -> bool:
    """Return whether the compiled engine multiplies by W (inputs, outputs) faster than torch."""
    is_plain = weight.is_cpu and weight.dtype == torch.float32 and len(weight) <= MAX_INPUTS
    return is_plain and build_name() in ("avx2", "avx512")


class IntegerMatrix:
    """y = xW + b as `Matrix` has it, in the compiled engine's integers of 16 or 8 `bits`."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None, bits: int = 16) -> None:
        self.product = Product(as_array(weight), None if bias is None else as_array(bias), bits)
        self._thread_rows = max(_THREAD_ROWS, _THREAD_WORK // weight.numel())

    def __call__(self, inputs: Tensor) -> Tensor:
        """Return y (rows, outputs) for `inputs` (rows, inputs). Threads share out many rows."""
        x = as_array(inputs.float().contiguous())
        outputs = torch.empty(len(x), self.product.outputs, dtype=torch.float32, device="cpu")
        count = min(torch.get_num_threads(), len(x) // self._thread_rows)
        if count < 2:
            self.product(x, outputs.numpy())
        else:
            share_out(
                self.product, count, *(np.array_split(a, count) for a in (x, outputs.numpy()))
            )
        return outputs


def as_array(tensor: Tensor) -> Vectors:
    """Return a CPU tensor's memory as an array, outside autograd."""
    return tensor.detach().numpy()


class Matrix:
    """y = xW + b for a fixed W of shape (inputs, outputs), outside autograd.

    bits: those of the integers in which a W in float32 is multiplied, where that is faster.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None, bits: int | None = None) -> None:
        self.weight, self.bias = weight, bias
        self.bits = bits if suits_integers(weight) else None
        self._plain_rows = torch.inf
        if self.bits or _suits_onednn(weight):
            self._plain_rows = _SMALL // weight.numel()
        self._packed: Tensor | None = None

    @cached_property
    def transposed(self) -> Matrix:
        """Wᵀ without a bias, which takes the outputs' gradient to the inputs'."""
        return Matrix(self.weight.t(), bits=self.bits)

    @cached_property
    def _integers(self) -> IntegerMatrix:
        assert self.bits
        return IntegerMatrix(self.weight, self.bias, self.bits)

    def __call__(self, inputs: Tensor) -> Tensor:
        """Return y (rows, outputs) for `inputs` (rows, inputs)."""
        rows = inputs.shape[0]
        if rows <= self._plain_rows:
            if self.bias is None:
                return torch.mm(inputs, self.weight)
            return torch.addmm(self.bias, inputs, self.weight)
        if self.bits:
            return self._integers(inputs)
        if self._packed is None:
            self._packed = _packed(self.weight)
        return _linear(_padded([inputs]), self._packed, self.bias)[:rows]


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Return xWᵀ + b, in floats, by the faster library. It keeps no packed copy of W."""
    if len(inputs) < _UNPACKED_ROWS or torch.is_grad_enabled() or not _suits_onednn(weight):
        return torch.nn.functional.linear(inputs, weight, bias)
    return _linear(_padded([inputs]), weight, bias)[: len(inputs)]


def outer_sum(
    lefts: list[Tensor], rights: list[Tensor], bits: int | None = None
) -> tuple[Tensor, Tensor]:
    """Return Σ leftᵀ right and the sum of the rights' rows: the gradients of a weight and a bias.

    lefts, rights: for each use of the layer, (rows, inputs) and (rows, outputs).
    bits: those of the layer's `Matrix`. Only 8 are faster than float32 here.
    """
    if bits == 8:
        return _outer_sum_in_8_bits(lefts, rights)
    is_onednn = _suits_onednn(lefts[0])
    left, right = map(_padded if is_onednn else torch.cat, (lefts, rights))
    if is_onednn:
        return _linear(left.t(), right.t(), None), right.sum(0)
    return left.t() @ right, right.sum(0)


def _outer_sum_in_8_bits(lefts: list[Tensor], rights: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Join only as many uses at a time as the cache holds. Each thread has a sum of its own."""
    ends = np.cumsum([len(left) for left in lefts])
    count = min(torch.get_num_threads(), ends[-1] // _OUTER_ROWS + 1)
    sums = lefts[0].new_zeros(count, lefts[0].shape[1], rights[0].shape[1])
    d_bias = rights[0].new_zeros(rights[0].shape[1])
    cuts = np.flatnonzero(np.diff(ends // (count * _OUTER_ROWS))) + 1
    for first, last in pairwise([0, *cuts, len(lefts)]):
        left, right = (torch.cat(uses[first:last]) for uses in (lefts, rights))
        parts = (np.array_split(as_array(rows), count) for rows in (left, right))
        share_out(add_outer_products, count, *parts, sums.numpy())
        d_bias += right.sum(0)
    return sums.sum(0), d_bias


def _suits_onednn(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32 and has_bfloat16() and has_onednn()


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.t(), _USUAL_ROWS)


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, "none", [], "")


def _padded(pieces: list[Tensor]) -> Tensor:
    """Return the pieces' rows, and zeros up to the next of 4, 8, 12, 16, 20, 24, 28, 32, 40, ...

    With AMX, a NaN in a spare row could spread to the real ones.
    """
    rows = sum(piece.shape[0] for piece in pieces)
    spare = -rows % (1 << max(2, rows.bit_length() - 3))
    if not spare and len(pieces) == 1:
        return pieces[0]
    return torch.cat([*pieces, pieces[0].new_zeros(spare, pieces[0].shape[1])])
