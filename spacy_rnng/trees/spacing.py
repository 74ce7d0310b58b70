"""From tokens back to natural text, which is what a pretrained language model must read."""

from __future__ import annotations

import re
from collections.abc import Sequence

_CLOSING = re.compile(r"[.,;:?!)\]}%]+|n't|'(s|re|ve|ll|d|m|t)", re.I)
_OPENING = {"(", "[", "{"}
#: What the Penn style cuts in two.
_FUSED = {("gon", "na"), ("wan", "na"), ("got", "ta"), ("lem", "me"), ("gim", "me")}


def spaces_before(words: Sequence[str], typed: Sequence[bool] | None = None) -> list[bool]:
    """Whether a space comes before each of a sentence's normalised words.

    `typed` says the same of the user's text. It holds, except beside the marks that never take a
    space. Where it has a space everywhere, the text is taken for tokens, and the rest is guessed.
    """
    spaces = [True, *(typed or [True] * len(words))[1:]]
    is_tokenized = all(spaces)
    spaces.append(True)
    open_quotes: set[str] = set()
    for place, word in enumerate(words):
        before = words[place - 1] if place else ""
        if _CLOSING.fullmatch(word) or before in _OPENING or (before.lower(), word) in _FUSED:
            spaces[place] = False
        if not is_tokenized:
            continue
        after = "".join(words[place + 1 : place + 2])
        if word in ("-", "/") and before[-1:].isalnum() and after[:1].isalnum():
            spaces[place] = spaces[place + 1] = False
        elif word in ("$", "#", "£", "€") and after[:1].isdigit():
            spaces[place + 1] = False
        elif word in ('"', "'"):
            is_possessive = word == "'" and before.endswith("s")
            closes = word in open_quotes or is_possessive or before in (".", "?", "!")
            spaces[place if closes else place + 1] = False
            open_quotes = open_quotes - {word} if closes else open_quotes | {word}
    return [True, *spaces[1:-1]]


def with_penn_negation(words: Sequence[str]) -> list[str]:
    """A language model's pieces cut *don't* as `don` `'t`, and the treebank as `do` `n't`."""
    found = list(words)
    for place in range(1, len(found)):
        if found[place] == "'t" and len(found[place - 1]) > 1 and found[place - 1].endswith("n"):
            found[place - 1 : place + 1] = found[place - 1][:-1], "n't"
    return found
