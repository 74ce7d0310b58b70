"""The next word's category as a hidden cause of the actions that lead up to that word.

`corrected.py` draws the category c first, and then each action from r(a | c, u). A search must not
know c before the word, so each node holds a belief π over it, which every action updates:

    p(a | node) = Σ π(c) r(a | c, u)        π'(c) ∝ π(c) r(a | c, u)

After GEN, π' is the probability of each category there. The last column of π is the sentence's end.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...trees.arrays import Floats, Ints
from ...trees.transitions.derivations import SHIFT, START, Derivations
from ...trees.transitions.system import TransitionSystem
from ..engine.threads import matmul

_TINY = 1e-200


class Beliefs:
    """`affinities` are (categories + 1, actions). `logits` gives those of some nodes' actions."""

    def __init__(
        self,
        system: TransitionSystem,
        derivations: Derivations,
        affinities: Floats,
        logits: Callable[[Ints], np.ndarray],
    ) -> None:
        self._system, self._derivations = system, derivations
        self._factors, self._logits = np.exp(affinities), logits
        self._done = 0
        #: For each node: π over the sums that normalise r, and exp(R u) before a word or the end.
        self._scaled = np.zeros((0, len(affinities)))
        self._weights = np.zeros((0, 2, system.action_count))

    def update(self, expect: Callable[[Ints], Floats]) -> None:
        """`expect` gives π where a word has just been read.

        It is the pass's method, so keeping it would make a cycle that holds a batch's tables.
        """
        first, size = self._done, len(self._derivations)
        if size > len(self._scaled):
            grown = [np.zeros((3 * size, *own.shape[1:])) for own in (self._scaled, self._weights)]
            grown[0][:first], grown[1][:first] = self._scaled[:first], self._weights[:first]
            self._scaled, self._weights = grown
        if first == size:
            return
        new, nodes = np.arange(first, size), self._derivations.nodes
        logits = self._logits(new).astype(np.float64)
        # A finished derivation may have no legal action.
        weights = np.exp(logits - logits.max(1, keepdims=True).clip(min=-1e30))[:, None].repeat(
            2, 1
        )
        weights[self._system.would_end(self._derivations, new), 0, self._system.last_action] = 0
        weights[:, 1, SHIFT] = 0
        sums = np.column_stack(
            [matmul(weights[:, 0], self._factors[:-1].T), matmul(weights[:, 1], self._factors[-1])]
        )
        sums[sums == 0] = np.inf
        self._weights[first:size] = weights
        is_first = np.isin(nodes.action[new], (START, SHIFT))
        if is_first.any():
            self._scaled[new[is_first]] = expect(new[is_first]) / sums[is_first]
        for step in self._derivations.steps_from(first):
            own = new[step.start - first : step.stop - first]
            own = own[~is_first[own - first]]
            self._scaled[own] = (
                self.after(nodes.previous[own], nodes.action[own]) / sums[own - first]
            )
        self._done = size

    def next_actions(self, at: Ints) -> Floats:
        """log p(a | node)."""
        scaled, (word, end) = self._scaled[at], self._weights[at].swapaxes(0, 1)
        shares = word * matmul(scaled[:, :-1], self._factors[:-1])
        shares += end * scaled[:, -1:] * self._factors[-1]
        return np.where(word + end > 0, np.log(shares + _TINY), -np.inf)

    def after(self, at: Ints, actions: Ints) -> Floats:
        """π'."""
        belief = self._scaled[at] * self._factors.T[actions]
        word, end = self._weights[at, :, actions].T
        belief[:, :-1] *= word[:, None]
        belief[:, -1] *= end
        return belief / (belief.sum(1, keepdims=True) + _TINY)

    def keep(self, first: int, nodes: Ints) -> None:
        self._done = first + len(nodes)
        for own in (self._scaled, self._weights):
            own[first : self._done] = own[nodes]
