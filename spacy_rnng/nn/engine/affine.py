"""An affine layer for networks that apply it many times in one pass."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, nn
from torch.autograd import Function

from .products import Matrix, Rounded, outer_sum, suits_rounding

Packed = TypeVar("Packed")


class Packing(nn.Module):
    """A module whose packed weights, outside training, serve later passes too."""

    def __init__(self) -> None:
        super().__init__()
        self._kept: dict[str, tuple[list[tuple[int, int]], Any]] = {}

    def kept(self, make: Callable[[], Packed], *weights: Tensor, name: str = "") -> Packed:
        """The result of `make`, which is called again once one of the `weights` has changed."""
        if self.training or torch.is_grad_enabled():
            return make()
        stamp = [(weight.data_ptr(), weight._version) for weight in weights]
        known = self._kept.get(name)
        if known is None or known[0] != stamp:
            known = self._kept[name] = stamp, make()
        return known[1]

    def train(self, mode: bool = True) -> Self:
        # A fused optimizer changes weights without raising their version.
        self._kept = {}
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        # Packed weights hold addresses, so a copy packs its own.
        return super().__getstate__() | {"_kept": {}}


class Affine(Packing):
    """y = xW + b, with W stored as (inputs, outputs)."""

    def __init__(self, inputs: int, outputs: int, *, bias: bool = True) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None
        #: Whether training computes in bfloat16.
        self.reduced = False

    @property
    def dtype(self) -> torch.dtype:
        """The type of a pass's activations."""
        return torch.bfloat16 if self.reduced and self.training else self.weight.dtype

    def forward(self, inputs: Tensor) -> Tensor:
        """One use, with a result in full precision."""
        if not (self.training or torch.is_grad_enabled()) and suits_rounding(self.weight):
            make = partial(Rounded, self.weight, self.bias)
            return self.kept(make, self.weight, name="rounded")(inputs)
        return self.begin()(inputs.to(self.dtype)).to(self.weight.dtype)

    def begin(self) -> Reused:
        """The layer for one pass."""
        return self.kept(lambda: Reused(self.weight, self.bias, self.dtype), self.weight)

    def begin_parts(self, cut: int) -> tuple[Reused, Reused]:
        """In place of `begin`: the layer for the inputs before `cut`, and for the rest."""

        def make() -> tuple[Reused, Reused]:
            first, rest = self.weight.tensor_split([cut])
            return Reused(first, self.bias, self.dtype), Reused(rest, None, self.dtype)

        return self.kept(make, self.weight)


def set_reduced_precision(network: nn.Module, reduced: bool) -> None:
    """Choose bfloat16 or float32 activations for training. Searches always use float32."""
    for module in network.modules():
        if isinstance(module, Affine):
            module.reduced = reduced


class Reused:
    """xW + b during one pass. The gradient of W is one product at the end, over every use.

    `token` is an empty tensor that every use depends on, so that autograd reaches it last.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        self.matrix = Matrix(
            weight.detach().to(dtype), None if bias is None else bias.detach().to(dtype)
        )
        self.uses = Uses(self.matrix)
        self.token: Tensor | None = None
        if torch.is_grad_enabled():
            self.token = _Collect.apply(weight, bias, self.uses)

    def __call__(self, inputs: Tensor) -> Tensor:
        if self.token is None:
            return self.matrix(inputs)
        return _Use.apply(inputs, self.token, self.uses)


class Uses:
    """The inputs and output gradients of one layer's uses during a backward pass."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.inputs: list[Tensor] = []
        self.d_outputs: list[Tensor] = []

    def record(self, inputs: Tensor, d_outputs: Tensor) -> None:
        self.inputs.append(inputs)
        self.d_outputs.append(d_outputs)


class _Use(Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, token: Tensor, uses: Uses) -> Any:
        ctx.inputs, ctx.uses = inputs.detach(), uses
        return uses.matrix(inputs).detach()

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> Any:
        ctx.uses.record(ctx.inputs, d_outputs)
        return ctx.uses.matrix.transposed(d_outputs), None, None


class _Collect(Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor | None, uses: Uses) -> Any:
        ctx.uses = uses
        return weight.new_empty(0)

    @staticmethod
    def backward(ctx: Any, d_token: Tensor) -> Any:
        d_weight, d_bias = outer_sum(ctx.uses.inputs, ctx.uses.d_outputs)
        return d_weight, None if ctx.uses.matrix.bias is None else d_bias, None
