"""Matrix products, which are most of the work.

They are torch's plain ones, except on a CPU with bfloat16. There they go to oneDNN with the
weights packed once. It compiles a kernel for each new shape, so rows of zeros round their count up.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property

import numpy as np
import torch
from torch import Tensor

from ...native.library import build_name
from ...native.products import MAX_INPUTS, Product

#: Below this many multiplications, the call to oneDNN costs more than it saves.
_SMALL = 600_000
#: A thread is worth starting for this many.
_THREAD_WORK = 50_000_000


@cache
def has_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 natively. Emulating it is far slower than float32."""
    is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return torch.backends.mkldnn.is_available() and is_supported()


@cache
def has_onednn() -> bool:
    """Whether its operators work. They are private to torch, so any release may change them."""
    try:
        ones = torch.ones(1, 1, dtype=torch.float32, device="cpu")
        return _linear(ones, _packed(ones), None).item() == 1
    except (AttributeError, RuntimeError, TypeError):
        return False


def suits_rounding(weight: Tensor) -> bool:
    """Whether the compiled engine multiplies by this W faster than torch does."""
    is_plain = weight.is_cpu and weight.dtype == torch.float32 and len(weight) <= MAX_INPUTS
    return is_plain and build_name() in ("avx2", "avx512")


class Rounded:
    """y = xW + b in the compiled engine's 16-bit integers. Threads share out many rows."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.product = Product(
            weight.detach().numpy(), None if bias is None else bias.detach().numpy()
        )
        self._least_rows = max(32, _THREAD_WORK // weight.numel())

    def __call__(self, inputs: Tensor) -> Tensor:
        x = inputs.detach().float().contiguous().numpy()
        outputs = torch.empty(len(x), self.product.outputs, dtype=torch.float32, device="cpu")
        count = min(torch.get_num_threads(), len(x) // self._least_rows)
        if count < 2:
            self.product.write(x, outputs.numpy())
        else:
            with ThreadPoolExecutor(count) as pool:
                parts = (np.array_split(own, count) for own in (x, outputs.numpy()))
                list(pool.map(self.product.write, *parts))
        return outputs


class Matrix:
    """y = xW + b for a fixed W of shape (inputs, outputs), outside autograd."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight = weight
        self.bias = bias
        self._plain_rows = torch.inf
        if _suits_onednn(weight):
            self._plain_rows = _SMALL // weight.numel() if weight.dtype == torch.float32 else 0
        self._packed: Tensor | None = None

    @cached_property
    def transposed(self) -> Matrix:
        return Matrix(self.weight.t())

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.shape[0]
        if rows <= self._plain_rows:
            if self.bias is None:
                return torch.mm(inputs, self.weight)
            return torch.addmm(self.bias, inputs, self.weight)
        if self._packed is None:
            self._packed = _packed(self.weight)
        return _linear(_padded([inputs]), self._packed, self.bias)[:rows]


def outer_sum(lefts: list[Tensor], rights: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Σ leftᵀ right, and the sum of the rights' rows: the gradients of a weight and a bias."""
    is_onednn = _suits_onednn(lefts[0])
    left, right = (_padded(own) if is_onednn else torch.cat(own) for own in (lefts, rights))
    if is_onednn and left.dtype == torch.float32:
        return _linear(left.t(), right.t(), None), right.sum(0)
    return left.t() @ right, right.sum(0)


def _suits_onednn(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype != torch.float64 and has_bfloat16() and has_onednn()


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.t(), 64)


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(inputs, weight, bias, "none", [], "")


def _padded(pieces: list[Tensor]) -> Tensor:
    """The pieces' rows, and zeros up to the next of 4, 8, 12, 16, 20, 24, 28, 32, 40, 48, ...

    With AMX, a NaN in a spare row would spread to the real ones.
    """
    rows = sum(piece.shape[0] for piece in pieces)
    spare = -rows % (1 << max(2, rows.bit_length() - 3))
    if not spare and len(pieces) == 1:
        return pieces[0]
    return torch.cat([*pieces, pieces[0].new_zeros(spare, pieces[0].shape[1])])
