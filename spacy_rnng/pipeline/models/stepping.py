"""A Thinc optimizer on torch weights: a step by torch's fused Adam or by Muon, and its averages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from thinc.api import Optimizer, torch2xp
from torch import Tensor, nn
from torch.optim.adam import adam

from ...errors import InputError
from ...nn.engine.modes import usual_modes
from .arrays import to_tensor
from .muon import Muon, direction, hidden_layers

Key = tuple[int, str]


def keyed_parameters(owner: int, network: nn.Module | None) -> dict[Key, nn.Parameter]:
    """Return a shim's weights, by their keys in the optimizer's state."""
    named = () if network is None else network.named_parameters()
    return {(owner, name): parameter for name, parameter in named}


@usual_modes()
@torch.no_grad()
def step(optimizer: Optimizer, owner: int, network: nn.Module, *, rate_factor: float) -> None:
    """Apply and clear a shim's gradients. All state stays in `optimizer`, as for Thinc's layers.

    Unlike Thinc, this clips the norm of the whole gradient and not that of each tensor.
    """
    parameters = keyed_parameters(owner, network)
    # A small vocabulary has no bands. CUDA's Adam refuses the strides of their restored state.
    gradients = {key: w.grad for key, w in parameters.items() if w.grad is not None and w.numel()}
    if not gradients:
        return
    if optimizer.use_radam or not (optimizer.b1 > 0 and optimizer.b2 > 0):
        raise InputError('The RNNG trains with @optimizers = "Adam.v1" or "spacy_rnng.Muon.v1".')
    norm = torch.stack([torch.dot(g.view(-1), g.view(-1)) for g in gradients.values()]).sum().sqrt()
    if not norm.isfinite():
        raise InputError("Training has diverged: a gradient is not finite. Lower the learn_rate.")
    network.zero_grad()
    if not norm:  # No listener had anything to teach an encoder, which then must not even decay.
        return
    excess = (norm / (optimizer.grad_clip or torch.inf)).clamp(min=1)
    rate, for_adam = optimizer.learn_rate * rate_factor, dict(gradients)
    for name, layer in hidden_layers(network).items() if isinstance(optimizer, Muon) else ():
        if (gradient := for_adam.pop((owner, name), None)) is not None:
            momentum = _state(optimizer.mom1, (owner, name), gradient)
            change = direction(gradient.div_(excess), momentum, layer.blocks)
            layer.weight.mul_(1 - rate * optimizer.L2).sub_(change, alpha=rate)
    adam(
        [parameters[key] for key in for_adam],
        list(for_adam.values()),
        [_state(optimizer.mom1, key, parameters[key]) for key in for_adam],
        [_state(optimizer.mom2, key, parameters[key]) for key in for_adam],
        [],
        list(norm.new_tensor([optimizer.nr_update[key] for key in for_adam])),
        fused=True,
        grad_scale=excess,
        decoupled_weight_decay=optimizer.L2_is_weight_decay,
        amsgrad=False,
        beta1=optimizer.b1,
        beta2=optimizer.b2,
        lr=rate,
        weight_decay=optimizer.L2,
        eps=optimizer.eps,
        maximize=False,
    )
    for key in gradients:
        optimizer.nr_update[key] += 1
        if optimizer.averages is not None:
            # Thinc's rule, but starting from the weights and not from zero.
            updates, weight = optimizer.nr_update[key], parameters[key]
            share = max(9 / (10 + updates), 1e-4) if key in optimizer.averages else 1.0
            _state(optimizer.averages, key, weight).lerp_(weight, share)


@contextmanager
def using(arrays: Mapping[Key, Any], parameters: Mapping[Key, nn.Parameter]) -> Iterator[None]:
    """Put `arrays`, such as an optimizer's averages, in the place of the weights for a while."""
    originals = {key: parameter.data for key, parameter in parameters.items() if key in arrays}
    try:
        with usual_modes():
            for key in originals:
                parameters[key].data = to_tensor(arrays[key])
        yield
    finally:
        for key, data in originals.items():
            parameters[key].data = data


def _state(arrays: dict[Key, Any], key: Key, like: Tensor) -> Tensor:
    if key not in arrays:
        arrays[key] = torch2xp(torch.zeros_like(like))
    return to_tensor(arrays[key])
