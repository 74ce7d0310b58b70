"""The readings of a phrase: one for each way to pick a conjunct of each coordination in it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...errors import InputError
from ..linked import Node
from .coordination import NAMES, NEITHER, Conjunct, conjuncts, has_but
from .function_words import is_negation, said, words_of

#: Each coordination multiplies the readings.
MAX_READINGS = 1000
_BOTH = f"both either sowohl entweder {NEITHER}"
_AND = "and und et y e och en и dan"
#: Their object holds only of the conjuncts together.
_BETWEEN = "between among zwischen entre tra fra tussen mellan между antara"
#: With these, *and* is a part of one number: *two and a half*.
_NUMBER_PARTS = f"half third quarter hundred thousand {_BETWEEN}"


class Word(NamedTuple):
    """A word of a reading."""

    number: int
    has_space_before: bool


def readings(root: Node, words: Sequence[Word]) -> list[list[Word]]:
    """Return these words of a tree once for each way to pick one conjunct of each coordination."""
    found = [list(words)]
    leaves = words_of(root)
    negation = next((number for number, _ in words if is_negation(leaves[number])), root.end)
    for phrase in sorted(root.phrases(), key=lambda phrase: phrase.number):
        parts = conjuncts(phrase)
        if not parts or not _distributes(phrase, parts, negation):
            continue
        start, end = _start(parts[0]), parts[-1].nodes[-1].end
        if start < words[0].number or end > words[-1].number + 1:
            continue
        choices = [part for part in parts if not part.is_negated]
        found = [new for reading in found for new in _choose(reading, start, end, choices)]
        if len(found) > MAX_READINGS:
            raise InputError(f"This has over {MAX_READINGS:,} readings. Expand a smaller phrase.")
    unpaired = _unpaired_quotes(words, leaves)
    return [_without(reading, _unpaired_quotes(reading, leaves) - unpaired) for reading in found]


def _unpaired_quotes(words: Sequence[Word], leaves: Sequence[Node]) -> set[int]:
    """Return the numbers of the quotation marks that have no partner among the words."""
    unpaired: list[int] = []
    for number, _ in words:
        if leaves[number].is_a("''") and unpaired and leaves[unpaired[-1]].is_a("``"):
            unpaired.pop()
        elif leaves[number].is_a("`` ''"):
            unpaired.append(number)
    return set(unpaired)


def _without(words: list[Word], marks: set[int]) -> list[Word]:
    """Return the words without the marks. The space before a mark goes to the next word."""
    return [
        Word(word.number, word.has_space_before or (last.number in marks and last.has_space_before))
        for last, word in pairwise([words[0], *words])
        if word.number not in marks
    ]


def _distributes(phrase: Node, parts: list[Conjunct], negation: int) -> bool:
    """Whether each conjunct can stand for the whole. `negation` is the place of the first *not*."""
    first, last = parts[0].nodes[0], parts[-1].nodes[-1]
    joint = phrase.children[first.place : last.place]
    is_name = first.is_a(NAMES) and any(node.says("&") for node in joint)
    # In *I do not want tea but coffee*, the negation is not shared.
    follows_negation = negation < _start(parts[0])
    is_correction = has_but(joint) and follows_negation
    is_cut_off = said(parts[0].nodes[-1]).endswith("-")  # *pre- and post-war*
    is_collective = phrase.is_a("QP") and any(node.says(_NUMBER_PARTS) for node in phrase.children)
    is_collective |= any(node.sibling(-1).says(_BETWEEN) for node in (phrase, phrase.parent))
    is_collective |= len(joint) == 2 and first.word == last.word != ""  # *more and more*
    is_collective |= follows_negation and any(n.says(_AND) for n in joint) and _is_denied(phrase)
    are_all_negated = all(part.is_negated for part in parts)
    return not (is_name or is_correction or is_cut_off or is_collective or are_all_negated)


def _is_denied(phrase: Node) -> bool:
    """Whether a negation in its own clause stands before and over it: *not [drink and drive]*."""
    while phrase.parent is not phrase and not phrase.is_a("S SBAR"):
        if any(map(is_negation, phrase.parent.children[: phrase.place])):
            return True
        phrase = phrase.parent
    return False


def _start(part: Conjunct) -> int:
    """Return where a coordination starts, with any *both*, *not* or *not only* before it."""
    first = part.nodes[0]
    before = first.parent.children[: first.place]
    if not before and part.is_negated and first.parent.sibling(-1).says("not"):
        return first.start - 1
    if before and (before[-1].says(_BOTH) or is_negation(before[-1])):
        return before[-1].start
    for count in (1, 2):
        if before and " ".join(map(said, before[-count:])) in ("not only", "not just"):
            return before[-count].start
    return first.start


def _choose(reading: list[Word], start: int, end: int, parts: list[Conjunct]) -> list[list[Word]]:
    """Return the reading with each conjunct in place of the words from `start` to `end`."""
    inside = [word for word in reading if start <= word.number < end]
    if not inside:
        return [reading]  # They are in a conjunct that this reading has left out.
    place = reading.index(inside[0])
    found = []
    for part in parts:
        adverbs = (node for node in part.adverbs if said(node) != "also")
        left, right = next(adverbs, part.nodes[0]).start, part.nodes[-1].end
        first, *rest = (word for word in inside if left <= word.number < right)
        first = first._replace(has_space_before=inside[0].has_space_before)
        found.append([*reading[:place], first, *rest, *reading[place + len(inside) :]])
    return found
