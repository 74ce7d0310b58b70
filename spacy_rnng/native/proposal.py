"""The proposal's loop in C. With no samples it is greedy search."""

from __future__ import annotations

from ctypes import POINTER, Structure, c_double, c_int32, c_int64, c_uint64

import numpy as np

from ..trees.arrays import Floats
from ..trees.transitions.system import TransitionSystem
from .library import DOUBLES, FLOATS, INTS, Struct, declare, fields
from .stacks import Stacks

#: The C code returns after about so many new nodes for each word, so that the tables can grow.
_NODES_PER_WORD = 4


class Group(Structure):
    """The samples that have taken the same actions so far."""

    _fields_ = (
        *fields(c_int64, "node samples is_greedy"),
        *fields(c_double, "log_q log_width offset"),
        ("key", c_uint64),
        ("regret", c_double),
    )


class Proposal(Struct):
    """A search under way. `proposal.c` describes the fields."""

    _fields_ = (
        ("stacks", POINTER(Stacks)),
        *fields(c_int64, "max_open max_unary finish"),
        ("word_ends", INTS),
        *fields(c_double, "flattening regret survival_rate"),
        *fields(POINTER(Group), "groups next finished"),
        *fields(c_int64, "count finished_count"),
        ("weights", FLOATS),
        ("legal", POINTER(c_int32)),
    )


_propose = declare("propose", c_int64, POINTER(Proposal), c_int64, c_int64, c_int64, INTS, DOUBLES)
_GROUP = np.dtype(Group)


def propose(
    stacks: Stacks,
    system: TransitionSystem,
    columns: tuple[np.ndarray, ...],
    flattening: float,
    regret: float,
    survival_rate: float,
) -> tuple[list[np.ndarray], Floats]:
    """Return the columns of the groups that finish a tree, and each node's log q, (nodes,).

    columns: an array (sentences,) for each field of `Group`, with the groups that start.
    flattening: what the logits are multiplied by for drawing.
    regret: how far a lone sample may fall behind the likeliest actions before it risks a drop.
    survival_rate: the chance that it then goes on.
    """
    derivations, first = stacks.derivations, dict(zip(_GROUP.names or (), columns))
    count = len(first["samples"])
    most = int(first["samples"].sum()) + count
    groups, following, finished = np.zeros((3, most), dtype=_GROUP)
    for name, column in first.items():
        groups[name][:count] = column
    search = Proposal(
        stacks=stacks,
        max_open=system.max_open,
        max_unary=system.max_unary,
        finish=system.last_action if system.projects else 0,
        word_ends=derivations.word_ends,
        flattening=flattening,
        regret=regret,
        survival_rate=survival_rate,
        groups=(Group * 0).from_buffer(groups),
        next=(Group * 0).from_buffer(following),
        finished=(Group * 0).from_buffer(finished),
        count=count,
        weights=np.zeros(system.action_count, dtype=np.float32),
        legal=np.zeros(system.action_count, dtype=np.int32),
    )
    room = most + _NODES_PER_WORD * int(derivations.word_ends[-1])
    counts, log_q, prefixes = np.zeros(room, dtype=np.int64), np.zeros(room), [first["log_q"]]
    while search.count:
        derivations.reserve(room)
        stacks.follow(room)
        steps = _propose(search, len(derivations), room, most, counts, log_q)
        for added in counts[:steps].tolist():
            derivations.claim(added)
        prefixes.append(log_q[: counts[:steps].sum()].copy())
    last = finished[: search.finished_count]
    return [last[name].astype(first[name].dtype) for name in first], np.concatenate(prefixes)
