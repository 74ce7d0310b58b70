"""The two RNNGs as the searches see them. `search/protocol.py` says what each method gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..trees.arrays import Bools, Floats, Ints
from .activations import Activations
from .engine.modes import inference
from .stack import Stacks
from .summary import Buffer
from .words.lexicon import MIXED, Tokens, with_case
from .words.word_model import WordModel

#: Words are scored so many at a time, which bounds the memory of their softmaxes.
_BLOCK_WORDS = 1024


class ActionPass:
    def __init__(self, activations: Activations) -> None:
        self.activations = activations
        self.system, self.derivations = activations.system, activations.derivations

    @inference
    def update(self) -> None:
        self.activations.update()

    @inference
    def next_actions(self, at: Ints) -> NDArray[np.float32]:
        return self.activations.action_logits(at).cpu().numpy()


class GenerativePass(ActionPass):
    def __init__(
        self,
        activations: Activations,
        model: WordModel,
        tokens: Tokens,
        read_buffer: Callable[[Tensor], Buffer] | None,
    ) -> None:
        super().__init__(activations)
        self._model, self._tokens, self._read_buffer = model, tokens, read_buffer
        self._u = activations.summaries.u

    @inference
    def score_words(self, at: Ints, words: Ints) -> Floats:
        # In the vocabulary's order, a block needs few of its bands.
        order, scores = self._tokens.words[words].argsort(kind="stable"), np.zeros(len(at))
        for start in range(0, len(order), _BLOCK_WORDS):
            block = order[start : start + _BLOCK_WORDS]
            u, tokens = self._u[at[block]], self._tokens.pick(words[block])
            scores[block] = self._model.log_probabilities(u, tokens).cpu().numpy()
        return scores

    def unigram(self) -> Floats:
        return self._model.lexicon.unigram(self._tokens)

    def is_unknown(self) -> Bools:
        return self._tokens.words < self._model.lexicon.class_count

    @inference
    def keep(self, first: int, nodes: Ints) -> None:
        self.activations.keep(first, nodes)

    @inference
    def draw_words(self, at: Ints, choose: Callable[[NDArray[np.floating]], Ints]) -> list[str]:
        """Only known words, and without mixed capitals, for which there is no good spelling."""
        lexicon, u = self._model.lexicon, self._u[at]
        words = [lexicon.words[row] for row in choose(self._model.known_words(u).cpu().numpy())]
        logits = self._model.case_logits(u, lexicon.encode(words)).cpu().numpy()
        return list(map(with_case, words, choose(logits[:, :MIXED]).tolist()))

    @inference
    def write_words(self, places: Ints, words: Sequence[str]) -> None:
        new = self._model.lexicon.encode(words)
        for column, values in zip(self._tokens, new):
            column[places] = values
        self.activations.replace_words(places, self._model.embed(new))
        if self._read_buffer is not None:
            buffer = self._read_buffer(self._model.embed(self._tokens))
            self.activations.summaries.set_buffer(buffer)

    @inference
    def likeliest_words(self, at: Ints, log_weights: Floats, count: int) -> list[tuple[str, float]]:
        lexicon, u = self._model.lexicon, self._u[at]
        joint = np.exp(self._model.known_words(u).cpu().numpy() + log_weights[:, None])
        totals = joint.sum(0)
        ranked: list[tuple[str, float]] = []
        for row in np.argsort(-totals):
            if len(ranked) == count and totals[row] < ranked[-1][1]:
                break
            word = lexicon.words[row]
            logits = self._model.case_logits(u, lexicon.encode([word] * len(u)))
            cases = joint[:, row] @ logits.softmax(1).cpu().numpy()
            ranked += ((with_case(word, case), cases[case]) for case in range(MIXED))
            ranked = sorted(ranked, key=lambda pair: -pair[1])[:count]
        return ranked

    def attention(self, reduces: Ints) -> list[list[float]]:
        return self._stacks.attention(reduces)

    def gates(self, reduces: Ints) -> list[float]:
        return self._stacks.gates(reduces)

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        return self._stacks.vectors(reduces)

    @property
    def _stacks(self) -> Stacks:
        assert self.activations.stacks is not None
        return self.activations.stacks
