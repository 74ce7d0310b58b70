"""The LSTM over the actions so far."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..trees.arrays import Ints
from ..trees.transitions.derivations import REDUCE, SHIFT, START, Derivations
from .controller import Controller
from .engine.table import as_index
from .lstm import EMPTY


class Histories:
    """The history LSTM's state at each node, in the nodes' order after the empty state.

    capacity: about how many nodes there will be.
    """

    def __init__(self, controller: Controller, derivations: Derivations, capacity: int) -> None:
        self._controller, self._derivations = controller, derivations
        self._states = controller.history.begin(capacity)

    def extend(self, steps: Sequence[slice], words: Tensor) -> Tensor:
        """Compute the nodes of these `steps`, and return their states: (nodes, width).

        words: (words, width) the batch's items, which a linearised history reads for SHIFT.
        """
        new = slice(steps[0].start, steps[-1].stop)
        nodes, controller = self._derivations[new], self._controller
        taken = controller.taken(as_index(nodes.action - START, words))
        if controller.settings.linearised:
            shifts, reduces = (np.flatnonzero(nodes.action == action) for action in (SHIFT, REDUCE))
            shifted = words.index_select(0, as_index(nodes.word[shifts] - 1, words))
            labels = controller.system.closed(self._derivations, new.start + reduces).label
            read = torch.cat([shifted, controller.closed(as_index(labels, taken))])
            taken = taken.index_copy(0, as_index(np.concatenate([shifts, reduces]), taken), read)
        parents = np.where(nodes.action == START, EMPTY, EMPTY + 1 + nodes.previous)
        levels = [slice(step.start - new.start, step.stop - new.start) for step in steps]
        return self._states.push(taken, parents, levels)

    def keep(self, first: int, nodes: Ints) -> None:
        """Drop the states of all nodes from `first` on, except `nodes`."""
        self._states.keep(EMPTY + 1 + first, EMPTY + 1 + nodes)
