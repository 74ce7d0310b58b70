"""Muon (Jordan et al. 2024): a matrix steps along its momentum, with its singular values levelled.

A gradient is mostly a few directions, so Adam learns the others slowly. Muon's step is scaled to
the size of Adam's (Liu et al. 2025), so both take the same rates.

Unlike `torch.optim.Muon`, this keeps its state in Thinc's optimizer, steps an LSTM's gates apart,
and uses bfloat16 only where that is fast.
"""

from __future__ import annotations

from collections.abc import Iterable

import torch
from thinc.api import Optimizer
from torch import Tensor, nn

from ...nn.engine.affine import Affine
from ...nn.engine.products import has_bfloat16

_MOMENTUM = 0.95
#: Five rounds of σ → aσ + bσ³ + cσ⁵ bring every singular value that matters to between 0.7 and 1.2.
_ROUNDS, _A, _B, _C = 5, 3.4445, -4.775, 2.0315
#: The root mean square of a usual step of Adam, at a rate of 1.
_ADAM_STEP = 0.2
#: A layer with fewer inputs or outputs, such as one that scores actions, is left to Adam.
_NARROWEST = 96


class Muon(Optimizer):
    """Thinc's Adam, which tells the RNNG's networks to step their hidden layers by Muon."""


def make_muon(
    learn_rate: float | Iterable[float] = 0.001,
    *,
    L2: float = 0.05,
    beta2: float = 0.98,
    grad_clip: float = 1.0,
    use_averages: bool = False,
) -> Optimizer:
    """Return the optimizer `spacy_rnng.Muon.v1`.

    Its arguments mean what those of `Adam.v1` do, but `L2` and `beta2` have other defaults.
    """
    return Muon(
        learn_rate,  # type: ignore[arg-type]
        L2=L2,
        beta2=beta2,
        grad_clip=grad_clip,
        use_averages=use_averages,
    )


def hidden_layers(network: nn.Module) -> dict[str, Affine]:
    """Return the layers that Muon steps, by the names of their weights."""
    return {
        f"{name}.weight": layer
        for name, layer in network.named_modules()
        if isinstance(layer, Affine) and min(layer.weight.shape) >= _NARROWEST
    }


def direction(gradient: Tensor, momentum: Tensor, blocks: int) -> Tensor:
    """Add the `gradient` to the `momentum`, and return what to subtract at a rate of 1.

    blocks: how many matrices stand side by side in it.
    """
    ahead = gradient.lerp(momentum.lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
    parts = [_equalised(part) * max(part.shape) ** 0.5 for part in ahead.chunk(blocks, 1)]
    return _ADAM_STEP * torch.cat(parts, 1)


def _equalised(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _equalised(matrix.t()).t()
    x = matrix / matrix.norm().clamp(min=1e-12)
    if x.is_cpu and has_bfloat16():  # It is precise enough, and takes less than half the time.
        x = x.bfloat16()
    for _ in range(_ROUNDS):
        gram = x @ x.t()
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=_B, alpha=_C), x, beta=_A)
    return x.float()
