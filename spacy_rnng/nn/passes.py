"""The RNNGs as the searches see them. `search/protocol.py` describes each method's arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..native import proposal
from ..trees.arrays import Bools, Floats, Ints
from ..trees.transitions.derivations import Derivations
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
    """A pass that scores actions, in the compiled engine if that suits the controller.

    It takes the arguments of `Activations`.
    """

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
        """Compute the nodes that have been added since the last call."""
        self.activations.update()

    def next_actions(self, at: Ints) -> NDArray[np.float32]:
        """Return the actions' logits at the nodes `at`: (nodes, actions), −∞ where illegal."""
        return self.activations.next_actions(at)

    def propose(
        self, groups: tuple[np.ndarray, ...], flattening: float, regret: float, survival_rate: float
    ) -> tuple[list[np.ndarray], Floats] | None:
        """Run the whole proposal in the compiled engine, or return `None` if that cannot."""
        engine, system = self.activations, self.system
        if isinstance(engine, Activations) or not self._known_length:
            return None
        return proposal.propose(engine.stacks, system, groups, flattening, regret, survival_rate)

    @inference
    def keep(self, first: int, nodes: Ints) -> None:
        """Drop all nodes from `first` on, except `nodes`."""
        self.activations.keep(first, nodes)

    def attention(self, reduces: Ints) -> list[list[float]]:
        """Return the weights that each REDUCE gave its children."""
        return self.activations.attention(reduces)

    def gates(self, reduces: Ints) -> list[float]:
        """Return the label's share in each REDUCE's phrase."""
        return self.activations.gates(reduces)

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        """Return the item that each REDUCE pushed: (nodes, width)."""
        return self.activations.phrase_vectors(reduces)


class GenerativePass(ActionPass):
    """A pass that also scores, draws and writes words.

    tokens: the batch's words, as the lexicon of `model` encodes them.
    read_buffer: makes the buffer from the words' items, (words, width), if the model has one.
    """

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
        """Return log p(word | u) for each node and its word of the batch: (nodes,)."""
        tokens = self._tokens.pick(words)
        if isinstance(self.activations, Activations):
            scores = self._score_in_torch(at, tokens._replace(residue=np.zeros(len(at))))
        else:
            stacks = self.activations.stacks
            scores = self._compiled.score(
                stacks, at, tokens.words, tokens.cases, tokens.possible_cases, self._work
            )
        # In float32, the spelling of a very long token would drown what the network says.
        return scores + tokens.residue

    @inference
    def _score_in_torch(self, at: Ints, tokens: Tokens) -> Floats:
        # In the vocabulary's order, a block needs few of its bands.
        order, scores = tokens.words.argsort(kind="stable"), np.zeros(len(at))
        for start in range(0, len(order), _BLOCK_WORDS):
            block = order[start : start + _BLOCK_WORDS]
            u = self.activations.u(at[block])
            scores[block] = self._model.log_probabilities(u, tokens.pick(block)).cpu().numpy()
        return scores

    def unigram(self) -> Floats:
        """Return each word's log probability by its frequency and spelling alone: (words,)."""
        return self._model.lexicon.unigram(self._tokens)

    def is_unknown(self) -> Bools:
        """Return whether each word is outside the vocabulary: (words,)."""
        return self._tokens.words < self._model.lexicon.class_count

    @inference
    def draw_words(self, at: Ints, choose: Callable[..., Ints]) -> list[str]:
        """Return a known word for each node. None has mixed capitals, which no rule spells."""
        lexicon, u = self._model.lexicon, self.activations.u(at)
        words = [lexicon.words[row] for row in choose(self._model.known_words(u).cpu().numpy())]
        logits = self._model.case_logits(u, lexicon.encode(words)).cpu().numpy()
        return list(map(with_case, words, choose(logits[:, :MIXED]).tolist()))

    @inference
    def write_words(self, places: Ints, words: Sequence[str]) -> None:
        """Put `words` at the batch's `places`, which no node has pushed yet."""
        new = self._model.lexicon.encode(words)
        for column, values in zip(self._tokens, new):
            column[places] = values
        self.activations.replace_words(places, self._model.embed(new))
        if self._read_buffer is not None:
            buffer = self._read_buffer(self._model.embed(self._tokens))
            self.activations.set_buffer(buffer)

    @inference
    def likeliest_words(self, at: Ints, log_weights: Floats, count: int) -> list[tuple[str, float]]:
        """Return the likeliest `count` known words, with their probabilities.

        log_weights: (nodes,) the log probability of reaching each node and choosing GEN there.
        """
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
