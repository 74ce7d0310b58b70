"""Trees whose branches may cross, as NeGra and TIGER have them, and how they become continuous."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ....errors import InputError
from ...tree import Phrase, Tree
from ..mending import attach_outer_punctuation, is_punctuation

_ROOT = "VROOT"
_HEAD_EDGES = ("HD", "hd")


class _Piece(NamedTuple):
    """A word, or a phrase that is continuous, with the phrases in it in pre-order."""

    start: int
    end: int
    is_head: bool
    phrases: list[Phrase]


@dataclass
class Graph:
    """One sentence. Words and phrases have names, and one without an edge is under the root."""

    #: The file and the line, for messages.
    place: str
    #: Each word's tag and text, in the sentence's order.
    words: dict[str, tuple[str, str]] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)
    #: For a word or a phrase, its parent and its function there.
    edges: dict[str, tuple[str, str]] = field(default_factory=dict)

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: the sentence that starts here {cause}")

    def continuous(self) -> tuple[Tree, bool]:
        """The tree, and whether branches crossed.

        A phrase with gaps keeps the run of children that has its head, or else its longest run.
        The others move up to its parent. Punctuation that hangs from the root makes no gap: it
        joins the lowest phrase around it.
        """
        order = self._top_down()
        tags, words = zip(*self.words.values())
        pieces: defaultdict[str | None, list[_Piece]] = defaultdict(list)
        attached_before = [0]
        for place, name in enumerate(self.words):
            is_loose = self._parent(name) is None and is_punctuation(words[place])
            attached_before.append(attached_before[-1] + (not is_loose))
            pieces[self._parent(name)].append(_Piece(place, place + 1, self._is_head(name), []))
        crosses = False
        for name in reversed(order):
            runs: list[list[_Piece]] = []
            for piece in sorted(pieces.pop(name, ())):
                if not runs or attached_before[runs[-1][-1].end] < attached_before[piece.start]:
                    runs.append([])
                runs[-1].append(piece)
            if not runs:
                continue
            crosses |= len(runs) > 1
            kept = max(runs, key=lambda r: (any(p.is_head for p in r), r[-1].end - r[0].start))
            start, end = kept[0].start, kept[-1].end
            phrases = [Phrase(self._label(name), start, end), *_phrases(kept)]
            raised = [own._replace(is_head=False) for run in runs if run is not kept for own in run]
            pieces[self._parent(name)] += [
                _Piece(start, end, self._is_head(name), phrases),
                *raised,
            ]
        tree = Tree(words, tags, (Phrase(_ROOT, 0, len(words)), *_phrases(sorted(pieces[None]))))
        return attach_outer_punctuation(tree), crosses

    def _top_down(self) -> list[str]:
        """The phrases, each after its parent."""
        if not self.words:
            raise self.error("has no words")
        for child, (parent, _) in self.edges.items():
            if parent not in self.categories:
                raise self.error(f"has no phrase {parent}, but an edge leads to it")
            if child not in self.words and child not in self.categories:
                raise self.error(f"has no node {child}, but an edge leads to it")
        below = defaultdict(list)
        phrases = [name for name, category in self.categories.items() if category != _ROOT]
        for name in phrases:
            below[self._parent(name)].append(name)
        order = below[None]
        for name in order:
            order += below[name]
        if len(order) < len(phrases):
            raise self.error("has phrases that lie under one another in a circle")
        return order

    def _parent(self, name: str) -> str | None:
        parent = self.edges[name][0] if name in self.edges else None
        return None if parent is None or self.categories[parent] == _ROOT else parent

    def _is_head(self, name: str) -> bool:
        return name in self.edges and self.edges[name][1] in _HEAD_EDGES

    def _label(self, name: str) -> str:
        # A hyphen would make a function tag of the second half of TüBa's `R-SIMPX`.
        category = re.sub(r"(?<=\w)-(?=\w)", "_", self.categories[name])
        function = self.edges[name][1].strip("-") if name in self.edges else ""
        return f"{category}-{function}" if function else category


def _phrases(pieces: list[_Piece]) -> list[Phrase]:
    return [phrase for piece in pieces for phrase in piece.phrases]
