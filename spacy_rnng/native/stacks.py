"""A stack-only RNNG's pass in C. `stacks.h` describes the fields of each struct."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..trees.arrays import Bools, Floats, Ints
from ..trees.transitions.derivations import Derivations
from .library import Struct, call
from .products import CHUNK, Product, Vectors, contiguous, scratch, spread, work_rows

#: The fields of `Links`, and the places of two.
_LINKS, _FIRST, _ROW = 5, 0, 1


class Network(Struct):
    """The weights. Without `query` and `gate`, the composition is that of a phrase's ends."""

    def __init__(
        self,
        *,
        for_x: Sequence[Product],
        for_h: Sequence[Product],
        from_stack: Product,
        actions: Product,
        opened: Vectors,
        label: Vectors,
        output: Product,
        query: Product | None = None,
        gate: Product | None = None,
        places: Vectors | None = None,
    ) -> None:
        self.for_x, self.for_h, self.action_count = for_x, for_h, actions.outputs
        self.width, self.summary_width = from_stack.inputs, from_stack.outputs
        super().__init__(
            width=self.width,
            summary_width=self.summary_width,
            layers=len(for_x),
            labels=len(opened) - 1,
            for_x=_addresses(for_x),
            for_h=_addresses(for_h),
            from_stack=from_stack,
            actions=actions,
            opened=for_x[0](opened),
            label=contiguous(label),
            output=output,
            query=query,
            gate=gate,
            places=None if places is None else contiguous(places),
            place_count=0 if places is None else len(places) // 2,
        )


class Stacks(Struct):
    """The state of each node. `buffer` has a row before each word, and one at each end."""

    def __init__(
        self,
        network: Network,
        derivations: Derivations,
        words: Vectors,
        buffer: Vectors | None,
        *,
        shares_states: bool,
    ) -> None:
        if len(words) != derivations.word_ends[-1]:
            raise ValueError(f"{len(words)} vectors for {derivations.word_ends[-1]} words.")
        self.network, self.derivations = network, derivations
        width, layers = network.width, len(network.for_x)
        u, phrase, logits, end = np.cumsum(
            [2 * layers * width, network.summary_width, width, network.action_count]
        ).tolist()
        self.u, self.phrase, self.logits = (
            slice(u, phrase),
            slice(phrase, logits),
            slice(logits, end),
        )
        self.states = np.zeros((0, spread(end)), dtype=np.float32)
        self._links = np.zeros((0, _LINKS), dtype=np.int64)
        self._table: Ints | None = None
        self._scratch = scratch()
        self._words, self._word_sums = contiguous(words), network.for_x[0](words)
        ring_size = min(1024, 4 * CHUNK + len(words))
        work_size = spread(max(4 * width, network.summary_width + width))
        super().__init__(
            network=network,
            nodes=None,
            capacity=0,
            words=self._words,
            word_sums=self._word_sums,
            buffer=None,
            states=None,
            state_size=self.states.shape[1],
            state_count=0,
            links=None,
            done=0,
            shares_states=shares_states,
            ring=np.empty(ring_size * layers * 4 * width, dtype=np.float32),
            ring_size=ring_size,
            last_stamp=0,
            work=work_rows(work_size),
            work_size=work_size,
            scratch=self._scratch,
        )
        if buffer is not None:
            self.set_buffer(buffer)
        self.compute()

    def set_buffer(self, buffer: Vectors) -> None:
        rows = len(self._words) + len(self.derivations.word_ends)
        if buffer.shape != (rows, self.network.summary_width):
            raise ValueError(f"A buffer of {buffer.shape} for {rows} positions.")
        self.update(buffer=contiguous(buffer))

    def replace_words(self, places: Ints, words: Vectors) -> None:
        self._words[places], self._word_sums[places] = words, self.network.for_x[0](words)

    def follow(self, room: int = 0) -> None:
        """Catch up with the derivations' table, which moves when it grows, and leave `room`."""
        table, size = self.derivations.table, len(self.derivations) + room
        if scratch() is not self._scratch:  # Each thread has its own.
            self._scratch = scratch()
            self.update(scratch=self._scratch)
        if table is not self._table:
            self._table = table
            self.update(nodes=table, capacity=table.shape[1])
        if size > len(self.states):
            # Rows take no memory until they are written.
            done, capacity = self["done"], 4 * size + 24 * len(self._words)
            states = np.empty((capacity, self.states.shape[1]), dtype=np.float32)
            links, rows = np.zeros((capacity, _LINKS), dtype=np.int64), self["state_count"]
            states[:rows], links[:done] = self.states[:rows], self._links[:done]
            self.states, self._links = states, links
            self.update(states=states, links=links)

    def compute(self) -> None:
        self.follow()
        call("update", self, len(self.derivations))

    def read(self, nodes: Ints, part: slice) -> Vectors:
        """`part` is `u`, `phrase` or `logits`."""
        return self.states[self._links[nodes, _ROW], part]

    def keep(self, first: int, nodes: Ints) -> None:
        if self["shares_states"]:
            raise ValueError("Nodes that share their states cannot be dropped.")
        done = first + len(nodes)
        self.states[first:done], self._links[first:done] = self.states[nodes], self._links[nodes]
        self._links[first:done, [_FIRST, _ROW]] = np.arange(first, done)[:, None]
        self.update(done=done, state_count=done)

    def attend(self, reduces: Ints, children: int) -> tuple[Vectors, Vectors]:
        """The weights of so many children in all, and each phrase's mean gate."""
        weights, gates = (np.zeros(size, dtype=np.float32) for size in (children, len(reduces)))
        self.follow()
        call("attend", self, len(reduces), self.computed(reduces), weights, gates)
        return weights, gates

    def computed(self, nodes: Ints) -> Ints:
        """The nodes as C takes them. It would read any memory for one that has no state."""
        if len(nodes) and not 0 <= nodes.min() <= nodes.max() < self["done"]:
            raise IndexError("A node has no state yet.")
        return np.ascontiguousarray(nodes, dtype=np.int64)


class Words(Struct):
    """The weights of `words.c`."""

    def __init__(
        self,
        *,
        band_size: int,
        bands: Sequence[Product],
        output: Product,
        case_hidden: Product,
        case_output: Product,
        embeddings: Vectors,
    ) -> None:
        self._bands = bands
        sizes = bands[0].outputs, case_hidden.inputs, case_hidden.outputs, case_output.outputs
        self._work_size = spread(max(sizes))
        super().__init__(
            band_size=band_size,
            first_words=bands[0].outputs - len(bands) + 1,
            bands=_addresses(bands),
            output=output,
            case_hidden=case_hidden,
            case_output=case_output,
            embeddings=contiguous(embeddings),
        )

    def work(self) -> Vectors:
        """Memory for one pass's calls of `score`."""
        return np.empty(3 * CHUNK * self._work_size, dtype=np.float32)

    def score(
        self, stacks: Stacks, at: Ints, words: Ints, cases: Ints, possible: Bools, work: Vectors
    ) -> Floats:
        order, scores = words.argsort(), np.zeros((2, len(at)))
        rows = (own[order].astype(np.int64, copy=False) for own in (words, cases))
        arguments = stacks.computed(at[order]), *rows, possible[order], scores[0]
        call("score_words", self, stacks, len(at), *arguments, work, self._work_size)
        scores[1, order] = scores[0]
        return scores[1]


def _addresses(structs: Sequence[Struct]) -> NDArray[np.int64]:
    """The caller keeps the structs alive."""
    return np.array([own.address for own in structs], dtype=np.int64)
