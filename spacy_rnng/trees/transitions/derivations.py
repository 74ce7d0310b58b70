"""Parser configurations for a batch of sentences, in one append-only table.

Every action pushes one item on the stack, so a configuration, the action that led to it and
the top of its stack are the same *node*: a row of integers that point at earlier rows. A
stack is never copied, and derivations that share a prefix share its nodes.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Ragged

#: The action of a start node. NT(label) is the action `NT + label`.
START, SHIFT, REDUCE, NT = -1, 0, 1, 2


class Nodes(NamedTuple):
    """Columns of integers, with one entry for each node."""

    sentence: Ints
    #: The action that made this node, and the node at which it was taken.
    action: Ints
    previous: Ints
    #: The node under this one on the stack, and how many items the stack holds.
    below: Ints
    depth: Ints
    #: The next word, counted through the whole batch.
    word: Ints
    #: The innermost open nonterminal, and how many are open.
    opener: Ints
    open_count: Ints
    #: The height of the tallest child of the innermost open phrase; a word's is 0.
    tallest: Ints
    #: The length of the unary chain at the top of the stack; a word's is 0.
    chain: Ints
    #: How many nonterminals were opened in a row, up to the innermost.
    run: Ints
    #: The words that the open phrases still need to keep their unary chains in bounds.
    debt: Ints


class Derivations:
    """Nodes in the order of their making. Node `i` is where sentence `i` starts.

    lengths: the number of words in each sentence.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self.word_ends: Ints = np.cumsum(lengths, dtype=np.int64)
        self.word_starts: Ints = self.word_ends - np.asarray(lengths, dtype=np.int64)
        #: The nodes that each call of `append` added: step `t` is `t` actions from a start.
        self.steps: list[slice] = []
        #: A row for each field of `Nodes`, with room for more nodes.
        self.table = np.zeros((len(Nodes._fields), 4 * sum(lengths)), dtype=np.int64)
        self._size = 0
        starts = np.arange(len(lengths))
        zeros = np.zeros_like(starts)
        self.append(
            Nodes(*[zeros] * len(Nodes._fields))._replace(
                sentence=starts,
                action=zeros + START,
                previous=starts,
                below=starts,
                opener=starts,
                word=self.word_starts,
            )
        )

    def __len__(self) -> int:
        return self._size

    def __getstate__(self) -> dict[str, object]:
        # A copy needs no spare room, and its cached `nodes` would be no views of its table.
        state = {name: value for name, value in vars(self).items() if name != "nodes"}
        return state | {"table": self.table[:, : self._size].copy()}

    def __getitem__(self, index: Ints | slice) -> Nodes:
        """Return the columns of these nodes."""
        if isinstance(index, np.ndarray):
            return Nodes._make(self.table.take(index, 1))
        return Nodes._make(self.table[:, : self._size][:, index])

    def append(self, nodes: Nodes) -> Ints:
        """Add one step's nodes, or one node of scalars, and return their numbers."""
        step = slice(self._size, self._size + nodes.action.size)
        self.reserve(nodes.action.size)
        self.table[:, step if nodes.action.ndim else step.start] = nodes
        self.claim(nodes.action.size)
        return np.arange(step.start, step.stop)

    def reserve(self, count: int) -> None:
        """Make room in the table for so many more nodes."""
        if self._size + count > self.table.shape[1]:
            grown = np.zeros((len(self.table), 3 * (self._size + count)), dtype=np.int64)
            grown[:, : self._size] = self.table[:, : self._size]
            self.table = grown

    def claim(self, count: int) -> None:
        """Add a step of so many nodes, which have been written to the table."""
        self.steps.append(slice(self._size, self._size + count))
        self._size += count
        self.__dict__.pop("nodes", None)

    @cached_property
    def nodes(self) -> Nodes:
        """Every node's columns."""
        return self[:]

    def steps_from(self, first: int) -> list[slice]:
        """Return the steps whose nodes have at least this number."""
        return self.steps[bisect_left(self.steps, first, key=attrgetter("start")) :]

    def take(self, source: Derivations, nodes: Ints, numbers: Ints) -> None:
        """Add some `nodes` of those steps of `source` that come after ours, in order.

        numbers: (nodes of `source`,) maps its nodes to ours, and is updated.
        """
        first, columns = len(self), source[nodes]
        numbers[nodes] = np.arange(first, first + len(nodes))
        self.reserve(len(nodes))
        self.table[:, first : first + len(nodes)] = columns._replace(
            previous=numbers[columns.previous],
            below=numbers[columns.below],
            opener=numbers[columns.opener],
        )
        done = 0
        while done < len(nodes):
            end = int(nodes.searchsorted(source.steps[len(self.steps)].stop))
            self.claim(end - done)
            done = end

    def since(self, first: int, ends: Ints) -> Ints:
        """Return the nodes from `first` on that are one of `ends` or lead to one, in order."""
        ends = ends[ends >= first]
        return np.unique(_follow(self.nodes.previous, ends, 0 * ends + first - 1).values)

    def keep(self, first: int, survivors: Ints) -> Callable[[Ints], Ints]:
        """Drop all nodes from `first` on but the `survivors`, and return the map to new numbers.

        The steps lose their meaning, except that later ones are added as before.
        """

        def renumber(nodes: Ints) -> Ints:
            return np.where(nodes < first, nodes, first + survivors.searchsorted(nodes))

        columns = self[survivors]
        self._size = first
        self.steps[1:] = []
        self.append(
            columns._replace(
                previous=renumber(columns.previous),
                below=renumber(columns.below),
                opener=renumber(columns.opener),
            )
        )
        return renumber

    def actions(self, nodes: Ints) -> list[list[int]]:
        """Return the actions that lead to each node."""
        paths = self.paths(nodes)
        return [
            path.tolist() for path in np.split(self.nodes.action[paths.values], paths.starts[1:])
        ]

    def paths(self, ends: Ints) -> Ragged:
        """Return the nodes that lead to each of `ends`, in order and without the start node."""
        return _follow(self.nodes.previous, ends, np.full_like(ends, len(self.word_ends) - 1))

    def sum_along_paths(self, values: Floats) -> Floats:
        """Return, for each node, the sum of `values` (nodes,) over the path that ends with it."""
        sums = values.copy()
        for step in self.steps[1:]:
            sums[step] += sums[self.nodes.previous[step]]
        return sums

    def items_above(self, tops: Ints, bottoms: Ints) -> Ragged:
        """Return the stack items over each of `bottoms`, up to and including each of `tops`."""
        return _follow(self.nodes.below, tops, bottoms)


def _follow(pointers: Ints, firsts: Ints, stops: Ints) -> Ragged:
    """Follow `pointers` from each first node while above its stop; list them backwards."""
    owners = np.arange(len(firsts))
    nodes, seen_nodes, seen_owners = firsts, [firsts], [owners]
    while len(nodes):
        nodes = pointers[nodes]
        going = nodes > stops
        nodes, stops, owners = nodes[going], stops[going], owners[going]
        seen_nodes.append(nodes)
        seen_owners.append(owners)
    nodes, owners = np.concatenate(seen_nodes), np.concatenate(seen_owners)
    return Ragged(nodes[np.lexsort((nodes, owners))], np.bincount(owners, minlength=len(firsts)))
