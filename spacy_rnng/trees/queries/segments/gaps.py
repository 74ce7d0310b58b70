"""The gaps between a sentence's words, and what holds the words on their two sides together."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import regex

from ...dependencies.stanford_heads import is_auxiliary
from ...linked import WH_PHRASES, Node, link
from ...spacing import spaces_before
from ...tree import Tree
from ...words import is_punctuation
from ..function_words import CONJUNCTIONS, MARKS, is_negation, words_of

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]")
#: Text runs on after these without a space, and may still be cut there.
_BREAKING_MARKS = regex.compile(r"--+|\.\.\.+|[,;!?，；：！？、。]+")
#: They lean on the phrase that they open, or on the one that they close.
_FUNCTION_TAGS = "IN TO DT PDT PRP$ WDT WP$ WRB MD POS ADP AUX DET PART SCONJ"


class Bond(IntEnum):
    """How firmly two neighbouring words belong together, whatever their phrases."""

    NONE = 0
    #: A preposition, an article, an auxiliary or a subject pronoun, and what it leans on.
    FUNCTION_WORD = 1
    #: A conjunction or a relative pronoun, and its clause.
    CONJUNCTION = 2
    #: The parts of one written word, its punctuation too.
    WORD = 3


class Gaps:
    """A tree with the spacing of its text. Gap `n` lies before word `n`."""

    def __init__(self, tree: Tree, typed_spaces: Sequence[bool]) -> None:
        """typed_spaces: for each word, whether whitespace comes before it."""
        self.root = link(tree)
        self.words = words_of(self.root)
        self.is_mark = [
            word.is_a(MARKS) or (is_punctuation(word.word, word.label) and not word.is_a("POS"))
            for word in self.words
        ]
        # A hyphen that is tagged as a dash joins no words.
        texts = ["--" if word.is_a(":") and word.says("-") else word.word for word in self.words]
        self._spaces = [*spaces_before(texts, typed_spaces), True]
        self._opens = list(map(self._is_opening, range(len(texts))))
        #: For each gap, the two at the sentence's edges too.
        self.bonds = [Bond.NONE, *(self._bond(*pair) for pair in pairwise(self.words)), Bond.NONE]

    def leans_back(self, gap: int) -> bool:
        """Whether the word after the gap closes what stands before it, as a comma does."""
        if not self.bonds[gap] or self._opens[gap - 1]:
            return False
        if self.is_mark[gap]:
            return not self._opens[gap]
        return self._is_joined(gap) or _is_trailing(self.words[gap])

    def _is_opening(self, number: int) -> bool:
        """Whether it is a mark that goes with the next word, such as a bullet or a bracket."""
        word, before, after = self.words[number], *self._spaces[number : number + 2]
        if not self.is_mark[number]:
            return False
        if word.is_a("LS") or all(self.is_mark[earlier] for earlier in range(number)):
            return True
        if before != after:
            return before and not _BREAKING_MARKS.fullmatch(word.word)
        if word.says("\" '") and not word.is_a("`` ''"):
            return sum(other.word == word.word for other in self.words[:number]) % 2 == 0
        return word.is_a("``") or word.says("¿ ¡") or unicodedata.category(word.word[0]) == "Ps"

    def _is_joined(self, gap: int) -> bool:
        """Whether the gap lies inside a word of a script that has spaces between its words."""
        left, right = self.words[gap - 1].word, self.words[gap].word
        if self._spaces[gap] or self._opens[gap] or _BREAKING_MARKS.fullmatch(left):
            return False
        return not (_UNSPACED.match(left[-1:]) or _UNSPACED.match(right))

    def _bond(self, left: Node, right: Node) -> Bond:
        gap = right.start
        if self._opens[gap - 1] or (self.is_mark[gap] and not self._opens[gap]):
            return Bond.WORD
        if self._is_joined(gap):
            return Bond.WORD
        if _is_trailing(right):
            return Bond.FUNCTION_WORD if self._spaces[gap] else Bond.WORD
        if _introduces(left):
            return Bond.CONJUNCTION
        if left.is_a("PRP") and left.place == 0 and left.parent.precedes("VP"):
            return Bond.FUNCTION_WORD
        if left.sibling(1).is_a("VP") and (is_auxiliary(left) or is_negation(left)):
            return Bond.FUNCTION_WORD
        is_leading = left.is_a(_FUNCTION_TAGS) and not _is_trailing(left)
        return Bond.FUNCTION_WORD if is_leading and left.sibling(1).has_words else Bond.NONE


def _is_trailing(word: Node) -> bool:
    """Whether it is a postposition, an ending or an auxiliary that closes its phrase."""
    if not word.place or not word.is_a(f"{_FUNCTION_TAGS} CCONJ"):
        return False
    if word.is_a("AUX PART") and word.sibling(-1).is_a("VERB"):
        return True
    while word.is_a(f"{_FUNCTION_TAGS} {MARKS} CCONJ"):
        word = word.sibling(1)
    return not word.has_words


def _introduces(word: Node) -> bool:
    """Whether it is a conjunction or a relative pronoun, or ends one such as *in which*."""
    node = word
    while node.parent is not node and node.parent.end == word.end:
        node = node.parent
    if node.is_a(CONJUNCTIONS) or word.parent.is_a("CONJP"):
        return True
    return node.parent.is_a("SBAR SBARQ") and (node.is_a(WH_PHRASES) or node is word)
