"""How the models see a token: plain punctuation, and case apart from spelling."""

from __future__ import annotations

import unicodedata
from functools import lru_cache

from .tree import unescape

#: Longer tokens are cut to this many characters for the models. They stay whole in the tree.
MAX_TOKEN_LENGTH = 100

_WHOLE_TOKENS = {"``": '"', "''": '"', "`": "'", "–": "--", "---": "--"}
_CHARACTERS = str.maketrans(
    dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‘’‚‛ʼ", "'")
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("—―", "--")
    | {"…": "..."}
)


@lru_cache(maxsize=1 << 16)
def normalise(token: str) -> str:
    """The token with straight quotes, ASCII dashes, real brackets and composed accents."""
    token = token[: 5 * MAX_TOKEN_LENGTH].encode(errors="replace").decode()  # Lone surrogates.
    token = unicodedata.normalize("NFC", token)
    return unescape(_WHOLE_TOKENS.get(token, token)).translate(_CHARACTERS)[:MAX_TOKEN_LENGTH]


def split_case(word: str) -> tuple[str, tuple[bool, ...]]:
    """The word in lower case, and for each of its cased letters whether it was a capital.

    The two determine the word: letters whose case does not map back, like ß, count as caseless.
    """
    letters, capitals = [], []
    for letter in word:
        lower = letter.lower()
        upper = lower.upper()
        if upper != lower and letter in (lower, upper) and upper.lower() == lower == lower[0]:
            capitals.append(letter == upper)
            letter = lower
        letters.append(letter)
    return "".join(letters), tuple(capitals)
