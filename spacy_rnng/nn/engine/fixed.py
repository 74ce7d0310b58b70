"""The frozen linear layers of a pretrained model, through the fastest products."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.autograd import Function

from .products import IntegerMatrix, linear, suits_integers

#: Each layer's packed matrices by direction and bits, with the state of the weight that they hold.
_packed: WeakKeyDictionary[nn.Module, dict[Any, tuple[Any, IntegerMatrix]]] = WeakKeyDictionary()


class FixedLinear(nn.Linear):
    """A linear layer that may multiply in integers, and passes gradients only to its inputs."""

    #: GPT-2 stores W as (inputs, outputs).
    is_transposed = False
    #: 8 or 16 for integers, or 32 for floats.
    bits = 16
    #: Whether training multiplies in 8 bits. The error is noise, and less than a batch's own.
    reduced = False

    @property
    def matrix(self) -> Tensor:
        """W, of shape (inputs, outputs)."""
        return self.weight if self.is_transposed else self.weight.t()

    def forward(self, inputs: Tensor) -> Tensor:
        """Return xW + b, (..., outputs), for `inputs` (..., inputs)."""
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self.bits == 32 or not suits_integers(self.matrix):
            outputs = linear(rows, self.matrix.t(), self.bias)
        elif rows.requires_grad:
            outputs = _Through.apply(rows, self._product(False), self._product(True))
        else:
            outputs = self._product(False)(rows)
        # Autograd would copy a view that is then changed in place.
        return outputs if inputs.dim() == 2 else outputs.view(*inputs.shape[:-1], -1)

    def _product(self, backwards: bool) -> IntegerMatrix:
        known, stamp = _packed.setdefault(self, {}), (self.weight.data_ptr(), self.weight._version)
        bits = 8 if self.reduced and torch.is_grad_enabled() else self.bits
        if known.get((backwards, bits), [None])[0] != stamp:
            weight, bias = (self.matrix.t(), None) if backwards else (self.matrix, self.bias)
            known[backwards, bits] = stamp, IntegerMatrix(weight, bias, bits)
        return known[backwards, bits][1]


class _Through(Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, matrix: IntegerMatrix, transposed: IntegerMatrix) -> Any:
        ctx.transposed = transposed
        return matrix(inputs)

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> Any:
        return ctx.transposed(d_outputs), None, None


def fix_linear_layers(model: nn.Module, bits: int = 16) -> None:
    """Put a `FixedLinear` with the same weights in the place of each frozen linear layer.

    With 8 `bits` the model is for parsing only, so all its layers count as frozen.
    """
    for name, layer in list(model.named_modules()):
        is_transposed = type(layer).__name__ == "Conv1D"
        is_linear = type(layer) in (nn.Linear, FixedLinear) or is_transposed
        if is_linear and (bits == 8 or not layer.weight.requires_grad):
            with torch.device("meta"):
                fixed = FixedLinear(1, 1)
            fixed.weight, fixed.bias, fixed.bits = layer.weight, layer.bias, bits
            fixed.is_transposed = getattr(layer, "is_transposed", is_transposed)
            fixed.in_features, fixed.out_features = fixed.matrix.shape
            model.set_submodule(name, fixed)
