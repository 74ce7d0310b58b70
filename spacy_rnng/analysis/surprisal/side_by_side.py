"""Tables with several columns of text, which are the regions of a passage or its conditions."""

from __future__ import annotations

import pandas as pd

from ...errors import InputError
from ...io.tables import plain_name
from . import columns
from .joining.seams import read_seams

KINDS = ("regions", "conditions")


def guess_kind(frame: pd.DataFrame, names: list[str], rows: str | None) -> str:
    if all(columns.WIDE.fullmatch(plain_name(name)) for name in names):
        return "regions"
    seams = read_seams(zip(*(columns.texts(frame, name) for name in names)))
    # Where rows are named as regions or words, each column may run down the table.
    has_places = any(
        name not in names and len(set(columns.texts(frame, name))) > 1
        for name in columns.matching(frame, columns.PART)
    )
    if rows == "sentence" and not seams.run_on():
        return "conditions"
    if has_places and rows in ("region", "word") and not seams.run_on():
        return "conditions"
    if not has_places and (seams.run_on() or rows == "region"):
        return "regions"
    raise InputError(
        f"Do {', '.join(map(repr, names))} hold the parts of one passage, or separate passages? "
        "Say so with --side-by-side regions or --side-by-side conditions."
    )


def stacked(frame: pd.DataFrame, names: list[str], label: str) -> tuple[pd.DataFrame, str, str]:
    """A row for each cell, and the new columns: one for its column's name, and one for its text."""
    long = frame.loc[frame.index.repeat(len(names))].reset_index(drop=True)
    long[label := columns.free_name(frame, label)] = names * len(frame)
    cells = frame[names].to_numpy().ravel()
    long[text := columns.free_name(frame, "text")] = ["" if own is None else own for own in cells]
    return long, label, text
