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
from ..trees.derivations import Derivations, Ints
from ..trees.parses import Parse
from ..trees.tree import Tree
from . import lone
from .greedy import greedy
from .importance import rescore
from .lanes import LANES
from .proposal import propose, sentence_keys
from .roulette import score_promising

INFERENCES = ("sampling", "greedy")
#: A longer sentence gets proportionally fewer samples, which bounds its memory.
FULLY_SAMPLED_LENGTH = 200
#: A batch is full once it has this many words and this many sentences to share each step,
BATCH_WORDS = 4_000
BATCH_SENTENCES = 128
#: or before its words, or its words times samples, pass these, which bound its memory.
MAX_BATCH_WORDS = 20_000
BATCH_ROWS = 25_000


class Sentence(NamedTuple):
    #: The tokens as the user wrote them, and as the models see them.
    words: tuple[str, ...]
    normalised: Sequence[str]


@dataclass(frozen=True)
class Decoder:
    """The settings of a search. `docs/component.md` describes them."""

    inference: str
    samples: int
    flattening: float
    proposal_weight: float
    seed: int
    attention: bool

    def __post_init__(self) -> None:
        if self.inference not in INFERENCES:
            choices = ", ".join(INFERENCES)
            raise InputError(f"Unknown inference {self.inference!r}. Choose from: {choices}.")
        if self.samples < 1:
            raise InputError(f"samples is {self.samples}, but must be at least 1.")
        if not 0 < self.flattening < np.inf:
            raise InputError(f"flattening is {self.flattening}, but must be above 0.")
        if not 0 <= self.proposal_weight <= 1:
            raise InputError(f"proposal_weight is {self.proposal_weight}, but must be from 0 to 1.")

    @property
    def needs_generative(self) -> bool:
        return self.inference != "greedy" or self.attention

    def batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        """The sentences' numbers in batches of similar length and bounded size."""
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
        lm_scores = [None] * len(sentences)
        activations = None
        if self.inference == "greedy":
            if lone.suits(discriminative, derivations, vectors):
                ends = lone.greedy_alone(discriminative, derivations, vectors)
            else:
                ends = greedy(discriminative.begin(derivations, vectors))
            if self.attention and generative is not None and generative.controller.has_attention:
                tokens = generative.word_model.lexicon.encode(words)
                activations = generative.begin(derivations, tokens)
        else:
            assert generative is not None
            proposal = propose(
                discriminative.begin(derivations, vectors),
                self._sample_counts(derivations),
                sentence_keys([sentence.normalised for sentence in sentences], self.seed),
                flattening=self.flattening,
            )
            activations, scores, trees = score_promising(generative, derivations, proposal, words)
            derivations = activations.derivations
            ends, totals = rescore(derivations, trees, scores, proposal_weight=self.proposal_weight)
            lm_scores = totals.tolist()

        reduces = system.reduces(derivations, ends)
        weights = None
        if activations is not None and activations.stacks and activations.controller.has_attention:
            weights = activations.stacks.attention(reduces.values)
        tags = discriminative.predict_tags(vectors)
        parses = []
        word = phrase = 0
        for sentence, phrases, lm_score in zip(
            sentences, system.phrases(derivations, reduces), lm_scores
        ):
            tree = Tree(sentence.words, tuple(tags[word : word + len(sentence.words)]), phrases)
            attention = None if weights is None else weights[phrase : phrase + len(phrases)]
            parses.append(Parse(tree, attention, lm_score))
            word, phrase = word + len(sentence.words), phrase + len(phrases)
        return parses

    def _sample_counts(self, derivations: Derivations) -> Ints:
        lengths = derivations.word_ends - derivations.word_starts
        return (self.samples * FULLY_SAMPLED_LENGTH // lengths).clip(1, self.samples)
