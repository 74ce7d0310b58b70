"""Matrix products, which are most of the work.

On a CPU they go to oneDNN with the weights packed once, which on some processors is three
times as fast as `torch.mm`. oneDNN compiles a kernel for each new shape, taking milliseconds,
so row counts are rounded up to a few sizes. Every other case is a plain product.
"""

from __future__ import annotations

import platform

import torch
from torch import Tensor

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
#: Below this many multiplications, the call to oneDNN costs more than it saves.
_SMALL = 600_000


def has_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 natively. Emulating it is far slower than float32."""
    return _HAS_ONEDNN and torch.cpu._is_avx512_bf16_supported()


class Matrix:
    """y = xW + b for a fixed W of shape (inputs, outputs), outside autograd.

    With `reduced`, a CPU rounds the factors to bfloat16. The result is float32 either way.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None, *, reduced: bool) -> None:
        self.weight = weight.detach()
        self.bias = None if bias is None else bias.detach()
        self.reduced = reduced
        self._dtype = torch.bfloat16 if reduced else torch.float32
        self._plain_rows = _SMALL // weight.numel() if _suits_onednn(weight) else torch.inf
        self._packed: tuple[Tensor, Tensor | None] | None = None

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.shape[0] > self._plain_rows:
            return self._multiply(inputs).float()
        if self.bias is None:
            return torch.mm(inputs, self.weight)
        return torch.addmm(self.bias, inputs, self.weight)

    def add_to(self, sums: Tensor, inputs: Tensor) -> Tensor:
        """sums += xW, for a matrix without a bias."""
        if inputs.shape[0] > self._plain_rows:
            return sums.add_(self._multiply(inputs))
        return sums.addmm_(inputs, self.weight)

    def _multiply(self, inputs: Tensor) -> Tensor:
        if self._packed is None:
            weight = torch.ops.mkldnn._reorder_linear_weight(self.weight.to(self._dtype).t(), 64)
            self._packed = weight, None if self.bias is None else self.bias.to(self._dtype)
        return _linear(_padded([inputs], self._dtype), *self._packed)[: inputs.shape[0]]


def outer_sum(lefts: list[Tensor], rights: list[Tensor], *, reduced: bool) -> Tensor:
    """Σ leftᵀ right over pairs of matrices with equally many rows: a weight's gradient."""
    if not _suits_onednn(lefts[0]):
        return torch.cat(lefts).t() @ torch.cat(rights)
    if reduced:
        return (_padded(lefts, torch.bfloat16).t() @ _padded(rights, torch.bfloat16)).float()
    return _linear(_padded(lefts, torch.float32).t(), _padded(rights, torch.float32).t(), None)


def _suits_onednn(tensor: Tensor) -> bool:
    return _HAS_ONEDNN and tensor.is_cpu and tensor.dtype == torch.float32


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, "none", [], "")


def _padded(pieces: list[Tensor], dtype: torch.dtype) -> Tensor:
    """The pieces' rows, then rows of zeros up to 4, 8, 12, 16, 20, 24, 28, 32, 40, 48, ..."""
    rows = sum(piece.shape[0] for piece in pieces)
    step = 1 << max(2, rows.bit_length() - 3)
    size = -(-rows // step) * step
    if size == rows and len(pieces) == 1:
        return pieces[0].to(dtype)
    padded = torch.empty(size, pieces[0].shape[1], dtype=dtype)
    start = 0
    for piece in pieces:
        padded[start : start + piece.shape[0]] = piece
        start += piece.shape[0]
    padded[rows:].zero_()
    return padded
