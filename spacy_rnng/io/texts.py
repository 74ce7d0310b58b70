"""From the lines of a text file to paragraphs and chunks, without holding the whole file."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import TypeVar

Item = TypeVar("Item")


#: A paragraph of more characters is cut after the next line that ends like a sentence,
#: and one of ten times as many after any line.
LONG_PARAGRAPH = 20_000
#: Persian and Sinhala words and joined emoji need these two.
_JOINERS = "\u200c\u200d"


class LineBreaks(StrEnum):
    """Whether a single line break ends a sentence. A blank line always does."""

    auto = "auto"
    always = "always"
    never = "never"


def read_texts(lines: Iterable[str], *, by_line: bool) -> Iterator[str]:
    """Yield each paragraph, or each line that is not blank."""
    return (text for _, text in numbered_texts(lines, by_line=by_line))


def numbered_texts(lines: Iterable[str], *, by_line: bool) -> Iterator[tuple[int, str]]:
    """Yield what `read_texts` does, each after the number of its first line."""
    pieces = enumerate(lines, 1) if by_line else _paragraphs(lines)
    return ((number, text.strip()) for number, text in pieces if text.strip())


def in_chunks(
    items: Iterable[Item], words: int, text_of: Callable[[Item], str] = str
) -> Iterator[list[Item]]:
    """Yield runs of items that have at least so many words, but for the last."""
    held: list[Item] = []
    size = 0
    for item in items:
        held.append(item)
        text = text_of(item)
        # Chinese has no spaces, and no English text has words this long on average.
        size += max(len(text.split()), len(text) // 20)
        if size >= words:
            yield held
            held, size = [], 0
    if held:
        yield held


def printable(text: str) -> str:
    """Return the text on one line, for a picture. XML cannot hold control characters."""
    line = " ".join(text.split())
    # Marks of direction and zero-width spaces show nothing.
    signs = (sign for sign in line if sign in _JOINERS or unicodedata.category(sign) != "Cf")
    return "".join(sign if sign.isprintable() or sign in _JOINERS else "\ufffd" for sign in signs)


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    size, first = 0, 1
    for number, line in enumerate(lines, 1):
        held.append(line)
        size += len(line)
        limit = LONG_PARAGRAPH if line.rstrip().endswith((".", "!", "?")) else 10 * LONG_PARAGRAPH
        if line.isspace() or size > limit:
            yield first, "".join(held)
            held, size, first = [], 0, number + 1
    yield first, "".join(held)
