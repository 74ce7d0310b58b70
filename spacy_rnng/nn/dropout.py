"""Dropout that draws one random byte for each unit. On a CPU torch's own is far slower."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Zero each unit with probability `dropped` / 256, and scale up the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.dropped = 0

    def forward(self, vectors: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return vectors
        count = vectors.numel()
        noise = torch.empty((count + 7) // 8, dtype=torch.int64, device=vectors.device)
        noise = noise.random_(-(2**63), None).view(torch.uint8)[:count].view(vectors.shape)
        mask = noise.to(vectors.dtype).ge_(self.dropped).mul_(256 / (256 - self.dropped))
        return vectors * mask


def set_dropout(network: nn.Module, rate: float) -> None:
    """Set the rate of every dropout layer, rounded to 1/256."""
    for module in network.modules():
        if isinstance(module, Dropout):
            module.dropped = min(round(256 * rate), 255)
