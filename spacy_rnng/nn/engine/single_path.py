"""A pass along one path of one sentence, in NumPy. On one row, a torch call is mostly overhead.

It repeats `lstm.py`, `summary.py` and `composition/ends.py` for the default discriminative model.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ...trees.arrays import Ints
from ...trees.transitions.derivations import NT, REDUCE, SHIFT, START, Derivations
from ..composition.ends import EndsComposition
from ..controller import Controller
from ..summary import Buffer
from .affine import Affine

_Vector = NDArray[np.float32]


class SinglePath:
    @staticmethod
    def suits(controller: Controller, derivations: Derivations, vectors: Tensor) -> bool:
        shape = controller.settings
        is_default = shape.stack and shape.buffer and not shape.history and shape.layers == 1
        is_alone = len(derivations) == 1 and vectors.is_cpu
        return is_default and shape.composition == "ends" and is_alone

    def __init__(
        self, controller: Controller, derivations: Derivations, words: Tensor, buffer: Buffer
    ) -> None:
        self.system, self.derivations = controller.system, derivations
        composition = controller.composition
        assert isinstance(composition, EndsComposition)
        self._lstm, self._from_stack = (
            _Layer(controller.stack.layers[0]),
            _Layer(controller.from_stack),
        )
        self._actions, self._from_ends = _Layer(controller.actions), _Layer(composition.output)
        self._opened = controller.opened.weight.detach().numpy()
        self._labels = composition.label.weight.detach().numpy()
        self._words, self._from_buffer = words.numpy(), buffer.weights(buffer.states).numpy()
        #: Each node's h and c.
        self._states: list[tuple[_Vector, _Vector]] = []
        self.update()

    def update(self) -> None:
        for node in range(len(self._states), len(self.derivations)):
            item = self._item(node)
            h, c = self._states[self.derivations.nodes.below[node]] if node else (0 * item,) * 2
            sums = self._lstm(np.concatenate([item, h])).reshape(4, -1)
            i, f, o = 0.5 * np.tanh(0.5 * sums[:3]) + 0.5
            c = f * c + i * np.tanh(sums[3])
            self._states.append((o * np.tanh(c), c))

    def next_actions(self, at: Ints) -> _Vector:
        h, word = self._states[at[0]][0], self.derivations.nodes.word[at[0]]
        logits = self._actions(np.maximum(self._from_stack(h) + self._from_buffer[word], 0))
        return np.where(self.system.legal(self.derivations, at, known_length=True), logits, -np.inf)

    def _item(self, node: int) -> _Vector:
        action = self.derivations.nodes.action[node]
        if action == SHIFT:
            return self._words[self.derivations.nodes.word[node] - 1]
        if action != REDUCE:
            return self._opened[-1 if action == START else action - NT]
        closed = self.system.closed(self.derivations, np.int64(node))  # type: ignore[arg-type]
        ends = np.concatenate([self._words[closed.start], self._words[closed.end - 1]])
        return np.maximum(self._from_ends(ends) + self._labels[closed.label], 0)


class _Layer:
    def __init__(self, layer: Affine) -> None:
        self._weight = layer.weight.detach().numpy()
        self._bias = 0.0 if layer.bias is None else layer.bias.detach().numpy()

    def __call__(self, inputs: _Vector) -> _Vector:
        return inputs @ self._weight + self._bias
