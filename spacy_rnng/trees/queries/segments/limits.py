"""The cheapest cuts that leave no piece of a sentence over a limit, by dynamic programming.

The costs are of different orders. From the gravest: a cut inside a written word, a cut after a
conjunction, a cut after another function word or inside a phrase that would have fitted, and then
all that makes a boundary weak or a piece short.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .clauses import clause_cuts
from .gaps import Bond, Gaps

#: Two phrases that fit are worth more than a function word's bond, and one is worth less. So
#: *with nitrogen, | which…* beats *with | nitrogen, which…*.
_BONDS = {Bond.NONE: 0.0, Bond.FUNCTION_WORD: 150.0, Bond.CONJUNCTION: 1e4, Bond.WORD: 1e6}
_BROKEN_PHRASE = 100.0
#: The cost of any cut. Those below are measured against it, and were set by reading the output.
_CUT = 1.0
#: What makes a boundary weak: each doubling of the phrases that span it; no phrase on either side;
#: no punctuation or conjunction; and not being the edge of a clause.
_DEPTH, _FLAT, _UNMARKED, _INSIDE_CLAUSE = 0.5, 1.5, 0.75, 0.75
#: For a piece, times how much weaker its edge is than the strongest boundary inside it.
_SKIPPED_BOUNDARY = 2.0
#: For a piece, times the square of the share of the limit that it leaves unused.
_SHORT_PIECE = 2.0


class Limit(NamedTuple):
    """A scale, such as characters, on which each word has a start and an end."""

    most: int
    starts: Sequence[int]
    ends: Sequence[int]


def word_limit(gaps: Gaps, most: int) -> Limit:
    """Return a limit on written words: marks count for nothing, and *don't* is one."""
    ends, count, is_counted = [], 0, False
    for number, is_mark in enumerate(gaps.is_mark):
        is_counted &= gaps.bonds[number] is Bond.WORD
        count += not (is_mark or is_counted)
        is_counted |= not is_mark
        ends.append(count)
    return Limit(most, [0, *ends[:-1]], ends)


def limited_cuts(gaps: Gaps, limits: Sequence[Limit], start: int, end: int) -> list[int]:
    """Return where to cut the words from `start` to `end`. Only one word alone exceeds a limit."""
    if _fits(limits, start, end):
        return []
    weakness = _weakness(gaps)
    weakness[[start, end]] = 0
    cut_costs = _CUT + weakness + _damage(gaps, limits)
    scales = [(limit.most, np.array(limit.starts), limit.ends) for limit in limits]
    # For each gap: the cost of the best pieces up to it, and where the last of them starts.
    best, previous = np.full(end + 1, inf), [start] * (end + 1)
    best[start], first = 0.0, start
    for gap in range(start + 1, end + 1):
        while first < gap - 1 and not _fits(limits, first, gap):
            first += 1
        shares = [(ends[gap - 1] - starts[first:gap]) / most for most, starts, ends in scales]
        unused = 1 - np.minimum(np.maximum.reduce(shares), 1)
        costs = best[first:gap] + _SHORT_PIECE * unused**2
        strongest = np.minimum.accumulate(weakness[gap - 1 : first : -1])[::-1]
        edges = np.maximum(weakness[first : gap - 1], weakness[gap])
        costs[:-1] += _SKIPPED_BOUNDARY * np.maximum(edges - strongest, 0)
        previous[gap] = first + int(costs.argmin())
        best[gap] = costs.min() + cut_costs[gap]
    cuts = [previous[end]]
    while cuts[-1] > start:
        cuts.append(previous[cuts[-1]])
    return cuts[-2::-1]


def _fits(limits: Sequence[Limit], start: int, end: int) -> bool:
    return all(limit.ends[end - 1] - limit.starts[start] <= limit.most for limit in limits)


def _weakness(gaps: Gaps) -> Floats:
    """Return how poor a boundary each gap is, whatever the limit."""
    depths = np.zeros(len(gaps.bonds))
    for phrase in gaps.root.phrases():
        depths[phrase.start + 1 : phrase.end] += len(phrase.children) > 1
    weakness = _DEPTH * np.log2(np.maximum(depths, 1)) + _INSIDE_CLAUSE
    weakness[clause_cuts(gaps)] -= _INSIDE_CLAUSE
    for gap in range(1, len(gaps.words)):
        is_marked = any(gaps.is_mark[gap - 1 : gap + 1]) or gaps.bonds[gap + 1] is Bond.CONJUNCTION
        if gaps.bonds[gap] or not is_marked:
            weakness[gap] += _UNMARKED + _FLAT * bool(gaps.bonds[gap] or _is_flat(gaps, gap))
    return weakness


def _damage(gaps: Gaps, limits: Sequence[Limit]) -> Floats:
    """Return the cost of the bond and of the fitting phrases that a cut at each gap would break."""
    broken = np.zeros(len(gaps.bonds))
    for phrase in gaps.root.phrases():
        broken[phrase.start + 1 : phrase.end] += _fits(limits, phrase.start, phrase.end)
    for gap in range(1, len(gaps.words)):
        broken[gap] += broken[gap] > 0 and _is_flat(gaps, gap)  # The smallest phrases count twice.
    return _BROKEN_PHRASE * broken + [_BONDS[bond] for bond in gaps.bonds]


def _is_flat(gaps: Gaps, gap: int) -> bool:
    """Whether the two words are children of one phrase, other than a comma and a conjunction."""
    is_joint = gaps.is_mark[gap - 1] and gaps.bonds[gap + 1] is Bond.CONJUNCTION
    return gaps.words[gap].sibling(-1) is gaps.words[gap - 1] and not is_joint
