"""Marks in a stimulus that are not to be read: `*cake*` for the target, `<eos>` for the end."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...errors import InputError

_EDGE = re.compile(r"<(/?s|[be]os|\|endoftext\|)>|\[(CLS|SEP|[BE]OS)\]", re.I)
_MARK = re.compile(r"(?<!\S)\W?([*_@#%^~\[{<]+[^\W\d_]|\|(?!\S))|[^\W\d_]([*|]|[.,!?]\*)")
_PAIRS = ("[]", "{}", "<>", "()")
#: A text may have one stray mark in so many words.
_WORDS_PER_MARK = 200


def check_unmarked(cells: Sequence[str]) -> None:
    marked = [cell for cell in cells if _MARK.search(cell)]
    is_common = _WORDS_PER_MARK * len(marked) > sum(len(cell.split()) for cell in cells)
    if found := (marked if is_common else [cell for cell in cells if _EDGE.search(cell)]):
        raise InputError(
            f"The text looks marked up, as in {found[0][:70]!r}. Name the marker with --marker, "
            "such as --marker '*', or pass --marker '' to score the text as it stands."
        )


def without_marks(cell: str, marker: str) -> str:
    return " ".join(word for word, _ in read_marks([cell], marker)[0])


def read_marks(passage: Sequence[str], marker: str) -> list[list[tuple[str, bool]]]:
    """The words of each region, and whether each is a target.

    A marker without a partner marks the word that it touches, or else the next one.
    """
    parts = list(marker) if marker in _PAIRS else marker.split()
    if not 0 < len(parts) <= 2:
        raise InputError(
            f"marker is {marker!r}. Give one, such as '*', or a pair, as in '<b> </b>'."
        )
    marks = re.compile("|".join(map(re.escape, sorted(parts, key=len, reverse=True))))
    regions = [_EDGE.sub(" ", region).split() for region in passage]
    words = [word for region in regions for word in region]
    # Each marker's word, and whether the word goes on after it.
    found = [
        (number, bool(re.search(r"\w", word[mark.end() :])) or not marks.sub("", word))
        for number, word in enumerate(words)
        for mark in marks.finditer(word)
    ]
    targets: set[int] = set()
    while found:
        first, opens = found.pop(0)
        is_alone = not marks.sub("", words[first])
        if opens and found and (not found[0][1] or not marks.sub("", words[found[0][0]])):
            targets.update(range(first, found.pop(0)[0] + 1))
        else:
            targets.add(first + is_alone)
    flags = (number in targets for number in range(len(words)))
    read = [[(marks.sub("", word), next(flags)) for word in region] for region in regions]
    return [[pair for pair in region if pair[0]] for region in read]


def check_marker(cells: Sequence[str], marker: str) -> None:
    """Text whose only marks are its ends needs no target."""
    bare = [_EDGE.sub(" ", cell) for cell in cells]
    is_used = any(without_marks(cell, marker).split() != cell.split() for cell in bare)
    if not is_used and (bare == list(cells) or any(map(_MARK.search, bare))):
        raise InputError(f"No stimulus has the marker {marker!r}. Check --marker.")
