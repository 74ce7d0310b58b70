"""Large matrices in 8 bits, as a model's folder may store them.

Each row is stored as integers from −127 to 127, beside its largest magnitude in float16.
"""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor

#: A matrix with fewer entries would save little room.
_LARGE = 50_000
#: After a matrix's name, it names the rows' largest magnitudes.
_RANGES = "/ranges"
_LARGEST = 127


def to_8_bits(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return a network's weights with the large ones in 8 bits. Doing it again loses no more."""
    stored = dict(tensors)
    for name, weight in tensors.items():
        if weight.dim() == 2 and weight.numel() >= _LARGE and weight.is_floating_point():
            ranges = stored[name + _RANGES] = weight.abs().amax(1, keepdim=True).half()
            shares = (weight.float() / ranges).nan_to_num(0.0).clamp(-1, 1)
            stored[name] = (shares * _LARGEST).round().to(torch.int8)
    return stored


def from_8_bits(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return a network's weights with any that are in 8 bits turned into float16."""
    tensors = dict(stored)
    for name in stored:
        if name + _RANGES in stored:
            ranges = tensors.pop(name + _RANGES)
            tensors[name] = stored[name].float().mul_(ranges.float() / _LARGEST).half()
    return tensors
