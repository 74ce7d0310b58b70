"""One pass of a controller over a batch of derivations, for training and search alike."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ..trees.derivations import REDUCE, SHIFT, START, Derivations, Ints
from .controller import Controller
from .lstm import EMPTY
from .stack import Stacks
from .table import Table, as_index, blocks


class Activations:
    """The summary u of every node. A search calls `update` before each step that it takes.

    `words` (words, width) are the items that SHIFT pushes. `buffer` (words + sentences,
    summary width) is the buffer's part of u before each word and at each sentence's end.
    """

    def __init__(
        self,
        controller: Controller,
        derivations: Derivations,
        *,
        words: Tensor,
        buffer: Tensor | None,
        known_length: bool,
    ) -> None:
        self.controller = controller
        self.derivations = derivations
        self.known_length = known_length
        settings = controller.settings
        capacity = len(derivations) if len(derivations.steps) > 1 else 3 * len(words)
        words = words.to(controller.actions.dtype)
        #: Row `i` is node `i`'s.
        self.summaries = Table(capacity, settings.summary_width, words)
        self.stacks = Stacks(controller, derivations, words, capacity) if settings.stack else None
        self._buffer = None
        if buffer is not None:
            self._buffer = Table(len(buffer), buffer.shape[1], words)
            self._buffer.append(buffer)
        self._words = words
        if settings.history:
            self._history = controller.history.begin(capacity)
            self._from_history = controller.from_history.begin()
        self._actions, self._dropout = controller.actions.begin(), controller.dropout.forward
        self._full_precision = controller.actions.weight.dtype
        self._steps_done = 0
        if len(derivations.steps) > 1:
            self.update()

    def update(self) -> None:
        """Compute the nodes that have been added since the last call."""
        steps = self.derivations.steps[self._steps_done :]
        self._steps_done += len(steps)
        new = slice(steps[0].start, steps[-1].stop)
        nodes = self.derivations.nodes
        parts = []
        if self._buffer is not None:
            parts.append(self._buffer[nodes.word[new] + nodes.sentence[new]])
        if self.controller.settings.history:
            parts.append(self._read_history(new, steps))
        others = sum(parts[1:], parts[0]) if parts else None
        if self.stacks is None:
            assert others is not None
            self.summaries.append(others.relu())
            return
        for done, total in self.stacks.extend(steps, self.summaries):
            if others is not None:
                total = total + others[done.start - new.start : done.stop - new.start]
            self.summaries.append(total.relu())

    def _read_history(self, new: slice, steps: list[slice]) -> Tensor:
        nodes, controller = self.derivations.nodes, self.controller
        actions = nodes.action[new]
        taken = controller.taken(as_index(actions - START, controller.taken.weight))
        if controller.settings.linearised:
            shifts, reduces = np.flatnonzero(actions == SHIFT), np.flatnonzero(actions == REDUCE)
            words = self._words.index_select(0, as_index(nodes.word[new][shifts] - 1, taken))
            labels = controller.system.closed(self.derivations, new.start + reduces).label
            read = torch.cat([words.to(taken.dtype), controller.closed(as_index(labels, taken))])
            taken = taken.index_copy(0, as_index(np.concatenate([shifts, reduces]), taken), read)
        # States are pushed in the order of the nodes, after the empty one.
        parents = np.where(actions == START, EMPTY, EMPTY + 1 + nodes.previous[new])
        levels = [slice(step.start - new.start, step.stop - new.start) for step in steps]
        return self._from_history(self._dropout(self._history.push(taken, parents, levels)))

    def forget_others(self, nodes: Ints, first: int) -> Ints:
        """From `first` on keep only what leads to `nodes`, and return their new numbers.

        This keeps the memory of a beam search small. All nodes must be up to date.
        """
        kept = self.derivations.since(first, nodes)
        self.summaries.keep(first, kept)
        if self.stacks is not None:
            self.stacks.keep(first, kept)
        if self.controller.settings.history:
            self._history.keep(EMPTY + 1 + first, EMPTY + 1 + kept)
        renumber = self.derivations.keep(first, kept)
        self._steps_done = len(self.derivations.steps)
        return renumber(nodes)

    def replace_words(self, places: Ints, words: Tensor) -> None:
        self._words[as_index(places, words)] = words
        if self.stacks is not None:
            self.stacks.replace_words(places, words)

    def replace_buffer(self, buffer: Tensor) -> None:
        assert self._buffer is not None
        self._buffer.values[: len(buffer)] = buffer

    def next_actions(self, at: Ints) -> Tensor:
        """The actions' logits at the nodes `at`: (nodes, actions), −∞ where illegal."""
        controller = self.controller
        scores = self._actions(self._dropout(self.summaries[at])).to(self._full_precision)
        legal = controller.system.legal(self.derivations, at, known_length=self.known_length)
        return scores.masked_fill(as_index(~legal, scores), -torch.inf)

    def taken_actions(self, nodes: slice = slice(None)) -> Tensor:
        """For each node, the log probability of the action that made it; 0 for a start."""
        first, stop, _ = nodes.indices(len(self.derivations))
        starts = max(0, self.derivations.steps[0].stop - first)
        made = self.derivations[first + starts : stop]
        scores = torch.cat(list(map(self.next_actions, blocks(made.previous)))).log_softmax(1)
        taken = scores.gather(1, as_index(made.action, scores)[:, None])[:, 0]
        return torch.cat([taken.new_zeros(starts), taken])
