"""From the lines of a text file to paragraphs and chunks, without holding the whole file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


#: A paragraph of more characters is cut after the next line that ends like a sentence,
#: and one of ten times as many after any line.
LONG_PARAGRAPH = 20_000


def read_texts(lines: Iterable[str], *, by_line: bool) -> Iterator[str]:
    return (text for _, text in numbered_texts(lines, by_line=by_line))


def numbered_texts(lines: Iterable[str], *, by_line: bool) -> Iterator[tuple[int, str]]:
    """Each paragraph or each line that is not blank, after the number of its first line."""
    pieces = enumerate(lines, 1) if by_line else _paragraphs(lines)
    return ((number, text.strip()) for number, text in pieces if text.strip())


def in_chunks(
    items: Iterable[Item], words: int, text_of: Callable[[Item], str] = str
) -> Iterator[list[Item]]:
    """Runs of items that have at least so many words, but for the last."""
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
    """The text on one line, for a picture. XML cannot hold control characters."""
    return "".join(own if own.isprintable() else "\ufffd" for own in " ".join(text.split()))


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
