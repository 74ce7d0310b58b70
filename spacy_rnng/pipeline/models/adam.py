"""One step of a Thinc optimizer on torch weights, through torch's fused Adam."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from thinc.api import Optimizer, torch2xp, xp2torch
from torch import Tensor, nn
from torch.optim.adam import adam

from ...errors import InputError

Key = tuple[int, str]


@torch.no_grad()
def adam_step(
    optimizer: Optimizer, parameters: Mapping[Key, nn.Parameter], *, rate_factor: float = 1.0
) -> None:
    """Apply and clear the gradients. All state stays in `optimizer`, as for Thinc's own layers.

    Unlike Thinc, this clips the norm of the whole gradient and not that of each tensor.
    """
    gradients = {key: value.grad for key, value in parameters.items() if value.grad is not None}
    if not gradients:
        return
    if optimizer.use_radam or not (optimizer.b1 > 0 and optimizer.b2 > 0):
        raise InputError('The RNNG trains with Adam: use @optimizers = "Adam.v1".')
    weights = [parameters[key] for key in gradients]
    norm = torch.stack([torch.dot(g.view(-1), g.view(-1)) for g in gradients.values()]).sum().sqrt()
    if not norm.isfinite():
        raise InputError("Training has diverged: a gradient is not finite. Lower the learn_rate.")
    adam(
        list(weights),
        list(gradients.values()),
        [_state(optimizer.mom1, key, parameters[key]) for key in gradients],
        [_state(optimizer.mom2, key, parameters[key]) for key in gradients],
        [],
        list(norm.new_tensor([optimizer.nr_update[key] for key in gradients])),
        fused=True,
        grad_scale=(norm / optimizer.grad_clip).clamp(min=1) if optimizer.grad_clip else None,
        decoupled_weight_decay=optimizer.L2_is_weight_decay,
        amsgrad=False,
        beta1=optimizer.b1,
        beta2=optimizer.b2,
        lr=optimizer.learn_rate * rate_factor,
        weight_decay=optimizer.L2,
        eps=optimizer.eps,
        maximize=False,
    )
    for key, weight in zip(gradients, weights):
        weight.grad = None
        optimizer.nr_update[key] += 1
        if optimizer.averages is not None:
            # Thinc's rule, but starting from the weights and not from zero.
            updates = optimizer.nr_update[key]
            rate = max(9 / (10 + updates), 1e-4) if key in optimizer.averages else 1.0
            _state(optimizer.averages, key, weight).lerp_(weight, rate)


def _state(arrays: dict[Key, Any], key: Key, like: Tensor) -> Tensor:
    if key not in arrays:
        arrays[key] = torch2xp(torch.zeros_like(like))
    return xp2torch(arrays[key])
