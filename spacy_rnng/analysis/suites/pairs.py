"""Minimal pairs, such as those of BLiMP (Warstadt et al. 2020): is the good sentence likelier?"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...errors import InputError
from ...io import tables
from ...io.sources import read_lines
from ..surprisal.passages import Watch, parse_texts
from .accuracy import Outcomes, Report, report

SUFFIXES = (".jsonl", *tables.TEXT_SUFFIXES, *tables.EXCEL_SUFFIXES)

#: The good sentence and the bad one.
Pair = tuple[str, str]

_GOOD, _BAD = (
    re.compile(rf"(sentence |sent |sen )?({names})( sentence)?")
    for names in ("good|grammatical|acceptable", "bad|ungrammatical|unacceptable")
)
_SUITE = re.compile("uid|suite|paradigm|phenomenon")


def read_pairs(
    paths: Iterable[Path], *, limit: int | None, encoding: str, quoting: bool
) -> dict[str, list[Pair]]:
    """Return the first `limit` pairs of each suite. A pair that names none is in its file's."""
    suites: dict[str, list[Pair]] = {}
    named_after: dict[str, Path] = {}
    for path in paths:
        records = list(_records(path, encoding, quoting))
        if not records:
            raise InputError(f"{path} holds no pairs.")
        for place, record in records:
            good, bad, suite = (_field(record, names) for names in (_GOOD, _BAD, _SUITE))
            if not good or not bad:
                raise InputError(
                    f"{path}, {place}: a pair needs a sentence_good and a sentence_bad."
                )
            if not suite and (other := named_after.setdefault(path.stem, path)) != path:
                raise InputError(f"{other} and {path} would be one suite. Rename one of them.")
            suites.setdefault(suite or path.stem, []).append((good, bad))
    return {name: pairs[:limit] for name, pairs in suites.items()}


def score_pairs(nlp: Language, suites: Mapping[str, Sequence[Pair]], watch: Watch) -> Report:
    """Return how often the good sentence has the higher `lm_score`. A tie fails."""
    texts = sorted({text for pairs in suites.values() for pair in pairs for text in pair})
    scores, lm_scores, grammar_scores = {}, {}, {}
    for text, doc in zip(texts, parse_texts(nlp, texts, split=True, watch=watch)):
        if (score := doc._.lm_score) is not None:
            scores[text] = score
            if doc[0]._.lm_surprisal is not None:
                lm_scores[text] = -sum(token._.lm_surprisal for token in doc)
            records = [record for _, record in doc._.rnng_records]
            if records and "grammar_score" in records[0]:
                grammar_scores[text] = sum(record["grammar_score"] for record in records)

    def outcomes(by: Mapping[str, float]) -> Outcomes:
        return {
            name: [by[good] > by[bad] if good in by and bad in by else None for good, bad in pairs]
            for name, pairs in suites.items()
        }

    parts = (outcomes(part) if part else None for part in (lm_scores, grammar_scores))
    return report(outcomes(scores), *parts)


def _records(path: Path, encoding: str, quoting: bool) -> Iterator[tuple[str, Any]]:
    def is_name(cell: str) -> bool:
        return bool(_GOOD.fullmatch(tables.plain_name(cell)))

    tables.check_format(path)
    if path.suffix.lower() in tables.EXCEL_SUFFIXES:
        frame = tables.read_excel(path, is_name)
    else:
        lines = list(read_lines(path, encoding=encoding))
        if "".join(lines).lstrip().startswith("{"):
            yield from _json_lines(lines, path)
            return
        frame = tables.read_delimited(lines, str(path), is_name, quoting=quoting)
    if frame is None:
        raise InputError(
            f"{path} is neither JSON lines nor a table with columns named good and bad."
        )
    for name in frame:
        if any(names.fullmatch(tables.plain_name(name)) for names in (_GOOD, _BAD)):
            tables.check_text(frame, name)
    yield from ((f"pair {number}", row) for number, row in enumerate(frame.to_dict("records"), 1))


def _json_lines(lines: Sequence[str], path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield f"line {number}", json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: not one JSON object ({error}).") from None


def _field(record: Any, names: re.Pattern[str]) -> str:
    fields = record.items() if isinstance(record, dict) else ()
    cell = next((cell for name, cell in fields if names.fullmatch(tables.plain_name(name))), "")
    return " ".join(tables.cell_text(cell).split()) if tables.is_text(cell) else ""
