"""Where punctuation ends a sentence.

The rules work on a plain list of words, between two breaks of the layout. They stop only at a word
that ends in terminal punctuation and look a fixed distance around it, so their time is linear.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import filterfalse

from .languages import TERMINALS, Conventions

_TERMINAL_SET = frozenset(TERMINALS)
_QUOTES = "\"'`“”‘’„‚«»‹›"
_is_emoticon = re.compile(
    r"[:;=]-?[()DPp]+|<3|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]+"
).fullmatch
_ITEM_LABEL = re.compile(r"\d{1,3}(\.\d{1,2}){0,4}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5}")
_DOTTED_LETTERS = re.compile(r"([^\W\d]{1,2}\.)+[^\W\d]{1,2}")
# How many words to search for a sentence's first letter, or for the verb of `"Go!" Ann said`.
_LOOKAHEAD = 5
# A tokenizer that leaves the full stop on a word this short takes it for an abbreviation.
_LONGEST_ABBREVIATION = 6
# Where a language's abbreviations are not listed, a word this short may be one.
_LONGEST_UNLISTED = 4


class Paragraph:
    """Words, each with whether whitespace follows it, that only punctuation can divide."""

    def __init__(self, words: list[str], spaced: list[int], language: Conventions) -> None:
        self.words = words
        self.spaced = spaced
        self.language = language
        self.start = 0  # Of the current sentence.
        self._open_quotes: set[str] = set()
        self._quotes_read = 0

    def boundaries(self) -> Iterator[int]:
        """Yield the position of the first word of each sentence but the first."""
        words = self.words
        end = 0
        for stop in [position for position, word in enumerate(words) if word[-1] in _TERMINAL_SET]:
            if stop < end:
                continue
            end = stop + 1
            while end < len(words) and self._trails(end):
                end += 1
            if end < len(words) and self._ends_sentence(stop, end):
                self.start = end
                yield end

    def _trails(self, position: int) -> bool:
        """Whether a word after terminal punctuation still belongs with that punctuation."""
        word = self.words[position]
        if word.isalnum():
            return False
        if not word.strip(_QUOTES):
            return self._closes_quote(position)
        return (
            not word.strip(TERMINALS + _QUOTES + ")]")
            or unicodedata.category(word[0]) == "Pe"  # A closing bracket of any script.
            or bool(_is_emoticon(word))
        )

    def _closes_quote(self, position: int) -> bool:
        # Spacing is the best evidence: “ opens in English and closes in German.
        if position + 1 == len(self.words):
            return True
        if self.spaced[position - 1] != self.spaced[position]:
            return bool(self.spaced[position])
        quote = self.words[position]
        if quote not in ('"', "'"):
            return quote[0] in "”’»›'\""
        if not self.spaced[position] and not self.words[position + 1][0].isalnum():
            return True
        # Text that came as a list of words has no telling spaces, so pair the quotes up.
        for earlier in range(self._quotes_read, position):
            word = self.words[earlier]
            if word == '"' or (word == "'" and not self._is_possessive(earlier)):
                self._open_quotes ^= {word}
        self._quotes_read = position
        return quote in self._open_quotes

    def _is_possessive(self, position: int) -> bool:
        follows_plural = position > 0 and self.words[position - 1].endswith("s")
        return follows_plural and "'" not in self._open_quotes

    def _first_word(self, position: int) -> int:
        """Skip opening quotes, brackets and dashes."""
        for later in range(position, min(position + _LOOKAHEAD, len(self.words))):
            if self.words[later][0].isalnum():
                return later
        return position

    def _ends_sentence(self, stop: int, end: int) -> bool:
        """Whether the punctuation in `words[stop:end]` ends the current sentence."""
        words = self.words
        if words[end][0] in ",;:，、；：":
            return False
        stem = words[stop].rstrip(TERMINALS)
        ending = "".join(filterfalse(_is_emoticon, words[stop:end]))[len(stem) :]
        if not stem and stop == self.start:
            return False
        first = self._first_word(end)
        following = words[first]
        is_enclosed = ending[-1] not in _TERMINAL_SET

        if ending[0] not in ".!?…":
            # Other scripts keep their marks for this one use. Japanese quotes go on with と.
            return not (is_enclosed and following.startswith(("と", "って")))
        if not self.spaced[end - 1] and following[0].isascii():
            # A forgotten space, as in `left.Ann`, and not a name such as `Java.Net`.
            is_name = (stem or words[stop - 1])[0].isupper() and ending in (".", "!")
            is_start = following in self.language.openers or (following.istitle() and not is_name)
            if not is_start or ending[0] == "…" or ".." in ending:
                return False
        if "?" in ending or "!" in ending:
            if following[0].islower():
                return self._is_lower_case() or (not is_enclosed and self._is_clause(stop))
            if ending[-1] in ")]" and words[self.start] not in ("(", "["):
                return following in self.language.openers
            return not (is_enclosed and first == end and self._names_speaker(first))
        if "…" in ending or ending.startswith(".."):
            # A pause as often as an end, and `I` has its capital either way.
            has_no_case = unicodedata.category(following[0]) == "Lo"
            return (following[0].isupper() and following != "I") or has_no_case
        if is_enclosed:
            return not following[0].islower() or self._is_lower_case()
        return self._is_full_stop(stop, stem, first)

    def _is_full_stop(self, stop: int, stem: str, first: int) -> bool:
        """Whether a lone period ends a sentence. `stem` is the rest of its token, if any."""
        position = stop if stem else stop - 1
        word, following = stem or self.words[position], self.words[first]
        previous = self.words[position - 1] if position > self.start else ""
        lower = word.lower()

        starts_list = previous == ":" and word in ("1", "a")
        if starts_list or (not previous and _ITEM_LABEL.fullmatch(word)):
            return False
        if lower in self.language.prefixes or word == "v":
            return False
        if lower in self.language.number_prefixes and any(map(str.isdigit, following[:2])):
            return False
        if (
            lower == "i"
            and "I" in self.language.openers
            and not previous.istitle()
            and not following.endswith(".")
        ):
            return True
        if lower == "etc":
            return following[0].isupper()
        if word.isdecimal():
            is_abbreviation = self.language.has_ordinals and len(word) <= 2
        else:
            is_abbreviation = (
                0 < len(stem) <= _LONGEST_ABBREVIATION
                or word in self.language.known_abbreviations
                or lower in self.language.abbreviations
                or (len(word) == 1 and word.isupper() and previous != "°")
                or _DOTTED_LETTERS.fullmatch(word) is not None
                or self._seems_abbreviated(word, following)
            )
        return following in self.language.openers if is_abbreviation else True

    def _seems_abbreviated(self, word: str, following: str) -> bool:
        """Whether a short word has a small letter after it, in a text that uses capitals."""
        is_short = word.isalpha() and len(word) <= _LONGEST_UNLISTED
        goes_on = following[0].islower() and not self._is_lower_case()
        return is_short and goes_on and not self.language.knows_abbreviations

    def _is_lower_case(self) -> bool:
        """Whether the sentence began without a capital, so that the next one may too."""
        return self.words[self._first_word(self.start)][0].islower()

    def _is_clause(self, stop: int) -> bool:
        """Whether `?` or `!` follows a plain word, and not a name or a cry: `Yahoo!`, `Oh!`."""
        return stop > 0 and self.words[stop - 1].islower()

    def _names_speaker(self, position: int) -> bool:
        """Whether the words after a quotation are like `Mrs. Lee asked` or `I said`."""
        if self.words[position] in self.language.openers and self.words[position] != "I":
            return False
        for word in self.words[position : position + _LOOKAHEAD]:
            if not word[0].isupper():
                return word in self.language.speech_verbs
        return False
