"""What the columns of a stimulus table are for, by their names and contents."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ...errors import InputError
from ...io.tables import cell_text, plain_name

Names = str | Sequence[str] | None

_NUMBER = r"( ?(id|no|nr|num|number|idx|index|pos|position|order))"
_LABEL = rf"({_NUMBER}| ?(name|label|type|code))?"
#: What a column's name says its cells hold. The first match counts, and `text` leaves it open.
_TEXTS = {
    "sentence": re.compile(r"(\w+ )?(sentences?|sent|stimulus|stimuli|stim|passage)( text)?"),
    "word": re.compile(r"(words?|tokens?)( text| form)?"),
    "region": re.compile(r"(regions?|segments?|chunks?|phrases?)( text| content)?"),
    "text": re.compile(r"(\w+ )?(texts?|contents?)"),
}
#: A row's regions may also lie side by side.
WIDE = re.compile(r"(region|reg|r|segment|seg) ?\d+")
CONDITION = re.compile(rf"(condition|cond){_LABEL}")
REGION = re.compile(rf"(region|segment|chunk|roi){_LABEL}")
#: Rows belong together while these stay the same, and these rise.
GROUP = re.compile(
    r"(item|condition|cond|sentence|sent|stimulus|stim|trial|story|passage|list|set|version|"
    rf"experiment|exp|suite|subject|subj|participant){_LABEL}|id|text{_NUMBER}"
)
POSITION = re.compile(rf"(region|segment|chunk|word|token){_NUMBER}?|zone|position|pos|order")
#: These say that a row is part of a sentence.
PART = re.compile(rf"{REGION.pattern}|(word|token){_NUMBER}|zone|position")


def text_kind(name: object) -> str | None:
    return next((kind for kind, names in _TEXTS.items() if names.fullmatch(plain_name(name))), None)


def is_text_name(name: str) -> bool:
    return bool(text_kind(name) or WIDE.fullmatch(plain_name(name)))


def matching(frame: pd.DataFrame, names: re.Pattern[str]) -> list[str]:
    return [name for name in frame if names.fullmatch(plain_name(name))]


def find(frame: pd.DataFrame, wanted: Names) -> list[str]:
    """The columns that the user named, in any letter case."""
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted or ():
        alike = [own for own in frame if plain_name(own) == plain_name(name)]
        if name not in frame and len(alike) != 1:
            raise InputError(f"The table has no column {name!r}. Its columns: {_listed(frame)}.")
        found.append(name if name in frame else alike[0])
    return found


def texts(frame: pd.DataFrame, name: str) -> list[str]:
    return list(map(cell_text, frame[name]))


def labels(frame: pd.DataFrame, name: str, *, fill: bool = True) -> list[str]:
    """The values for comparing. With `fill` a label holds until the next, as in merged cells."""
    found = [""]
    for text in texts(frame, name):
        label = unicodedata.normalize("NFKC", text).casefold().removesuffix(".0")
        found.append(label or (found[-1] if fill else ""))
    return found[1:]


def free_name(frame: pd.DataFrame, name: str) -> str:
    """A name for a new column that leaves the user's alone."""
    while name in map(str.casefold, map(str, frame)):
        name = f"rnng_{name}"
    return name


def numbers(frame: pd.DataFrame, name: str) -> list[float] | None:
    """The column's values, if every one is a number or numbered like `R2`."""
    found = [re.fullmatch(r"[A-Za-z]?(-?\d+(\.\d+)?)", text) for text in texts(frame, name)]
    return [float(match[1]) for match in found if match] if all(found) else None


def find_text(frame: pd.DataFrame) -> list[str]:
    """The column that holds the stimuli, or one for each region."""
    if wide := _regions_side_by_side(frame):
        return wide
    named = [name for name in frame if text_kind(name) and numbers(frame, name) is None]
    filled = [name for name in named if any(texts(frame, name))] or named
    # Labels do not become the text because its column is empty.
    kept = [name for name in filled if not _is_label(frame, name, named)]
    named = kept or [name for name in named if name not in filled] or filled
    if len(named) == 2:
        # A table of words or regions may repeat the whole sentence in every row.
        named = [a for a, b in (named, named[::-1]) if _spells_out(frame, a, b)][:1] or named
    if len(named) == 1:
        return named
    problem = f"could be in any of {_listed(named)}" if named else f"is in none of {_listed(frame)}"
    raise InputError(
        f"By the columns' names, the text {problem}. Name its column with --column, "
        "and repeat that for several."
    )


def _regions_side_by_side(frame: pd.DataFrame) -> list[str]:
    parts = {name: re.split(r" ?(\d+)", plain_name(name)) for name in matching(frame, WIDE)}
    worded = [name for name in parts if numbers(frame, name) is None]
    if len(worded) < 2:
        return []
    # One region may hold a year in every item. But `r1` beside `region1` is a measure.
    stems = {parts[name][0] for name in worded}
    found = [name for name in parts if parts[name][0] in stems]
    return sorted(found, key=lambda name: int(parts[name][1])) if len(stems) == 1 else found


def _is_label(frame: pd.DataFrame, name: str, others: Sequence[str]) -> bool:
    if plain_name(name) in ("region", "segment", "chunk"):
        return any(
            text_kind(other) in ("word", "text")
            or " " in plain_name(other)
            or not any(texts(frame, other))
            for other in others
            if any(texts(frame, other)) or _is_bare(other)
        )
    return text_kind(name) == "sentence" and not any(" " in text for text in texts(frame, name))


def _is_bare(name: str) -> bool:
    """`text` and `region text` are meant for the stimuli, where `comment text` may stay empty."""
    return " " not in plain_name(name) or text_kind(name) != "text"


def _spells_out(frame: pd.DataFrame, parts: str, whole: str) -> bool:
    for sentence, rows in groupby(
        zip(texts(frame, whole), texts(frame, parts)), lambda row: row[0]
    ):
        letters = "".join(part for _, part in rows)
        if "".join(letters.split()).replace("".join(sentence.split()), ""):
            return False
    return True


def _listed(names: Sequence[str] | pd.DataFrame) -> str:
    return ", ".join(map(repr, names))
