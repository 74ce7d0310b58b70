"""Matrix products, which are most of the work.

On a CPU they go to oneDNN with the weights packed once, which on some processors is three
times as fast as `torch.mm`. oneDNN compiles a kernel for each new shape, taking milliseconds,
so row counts are rounded up to a few sizes. Every other case is a plain product.
"""

from __future__ import annotations

import platform
from functools import cached_property

import torch
from torch import Tensor

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
#: Below this many multiplications, the call to oneDNN costs more than it saves.
_SMALL = 600_000


def has_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 natively. Emulating it is far slower than float32."""
    return _HAS_ONEDNN and torch.cpu._is_avx512_bf16_supported()


class Matrix:
    """y = xW + b for a fixed W of shape (inputs, outputs), outside autograd."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight = weight
        self.bias = bias
        self._plain_rows = torch.inf
        if _suits_onednn(weight):
            self._plain_rows = _SMALL // weight.numel() if weight.dtype == torch.float32 else 0
        self._packed: Tensor | None = None
        self._parts: dict[int, tuple[Matrix, Matrix]] = {}

    @cached_property
    def transposed(self) -> Matrix:
        return Matrix(self.weight.t())

    def split(self, size: int) -> tuple[Matrix, Matrix]:
        """The matrices for the first `size` inputs and for the rest. Their results add up."""
        if size not in self._parts:
            self._parts[size] = Matrix(self.weight[:size], self.bias), Matrix(self.weight[size:])
        return self._parts[size]

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.shape[0]
        if rows <= self._plain_rows:
            return self._plain(inputs)
        if _rounded(rows) == rows:
            return self._multiply(inputs)
        padded = inputs.new_empty(_rounded(rows), inputs.shape[1])
        padded[:rows] = inputs
        return self._multiply(padded)[:rows]

    def of_rows(self, inputs: Tensor, start: int, stop: int) -> Tensor:
        """The product of some rows of an array from `with_slack`. This needs no padded copy."""
        if stop - start <= self._plain_rows:
            return self._plain(inputs[start:stop])
        return self._multiply(inputs[start : start + _rounded(stop - start)])[: stop - start]

    def _plain(self, inputs: Tensor) -> Tensor:
        if self.bias is None:
            return torch.mm(inputs, self.weight)
        return torch.addmm(self.bias, inputs, self.weight)

    def _multiply(self, inputs: Tensor) -> Tensor:
        if self._packed is None:
            self._packed = torch.ops.mkldnn._reorder_linear_weight(self.weight.t(), 64)
        return _linear(inputs, self._packed, self.bias)


def with_slack(rows: int, width: int, like: Tensor) -> Tensor:
    """An empty array with spare rows. A product reads them, and its results for them are cut."""
    return like.new_empty(rows + rows // 4 + 3, width)


def outer_sum(lefts: list[Tensor], rights: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Σ leftᵀ right, and the sum of the rights' rows: the gradients of a weight and a bias."""
    rows = sum(piece.shape[0] for piece in lefts)
    extra = _rounded(rows) - rows if _suits_onednn(lefts[0]) else 0
    left, right = (torch.cat([*x, x[0].new_zeros(extra, x[0].shape[1])]) for x in (lefts, rights))
    if _suits_onednn(left) and left.dtype == torch.float32:
        return _linear(left.t(), right.t(), None), right.sum(0)
    return left.t() @ right, right.sum(0)


def _suits_onednn(tensor: Tensor) -> bool:
    return _HAS_ONEDNN and tensor.is_cpu and tensor.dtype != torch.float64


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, "none", [], "")


def _rounded(rows: int) -> int:
    """Up to the next of 4, 8, 12, 16, 20, 24, 28, 32, 40, 48, ..."""
    step = 1 << max(2, rows.bit_length() - 3)
    return -(-rows // step) * step
