"""From sentences to parses: the settings of a search, and the two models working together."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError
from ..nn.discriminative import Discriminative
from ..nn.generative import Generative
from ..trees.constraints import Constraints
from ..trees.derivations import Derivations, Ints
from ..trees.measures import Reading
from ..trees.parses import Parse
from ..trees.transitions import TransitionSystem
from ..trees.tree import Tree
from . import lone
from .beam import BeamSearch
from .expansion import Sizes
from .greedy import greedy
from .guide import Guide
from .importance import rescore
from .lanes import LANES
from .posterior import Calibration, Posterior, posteriors
from .proposal import propose, sentence_keys
from .readings import best_actions, readings
from .roulette import score_all, score_promising

INFERENCES = ("sampling", "greedy", "beam")
#: A longer sentence gets proportionally fewer samples, which bounds its memory.
FULLY_SAMPLED_LENGTH = 200
#: A batch is full once it has this many words and this many sentences to share each step,
BATCH_WORDS = 4_000
BATCH_SENTENCES = 128
#: or before its words, or its words times samples, pass these, which bound its memory.
MAX_BATCH_WORDS = 20_000
BATCH_ROWS = 25_000
#: The same for a beam search: its sentences times the beam, and its words times the word beam.
BEAM_ROWS = 16_000
WORD_BEAM_ROWS = 25_000


class Sentence(NamedTuple):
    #: The tokens as the user wrote them, and as the models see them.
    words: tuple[str, ...]
    normalised: Sequence[str]
    constraints: Constraints | None = None


@dataclass(frozen=True)
class Decoder:
    """The settings of a search. `docs/component.md` describes them."""

    inference: str
    samples: int
    flattening: float
    proposal_weight: float
    seed: int
    attention: bool
    beam_size: int = 100
    word_beam_size: int = 10
    fast_track: int = 1
    look_ahead: bool = True
    partial_trees: int = 0
    k_best: int = 5
    calibration: Sequence[float] = (1.0, 0.0)
    #: Without roulette every sample is scored, so that generative models rescore the same trees.
    roulette: bool = True

    def __post_init__(self) -> None:
        if self.inference not in INFERENCES:
            choices = ", ".join(INFERENCES)
            raise InputError(f"Unknown inference {self.inference!r}. Choose from: {choices}.")
        lowest = {
            "samples": 1,
            "beam_size": 1,
            "word_beam_size": 1,
            "fast_track": 0,
            "partial_trees": 0,
            "k_best": 1,
        }
        for name, least in lowest.items():
            if getattr(self, name) < least:
                raise InputError(f"{name} is {getattr(self, name)}, but must be at least {least}.")
        if not 0 < self.flattening < np.inf:
            raise InputError(f"flattening is {self.flattening}, but must be above 0.")
        if not 0 <= self.proposal_weight <= 1:
            raise InputError(f"proposal_weight is {self.proposal_weight}, but must be from 0 to 1.")
        if len(self.calibration) != 2:
            raise InputError(f"calibration is {self.calibration}, but must be [slope, intercept].")

    @property
    def needs_generative(self) -> bool:
        return self.inference != "greedy" or self.attention

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.beam_size, self.word_beam_size, self.fast_track, self.look_ahead)

    def batches(self, sentences: Sequence[Sentence]) -> Iterator[list[int]]:
        """The sentences' numbers in batches of bounded size."""
        if self.inference == "beam":
            return self._batches_by_prefix([tuple(sentence.normalised) for sentence in sentences])
        return self._batches_by_length([len(sentence.words) for sentence in sentences])

    def _batches_by_prefix(self, sentences: Sequence[tuple[str, ...]]) -> Iterator[list[int]]:
        order = np.array(sorted(range(len(sentences)), key=sentences.__getitem__))
        lengths = np.array([len(sentences[number]) for number in order])
        shares = np.maximum(
            self.beam_size / BEAM_ROWS, lengths * self.word_beam_size / WORD_BEAM_ROWS
        )
        count = math.ceil(shares.sum())
        if count > 1 or (len(sentences) > 8 * LANES and torch.get_num_threads() >= LANES):
            count = LANES * math.ceil(count / LANES)
        places = (shares.cumsum() - shares / 2) * count // shares.sum()
        return (batch.tolist() for batch in np.split(order, np.flatnonzero(np.diff(places)) + 1))

    def _batches_by_length(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        limit = BATCH_ROWS // (self.samples if self.inference == "sampling" else 1)
        limit, total = min(limit, MAX_BATCH_WORDS), sum(lengths)
        if total > limit > 0:
            # Equal batches, and as many for each lane.
            limit = total // (LANES * math.ceil(total / limit / LANES)) + min(lengths)
        batch: list[int] = []
        words = 0
        for number in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
            is_enough = words >= BATCH_WORDS and len(batch) >= BATCH_SENTENCES
            if is_enough or (batch and words + lengths[number] > limit):
                yield batch
                batch, words = [], 0
            batch.append(number)
            words += lengths[number]
        if batch:
            yield batch

    @torch.inference_mode()
    def parse(
        self,
        discriminative: Discriminative,
        generative: Generative | None,
        sentences: Sequence[Sentence],
        vectors: Tensor,
    ) -> list[Parse]:
        """Parse one batch. `vectors` (words, inputs) come from the discriminative encoder."""
        system = discriminative.controller.system
        derivations = Derivations([len(sentence.words) for sentence in sentences])
        words = list(chain.from_iterable(sentence.normalised for sentence in sentences))
        lm_scores: Sequence[float | None] = [None] * len(sentences)
        read: Sequence[Reading | None] = [None] * len(sentences)
        likely: Sequence[Posterior | None] = [None] * len(sentences)
        activations, guide = None, self._guide(system, derivations, sentences)
        if self.inference == "greedy":
            if not guide and lone.suits(discriminative, derivations, vectors):
                ends = lone.greedy_alone(discriminative, derivations, vectors)
            else:
                ends = greedy(discriminative.begin(derivations, vectors), guide)
        elif self.inference == "beam":
            assert generative is not None
            search = BeamSearch(generative, [each.normalised for each in sentences], self.sizes)
            shown = [sentence.words for sentence in sentences]
            read = found = readings(search, shown, partial_trees=self.partial_trees)
            lm_scores = [reading.lm_score for reading in found]
            ends = system.follow(derivations, best_actions(search))
        else:
            assert generative is not None
            proposal = propose(
                discriminative.begin(derivations, vectors),
                self._sample_counts(derivations),
                sentence_keys([sentence.normalised for sentence in sentences], self.seed),
                flattening=self.flattening,
                guide=guide,
            )
            score = score_promising if self.roulette else score_all
            activations, scores, trees = score(generative, derivations, proposal, words)
            derivations = activations.derivations
            ranked = rescore(derivations, trees, scores, proposal_weight=self.proposal_weight)
            ends, lm_scores = ranked.node[ranked.firsts], ranked.lm_scores.tolist()
            likely = list(posteriors(system, derivations, ranked, self.k_best))

        reduces = system.reduces(derivations, ends)
        weights = None
        if self.needs_generative and generative and generative.controller.has_attention:
            if activations is None:
                tokens = generative.word_model.lexicon.encode(words)
                activations = generative.begin(derivations, tokens)
            assert activations.stacks is not None
            weights = activations.stacks.attention(reduces.values)
        tags = discriminative.predict_tags(vectors)
        parses = []
        word = phrase = 0
        for sentence, phrases, lm_score, reading, posterior in zip(
            sentences, system.phrases(derivations, reduces), lm_scores, read, likely
        ):
            tree = Tree(sentence.words, tuple(tags[word : word + len(sentence.words)]), phrases)
            attention = None if weights is None else weights[phrase : phrase + len(phrases)]
            parse = Parse(tree, attention, lm_score, reading=reading)
            if posterior:
                confidence = Calibration(*self.calibration)(posterior.shares).tolist()
                parse = parse._replace(confidence=confidence, k_best=posterior.k_best)
            parses.append(parse)
            word, phrase = word + len(sentence.words), phrase + len(phrases)
        return parses

    def _guide(
        self, system: TransitionSystem, derivations: Derivations, sentences: Sequence[Sentence]
    ) -> Guide | None:
        constraints = [sentence.constraints for sentence in sentences]
        if not any(constraints):
            return None
        if self.inference == "beam":
            raise InputError('The beam never looks ahead to a constraint. Use "sampling".')
        if system.projects:
            raise InputError(f"Constraints need a top-down model, and this is {system.name}.")
        return Guide(system, derivations, constraints)

    def _sample_counts(self, derivations: Derivations) -> Ints:
        lengths = derivations.word_ends - derivations.word_starts
        return (self.samples * FULLY_SAMPLED_LENGTH // lengths).clip(1, self.samples)
