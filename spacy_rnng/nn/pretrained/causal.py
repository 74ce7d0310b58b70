"""A frozen causal language model's account of each word, which no tree changes.

It reads natural text in its own pieces. A piece belongs to the word in which it starts, and the
space that ends a word is charged to that word (Oh and Schuler 2024; Pimentel and Meister 2024):

    log p(word) = Σ log p(piece) + log p(a space follows) − log p(a space came before)

Each of the last two terms counts only where there is such a space. A sentence ends with one.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ...errors import InputError
from ...trees.arrays import Bools, Floats, Ints
from ...trees.spacing import spaces_before
from ..engine.modes import inference
from ..engine.table import as_index
from ..engine.threads import map_in_threads
from .base import Base
from .windows import groups, padded

#: How a word's first piece joins the text: with a space, with a letter or digit, or with another
#: sign. A word that lies inside the piece of the word before, as the quote in `."`, has none.
SPACE, LETTER, SIGN, INSIDE = range(4)
#: In place of the log of 0. It fits float16.
NEVER = -1e4
#: The logits of so many pieces are in memory at once, unless one window has more.
_PIECES = 400
_TOKENIZING = Lock()


class Text(NamedTuple):
    """A sentence's normalised words, and whether its writer put a space before each."""

    words: Sequence[str]
    typed: Sequence[bool] | None = None


class WordStates(NamedTuple):
    """For one sentence or several: a row before each word, and one at each end."""

    #: The state after the pieces so far, in a middle layer.
    hidden: NDArray[np.floating]
    #: How the next word joins, and given that, the log probability of each category.
    join: Ints
    categories: NDArray[np.floating]
    #: The next word's own category and its log probability. At an end both are 0.
    category: Ints
    log_probability: Floats

    @classmethod
    def concatenate(cls, parts: Sequence[WordStates]) -> WordStates:
        return cls._make(map(np.concatenate, zip(*parts)))


class Predictions(NamedTuple):
    """A row after each piece."""

    hidden: NDArray[np.float32]
    #: The log probability of each join and category together: (pieces, joins, categories).
    classes: NDArray[np.float32]
    #: That of the piece that follows, or 0 after the last.
    following: NDArray[np.float32]


class Reader:
    """`categories` holds each piece's. `depth` is the share of the layers under `hidden`."""

    def __init__(
        self, base: Base, categories: Tensor, category_count: int, *, depth: float, window: int
    ) -> None:
        self.model, self.tokenizer = base.model, base.tokenizer
        config, tokenizer = self.model.config, self.tokenizer
        self._layer = round(depth * config.num_hidden_layers)
        self._window = min(window, getattr(config, "max_position_embeddings", window))
        starts = (tokenizer.bos_token_id, tokenizer.eos_token_id, config.bos_token_id)
        if (start := next((own for own in starts if own is not None), None)) is None:
            raise InputError(f"The tokenizer of {base.name} has no piece that starts a text.")
        self.start: int = start
        self.categories, self.category_count = categories.cpu().numpy(), category_count
        pieces = tokenizer.convert_ids_to_tokens(range(min(len(tokenizer), len(categories))))
        self.joins = np.full(len(categories), SIGN)
        self.joins[: len(pieces)] = [_join(piece or "<") for piece in pieces]
        if SPACE not in self.joins:
            raise InputError(f"The pieces of {base.name} do not mark the space before a word.")
        #: All that decides what it reads.
        self.identity = [
            base.checksum,
            self._layer,
            self._window,
            zlib.crc32(self.categories.tobytes()),
        ]

    @inference
    def read(self, passages: Sequence[Sequence[Text]]) -> list[list[WordStates]]:
        """Each sentence's states, given the sentences before it in its passage."""
        cuts = [[self.cut(text, is_first=not i) for i, text in enumerate(own)] for own in passages]
        texts = [(self.start, *(piece for ids, _ in own for piece in ids)) for own in cuts]
        distinct = list(dict.fromkeys(texts))
        predicted = dict(zip(distinct, self.predict(distinct)))
        found = []
        for sentences, text in zip(cuts, texts):
            firsts = np.cumsum([0, *(len(ids) for ids, _ in sentences)])
            ids = np.array(text[1:], dtype=np.int64)
            found.append(
                [
                    self._by_word(predicted[text], ids, first + bounds)
                    for first, (_, bounds) in zip(firsts, sentences)
                ]
            )
        return found

    def cut(self, text: Text, *, is_first: bool) -> tuple[list[int], Ints]:
        """A sentence's pieces, and how many come before each word and before the end."""
        if not text.words:
            return [], np.zeros(1, dtype=np.int64)
        spaces = [not is_first, *spaces_before(*text)[1:]]
        parts = [" " * space + word for space, word in zip(spaces, text.words)]
        with _TOKENIZING:
            backend = self.tokenizer.backend_tokenizer
            # Text that spells a special piece is text.
            backend.encode_special_tokens = True
            pieces = backend.encode("".join(parts), add_special_tokens=False)
        starts = np.array([start for start, _ in pieces.offsets], dtype=np.int64)
        bounds = starts.searchsorted(np.cumsum([0, *map(len, parts)]))
        bounds[-1] = len(starts)
        return pieces.ids, bounds

    def _by_word(self, predicted: Predictions, ids: Ints, bounds: Ints) -> WordStates:
        """Row `i` of `predicted` has read `i` of the passage's `ids`."""
        has_piece = np.append(np.diff(bounds) > 0, False)
        firsts = np.append(ids, 0)[bounds]
        join = np.where(has_piece, self.joins[firsts], INSIDE)
        join[-1] = SPACE
        joint = predicted.classes[bounds, join % INSIDE]
        log_join = np.logaddexp.reduce(joint, 1)
        categories = joint - log_join[:, None]
        categories[join == INSIDE] = NEVER * (np.arange(self.category_count) > 0)
        sums = np.cumsum(np.append(0.0, predicted.following[bounds[0] : bounds[-1]]))
        spaces = np.where((join == SPACE) & (bounds > 0), log_join, 0)
        scores = np.append(np.diff(sums[bounds - bounds[0]] + spaces), 0)
        category = self.categories[firsts] * has_piece
        return WordStates(predicted.hidden[bounds], join, categories.clip(NEVER), category, scores)

    def predict(self, texts: Sequence[Sequence[int]]) -> list[Predictions]:
        """A long text is read in windows that overlap by half."""
        runs = [
            (number, *own) for number, text in enumerate(texts) for own in self._windows(len(text))
        ]
        classes = torch.from_numpy(self.joins * self.category_count + self.categories)

        @inference
        def read(group: list[int]) -> list[Predictions]:
            chosen, found = [runs[number] for number in group], []
            known = min(first - start for _, start, first, _ in chosen)
            windows = [list(texts[number][start:end]) for number, start, _, end in chosen]
            hidden, logits = self._run(windows, known)
            for row, (number, start, first, end) in enumerate(chosen):
                own = slice(first - start - known, end - start - known)
                summed = self._summarise(
                    logits[row, own], texts[number][first + 1 : end + 1], classes
                )
                found.append(Predictions(hidden[row, own], *summed))
            return found

        batches = list(
            groups([end - start for _, start, _, end in runs], padding=20, pieces=_PIECES)
        )
        threads = 2 if self.model.device.type == "cpu" else 1
        parts = dict(zip(chain(*batches), chain(*map_in_threads(read, batches, threads))))
        by_text: list[list[Predictions]] = [[] for _ in texts]
        for run, (number, *_) in enumerate(runs):
            by_text[number].append(parts.pop(run))
        return [Predictions._make(map(np.concatenate, zip(*own))) for own in by_text]

    @inference
    def after(self, texts: Sequence[Sequence[int]]) -> tuple[NDArray[np.float32], Floats]:
        """`hidden` after each text, and the log probability of each piece there."""
        windows = [list(text[-self._window :]) for text in texts]
        found: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for group in groups(list(map(len, windows)), padding=0, pieces=_PIECES):
            hidden, logits = self._run([windows[i] for i in group], len(windows[group[0]]) - 1)
            scores = logits[:, 0].cpu().double().log_softmax(1).numpy()
            found.update(zip(group, zip(hidden[:, 0], scores)))
        states, rows = zip(*(found[number] for number in range(len(texts))))
        return np.stack(states), np.stack(rows)

    def text(self, pieces: Sequence[int]) -> str:
        return self.tokenizer.decode(pieces).strip()

    def within(self, scores: Floats, join: int) -> Floats:
        """The pieces' log probabilities given this join, and −∞ for those never written."""
        own = self.joins == join
        total = np.logaddexp.reduce(scores[:, own], 1, keepdims=True)
        return np.where(own & self._writable, scores - total, -np.inf)

    def by_join(self, scores: Floats) -> Floats:
        """The log probability of each join, among the pieces that are written."""
        shares = np.exp(scores) * self._writable
        with np.errstate(divide="ignore"):
            return np.log(shares @ np.eye(INSIDE)[self.joins] / shares.sum(1, keepdims=True))

    @cached_property
    def _writable(self) -> Bools:
        """No special piece, line break, lone space or part of a character."""
        size = min(len(self.tokenizer), len(self.joins))
        texts = self.tokenizer.batch_decode([[i] for i in range(size)], skip_special_tokens=True)
        found = [
            len(own.split()) == 1 and own.isprintable() and "\ufffd" not in own for own in texts
        ]
        return np.pad(found, (0, len(self.joins) - size))

    def _windows(self, length: int) -> Iterator[tuple[int, int, int]]:
        """Where each starts, where its new pieces start, and where it ends."""
        yield 0, 0, min(length, self._window)
        half = self._window // 2
        for first in range(self._window, length, half):
            yield first + half - self._window, first, min(length, first + half)

    def _run(self, windows: list[list[int]], known: int) -> tuple[NDArray[np.float32], Tensor]:
        """The states and the logits from place `known` on. Padding comes last, so none reads it."""
        ids = padded(windows, self.start)[0].to(self.model.device)
        output = self.model(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            use_cache=False,
            output_hidden_states=True,
            logits_to_keep=ids.shape[1] - known,
        )
        states = output.hidden_states[self._layer][:, known:]
        # A few of a transformer's units are far larger than the rest.
        states = functional.layer_norm(states, states.shape[-1:]).clamp(-4, 4)
        return states.cpu().numpy(), output.logits[:, known - ids.shape[1] :]

    def _summarise(
        self, logits: Tensor, following: Sequence[int], classes: Tensor
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        logits = logits.sub_(logits.amax(1, keepdim=True))
        pieces = as_index(np.array(following, dtype=np.int64), logits)
        chosen = logits[: len(pieces)].gather(1, pieces[:, None])[:, 0]
        sums = logits.new_zeros(len(logits), INSIDE * self.category_count)
        sums.scatter_add_(
            1, classes.to(logits.device).expand_as(logits), logits.clamp_(min=-80).exp_()
        )
        totals = sums.sum(1).log()
        joint = (sums.log() - totals[:, None]).view(len(logits), INSIDE, -1)
        scores = functional.pad(chosen - totals[: len(chosen)], (0, len(logits) - len(chosen)))
        return joint.clamp(min=NEVER).cpu().numpy(), scores.cpu().numpy()


def _join(piece: str) -> int:
    """Byte-level tokenizers write a space as Ġ, a line break as Ċ, and a curly quote from â on."""
    if piece[0] in "Ġ▁ ":
        return SPACE
    return LETTER if piece[0].isalnum() and piece[0] not in "ĊĉčâÂ" else SIGN
