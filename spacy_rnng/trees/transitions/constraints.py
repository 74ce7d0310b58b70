"""Which actions can still lead to a tree that has some phrases and crosses no span."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from ...errors import InputError
from ..ranges import Range
from ..tree import Phrase

#: The label of a required phrase that may have any.
ANY = ""
#: For each number of requirements still unmet, where an item ends and how long its unary chain is.
_Ends = dict[int, tuple[int, int]]


class State(NamedTuple):
    """What matters of a derivation. Both stacks have their outermost entry first."""

    #: Whether NT comes after its phrase's first child, as in the in-order system.
    projects: bool
    word: int = 0
    #: The open phrases' labels and starts.
    open: tuple[tuple[str, int], ...] = ()
    #: The required phrases that have begun, and that no closed phrase has matched.
    unmet: tuple[Phrase, ...] = ()
    #: Where the latest word or closed phrase starts, and how many closed phrases have its words.
    closed_start: int = -1
    chain: int = 0
    #: Whether the last action was NT.
    is_opening: bool = False

    @property
    def opening_start(self) -> int:
        """Where the phrase of an NT would start."""
        return self.closed_start if self.projects else self.word

    def opened(self, label: str) -> State:
        """Return the state after NT(label)."""
        return self._replace(open=(*self.open, (label, self.opening_start)), is_opening=True)

    def reduced(self) -> State:
        """Return the state after REDUCE, which may meet the innermost requirement."""
        (label, start), unmet = self.open[-1], self.unmet
        if unmet and _fits(label, start, unmet[-1]) and unmet[-1].end == self.word:
            unmet = unmet[:-1]
        chain = 1 + self.chain * (start == self.closed_start)
        return State(self.projects, self.word, self.open[:-1], unmet, start, chain)


class Constraints:
    """The phrases that one sentence's tree must have, and the spans that it must not cross.

    required: phrases over the same words are a unary chain, the outermost first.
    max_unary: the most phrases that the model puts over the same words.
    forbidden: phrases that the tree must not have. The label `ANY` stands for all.
    """

    def __init__(
        self,
        words: Sequence[str],
        required: Iterable[Phrase],
        uncrossed: Iterable[Range],
        *,
        max_unary: int,
        forbidden: Iterable[Phrase] = (),
    ) -> None:
        self.words, self.max_unary, self.forbidden = words, max_unary, set(forbidden)
        self.required = self._in_order(required)
        self._starting = {
            start: tuple(phrases)
            for start, phrases in groupby(self.required, lambda phrase: phrase.start)
        }
        # For each gap between words: the latest start and the earliest end of the spans around it.
        self._start_around = [-1] * (len(words) + 1)
        self._end_around = [len(words)] * (len(words) + 1)
        spans = {*uncrossed, *(phrase[1:] for phrase in self.required)}
        for start, end in spans:
            for gap in range(start + 1, end):
                self._start_around[gap] = max(self._start_around[gap], start)
                self._end_around[gap] = min(self._end_around[gap], end)
        for label, start, end in self.required:
            if self._forbids(label, start, end):
                raise InputError(f"{self._quote(start, end)} is both required and forbidden.")
            if self._first_end(start, end) != end:
                other = min(
                    s for s in spans if s[0] < start < s[1] < end or start < s[0] < end < s[1]
                )
                raise InputError(
                    f"{self._quote(start, end)} cannot be a constituent, "
                    f"as it would cross {self._quote(*other)}."
                )

    def labels_at(self, word: int) -> set[str]:
        """Return the labels that may fare better than others for a phrase that starts here."""
        return {phrase.label for phrase in self._starting.get(word, ())} - {ANY}

    def forbidden_at(self, word: int) -> set[str]:
        """Return the labels that may fare worse than others for a phrase that starts here."""
        return {phrase.label for phrase in self.forbidden if phrase.start == word} - {ANY}

    def shifted(self, state: State) -> State:
        """Return the state after SHIFT, with the required phrases that begin at its word."""
        unmet = state.unmet + self._starting.get(state.word, ())
        return State(state.projects, state.word + 1, state.open, unmet, state.word)

    def can_open(self, state: State, label: str) -> bool:
        """Whether a tree is left after NT(label), with any required phrases opened inside it."""
        starting, state = self._starting.get(state.word, ()), state.opened(label)
        if state.projects:
            return self.can_finish(state)
        for first in range(len(starting), -1, -1):
            inner = tuple((phrase.label, state.word) for phrase in starting[first:])
            if self.can_finish(self.shifted(state._replace(open=state.open + inner))):
                return True
        return False

    def can_reduce(self, state: State) -> bool:
        """Whether a tree is left after REDUCE."""
        label, start = state.open[-1]
        can_end = self._first_end(start, state.word, label) == state.word
        return can_end and self.can_finish(state.reduced())

    def can_finish(self, state: State) -> bool:
        """Whether the open phrases can be given ends, once each has its first child.

        They are taken from the innermost. An earlier end never does harm, so for each number of
        requirements still unmet it tracks only the earliest end, with the shortest chain.
        """
        best, inner_start = {len(state.unmet): (state.word, state.chain)}, state.closed_start
        if state.projects and not state.is_opening:
            best = self._wrapped(best, state.unmet, inner_start)
        for depth in range(len(state.open) - 1, -1, -1):
            (label, start), found = state.open[depth], []
            for left, (end, chain) in best.items():
                chain *= start == inner_start
                is_root = depth == 0 and not state.projects
                least = max(end + (chain >= self.max_unary), len(self.words) * is_root)
                options = [(left, self._first_end(start, least, label))]
                due = state.unmet[left - 1] if left else None
                if due and _fits(label, start, due) and not self._forbids(label, start, due.end):
                    options.append((left - 1, due.end))
                found += [(n, (e, 1 + chain * (e == end))) for n, e in options if e >= least]
            best, inner_start = dict(sorted(found, reverse=True)), start
            if state.projects:
                best = self._wrapped(best, state.unmet, start)
        return 0 in best

    def _wrapped(self, best: _Ends, unmet: Sequence[Phrase], start: int) -> _Ends:
        """Add the ends after required phrases have been opened around an item at `start`."""
        found = list(best.items())
        for left, (end, chain) in found:  # It grows on the way.
            due = unmet[left - 1] if left else None
            if due and due.start == start and due.end >= end + (chain >= self.max_unary):
                found.append((left - 1, (due.end, 1 + chain * (due.end == end))))
        return dict(sorted(found, reverse=True))

    def _first_end(self, start: int, least: int, label: str = ANY) -> int:
        """Return the earliest end from `least` on that a phrase may have, or -1."""
        ends = range(least, self._end_around[start] + 1)
        uncrossing = (end for end in ends if self._start_around[end] <= start)
        return next((end for end in uncrossing if not self._forbids(label, start, end)), -1)

    def _forbids(self, label: str, start: int, end: int) -> bool:
        return (label, start, end) in self.forbidden or (ANY, start, end) in self.forbidden

    def _in_order(self, required: Iterable[Phrase]) -> list[Phrase]:
        """Return the distinct required phrases in pre-order."""
        found: list[Phrase] = []
        ordered = sorted(dict.fromkeys(required), key=lambda phrase: (phrase.start, -phrase.end))
        for words, group in groupby(ordered, lambda phrase: phrase[1:]):
            chain = list(group)
            chain = [phrase for phrase in chain if phrase.label != ANY] or chain
            if len(chain) > self.max_unary:
                raise InputError(
                    f"{self._quote(*words)} is required to have {len(chain)} labels, "
                    f"but the model gives the same words at most {self.max_unary}."
                )
            found += chain
        return found

    def _quote(self, start: int, end: int) -> str:
        words = self.words[start:end]
        return repr(" ".join(words if len(words) < 10 else [*words[:4], "...", *words[-4:]]))


def _fits(label: str, start: int, required: Phrase) -> bool:
    return start == required.start and required.label in (ANY, label)
