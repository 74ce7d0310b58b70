"""Greedy search for one sentence, in NumPy. With single rows, a torch call is mostly overhead.

It repeats the equations of `nn/cell.py` and `EndsComposition` for the default shape of model.
"""

from __future__ import annotations

import numpy as np
from torch import Tensor

from ..nn.affine import Affine
from ..nn.composition import EndsComposition
from ..nn.discriminative import Discriminative
from ..trees.derivations import NT, REDUCE, SHIFT, Derivations, Ints


def suits(model: Discriminative, derivations: Derivations, vectors: Tensor) -> bool:
    shape = model.controller.settings
    is_default = shape.stack and shape.buffer and not shape.history and shape.layers == 1
    return is_default and shape.composition == "ends" and len(derivations) == 1 and vectors.is_cpu


def greedy_alone(model: Discriminative, derivations: Derivations, vectors: Tensor) -> Ints:
    """Like `greedy`, where `suits` holds."""
    controller, system = model.controller, model.controller.system
    composition = controller.composition
    assert isinstance(composition, EndsComposition)
    (lstm, lstm_bias), (from_stack, stack_bias), (to_actions, action_bias), (from_ends, _) = map(
        _arrays,
        [controller.stack.layers[0], controller.from_stack, controller.actions, composition.output],
    )
    opened, labels = (x.weight.detach().numpy() for x in (controller.opened, composition.label))
    words = model.word(vectors).numpy()
    buffer = model.read_buffer(derivations, vectors).numpy() + stack_bias

    at, item, word = np.zeros(1, dtype=np.int64), opened[-1], 0
    h = c = np.zeros_like(item)
    states = []  # Each node's h and c.
    while True:
        i, f, o, g = (np.concatenate([item, h]) @ lstm + lstm_bias).reshape(4, -1)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        states.append((h, c))
        scores = np.maximum(h @ from_stack + buffer[word], 0) @ to_actions + action_bias
        legal = system.legal(derivations, at, known_length=True)
        actions = np.where(legal, scores, -np.inf).argmax(1)
        at = system.advance(derivations, at, actions)
        if actions[0] == system.last_action and system.is_final(derivations, at)[0]:
            return at
        if actions[0] == SHIFT:
            item, word = words[word], word + 1
        elif actions[0] != REDUCE:
            item = opened[actions[0] - NT]
        else:
            closed = system.closed(derivations, at[0])
            ends = np.concatenate([words[closed.start], words[closed.end - 1]])
            item = np.maximum(ends @ from_ends + labels[closed.label], 0)
            h, c = states[derivations.nodes.below[at[0]]]


def _arrays(layer: Affine) -> tuple[np.ndarray, np.ndarray | float]:
    return layer.weight.detach().numpy(), 0.0 if layer.bias is None else layer.bias.detach().numpy()


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 * np.tanh(0.5 * values) + 0.5
