"""An affine layer for networks that apply it many times in one pass."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, nn
from torch.autograd import Function

from .fixed import FixedLinear
from .products import IntegerMatrix, Matrix, outer_sum, suits_integers

Packed = TypeVar("Packed")


class Packing(nn.Module):
    """A module whose packed weights, outside training, serve later passes too."""

    def __init__(self) -> None:
        super().__init__()
        self._cache: dict[str, tuple[list[tuple[int, int]], Any]] = {}

    def cached(self, make: Callable[[], Packed], *weights: Tensor, name: str = "") -> Packed:
        """Return the result of `make`, which is called again once one of `weights` has changed."""
        if self.training or torch.is_grad_enabled():
            return make()
        stamp = [(weight.data_ptr(), weight._version) for weight in weights]
        known = self._cache.get(name)
        if known is None or known[0] != stamp:
            known = self._cache[name] = stamp, make()
        return known[1]

    def train(self, mode: bool = True) -> Self:
        """Set the mode, and forget: a fused optimizer changes weights but not their version."""
        self._cache = {}
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        # Packed weights hold addresses, so a copy packs them again.
        return super().__getstate__() | {"_cache": {}}


class Affine(Packing):
    """y = xW + b, with W stored as (inputs, outputs).

    bits: those of the integers in which it may train. 8 do not suit a layer before a softmax, since
        they round away the gradient of every unlikely class.
    blocks: how many matrices stand side by side in W, as an LSTM's four do. Muon steps each apart.
    """

    def __init__(
        self, inputs: int, outputs: int, *, bias: bool = True, bits: int = 16, blocks: int = 1
    ) -> None:
        super().__init__()
        self.bits, self.blocks = bits, blocks
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None
        #: Whether training multiplies in those integers, where the compiled engine is faster.
        self.reduced = False

    def forward(self, inputs: Tensor) -> Tensor:
        """Return y (rows, outputs) for `inputs` (rows, inputs), as a pass of one use."""
        if not (self.training or torch.is_grad_enabled()) and suits_integers(self.weight):
            make = partial(IntegerMatrix, self.weight, self.bias)
            return self.cached(make, self.weight, name="integers")(inputs)
        return self.begin()(inputs)

    def begin(self) -> Reused:
        """Return the layer for one pass, in which it may be used many times."""
        return self.cached(lambda: self.reused(self.weight, self.bias), self.weight)

    def begin_parts(self, cut: int) -> tuple[Reused, Reused]:
        """As `begin`, but return one layer for the inputs before `cut` and one for the rest."""

        def make() -> tuple[Reused, Reused]:
            first, rest = self.weight.tensor_split([cut])
            return self.reused(first, self.bias), self.reused(rest, None)

        return self.cached(make, self.weight)

    def reused(self, weight: Tensor, bias: Tensor | None) -> Reused:
        """Return any W (inputs, outputs) and b for one pass, in this layer's precision."""
        return Reused(weight, bias, self.bits if self.reduced and self.training else None)


def set_reduced_precision(network: nn.Module, reduced: bool) -> None:
    """Choose whether training multiplies in fewer bits than it might. No search is affected."""
    for module in network.modules():
        if isinstance(module, Affine | FixedLinear):
            module.reduced = reduced


class Reused:
    """xW + b during one pass. The gradient of W is one product at the end, over every use.

    `token` is an empty tensor that every use depends on, so that autograd reaches it last.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, bits: int | None = None) -> None:
        self.matrix = Matrix(weight.detach(), None if bias is None else bias.detach(), bits)
        self.uses = Uses(self.matrix)
        self.token: Tensor | None = None
        if torch.is_grad_enabled():
            self.token = _Collect.apply(weight, bias, self.uses)

    def __call__(self, inputs: Tensor) -> Tensor:
        """Return y (rows, outputs) for `inputs` (rows, inputs)."""
        if self.token is None:
            return self.matrix(inputs)
        return _Use.apply(inputs, self.token, self.uses)


class Uses:
    """The inputs and output gradients of one layer's uses during a backward pass."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.inputs: list[Tensor] = []
        self.d_outputs: list[Tensor] = []


class _Use(Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, token: Tensor, uses: Uses) -> Any:
        ctx.inputs, ctx.uses = inputs.detach(), uses
        return uses.matrix(inputs).detach()

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> Any:
        ctx.uses.inputs.append(ctx.inputs)
        ctx.uses.d_outputs.append(d_outputs)
        return ctx.uses.matrix.transposed(d_outputs), None, None


class _Collect(Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor | None, uses: Uses) -> Any:
        ctx.uses = uses
        return weight.new_empty(0)

    @staticmethod
    def backward(ctx: Any, d_token: Tensor) -> Any:
        d_weight, d_bias = outer_sum(ctx.uses.inputs, ctx.uses.d_outputs, ctx.uses.matrix.bits)
        return d_weight, None if ctx.uses.matrix.bias is None else d_bias, None
