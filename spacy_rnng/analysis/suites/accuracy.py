"""Accuracy by suite, with 95% intervals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import NormalDist, fmean
from typing import NamedTuple

from ...errors import InputError

_Z = NormalDist().inv_cdf(0.975)


class Accuracy(NamedTuple):
    """In percent."""

    items: int
    accuracy: float
    low: float
    high: float


class Report(NamedTuple):
    suites: dict[str, Accuracy]
    #: Every suite counts alike, whatever its size.
    mean: Accuracy
    #: The same for the model's pretrained language model, if it has one.
    lm_alone: Report | None = None


Outcomes = Mapping[str, Sequence[bool]]


def report(outcomes: Outcomes, lm_alone: Outcomes | None = None) -> Report:
    """Each suite has Wilson's interval. The mean's adds up their sides in quadrature."""
    suites = {name: _wilson(sum(own), len(own)) for name, own in outcomes.items()}
    each = suites.values()
    mean = fmean(suite.accuracy for suite in each)
    below = math.hypot(*(suite.accuracy - suite.low for suite in each)) / len(each)
    above = math.hypot(*(suite.high - suite.accuracy for suite in each)) / len(each)
    total = Accuracy(sum(suite.items for suite in each), mean, mean - below, mean + above)
    return Report(suites, total, report(lm_alone) if lm_alone else None)


def suite_files(paths: Iterable[str | Path], suffixes: Sequence[str]) -> Iterator[Path]:
    """The files themselves, and those in the folders that have one of the suffixes."""
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        files = (file for file in path.rglob("*") if not file.name.startswith((".", "~$")))
        if not (found := sorted(file for file in files if file.suffix.lower() in suffixes)):
            raise InputError(f"{path} holds no file that ends in {' or '.join(suffixes)}.")
        yield from found


def _wilson(correct: int, items: int) -> Accuracy:
    centre = (correct + _Z**2 / 2) / (items + _Z**2)
    reach = _Z * math.sqrt(correct * (items - correct) / items + _Z**2 / 4) / (items + _Z**2)
    return Accuracy(
        items, 100 * correct / items, 100 * max(0, centre - reach), 100 * min(1, centre + reach)
    )
