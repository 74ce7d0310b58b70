"""The top-down transition system of Dyer et al. 2016: its oracle, moves and legal actions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .derivations import NT, REDUCE, SHIFT, Derivations, Ints, Nodes, Ragged
from .tree import Phrase, Tree


class Closed(NamedTuple):
    """The phrases that some REDUCE nodes made. Words are counted through the batch."""

    label: Ints
    start: Ints
    end: Ints
    height: Ints
    opener: Ints


class TopDown:
    """Build a tree from the root down and from left to right.

    NT(X) opens a phrase, SHIFT adds the next word to it and REDUCE closes it:

            S               NT(S)
          /   \\               NT(NP) SHIFT SHIFT REDUCE
        NP     VP             NT(VP) SHIFT REDUCE
       /  \\     |           REDUCE
     The  cat  meows

    At most `max_open` phrases are open at once, and at most `max_unary` cover the same words.
    """

    def __init__(self, labels: Sequence[str], *, max_open: int, max_unary: int) -> None:
        self.labels = tuple(labels)
        self.max_open = max_open
        self.max_unary = max_unary
        self.action_count = NT + len(labels)
        self._opening = {label: NT + i for i, label in enumerate(labels)}
        self._kinds = np.minimum(np.arange(self.action_count), NT)

    def oracle(self, tree: Tree) -> list[int]:
        """The actions that build `tree`."""
        try:
            opening = [self._opening[phrase.label] for phrase in tree.phrases]
        except KeyError as error:
            raise InputError(f"The model has no phrase label {error}.") from None
        return [
            REDUCE if node is None else SHIFT if node.is_word else opening[node.number]
            for node in tree.walk()
        ]

    def can_build(self, tree: Tree) -> bool:
        """Whether `tree` has only known labels and is within the bounds."""
        depth, unary = extent(tree)
        known = all(phrase.label in self._opening for phrase in tree.phrases)
        return known and depth <= self.max_open and unary <= self.max_unary

    def replay(self, trees: Sequence[Tree]) -> tuple[Derivations, Ints]:
        """Take each tree's oracle actions. Also returns each tree's last node."""
        oracles = [self.oracle(tree) for tree in trees]
        lengths = np.array([len(actions) for actions in oracles])
        actions = np.concatenate(oracles)
        offsets = np.cumsum(lengths) - lengths
        derivations = Derivations([len(tree.words) for tree in trees])
        ends = np.arange(len(trees))
        for step in range(lengths.max()):
            live = np.flatnonzero(lengths > step)
            ends[live] = self.advance(derivations, ends[live], actions[offsets[live] + step])
        return derivations, ends

    def advance(self, derivations: Derivations, at: Ints, actions: Ints) -> Ints:
        """Take one action at each of the nodes `at`, and return the new nodes."""
        numbers = _unboxed(np.arange(len(derivations), len(derivations) + len(at)))
        at, actions = _unboxed(at), _unboxed(actions)
        nodes, top = derivations.nodes, derivations[at]
        opens, closes = actions >= NT, actions == REDUCE
        below = _choose(closes, nodes.below[top.opener], at)
        base = derivations[below]
        only_child = top.below == top.opener
        run, debt = self._after_opening(top)
        return derivations.append(
            Nodes(
                sentence=top.sentence,
                action=actions,
                previous=at,
                below=below,
                depth=base.depth + 1,
                word=top.word + (actions == SHIFT),
                opener=_choose(opens, numbers, base.opener),
                open_count=base.open_count + opens,
                tallest=np.maximum(base.tallest, (top.tallest + 1) * closes) * ~opens,
                chain=(1 + top.chain * only_child) * closes,
                run=_choose(opens, run, base.run),
                debt=_choose(opens, debt, base.debt),
            )
        )

    def legal(self, derivations: Derivations, at: Ints, *, known_length: bool) -> NDArray[np.bool_]:
        """Which actions may be taken at each unfinished node: shape (nodes, actions).

        With `known_length`, exactly those that can still end in a tree over the sentence.
        Without it nothing depends on the words to come, and closing the root ends the sentence.
        """
        top = derivations[_unboxed(at)]
        shift = top.open_count > 0
        long_chain = (top.below == top.opener) & (top.chain >= self.max_unary)
        reduce = shift & (top.action < NT) & ~long_chain
        nonterminal = top.open_count < self.max_open
        if known_length:
            left = derivations.word_ends[top.sentence] - top.word
            shift &= left > top.debt
            reduce &= (top.open_count > 1) | (left == 0)
            nonterminal &= left > self._after_opening(top)[1]
        return np.array([shift, reduce, nonterminal]).reshape(3, -1).T.take(self._kinds, 1)

    def _after_opening(self, top: Nodes) -> tuple[Ints, Ints]:
        """`run` and `debt` after an NT: each full chain in a run needs a word of its own."""
        run = top.run * (top.action >= NT)
        return run + 1, top.debt + ((run > 0) & (run % self.max_unary == 0))

    def is_final(self, derivations: Derivations, at: Ints | slice) -> NDArray[np.bool_]:
        nodes = derivations.nodes
        return (nodes.open_count[at] == 0) & (nodes.action[at] == REDUCE)

    def closed(self, derivations: Derivations, reduces: Ints) -> Closed:
        nodes = derivations.nodes
        last_child = nodes.previous[reduces]
        opener = nodes.opener[last_child]
        return Closed(
            label=nodes.action[opener] - NT,
            start=nodes.word[opener],
            end=nodes.word[reduces],
            height=nodes.tallest[last_child] + 1,
            opener=opener,
        )

    def children(self, derivations: Derivations, reduces: Ints) -> Ragged:
        """The nodes that each REDUCE popped, left to right."""
        last_child = derivations.nodes.previous[reduces]
        return derivations.items_above(last_child, derivations.nodes.opener[last_child])

    def reduces(self, derivations: Derivations, ends: Ints) -> Ragged:
        """For each final node, the REDUCE nodes of its tree's phrases, in pre-order."""
        paths = derivations.paths(ends)
        closing = derivations.nodes.action[paths.values] == REDUCE
        reduces, owners = paths.values[closing], paths.owners[closing]
        order = np.lexsort((self.closed(derivations, reduces).opener, owners))
        return Ragged(reduces[order], np.bincount(owners))

    def phrases(self, derivations: Derivations, reduces: Ragged) -> list[tuple[Phrase, ...]]:
        """The inverse of the oracle: the phrases of each tree that `reduces` lists."""
        closed = self.closed(derivations, reduces.values)
        first = derivations.word_starts[derivations.nodes.sentence[reduces.values]]
        labels = [self.labels[label] for label in closed.label.tolist()]
        starts, ends = (closed.start - first).tolist(), (closed.end - first).tolist()
        phrases = tuple(map(Phrase, labels, starts, ends))
        return [phrases[i : i + n] for i, n in zip(reduces.starts, reduces.lengths)]


def _unboxed(values: Ints) -> Ints:
    """A lone value as a NumPy scalar, on which the same arithmetic is ten times as fast."""
    return values[0] if len(values) == 1 else values


def _choose(condition: NDArray[np.bool_], if_true: Ints, if_false: Ints) -> Ints:
    if condition.ndim:
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def extent(tree: Tree) -> tuple[int, int]:
    """The smallest `max_open` and `max_unary` under which `tree` can be built."""
    ends: list[int] = []
    depth = unary = chain = 0
    span = None
    for _, start, end in tree.phrases:
        while ends and ends[-1] <= start:
            ends.pop()
        ends.append(end)
        chain = chain + 1 if span == (start, end) else 1
        span = (start, end)
        depth, unary = max(depth, len(ends)), max(unary, chain)
    return depth, unary
