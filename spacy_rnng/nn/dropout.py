"""Dropout that draws one random byte for each unit. On a CPU torch's own is far slower."""

import torch
from torch import Tensor, nn

#: Masks are drawn for at least this many units at once, and used up by later calls.
_STOCK = 1 << 18


class Dropout(nn.Module):
    """Zero each unit with probability `dropped` / 256, and scale up the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.dropped = 0
        self.stock: list[Tensor] = []

    def forward(self, vectors: Tensor) -> Tensor:
        mask = self.mask(vectors)
        return vectors if mask is None else vectors * mask

    def mask(self, like: Tensor) -> Tensor | None:
        if not (self.training and self.dropped):
            return None
        count = like.numel()
        stock = self.stock.pop() if self.stock else None
        if stock is None or stock.shape[0] < count or stock.dtype != like.dtype:
            noise = torch.empty(max(count, _STOCK) // 8 + 1, dtype=torch.int64, device=like.device)
            noise = noise.random_(-(2**63), None).view(torch.uint8)
            stock = noise.to(like.dtype).ge_(self.dropped).mul_(256 / (256 - self.dropped))
        self.stock.append(stock[count:])
        return stock[:count].view(like.shape)


def set_dropout(network: nn.Module, rate: float) -> None:
    """Set the rate of every dropout layer, rounded to 1/256, and start from fresh masks."""
    for module in network.modules():
        if isinstance(module, Dropout):
            module.dropped = min(round(256 * rate), 255)
            module.stock.clear()
