"""What the columns of a stimulus table are for, by their names and contents."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from ...errors import InputError
from ...io.tables import cell_text, plain_name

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


def text_kind(name: object) -> str | None:
    return next((kind for kind, names in _TEXTS.items() if names.fullmatch(plain_name(name))), None)


def is_text_name(name: str) -> bool:
    return bool(text_kind(name) or WIDE.fullmatch(plain_name(name)))


def matching(frame: pd.DataFrame, names: re.Pattern[str]) -> list[str]:
    return [name for name in frame if names.fullmatch(plain_name(name))]


def find(frame: pd.DataFrame, wanted: str | Sequence[str] | None) -> list[str]:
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


def labels(frame: pd.DataFrame, name: str) -> list[str]:
    """The column's values for comparing. A label holds until the next, as in merged cells."""
    found = [""]
    for text in texts(frame, name):
        found.append(unicodedata.normalize("NFKC", text).casefold().removesuffix(".0") or found[-1])
    return found[1:]


def numbers(frame: pd.DataFrame, name: str) -> list[float] | None:
    """The column's values, if every one is a number or numbered like `R2`."""
    found = [re.fullmatch(r"[A-Za-z]?(-?\d+(\.\d+)?)", text) for text in texts(frame, name)]
    return [float(match[1]) for match in found if match] if all(found) else None


def find_text(frame: pd.DataFrame) -> list[str]:
    """The column that holds the stimuli, or one for each region."""
    if len(wide := [name for name in matching(frame, WIDE) if numbers(frame, name) is None]) > 1:
        return wide
    named = [name for name in frame if text_kind(name) and numbers(frame, name) is None]
    named = [name for name in named if any(texts(frame, name))] or named
    if len(named) > 1:
        named = [name for name in named if not _is_label(frame, name, named)] or named
    if len(named) == 2:
        # A table of words or regions may repeat the whole sentence in every row.
        named = [a for a, b in (named, named[::-1]) if _spells_out(frame, a, b)][:1] or named
    if len(named) == 1:
        return named
    problem = f"could be in any of {_listed(named)}" if named else f"is in none of {_listed(frame)}"
    raise InputError(f"By the columns' names, the text {problem}. Name its column with --column.")


def _is_label(frame: pd.DataFrame, name: str, others: Sequence[str]) -> bool:
    if plain_name(name) in ("region", "segment", "chunk"):
        return any(
            text_kind(other) in ("word", "text") or " " in plain_name(other) for other in others
        )
    return text_kind(name) == "sentence" and not any(" " in text for text in texts(frame, name))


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
