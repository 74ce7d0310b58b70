"""Dropout whose rate the training loop sets."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Zero each unit with probability `rate`, and scale up the rest."""

    rate = 0.0

    def forward(self, vectors: Tensor) -> Tensor:
        """Return `vectors`, of any shape, after dropout. Outside training they are unchanged."""
        if not (self.training and self.rate):
            return vectors
        if not vectors.is_cpu:
            return torch.dropout(vectors, self.rate, True)
        # On a CPU, uniform numbers are drawn much faster than the Bernoulli ones of `nn.Dropout`.
        return vectors * torch.rand_like(vectors).ge_(self.rate).div_(1 - self.rate)


def set_dropout(network: nn.Module, rate: float) -> None:
    """Set the rate of every `Dropout` in the network."""
    for module in network.modules():
        if isinstance(module, Dropout):
            module.rate = rate
