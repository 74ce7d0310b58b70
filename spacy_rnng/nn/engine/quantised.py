"""A copy of a pretrained encoder whose linear layers multiply 8-bit integers, for parsing only.

A few of a transformer's units are far larger than the rest, and one scale for all would round
the rest away. So each unit is centred and partly rescaled first, with the inverse folded into
the weights (Xiao et al. 2023, SmoothQuant), and then each row gets a scale of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from .products import has_bfloat16


def has_int8() -> bool:
    """Whether this CPU has the instructions. Without them, sums of products can saturate."""
    return has_bfloat16() and torch.cpu._is_vnni_supported()


@torch.no_grad()
def quantise(network: nn.Module, run_sample: Callable[[nn.Module], object]) -> nn.Module:
    """The copy shares all other weights. `run_sample` shows it the size of each unit."""
    memo: dict[int, Any] = {id(parameter): parameter for parameter in network.parameters()}
    memo |= {id(m): _Linear(m) for m in network.modules() if type(m) is nn.Linear}
    copy = deepcopy(network, memo)
    run_sample(copy)
    return copy


class _Linear(nn.Module):
    """Its first inputs set the scales."""

    def __init__(self, source: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = source.weight, source.bias
        self._packed: Tensor | None = None

    def _pack(self, sample: Tensor) -> None:
        mean, weight = sample.mean(0), self.weight
        spread = sample.std(0, correction=0)
        spread += spread.mean() / 2 + 1e-6
        shrink = (spread / (weight.std(0, correction=0) + 1e-6)).sqrt()
        self._gain, self._shift = (1 / shrink).bfloat16(), (-mean / shrink).bfloat16()
        weight = weight / self._gain
        self._bias = -(weight * self._shift).sum(1) + (0 if self.bias is None else self.bias)
        self._bias = self._bias.bfloat16()
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self._packed is None:
            self._pack(rows.float())
        rows = torch.addcmul(self._shift, rows.bfloat16(), self._gain)
        scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-12).div_(126)
        # Add 128: on signed inputs oneDNN falls back to a kernel that is thousands of times slower.
        rounded = rows.div_(scales).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
        outputs = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, 128, self._packed, self._scales, self._zeros, None),
            *(1.0, 0, torch.bfloat16, "none", [], ""),
        )
        torch.addcmul(self._bias, outputs, scales, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)
