"""Keeping a search to the trees that its sentences' constraints allow."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..trees.arrays import Ints
from ..trees.transitions.constraints import ANY, Constraints, State
from ..trees.transitions.derivations import NT, REDUCE, SHIFT, START, Derivations
from ..trees.transitions.system import TransitionSystem


class ConstraintMask:
    """Removes the actions after which no tree meets a sentence's constraints.

    A search must ask about each node before it asks about that node's successors.

    constraints: those of each sentence of `derivations`, or `None` where it has none.
    """

    def __init__(
        self,
        system: TransitionSystem,
        derivations: Derivations,
        constraints: Sequence[Constraints | None],
    ) -> None:
        self.system, self.derivations, self.constraints = system, derivations, constraints
        self._states: dict[int, State] = {}

    def restrict(self, at: Ints, logits: NDArray) -> NDArray:
        """Return `logits`, (nodes, actions), with −∞ for the actions that lead to no allowed tree.

        at: (nodes,) the nodes that the last step added, or some of them.
        """
        nodes, allowed = self.derivations[at], np.isfinite(logits)
        states = {}
        columns = nodes.sentence.tolist(), nodes.previous.tolist(), nodes.action.tolist()
        for row, node, sentence, previous, action in zip(allowed, at.tolist(), *columns):
            if (constraints := self.constraints[sentence]) is not None:
                state = states[node] = self._after(constraints, previous, action)
                self._narrow(row, constraints, state)
        self._states = states
        return np.where(allowed, logits, -np.inf)

    def _after(self, constraints: Constraints, previous: int, action: int) -> State:
        if action == START:
            return State(self.system.projects)
        state = self._states[previous]
        if action >= NT:
            return state.opened(self.system.labels[action - NT])
        return constraints.shifted(state) if action == SHIFT else state.reduced()

    def _narrow(self, row: NDArray[np.bool_], constraints: Constraints, state: State) -> None:
        row[SHIFT] = row[SHIFT] and constraints.can_finish(constraints.shifted(state))
        row[REDUCE] = row[REDUCE] and constraints.can_reduce(state)
        labels, start = self.system.labels, state.opening_start
        opening, finish = np.split(row[NT:], [len(labels)])
        finish &= not state.unmet
        if opening[0] and not constraints.can_open(state, ANY):
            opening[:] = False
            for label in constraints.labels_at(start):
                opening[labels.index(label)] = constraints.can_open(state, label)
        for label in constraints.forbidden_at(start).intersection(labels):
            opening[labels.index(label)] &= constraints.can_open(state, label)
        if not row.any():
            raise InputError(
                "The required spans lie too deep in their sentence: the model keeps at most "
                f"{self.system.max_open} phrases open."
            )
