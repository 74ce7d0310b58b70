"""Mean surprisal by region and condition."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from ...errors import InputError, InputWarning
from ...io.atomic import check_writable, replacing
from ...io.texts import printable
from . import columns
from .columns import Names
from .passages import Word, are_scored
from .stimuli import Stimuli

FORMATS = ("png", "svg", "pdf")
_MOST_CONDITIONS = 20
_MOST_REGIONS = 60


class Plot:
    """A plot's lines and regions. It is made before the search, so that mistakes show at once."""

    def __init__(self, stimuli: Stimuli, path: Path, condition: Names) -> None:
        self.stimuli, self.path, self.format = stimuli, path, path.suffix.lower()[1:]
        if self.format not in FORMATS:
            raise InputError(f"The plot's name must end in .png, .svg or .pdf, unlike {path}.")
        check_writable(path)
        frame = stimuli.frame
        conditions = re.compile(f"(rnng )*{columns.CONDITION.pattern}")
        self.factors = columns.find(frame, condition) or columns.matching(frame, conditions)
        if not self.factors:
            # Lines that were averaged over an unknown factor would hide its effect.
            known = [*columns.matching(frame, columns.LABEL), stimuli.context_column]
            unknown = [name for name in stimuli.labels if name in frame and name not in known]
            levels = set(zip(*(columns.labels(frame, name) for name in unknown)))
            self.factors = unknown if len(levels) <= _MOST_CONDITIONS else []
        values = [columns.levels(frame, name) for name in self.factors]
        self.conditions = [
            ", ".join(column[rows[0]] for column in values) for rows in stimuli.passages
        ]
        if len(set(self.conditions)) > _MOST_CONDITIONS:
            raise InputError(
                f"A plot holds at most {_MOST_CONDITIONS} conditions. Check --condition."
            )
        # A region's name says more than its number.
        names = sorted(stimuli.region_columns, key=lambda name: bool(columns.numbers(frame, name)))
        has_regions = names and stimuli.unit != "sentence"
        self.regions = columns.levels(frame, names[0]) if has_regions else None

    def means(self, words: Sequence[list[Word]]) -> pd.DataFrame:
        """Return the `mean` and `sem` over passages of each region's total, by condition."""
        cells = pd.DataFrame(
            self._cells(words), columns=["passage", "condition", "region", "place", "bits"]
        )
        order = cells.groupby("region", sort=False)["place"].mean().sort_values(kind="stable").index
        if len(order) > _MOST_REGIONS:
            message = (
                f"The plot shows the first {_MOST_REGIONS} of {len(order):,} regions or words."
            )
            warnings.warn(message, InputWarning, stacklevel=1)
            order = order[:_MOST_REGIONS]
        cells = cells[cells["region"].isin(order)].astype({"region": pd.CategoricalDtype(order)})
        totals = cells.groupby(["condition", "region", "passage"], observed=True)["bits"].sum()
        return totals.groupby(["condition", "region"], observed=False).agg(["mean", "sem"])

    def draw(self, words: Sequence[list[Word]]) -> None:
        """Write the plot to its file. `words` are those of each row."""
        import matplotlib
        from matplotlib.figure import Figure

        means = self.means(words)
        if means.empty:
            raise InputError("There are no words to plot.")
        conditions = [name for name in dict.fromkeys(self.conditions) if name in means.index]
        regions = means.loc[conditions[0]].index
        # Labels are the user's text, in which $ means no mathematics.
        with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
            figure = Figure(figsize=(max(6.5, 0.35 * len(regions)), 4), layout="constrained")
            axes, lines = figure.add_subplot(), []
            for number, name in enumerate(conditions):
                points = means.loc[name].assign(x=range(len(regions))).dropna(subset="mean")
                # Side by side, so that equal values do not hide each other.
                x = points["x"] + 0.2 * ((number + 0.5) / len(conditions) - 0.5)
                style = "os^Dv"[number % 5] + ("-", "--")[number // 10]
                lines.append(
                    axes.errorbar(x, points["mean"], points["sem"].fillna(0), fmt=style, capsize=3)
                )
            axes.set_xticks(range(len(regions)), list(map(printable, regions)))
            if max(map(len, regions)) * len(regions) > 70:
                axes.tick_params("x", labelrotation=90)
            is_by_word = self.regions is None and self.stimuli.unit != "region"
            axes.set(
                xlabel="Word" if is_by_word else "Region",
                ylabel="Mean surprisal (bits) ± standard error",
            )
            axes.spines[["top", "right"]].set_visible(False)
            if self.factors:
                title = printable(", ".join(map(str, self.factors)))
                axes.legend(lines, list(map(printable, conditions)), title=title, frameon=False)
            with replacing(self.path) as file:
                figure.savefig(file, format=self.format, dpi=150)

    def _cells(self, words: Sequence[list[Word]]) -> Iterator[tuple[int, str, str, int, float]]:
        for passage, (rows, condition) in enumerate(zip(self.stimuli.passages, self.conditions)):
            parts = [words[row] for row in rows]
            if self.stimuli.unit == "sentence":
                parts = [[word] for word in chain(*parts)]
            for place, part in enumerate(parts):
                # An empty region has no point, where a 0 would look like a result.
                if part and are_scored(part):
                    region = self.regions[rows[place]] if self.regions else str(place + 1)
                    bits = sum(sum(word.surprisals) for word in part)
                    yield passage, condition, region, place, bits
