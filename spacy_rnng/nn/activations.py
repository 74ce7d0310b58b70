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


class Activations:
    """The stack, history and summary of every node. `words` are the items that SHIFT pushes."""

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
        capacity = len(derivations) if len(derivations.steps) > 1 else 3 * len(words)
        self._words = words = words.to(controller.actions.dtype)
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
        """Drop all nodes from `first` on but these. Only a search may do this."""
        for part in (self.summaries.u, self.stacks, self._histories):
            if part is not None:
                part.keep(first, nodes)

    def replace_words(self, places: Ints, words: Tensor) -> None:
        self._words[as_index(places, words)] = words
        if self.stacks is not None:
            self.stacks.replace_words(places, words)

    def set_buffer(self, buffer: Buffer) -> None:
        self.summaries.set_buffer(buffer)

    def u(self, at: Ints) -> Tensor:
        return self.summaries.u[at]

    @inference
    def next_actions(self, at: Ints) -> NDArray[np.float32]:
        return self.action_logits(at).cpu().numpy()

    def attention(self, reduces: Ints) -> list[list[float]]:
        assert self.stacks is not None
        return self.stacks.attention(reduces)

    def gates(self, reduces: Ints) -> list[float]:
        assert self.stacks is not None
        return self.stacks.gates(reduces)

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        assert self.stacks is not None
        return self.stacks.vectors(reduces)

    def action_logits(self, at: Ints) -> Tensor:
        legal = self.system.legal(self.derivations, at, known_length=self._known_length)
        return self.summaries.action_logits(at, legal)

    def taken_actions(self) -> Tensor:
        """The log probability of the action that made each node but the starts."""
        made = self.derivations[self.derivations.steps[0].stop :]
        scores = self.action_logits(made.previous).log_softmax(1)
        return torch.gather(scores, 1, as_index(made.action, scores)[:, None])[:, 0]
