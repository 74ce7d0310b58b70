"""The RNNGs as the searches see them. `search/protocol.py` says what each method gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..native import proposal
from ..trees.arrays import Bools, Floats, Ints
from ..trees.transitions.derivations import Derivations
from ..trees.transitions.top_down import TopDown
from .activations import Activations
from .controller import Controller
from .engine import compiled
from .engine.modes import inference
from .summary import Buffer
from .words.lexicon import MIXED, Tokens, with_case
from .words.word_model import WordModel

#: Words are scored so many at a time, which bounds the memory of their softmaxes.
_BLOCK_WORDS = 1024


class ActionPass:
    def __init__(
        self,
        controller: Controller,
        derivations: Derivations,
        *,
        words: Tensor,
        buffer: Buffer | None,
        known_length: bool,
    ) -> None:
        self.system, self.derivations = controller.system, derivations
        engine = compiled.CompiledActivations if compiled.suits(controller) else Activations
        self.activations = engine(
            controller, derivations, words=words, buffer=buffer, known_length=known_length
        )
        self._known_length = known_length

    def update(self) -> None:
        self.activations.update()

    def next_actions(self, at: Ints) -> NDArray[np.float32]:
        return self.activations.next_actions(at)

    def propose(
        self, groups: tuple[np.ndarray, ...], flattening: float, regret: float, kept_share: float
    ) -> tuple[list[np.ndarray], Floats] | None:
        engine, system = self.activations, self.system
        if isinstance(engine, Activations) or type(system) is not TopDown or not self._known_length:
            return None
        return proposal.propose(engine.stacks, system, groups, flattening, regret, kept_share)

    @inference
    def keep(self, first: int, nodes: Ints) -> None:
        self.activations.keep(first, nodes)

    def attention(self, reduces: Ints) -> list[list[float]]:
        return self.activations.attention(reduces)

    def gates(self, reduces: Ints) -> list[float]:
        return self.activations.gates(reduces)

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        return self.activations.phrase_vectors(reduces)


class GenerativePass(ActionPass):
    def __init__(
        self,
        controller: Controller,
        derivations: Derivations,
        model: WordModel,
        tokens: Tokens,
        read_buffer: Callable[[Tensor], Buffer] | None,
    ) -> None:
        words = model.embed(tokens)
        buffer = read_buffer(words) if read_buffer else None
        super().__init__(controller, derivations, words=words, buffer=buffer, known_length=False)
        self._model, self._tokens, self._read_buffer = model, tokens, read_buffer
        if isinstance(self.activations, compiled.CompiledActivations):
            self._compiled = compiled.word_model(model)
            self._work = self._compiled.work()

    def score_words(self, at: Ints, words: Ints) -> Floats:
        if isinstance(self.activations, Activations):
            return self._score_words(at, words)
        own, stacks = self._tokens.pick(words), self.activations.stacks
        scores = self._compiled.score(
            stacks, at, own.words, own.cases, own.possible_cases, self._work
        )
        return scores + own.residue

    @inference
    def _score_words(self, at: Ints, words: Ints) -> Floats:
        # In the vocabulary's order, a block needs few of its bands.
        order, scores = self._tokens.words[words].argsort(kind="stable"), np.zeros(len(at))
        for start in range(0, len(order), _BLOCK_WORDS):
            block = order[start : start + _BLOCK_WORDS]
            u, tokens = self.activations.u(at[block]), self._tokens.pick(words[block])
            scores[block] = self._model.log_probabilities(u, tokens).cpu().numpy()
        return scores

    def unigram(self) -> Floats:
        return self._model.lexicon.unigram(self._tokens)

    def is_unknown(self) -> Bools:
        return self._tokens.words < self._model.lexicon.class_count

    @inference
    def draw_words(self, at: Ints, choose: Callable[..., Ints]) -> list[str]:
        """Only known words, and without mixed capitals, for which there is no good spelling."""
        lexicon, u = self._model.lexicon, self.activations.u(at)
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
            self.activations.set_buffer(buffer)

    @inference
    def likeliest_words(self, at: Ints, log_weights: Floats, count: int) -> list[tuple[str, float]]:
        lexicon, u = self._model.lexicon, self.activations.u(at)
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
