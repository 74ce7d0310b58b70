"""Which sentences are searched together. No result depends on it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..trees.transitions.constraints import Constraints
from .protocol import States
from .settings import AUTO, SearchSettings

#: The batches that run at once. Each takes its own memory, and all wait for one interpreter.
PARALLEL_BATCHES = 2
#: A batch is full once it has this many words and this many sentences to share each step,
BATCH_WORDS = 4_000
BATCH_SENTENCES = 128
#: or before its words, or its words times samples, pass these, which bound its memory.
MAX_BATCH_WORDS = 20_000
BATCH_ROWS = 25_000
#: The same for a beam search: its sentences times the beam, and its words times the word beam.
BEAM_ROWS = 16_000
WORD_BEAM_ROWS = 12_000
#: The samples of a longer sentence share less, so its words count for more toward `BATCH_ROWS`.
_SHARED_LENGTH = 40
#: A beam search that fits one batch is split only if each thread gets more sentences than this.
_FEW_SENTENCES = 8


class Sentence(NamedTuple):
    """One sentence as a search takes it."""

    #: The tokens as the user wrote them, and as the models see them.
    words: tuple[str, ...]
    normalised: Sequence[str]
    constraints: Constraints | None = None
    #: What a `ReadingModel` has made of it.
    states: States | None = None


def make_batches(
    settings: SearchSettings, sentences: Sequence[Sentence], threads: int
) -> Iterator[list[int]]:
    """Yield the sentences' numbers in batches of bounded size.

    threads: how many the caller has, since a beam search is split to keep them busy.
    """
    if settings.inference == "beam":
        return _by_prefix(settings, [tuple(sentence.normalised) for sentence in sentences], threads)
    return _by_length(settings, [len(sentence.words) for sentence in sentences])


def _by_prefix(
    settings: SearchSettings, sentences: Sequence[tuple[str, ...]], threads: int
) -> Iterator[list[int]]:
    """Batch in alphabetical order, since a beam searches a shared beginning once."""
    order = np.array(sorted(range(len(sentences)), key=sentences.__getitem__))
    lengths = np.array([len(sentences[number]) for number in order])
    shares = np.maximum(
        settings.sizes.beam / BEAM_ROWS,
        lengths * settings.sizes.word_beam / WORD_BEAM_ROWS,
    )
    count = math.ceil(shares.sum())
    if count > 1 or (
        len(sentences) > _FEW_SENTENCES * PARALLEL_BATCHES and threads >= PARALLEL_BATCHES
    ):
        count = PARALLEL_BATCHES * math.ceil(count / PARALLEL_BATCHES)
    places = (shares.cumsum() - shares / 2) * count // shares.sum()
    return (batch.tolist() for batch in np.split(order, np.flatnonzero(np.diff(places)) + 1))


def _by_length(settings: SearchSettings, lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batch from the longest to the shortest, so that a batch's sentences end together."""
    # Under "auto", fewer than half of the samples are scored for long.
    rows = settings.sample_count // 2 if settings.samples == AUTO else settings.sample_count
    limit = MAX_BATCH_WORDS
    if settings.inference == "sampling":
        limit = min(limit, BATCH_ROWS // rows)
        lengths = [max(length, length**2 // _SHARED_LENGTH) for length in lengths]
    total = sum(lengths)
    if total > limit > 0:
        # Equal batches, and as many for each thread.
        count = PARALLEL_BATCHES * math.ceil(total / limit / PARALLEL_BATCHES)
        limit = total // count + min(lengths)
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
