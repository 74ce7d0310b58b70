"""The settings of a search."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from ..errors import InputError

INFERENCES = ("sampling", "greedy", "beam")
CONTEXTS = ("doc", "sentence")
#: With this for `samples`, so many are drawn, and only those that matter are scored.
AUTO, AUTO_SAMPLES = "auto", 64
_LEAST = {"beam_size": 1, "word_beam_size": 1, "fast_track": 0, "partial_trees": 0, "k_best": 1}
#: In the published search, the word beam and the fast track are these fractions of the beam.
_PUBLISHED_WORD_BEAM, _PUBLISHED_FAST_TRACK = 10, 100


class Sizes(NamedTuple):
    """The settings of a beam search, which `beam/expansion.py` explains."""

    beam: int
    word_beam: int
    fast_track: int
    look_ahead: bool
    recovery: bool = True


@dataclass(frozen=True, repr=False)
class SearchSettings:
    """How sentences are decoded into trees. Each field is a setting of the component."""

    inference: str
    samples: int | str
    flattening: float
    proposal_weight: float
    seed: int
    attention: bool
    beam_size: int = 100
    word_beam_size: int = 40
    fast_track: int = 1
    look_ahead: bool = True
    partial_trees: int = 0
    k_best: int = 5
    calibration: Sequence[float] = (1.0, 0.0)
    #: Without roulette every sample is scored, so that generative models rescore the same trees.
    roulette: bool = True
    # Fields that are added go below, and stay out of the `repr`.
    span_weight: float = field(default=0.0, repr=False)
    context: str = field(default="doc", repr=False)
    recovery: bool = field(default=True, repr=False)
    published_beam: int | None = field(default=None, repr=False)
    #: No search reads it. An empty name, unlike `None`, overrides a model's or a pipeline's own.
    language_model: str | None = field(default=None, repr=False)
    #: Only an adapted encoder reads it.
    int8: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        for name, choices in [("inference", INFERENCES), ("context", CONTEXTS)]:
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")
        if self.samples != AUTO and (isinstance(self.samples, str) or self.samples < 1):
            raise InputError(f'samples is {self.samples!r}, but must be at least 1, or "{AUTO}".')
        if not 0 <= self.span_weight < math.inf:
            raise InputError(f"span_weight is {self.span_weight}, but must be at least 0.")
        for name, least in _LEAST.items():
            if getattr(self, name) < least:
                raise InputError(f"{name} is {getattr(self, name)}, but must be at least {least}.")
        if not 0 < self.flattening < math.inf:
            raise InputError(f"flattening is {self.flattening}, but must be above 0.")
        if not 0 <= self.proposal_weight <= 1:
            raise InputError(f"proposal_weight is {self.proposal_weight}, but must be from 0 to 1.")
        if len(self.calibration) != 2:
            raise InputError(f"calibration is {self.calibration}, but must be [slope, intercept].")
        if self.published_beam is not None:
            if self.published_beam < 1:
                raise InputError(
                    f"published_beam is {self.published_beam}, but must be at least 1."
                )
            for name in ("beam_size", "word_beam_size", "fast_track"):
                if getattr(self, name) != getattr(SearchSettings, name):
                    raise InputError(
                        f"published_beam sets {name} too. Leave one of them out. For the published "
                        "search at other sizes, turn look_ahead and recovery off."
                    )

    def __repr__(self) -> str:
        """Return the text whose hash stopped jobs hold, so its form must never change."""
        shown = (f"{item.name}={getattr(self, item.name)!r}" for item in fields(self) if item.repr)
        return f"Decoder({', '.join(shown)})"

    @property
    def needs_generative(self) -> bool:
        """Whether the search asks the generative model, if there is one, for anything."""
        return self.inference != "greedy" or self.attention

    @property
    def sample_count(self) -> int:
        """The number of trees to draw for a sentence."""
        return AUTO_SAMPLES if isinstance(self.samples, str) else self.samples

    @property
    def sizes(self) -> Sizes:
        """The settings that the beam uses."""
        if beam := self.published_beam:
            word_beam, fast_track = beam // _PUBLISHED_WORD_BEAM, beam // _PUBLISHED_FAST_TRACK
            return Sizes(beam, word_beam or 1, fast_track or 1, look_ahead=False, recovery=False)
        return Sizes(
            self.beam_size, self.word_beam_size, self.fast_track, self.look_ahead, self.recovery
        )

    def but(self, **settings: Any) -> SearchSettings:
        """Return a copy with those of the `settings` that are not `None`."""
        names = [item.name for item in fields(self)]
        if unknown := sorted(set(settings) - set(names)):
            raise InputError(f"Unknown setting {unknown[0]!r}. Choose from: {', '.join(names)}.")
        return replace(
            self, **{name: value for name, value in settings.items() if value is not None}
        )
