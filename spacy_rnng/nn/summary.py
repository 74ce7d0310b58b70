"""The parser's state, and its next action (Dyer et al. 2016).

    u = ReLU(W [stack; buffer; history] + b)
    p(action | u) = softmax(R u + r), over the legal actions

W is stored as one block for each of the three, since an ablation leaves one out and each is known
at its own time: the buffer's for all positions at once, the stack's often only a step at a time.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from ..trees.arrays import Bools, Ints
from .controller import Controller
from .engine.affine import Affine
from .engine.table import Table, as_index


class Buffer(NamedTuple):
    """What a model knows of the words at each position of a batch."""

    #: (words + sentences, any width): a row before each word, and one at each sentence's end.
    states: Tensor
    #: The block of W for them. Each model has a buffer of its own kind.
    weights: Affine


class Summaries:
    """u for each node of a pass.

    capacity: about how many nodes there will be.
    like: a tensor with the type and device that u should have.
    """

    def __init__(self, controller: Controller, capacity: int, like: Tensor) -> None:
        settings, self._dropout = controller.settings, controller.dropout.forward
        #: Row `i` is node `i`'s.
        self.u = Table(capacity, settings.summary_width, like)
        self._w_stack = controller.from_stack.begin() if settings.stack else None
        self._w_history = controller.from_history.begin() if settings.history else None
        self._from_buffer: Table | None = None
        self._r = controller.actions.begin()

    def set_buffer(self, buffer: Buffer) -> None:
        """Compute the buffer's term of u for every position."""
        self._from_buffer = Table(len(buffer.states), self.u.values.shape[1], self.u.values)
        self._from_buffer.append(buffer.weights(buffer.states))

    def extend(
        self, stack: Iterable[tuple[slice, Tensor]], positions: Ints, history: Tensor | None
    ) -> None:
        """Add u for the next nodes.

        stack: yields the nodes in rounds, with their stack's state, (nodes, width). It may read the
            u of one round to compute the next.
        positions: (nodes,) each one's row of the buffer.
        history: (nodes, width) the history LSTM's states, if there is one.
        """
        first, terms = self.u.size, []
        if self._from_buffer is not None:
            terms.append(self._from_buffer[positions])
        if self._w_history is not None and history is not None:
            terms.append(self._w_history(self._dropout(history)))
        if self._w_stack is None:
            self.u.append(sum(terms[1:], terms[0]).relu())
            return
        for nodes, states in stack:
            others = (term[nodes.start - first : nodes.stop - first] for term in terms)
            self.u.append(sum(others, self._w_stack(self._dropout(states))).relu())

    def action_logits(self, at: Ints, legal: Bools) -> Tensor:
        """Return R u + r at the nodes `at`: (nodes, actions), −∞ where `legal` is false."""
        logits = self._r(self._dropout(self.u[at]))
        return logits.masked_fill(as_index(~legal, logits), -torch.inf)
