"""The proposal's loop in C, for the top-down system. With no samples it is greedy search."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..trees.arrays import Floats, Ints
from ..trees.transitions.top_down import TopDown
from .library import Struct, call
from .stacks import Stacks

#: `Group` of proposal.c.
_GROUP = np.dtype(
    [(name, np.int64) for name in ("node", "samples", "is_greedy")]
    + [(name, np.float64) for name in ("log_q", "log_width", "offset")]
    + [("key", np.uint64), ("regret", np.float64)]
)


def propose(
    stacks: Stacks,
    system: TopDown,
    columns: tuple[np.ndarray, ...],
    flattening: float,
    regret: float,
    kept_share: float,
) -> tuple[list[np.ndarray], Floats]:
    """From the columns of the first groups to those of the last, and each node's log q."""
    derivations = stacks.derivations
    samples: Ints = columns[1]
    most = int(samples.sum()) + len(samples)
    groups: NDArray[np.void] = np.zeros((3, most), dtype=_GROUP)
    for name, column in zip(_GROUP.names or (), columns):
        groups[name][0, : len(samples)] = column
    prefixes = [columns[3]]
    search = Struct(
        stacks=stacks,
        max_open=system.max_open,
        max_unary=system.max_unary,
        word_ends=derivations.word_ends,
        flattening=float(flattening),
        regret=float(regret),
        kept_share=float(kept_share),
        groups=groups[0],
        next=groups[1],
        finished=groups[2],
        count=len(samples),
        finished_count=0,
        weights=np.zeros(system.action_count, dtype=np.float32),
    )
    # The C code returns when these nodes are used up, so that the tables can grow.
    room = most + 4 * int(derivations.word_ends[-1])
    counts, log_q = np.zeros(room, dtype=np.int64), np.zeros(room)
    while search["count"]:
        derivations.reserve(room)
        stacks.follow(room)
        steps = call("propose", search, len(derivations), room, most, counts, log_q)
        for count in counts[:steps].tolist():
            derivations.claim(count)
        prefixes.append(log_q[: counts[:steps].sum()].copy())
    finished = groups[2, : search["finished_count"]]
    found = [finished[name].astype(own.dtype) for name, own in zip(_GROUP.names or (), columns)]
    return found, np.concatenate(prefixes)
