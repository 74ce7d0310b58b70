"""The vectors of every stack in a batch of derivations."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ..trees.derivations import NT, REDUCE, SHIFT, START, Derivations, Ints, Ragged
from .composition import Phrases
from .controller import Controller
from .levels import Levels
from .lstm import EMPTY
from .table import Table, as_index


class Stacks:
    """For each node, the item that it pushed and the stack LSTM's state after reading it."""

    def __init__(
        self, controller: Controller, derivations: Derivations, words: Tensor, capacity: int
    ) -> None:
        self.controller = controller
        self.derivations = derivations
        opened = controller.opened.weight
        self.items = Table(len(opened) + len(words) + capacity // 2, words.shape[1], words)
        self.items.append(torch.cat([opened, words]))
        self._first_word = len(opened)
        self._compose = controller.composition.begin(self.items, capacity)
        self._states = controller.stack.begin(capacity)
        self._output = controller.from_stack.begin()
        # For each node, its row in `items` and its row in the LSTM's states.
        self._item_rows = np.zeros(capacity, dtype=np.int64)
        self._state_rows = np.zeros(capacity, dtype=np.int64)
        self._attention: list[tuple[Ints, Ints, Tensor]] = []

    def extend(self, new: slice, summaries: Table, *, one_step: bool) -> Tensor:
        """Compute the nodes `new` and return the stack's part of their summaries."""
        if new.stop > len(self._item_rows):
            self._item_rows = np.pad(self._item_rows, (0, new.stop))
            self._state_rows = np.pad(self._state_rows, (0, new.stop))
        nodes = self.derivations.nodes
        actions = nodes.action[new]
        label = np.where(actions == START, self._first_word - 1, actions - NT)
        word = self._first_word + nodes.word[new] - 1
        self._item_rows[new] = np.where(actions == SHIFT, word, label)
        reduces = new.start + np.flatnonzero(actions == REDUCE)
        if len(reduces):
            for wave in self._waves(reduces, one_step):
                self._reduce(wave, summaries)
        if one_step:
            return self._push(np.arange(new.start, new.stop), [slice(None)])
        levels = Levels.by(nodes.depth[new])
        outputs = self._push(new.start + levels.order, levels.slices)
        return outputs.index_select(0, as_index(levels.rank, outputs))

    def _waves(self, reduces: Ints, one_step: bool) -> list[Ints]:
        """Groups of phrases that can be composed at once, the lowest first."""
        if one_step or not self.controller.composition.reads_children:
            return [reduces]
        levels = Levels.by(self.controller.system.closed(self.derivations, reduces).height)
        return [reduces[levels.order[level]] for level in levels.slices]

    def _reduce(self, reduces: Ints, summaries: Table) -> None:
        system, composition = self.controller.system, self.controller.composition
        closed = system.closed(self.derivations, reduces)
        children = Ragged(reduces[:0], reduces[:0])
        if composition.reads_children:
            children = system.children(self.derivations, reduces)
        previous = self.derivations.nodes.previous[reduces]
        vectors, attention = self._compose(
            Phrases(
                labels=closed.label,
                children=Ragged(self._item_rows[children.values], children.lengths),
                first_words=self._first_word + closed.start,
                last_words=self._first_word + closed.end - 1,
                summary=summaries[previous] if composition.reads_state else None,
            )
        )
        self._item_rows[reduces] = self.items.append(vectors)
        if attention is not None:
            self._attention.append((reduces, children.lengths, attention))

    def _push(self, order: Ints, levels: list[slice]) -> Tensor:
        nodes, dropout = self.derivations.nodes, self.controller.dropout
        self._state_rows[order] = self._states.size + np.arange(len(order))
        parents = np.where(nodes.depth[order] == 0, EMPTY, self._state_rows[nodes.below[order]])
        tops = self._states.push(dropout(self.items[self._item_rows[order]]), parents, levels)
        return self._output(dropout(tops))

    def attention(self, reduces: Ints) -> list[list[float]]:
        """The weights that each of these REDUCE nodes gave to its children."""
        all_reduces, all_lengths, all_weights = zip(*self._attention)
        weights = torch.cat(all_weights).cpu().numpy()
        lengths = np.concatenate(all_lengths)
        places = np.searchsorted(np.concatenate(all_reduces), reduces)
        ends = np.cumsum(lengths)[places]
        return [weights[end - n : end].tolist() for end, n in zip(ends, lengths[places])]
