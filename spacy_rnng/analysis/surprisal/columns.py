"""What the columns of a stimulus table are for, by their names and contents."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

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
#: These name a text of several sentences.
STORY = re.compile(
    rf"(story|passage|article|document|doc)({_NUMBER}| ?(name|title))?|text{_NUMBER}"
)
ITEM = re.compile(rf"(item|trial|stimulus|stim){_LABEL}")
#: Rows belong together only while these stay the same.
LABEL = re.compile(
    r"(condition|cond|story|passage|list|set|version|experiment|exp|suite|subject|subj|participant"
    rf"|(sentence|sent)(?= ?(type|code|label|name))){_LABEL}|id|{ITEM.pattern}|{STORY.pattern}"
)
CONTEXT = re.compile(r"((preceding|prior|left) )?context( (text|sentences?))?")
SENTENCE = re.compile(rf"(sentence|sent){_NUMBER}?")
SENTENCE_ID = re.compile(r"(sentence|sent) ?id")
POSITION = re.compile(rf"(region|segment|chunk|word|token){_NUMBER}?|zone")
#: These give places too, but designs also have factors with such names.
VAGUE, ORDER = re.compile("position|pos|order"), re.compile("order")
#: These describe a row, and never tell passages apart.
REMARK = re.compile(r"(note|comment|remark|lemma|gloss|rt|(\w+ )?(tag|pos))s?( \d+)?")
#: These say that a row is part of a sentence.
PLACE = re.compile(rf"{REGION.pattern}|(word|token){_NUMBER}|zone|position")
#: A text that ends a sentence.
END = re.compile(r"[.!?…。！？:]['\"”’)\]]*$")
_YES, _NO = {"1", "true", "yes", "y"}, {"0", "false", "no", "n", ""}


def text_kind(name: object) -> str | None:
    """Return what the cells hold by a column's name: sentence, word, region or any text."""
    return next((kind for kind, names in _TEXTS.items() if names.fullmatch(plain_name(name))), None)


def is_text_name(name: str) -> bool:
    """Return whether a header says that its column holds stimuli."""
    return bool(text_kind(name) or WIDE.fullmatch(plain_name(name)))


def matching(frame: pd.DataFrame, names: re.Pattern[str]) -> list[str]:
    """Return the columns whose plain names match."""
    return [name for name in frame if names.fullmatch(plain_name(name))]


def find(frame: pd.DataFrame, wanted: Names) -> list[str]:
    """Return the columns that the user named, in any letter case."""
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted or ():
        alike = [header for header in frame if plain_name(header) == plain_name(name)]
        if name not in frame and len(alike) != 1:
            raise InputError(f"The table has no column {name!r}. Its columns: {_listed(frame)}.")
        found.append(name if name in frame else alike[0])
    return found


def texts(frame: pd.DataFrame, name: str) -> list[str]:
    """Return a column's cells as trimmed text."""
    return list(map(cell_text, frame[name]))


def has_space(text: str) -> bool:
    """Return whether a text has several words, be it with no-break spaces between them."""
    return len(text.split(maxsplit=1)) > 1


def labels(frame: pd.DataFrame, name: str) -> list[str]:
    """Return a column's values for comparing.

    If no label stands in two neighbouring rows, each holds until the next, as in merged cells.
    """
    values = [
        unicodedata.normalize("NFKC", text).casefold().removesuffix(".0")
        for text in texts(frame, name)
    ]
    if not values[0] or any(a and a == b for a, b in pairwise(values)):
        return values
    for row in range(1, len(values)):
        values[row] = values[row] or values[row - 1]
    return values


def levels(frame: pd.DataFrame, name: str) -> list[str]:
    """Return a column's `labels`, each as it is first written."""
    spellings: dict[str, str] = {}
    return [spellings.setdefault(*pair) for pair in zip(labels(frame, name), texts(frame, name))]


def free_name(frame: pd.DataFrame, name: str) -> str:
    """Return a name for a new column that leaves the user's alone."""
    while name in map(str.casefold, map(str, frame)):
        name = f"rnng_{name}"
    return name


def numbers(frame: pd.DataFrame, name: str) -> list[float] | None:
    """Return the column's values, if all are numbers, or numbered after one letter like `R2`."""
    values = texts(frame, name)
    letter = re.sub(r"(?s)^([A-Za-z]?).*", r"\1", values[0])
    found = [re.fullmatch(rf"{letter}(-?\d+(\.\d+)?(e[-+]?\d+)?)", text) for text in values]
    return [float(match[1]) for match in found if match] if all(found) else None


def sentence_numbers(frame: pd.DataFrame, name: str) -> list[float]:
    """Return each row's sentence, by a column of numbers, names, or flags at their edges."""
    flags = [text.casefold() for text in texts(frame, name)]
    is_set = [flag in _YES for flag in flags]
    # Flags stand side by side only at a sentence of one word. Sentences 0 and 1 are longer runs.
    are_apart = 2 * sum(map(all, pairwise(is_set))) < sum(is_set)
    is_numbered = re.fullmatch(rf"(sentence|sent){_NUMBER}", plain_name(name))
    if set(flags) <= _YES | _NO and are_apart and not is_numbered:
        marks_starts = is_set[0] and not is_set[-1]
        return list(accumulate(map(float, is_set if marks_starts else [False, *is_set[:-1]])))
    runs = enumerate(groupby(labels(frame, name)))
    return numbers(frame, name) or [number for number, (_, run) in runs for _ in run]


def find_text(frame: pd.DataFrame) -> list[str]:
    """Return the column that holds the stimuli, or one for each region."""
    if wide := _regions_side_by_side(frame):
        return wide
    named = [name for name in frame if text_kind(name) and numbers(frame, name) is None]
    filled = [name for name in named if any(texts(frame, name))] or named
    # Labels do not become the text because its column is empty.
    unlike_labels = [name for name in filled if not _is_label(frame, name, named)]
    named = unlike_labels or [name for name in named if name not in filled] or filled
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
    """Return whether `region` names regions, or `sentence` sentences, whose text is elsewhere."""
    if plain_name(name) in ("region", "segment", "chunk"):
        return any(_outranks_region(frame, other) for other in others)
    return text_kind(name) == "sentence" and not any(map(has_space, texts(frame, name)))


def _outranks_region(frame: pd.DataFrame, name: str) -> bool:
    kind, is_qualified = text_kind(name), " " in plain_name(name)
    if any(texts(frame, name)):
        return kind in ("word", "text") or is_qualified
    # An empty `text` or `region text` is meant for the stimuli, but an empty `comment text` is not.
    return not (kind == "text" and is_qualified)


def _spells_out(frame: pd.DataFrame, parts: str, whole: str) -> bool:
    rows = zip(texts(frame, whole), texts(frame, parts))
    for sentence, run in groupby(rows, lambda row: row[0]):
        letters = "".join(part for _, part in run)
        if "".join(letters.split()).replace("".join(sentence.split()), ""):
            return False
    return True


def _listed(names: Sequence[str] | pd.DataFrame) -> str:
    return ", ".join(map(repr, names))
