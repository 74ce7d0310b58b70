"""What the text itself says about a place where a passage may end."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

END = re.compile(r"[.!?…。！？:]['\"”’)\]]*$")
_OPENING_MARKS = "'\"“‘([¿¡"


class Seams(NamedTuple):
    """The shares, from 0 to 1, of the seams between pieces of text that have each property."""

    total: int
    #: The sentence goes on across the seam.
    running_on: float
    #: The two sides begin alike or share most words, as two conditions of an item do.
    alike: float
    #: The sides are alike, or the first one ends a sentence.
    fresh: float

    def run_on(self, share: float = 0.5) -> bool:
        return self.running_on >= share and self.alike < 1


def read_seams(passages: Iterable[Sequence[str]]) -> Seams:
    """Each passage is given as its pieces. Text without case or punctuation may say nothing."""
    found = []
    for passage in passages:
        pieces = [piece for piece in passage if piece]
        for before, after in pairwise(pieces):
            is_cased, is_closed = starts_upper(pieces[0]), bool(END.search(pieces[-1]))
            goes_on = (is_cased and starts_lower(after)) or (is_closed and not starts_upper(after))
            has_ended, is_alike = bool(END.search(before)), _are_alike(before, after)
            is_new = has_ended and not (is_cased and starts_lower(after))
            found.append((goes_on and not has_ended, is_alike, is_alike or is_new))
    shares = (sum(own[index] for own in found) / max(len(found), 1) for index in range(3))
    return Seams(len(found), *shares)


def starts_upper(text: str) -> bool:
    return text.lstrip(_OPENING_MARKS)[:1].isupper()


def starts_lower(text: str) -> bool:
    return text.lstrip(_OPENING_MARKS)[:1].islower()


def _are_alike(before: str, after: str) -> bool:
    first, second = (re.findall(r"\w+", text) for text in (before, after))
    if min(len(first), len(second)) < 2:
        return False
    return first[0] == second[0] or 2 * len({*first} & {*second}) > len({*first, *second})
