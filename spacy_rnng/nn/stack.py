"""The vectors of every stack in a batch of derivations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..trees.arrays import Ints, Ragged
from ..trees.transitions.derivations import NT, REDUCE, SHIFT, START, Derivations
from .composition.interface import Phrases
from .controller import Controller
from .engine.levels import Levels
from .engine.table import Table, as_index
from .lstm import EMPTY


class Stacks:
    """For each node, the item that it pushed and the stack LSTM's state after reading it.

    `items` holds a row for each label and for the stack's bottom, then the words, and then each
    phrase as it is composed.

    words: (words, width) the items that SHIFT pushes.
    capacity: about how many nodes there will be.
    """

    def __init__(
        self, controller: Controller, derivations: Derivations, words: Tensor, capacity: int
    ) -> None:
        self.derivations = derivations
        self._system, self._composition = controller.system, controller.composition
        self._dropout = controller.dropout.forward
        opened = controller.opened.weight
        self.items = Table(len(opened) + len(words) + capacity // 2, words.shape[1], words)
        self.items.append(torch.cat([opened, words]))
        self._first_word = len(opened)
        self._compose = controller.composition.begin(self.items, capacity)
        self._states = controller.stack.begin(capacity)
        # For each node, its row in `items` and its row in the LSTM's states.
        self._item_rows = np.zeros(capacity, dtype=np.int64)
        self._state_rows = np.zeros(capacity, dtype=np.int64)
        # Every REDUCE so far, its number of children, and any attention and gates.
        self._reduced: list[tuple[Ints, Ints]] = []
        self._attention: list[Tensor] = []
        self._gates: list[Tensor] = []

    def extend(self, steps: Sequence[slice], summaries: Table) -> Iterator[tuple[slice, Tensor]]:
        """Compute these steps' nodes, and yield them in rounds with their states: (nodes, width).

        The rounds are as few as the composition allows.

        summaries: u for each node. The caller must add a round's rows before it asks for the next.
        """
        new = slice(steps[0].start, steps[-1].stop)
        reduces = self._place_items(new)
        if len(steps) == 1 or self._composition.reads_state:
            return self._by_step(new, steps, reduces, summaries)
        return self._by_level(new, reduces)

    def _by_step(
        self, new: slice, steps: Sequence[slice], reduces: Ints, summaries: Table
    ) -> Iterator[tuple[slice, Tensor]]:
        """Go one action at a time, as a search and a composition that reads u must."""
        cuts = pairwise([0, *reduces.searchsorted([step.stop for step in steps]).tolist()])
        groups = [slice(*cut) for cut in cuts]
        phrases = self._phrases(reduces, [group for group in groups if group.start < group.stop])
        parents = self._place_states(np.arange(new.start, new.stop))
        for step, group in zip(steps, groups):
            if group.start < group.stop:
                summary = None
                if self._composition.reads_state:
                    summary = summaries[self.derivations.nodes.previous[reduces[group]]]
                self._reduce(next(phrases), summary)
            step_parents = parents[step.start - new.start : step.stop - new.start]
            yield step, self._push(step, step_parents, [slice(0, len(step_parents))])

    def _by_level(self, new: slice, reduces: Ints) -> Iterator[tuple[slice, Tensor]]:
        """Compose all phrases by height, the lowest first, and then push all items by depth."""
        if len(reduces):
            heights = self._system.closed(self.derivations, reduces).height
            levels = Levels.by(heights * self._composition.reads_children)
            for phrases in self._phrases(reduces[levels.order], levels.slices):
                self._reduce(phrases, None)
        levels = Levels.by(self.derivations.nodes.depth[new])
        order = new.start + levels.order
        outputs = self._push(order, self._place_states(order), levels.slices)
        yield new, outputs.index_select(0, as_index(levels.rank, outputs))

    def _place_items(self, new: slice) -> Ints:
        """Find the items of SHIFT and NT nodes, and return the REDUCE nodes."""
        if new.stop > len(self._item_rows):
            self._item_rows = np.pad(self._item_rows, (0, new.stop))
            self._state_rows = np.pad(self._state_rows, (0, new.stop))
        nodes = self.derivations.nodes
        actions = nodes.action[new]
        label = np.where(actions == START, self._first_word - 1, actions - NT)
        word = nodes.word[new] + (self._first_word - 1)
        self._item_rows[new] = np.where(actions == SHIFT, word, label)
        return new.start + (actions == REDUCE).nonzero()[0]

    def _place_states(self, order: Ints) -> Ints:
        """Give rows to nodes that will be pushed in this order, and return their parents' rows."""
        nodes, first = self.derivations.nodes, self._states.size
        self._state_rows[order] = np.arange(first, first + len(order))
        return np.where(nodes.depth[order], self._state_rows[nodes.below[order]], EMPTY)

    def _phrases(self, reduces: Ints, groups: Sequence[slice]) -> Iterator[Phrases]:
        """Yield what each group of REDUCE nodes composes. They must be composed in this order."""
        self._item_rows[reduces] = np.arange(self.items.size, self.items.size + len(reduces))
        closed = self._system.closed(self.derivations, reduces)
        first_words, last_words = self._first_word + closed.start, self._first_word - 1 + closed.end
        rows, lengths = reduces[:0], np.zeros_like(reduces)
        if self._composition.reads_children:
            nodes, lengths = self._system.children(self.derivations, reduces)
            rows = self._item_rows[nodes]
            self._reduced.append((reduces, lengths))
        bounds = [0, *lengths.cumsum().tolist()]
        for group in groups:
            children = Ragged(rows[bounds[group.start] : bounds[group.stop]], lengths[group])
            yield Phrases(closed.label[group], children, first_words[group], last_words[group])

    def _reduce(self, phrases: Phrases, summary: Tensor | None) -> None:
        vectors, attention, gates = self._compose(phrases, summary)
        self.items.append(vectors)
        if attention is not None and gates is not None:
            self._attention.append(attention)
            self._gates.append(gates)

    def _push(self, nodes: Ints | slice, parents: Ints, levels: list[slice]) -> Tensor:
        items = self._dropout(self.items[self._item_rows[nodes]])
        return self._states.push(items, parents, levels)

    def replace_words(self, places: Ints, words: Tensor) -> None:
        """Put the items `words`, (places, width), at these `places` among the batch's words."""
        self.items.values[as_index(self._first_word + places, words)] = words

    def keep(self, first: int, nodes: Ints) -> None:
        """Drop all nodes from `first` on, except `nodes`. All attention is dropped too."""
        actions, new = self.derivations.nodes.action, np.arange(first, first + len(nodes))
        first_state = self._states.size - len(actions[first:])
        self._states.keep(first_state, self._state_rows[nodes])
        self._state_rows[new] = first_state + new - first

        first_item = self.items.size - np.count_nonzero(actions[first:] == REDUCE)
        rows, is_phrase = self._item_rows[nodes], actions[nodes] == REDUCE
        self.items.keep(int(first_item), rows[is_phrase])
        rows[is_phrase] = np.arange(first_item, self.items.size)
        self._item_rows[new] = rows
        self._compose = self._composition.begin(self.items, len(nodes))
        self._reduced, self._attention, self._gates = [], [], []

    def attention(self, reduces: Ints) -> list[list[float]]:
        """Return the weights that each of these REDUCE nodes gave its children."""
        weights = torch.cat(self._attention).cpu().numpy()
        return [weights[first : first + n].tolist() for first, n in zip(*self._weights_of(reduces))]

    def attention_on(self, reduces: Ints, children: Ints) -> Tensor:
        """Return the weight that each REDUCE gave one child: (nodes,).

        children: (nodes,) that child's place in its phrase.
        """
        weights = torch.cat(self._attention)
        return weights.index_select(0, as_index(self._weights_of(reduces)[0] + children, weights))

    def _weights_of(self, reduces: Ints) -> tuple[Ints, Ints]:
        """Return where the weights of each REDUCE begin, and how many it has."""
        all_reduces, lengths = map(np.concatenate, zip(*self._reduced))
        places = np.searchsorted(all_reduces, reduces)
        return (np.cumsum(lengths) - lengths)[places], lengths[places]

    def gates(self, reduces: Ints) -> list[float]:
        """Return the mean gate of each of these REDUCE nodes."""
        all_reduces = np.concatenate([nodes for nodes, _ in self._reduced])
        return torch.cat(self._gates).cpu().numpy()[all_reduces.searchsorted(reduces)].tolist()

    def vectors(self, nodes: Ints) -> NDArray[np.float32]:
        """Return the item that each of these nodes pushed: (nodes, width)."""
        return self.items[self._item_rows[nodes]].float().cpu().numpy()
