"""Test suites in the JSON format of SyntaxGym (Gauthier et al. 2020; Hu et al. 2020)."""

from __future__ import annotations

import json
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from ...errors import InputError
from ...io.sources import read_lines
from ...io.tables import cell_text, is_text
from ..surprisal.passages import Watch, Word, are_scored, read_passages
from .accuracy import Outcomes, Report, report
from .formulas import Formula, Region

SUFFIXES = (".json",)
#: From the surprisals of a region's tokens to its value. An empty region's is 0.
METRICS: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "max": max,
    "min": min,
    "range": lambda values: max(values) - min(values),
}

#: For each condition, its regions' texts by their numbers and in order.
Item = dict[str, dict[str, str]]


class Suite(NamedTuple):
    name: str
    metric: str
    predictions: list[Formula]
    items: list[Item]


def read_suites(paths: Iterable[Path], *, skip: Sequence[str], encoding: str) -> list[Suite]:
    """Return the suites in these files, but for those named in `skip`."""
    suites: dict[str, Suite] = {}
    for path in paths:
        text = "".join(read_lines(path, encoding=encoding))
        try:
            suite = _suite(json.loads(text), path.stem)
        except KeyError as error:
            raise InputError(f"{path} is no SyntaxGym suite: it lacks {error}.") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is no SyntaxGym suite: {error}.") from None
        if suites.setdefault(suite.name, suite) is not suite:
            raise InputError(f"{path}: another suite is also named {suite.name!r}.")
    if unknown := set(skip) - set(suites):
        raise InputError(f"There is no suite {min(unknown)!r} to skip.")
    if not set(suites) - set(skip):
        raise InputError("No suite is left to run.")
    return [suite for name, suite in suites.items() if name not in skip]


def run_suites(nlp: Language, suites: Sequence[Suite], watch: Watch) -> Report:
    """Return how many items pass, which they do if all their suite's predictions hold."""
    conditions = [regions for suite in suites for item in suite.items for regions in item.values()]
    passages = read_passages(nlp, [list(regions.values()) for regions in conditions], watch=watch)
    words = [word for regions in passages for word in chain(*regions)]
    lm_alone = grammar_alone = None
    if any(word.lm_surprisals for word in words):
        lm_alone = _outcomes(suites, passages, lambda word: word.lm_surprisals)
    if any(word.lm_entropy is not None and word.measures for word in words):
        grammar_alone = _outcomes(
            suites, passages, lambda word: [token.grammar_surprisal for token in word.measures]
        )
    return report(
        _outcomes(suites, passages, lambda word: word.surprisals), lm_alone, grammar_alone
    )


def _outcomes(
    suites: Sequence[Suite],
    passages: Iterable[list[list[Word]]],
    surprisals_of: Callable[[Word], list[float]],
) -> Outcomes:
    """Return whether each item passes. `passages` has each condition's words, by region."""
    outcomes: dict[str, list[bool | None]] = {suite.name: [] for suite in suites}
    remaining = iter(passages)
    for suite in suites:
        for item in suite.items:
            values: dict[Region, float] = {}
            is_scored = True
            for condition, regions in item.items():
                for number, words in zip(regions, next(remaining)):
                    is_scored &= are_scored(words)
                    bits = list(chain(*map(surprisals_of, words)))
                    values[number, condition] = METRICS[suite.metric](bits) if bits else 0.0
                values["*", condition] = math.fsum(values[number, condition] for number in regions)
            holds = all(test.holds(values) for test in suite.predictions)
            outcomes[suite.name].append(holds if is_scored else None)
    return outcomes


def _suite(data: Any, default_name: str) -> Suite:
    meta = data.get("meta", {})
    metric = meta.get("metric", "sum")
    if not isinstance(metric, str) or metric not in METRICS:
        raise InputError(f"Unknown metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    predictions = [
        Formula(entry if isinstance(entry, str) else entry["formula"])
        for entry in data["predictions"]
    ]
    items = [_item(item["conditions"]) for item in data["items"]]
    if not predictions or not items:
        raise InputError("A suite needs a prediction and an item.")
    for place, item in enumerate(items, 1):
        for number, condition in chain(*(formula.regions for formula in predictions)):
            if condition not in item or number not in ("*", *item[condition]):
                raise InputError(
                    f"Item {place} has no region {number} in the condition {condition!r}."
                )
    return Suite(str(meta.get("name") or default_name), metric, predictions, items)


def _item(conditions: Any) -> Item:
    item = {str(entry["condition_name"]): _regions(entry["regions"]) for entry in conditions}
    if len(item) < len(conditions):
        raise InputError("Two conditions of one item have the same name.")
    return item


def _regions(regions: Any) -> dict[str, str]:
    texts = {int(region["region_number"]): _content(region["content"]) for region in regions}
    if len(texts) < len(regions):
        raise InputError("Two regions of one condition have the same number.")
    return {str(number): texts[number] for number in sorted(texts)}


def _content(content: object) -> str:
    if not is_text(content):
        raise InputError(f"The content {json.dumps(content)} is no string.")
    return cell_text(content)
