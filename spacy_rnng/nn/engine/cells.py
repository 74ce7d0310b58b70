"""The LSTM's cell as one step of autograd, in the compiled engine."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from ...native import training
from .products import as_array


class CompiledCell(Function):
    """`apply` computes what `lstm.cell` does, for float32 on a CPU."""

    @staticmethod
    def forward(ctx: Any, from_x: Tensor, from_h: Tensor, c_before: Tensor) -> Any:
        ctx.save_for_backward(from_x, from_h, c_before)
        states = training.cells(*map(as_array, (from_x, from_h, c_before)))
        return tuple(map(torch.from_numpy, states))

    @staticmethod
    def backward(ctx: Any, d_h: Tensor, d_c: Tensor) -> Any:
        gradients = training.cells_backwards(*map(as_array, (*ctx.saved_tensors, d_h, d_c)))
        d_sums, d_c_before = map(torch.from_numpy, gradients)
        return d_sums, d_sums, d_c_before
