"""Where the wh-phrase of a relative clause or a question is understood."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..linked import WH_PHRASES, Node
from ..tree import Tree


class Gap(NamedTuple):
    """A filler over `words[start:end]`, which are none if it is silent, and its gap."""

    start: int
    end: int
    #: The word that heads the phrase with the gap, and the word that follows the gap.
    head: int
    position: int


def find_gaps(tree: Tree, phrases: Mapping[int, Node]) -> Iterator[Gap]:
    """Yield a gap for each trace of a filler, or for a filler without any, the likeliest place.

    phrases: the tree's linked phrases by their numbers, with their heads.
    """
    traces = _traces(tree, phrases)
    for number, clause in phrases.items():
        if not clause.is_a("SBAR SBARQ"):
            continue
        fillers, bodies = clause.all(WH_PHRASES), clause.all("S SQ SINV")
        is_bare_relative = clause.parent.is_a("NP") and clause.children[0].is_a("S")
        if not bodies or not (fillers or is_bare_relative or traces[number]):
            continue
        start, end = (fillers[0].start, fillers[0].end) if fillers else (clause.start,) * 2
        for head, position in traces[number] or [_likeliest_place(bodies[0])]:
            if head >= end:
                yield Gap(start, end, head, position)


def _traces(tree: Tree, phrases: Mapping[int, Node]) -> defaultdict[int, list[tuple[int, int]]]:
    """Return the `head` and `position` of the traces of each clause's filler, by its number."""
    empties = dict(enumerate(tree.empties or (), len(tree.phrases)))
    traces = defaultdict(list)
    for trace in empties.values():
        if trace.kind != "*T*" or (filler := trace.antecedent) is None:
            continue
        if filler in empties:
            label, clause = empties[filler].label, empties[filler].parent
        else:
            label, clause = phrases[filler].label, phrases[filler].parent.number
        holder = trace.parent
        while holder in empties:
            holder = empties[holder].parent
        if label.startswith("WH"):
            traces[clause].append((phrases[holder].leaf.number, trace.position))
    return traces


def _likeliest_place(clause: Node) -> tuple[int, int]:
    """Return the `head` and `position` of a missing subject, or else of the main verb's object."""
    if not clause.has("NP"):
        return clause.leaf.number, clause.start
    while clause.has("VP"):
        clause = clause.all("VP")[0]
    return clause.leaf.number, clause.leaf.number + 1
