"""A table's `context` column: text that the model reads before a passage, and does not score."""

from __future__ import annotations

import re

from ...errors import InputError
from . import columns
from .joining.seams import END
from .stimuli import Stimuli

_NAMES = re.compile(r"((preceding|prior|left) )?context( (text|sentences?))?")


def find_context(stimuli: Stimuli, wanted: str | None) -> tuple[str | None, str]:
    """The column, if any, and what to tell the user. An empty name says that there is none."""
    frame = stimuli.frame
    if wanted is None:
        names = [name for name in columns.matching(frame, _NAMES) if name != stimuli.text]
    else:
        names = columns.find(frame, wanted) if wanted else []
    if stimuli.text in names:
        raise InputError(f"{stimuli.text!r} cannot be both the text and its context.")
    # `context` is also a common name for a factor, with levels such as `high constraint`.
    texts = [name for name in names if wanted or any(map(_is_text, columns.texts(frame, name)))]
    if len(texts) > 1:
        raise InputError(
            f"The context could be in any of {texts}. Name its column with --context-column."
        )
    if texts:
        return texts[0], f" Each is read after its {texts[0]!r}, which is not scored."
    if names:
        return (
            None,
            f" {names[0]!r} seems to hold labels. To read it as text, pass --context-column.",
        )
    return None, ""


def passage_contexts(stimuli: Stimuli, name: str | None) -> list[str]:
    """A passage's context may stand in each of its rows, or in only one."""
    if name is None:
        return [""] * len(stimuli.passages)
    cells, found = columns.texts(stimuli.frame, name), []
    for rows in stimuli.passages:
        texts = list(dict.fromkeys(filter(None, (cells[row] for row in rows))))
        if len(texts) > 1:
            raise InputError(
                f"The rows of one passage have different contexts: {texts[0][:40]!r} and "
                f"{texts[1][:40]!r}. Tell them apart with --by, or pass --context-column ''."
            )
        found.append("".join(texts))
    return found


def _is_text(cell: str) -> bool:
    return len(cell.split()) >= 3 or (" " in cell and bool(END.search(cell)))
