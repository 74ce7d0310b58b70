"""The frozen linear layers of a pretrained model, through the compiled engine's products."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.autograd import Function

from .products import Rounded, suits_rounding

#: Each layer's packed matrix and its transpose, with the state of the weight that they came from.
_packed: WeakKeyDictionary[nn.Module, dict[bool, tuple[Any, Rounded]]] = WeakKeyDictionary()


class FixedLinear(nn.Linear):
    """It has the weights of the layer that it replaces, and passes gradients only to its inputs."""

    #: GPT-2 stores W as (inputs, outputs).
    is_transposed = False

    @property
    def matrix(self) -> Tensor:
        return self.weight if self.is_transposed else self.weight.t()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if not suits_rounding(self.matrix):
            outputs = nn.functional.linear(rows, self.matrix.t(), self.bias)
        elif rows.requires_grad:
            outputs = _Through.apply(rows, self._product)
        else:
            outputs = self._product(False)(rows)
        return outputs.view(*inputs.shape[:-1], -1)

    def _product(self, backwards: bool) -> Rounded:
        known, stamp = _packed.setdefault(self, {}), (self.weight.data_ptr(), self.weight._version)
        if known.get(backwards, [None])[0] != stamp:
            product = Rounded(self.matrix.t()) if backwards else Rounded(self.matrix, self.bias)
            known[backwards] = stamp, product
        return known[backwards][1]


class _Through(Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, product: Callable[[bool], Rounded]) -> Any:
        ctx.product = product
        return product(False)(inputs)

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> Any:
        return ctx.product(True)(d_outputs), None


def fix_linear_layers(model: nn.Module) -> None:
    for name, layer in list(model.named_modules()):
        is_transposed = type(layer).__name__ == "Conv1D"
        if (type(layer) is nn.Linear or is_transposed) and not layer.weight.requires_grad:
            with torch.device("meta"):
                fixed = FixedLinear(1, 1)
            fixed.weight, fixed.bias, fixed.is_transposed = layer.weight, layer.bias, is_transposed
            fixed.in_features, fixed.out_features = fixed.matrix.shape
            model.set_submodule(name, fixed)
