"""Presets: the steps that each family of treebanks needs, beyond what `cleaning` does for all."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ...errors import InputError
from ..labels import base_label
from ..tree import Tree
from .spellings import Leaf
from .steps import STEPS, Step


@dataclass(frozen=True)
class Preset:
    """The conventions of one family of treebanks. `combine` makes one from steps.

    clean_leaves: turns the leaves of a tree into as many cleaned ones, `None` for one to drop.
    The next three are as in `Step`.
    """

    clean_leaves: Callable[[Iterable[Leaf]], Iterable[Leaf | None]]
    phrase_labels: frozenset[str] | None = None
    repairs: tuple[tuple[str, str], ...] = ()
    has_markup: bool = False
    steps: tuple[Step, ...] = ()

    @property
    def names(self) -> list[str]:
        return [step.name for step in self.steps]

    @property
    def indexes_labels(self) -> bool:
        return any(step.indexes_labels for step in self.steps)

    def is_empty(self, tag: str, word: str) -> bool:
        return any(step.is_empty(tag, word) for step in self.steps if step.is_empty)

    def knows(self, label: str) -> bool:
        """Whether a phrase with this label stays."""
        return bool(label) and (not self.phrase_labels or base_label(label) in self.phrase_labels)

    def suited_to(self, trees: Sequence[Tree]) -> Preset:
        """Without the steps that are not for a file that starts with these trees."""
        steps = tuple(step for step in self.steps if not step.suits or step.suits(trees))
        if steps == self.steps:
            return self
        return replace(self, clean_leaves=_in_turn(steps), steps=steps)


def combine(names: Collection[str]) -> Preset:
    steps = tuple(step for name, step in STEPS.items() if name in names)
    return Preset(
        _in_turn(steps),
        phrase_labels=next((step.phrase_labels for step in steps if step.phrase_labels), None),
        repairs=tuple(pair for step in steps for pair in step.repairs),
        has_markup=any(step.has_markup for step in steps),
        steps=steps,
    )


def _in_turn(steps: Sequence[Step]) -> Callable[[Iterable[Leaf]], Iterator[Leaf | None]]:
    @lru_cache(maxsize=1 << 12)
    def clean(written: Leaf) -> Leaf | None:
        leaf: Leaf | None = written
        for step in steps:
            leaf = leaf and step.leaf(*leaf)
        return leaf

    return lambda leaves: map(clean, leaves)


_PENN = ["morphology", "empties", "escapes"]
_MENDED = ["penn-labels", "list-markers", "pairs"]

PRESETS: dict[str, Preset] = {
    "penn": combine(_PENN),
    "masc": combine(["empties", "masc-codes", "masc-spelling", *_MENDED, "quotes", "to"]),
    "craft": combine([*_PENN, *_MENDED, "label-indices"]),
    "historical": combine(
        [*_PENN, "annotations", "bare-empties", "metadata", "lemmas", "historical-spelling"]
    ),
    "chinese": combine([*_PENN, "sgml"]),
    "sinica": combine([*_PENN, "features"]),
    "spmrl": combine([*_PENN, "outer-punctuation"]),
}


def get_preset(name: str) -> Preset:
    """A preset by its name, or presets and steps joined by commas. `no-STEP` takes one out."""
    if name in PRESETS:
        return PRESETS[name]
    names: set[str] = set()
    for part in re.split(r"[\s,]+", name.strip(", ")):
        if part in PRESETS:
            names.update(PRESETS[part].names)
        elif part in STEPS:
            names.add(part)
        elif part.removeprefix("no-") in STEPS:
            names.discard(part.removeprefix("no-"))
        else:
            raise InputError(
                f"Unknown preset {part!r}. The presets are: {', '.join(PRESETS)}. "
                "Add steps as in penn,lemmas or take them out as in masc,no-to. "
                f"The steps are: {', '.join(STEPS)}."
            )
    return combine(names)
