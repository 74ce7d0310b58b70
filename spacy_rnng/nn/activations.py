"""One pass of a controller over a batch of derivations, for training and search alike."""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..trees.arrays import Ints
from ..trees.transitions.derivations import Derivations
from .controller import Controller
from .engine.modes import inference
from .engine.table import as_index
from .history import Histories
from .stack import Stacks
from .summary import Buffer, Summaries

#: About so many actions build a tree. A search's tables start with room for that, and then grow.
_ACTIONS_PER_WORD = 3


class Activations:
    """The stack, history and summary u of every node of `derivations`.

    words: (words, width) the items that SHIFT pushes.
    buffer: the model's summary of the words at each position, if it has one.
    known_length: whether the legal actions depend on how many words are left, as they do for q.
    """

    def __init__(
        self,
        controller: Controller,
        derivations: Derivations,
        *,
        words: Tensor,
        buffer: Buffer | None,
        known_length: bool,
    ) -> None:
        self.system, self.derivations = controller.system, derivations
        self._known_length = known_length
        settings = controller.settings
        is_fresh = len(derivations.steps) == 1
        capacity = _ACTIONS_PER_WORD * len(words) if is_fresh else len(derivations)
        self._words = words
        self.stacks = Stacks(controller, derivations, words, capacity) if settings.stack else None
        self._histories = Histories(controller, derivations, capacity) if settings.history else None
        self.summaries = Summaries(controller, capacity, words)
        if buffer is not None:
            self.summaries.set_buffer(buffer)
        self._extend()

    @inference
    def update(self) -> None:
        """In a search, compute the nodes that have been added since the last call."""
        self._extend()

    def _extend(self) -> None:
        done, nodes = self.summaries.u.size, self.derivations.nodes
        if not (steps := self.derivations.steps_from(done)):
            return
        self.summaries.extend(
            self.stacks.extend(steps, self.summaries.u) if self.stacks else (),
            nodes.word[done:] + nodes.sentence[done:],
            self._histories.extend(steps, self._words) if self._histories else None,
        )

    def keep(self, first: int, nodes: Ints) -> None:
        """Drop all nodes from `first` on, except `nodes`. Only a search may do this."""
        for part in (self.summaries.u, self.stacks, self._histories):
            if part is not None:
                part.keep(first, nodes)

    def replace_words(self, places: Ints, words: Tensor) -> None:
        """Put the items `words`, (places, width), at `places` that no node has pushed yet."""
        self._words[as_index(places, words)] = words
        if self.stacks is not None:
            self.stacks.replace_words(places, words)

    def set_buffer(self, buffer: Buffer) -> None:
        """Replace the buffer for the nodes to come, after words have been written."""
        self.summaries.set_buffer(buffer)

    def u(self, at: Ints) -> Tensor:
        """Return the summaries of the nodes `at`: (nodes, summary width)."""
        return self.summaries.u[at]

    @inference
    def next_actions(self, at: Ints) -> NDArray[np.float32]:
        """Return `action_logits` as a NumPy array, for a search."""
        return self.action_logits(at).cpu().numpy()

    def attention(self, reduces: Ints) -> list[list[float]]:
        """Return the weights that each REDUCE gave its children."""
        assert self.stacks is not None
        return self.stacks.attention(reduces)

    def gates(self, reduces: Ints) -> list[float]:
        """Return the mean of each REDUCE's gate, which is the label's share in its phrase."""
        assert self.stacks is not None
        return self.stacks.gates(reduces)

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        """Return the item that each REDUCE pushed: (nodes, width)."""
        assert self.stacks is not None
        return self.stacks.vectors(reduces)

    def action_logits(self, at: Ints) -> Tensor:
        """Return R u + r at the nodes `at`: (nodes, actions), −∞ where illegal."""
        legal = self.system.legal(self.derivations, at, known_length=self._known_length)
        return self.summaries.action_logits(at, legal)

    def taken_actions(self) -> Tensor:
        """Return the log probability of the action that made each node, except the starts."""
        made = self.derivations[self.derivations.steps[0].stop :]
        scores = self.action_logits(made.previous).log_softmax(1)
        return torch.gather(scores, 1, as_index(made.action, scores)[:, None])[:, 0]
