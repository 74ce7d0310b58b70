"""The RNNG over a language model as the searches see it, when reading and when writing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...trees.arrays import Bools, Floats, Ints
from ...trees.transitions.derivations import SHIFT, Derivations
from ..engine.modes import inference
from ..engine.table import as_index
from ..passes import ActionPass
from .beliefs import Beliefs
from .causal import LETTER, NEVER, SPACE, WordStates
from .corrected import Corrected, within_category, word_rows

#: A word that is being written ends after so many pieces.
_MOST_PIECES = 8
#: For each word that is asked for, so many first pieces are checked for being whole words.
_CANDIDATES = 3

Choose = Callable[..., Ints]


class ReadingPass(ActionPass):
    @inference
    def __init__(
        self, model: Corrected, derivations: Derivations, words: Sequence[str], states: WordStates
    ) -> None:
        self._model, self._states, self._rows = model, states, word_rows(derivations)
        items = model.items(words, states.hidden[self._rows + 1])
        super().__init__(
            model.controller,
            derivations,
            words=items,
            buffer=model.buffer(states),
            known_length=False,
        )
        self._prior = model.prior(states.categories).cpu().numpy()
        self._within = within_category(states)
        affinities = model.affinities.detach().cpu().double().numpy()
        logits = self.activations.next_actions
        self._beliefs = Beliefs(self.system, derivations, affinities, logits)
        self._beliefs.update(self._expect)

    def update(self) -> None:
        super().update()
        self._beliefs.update(self._expect)

    def next_actions(self, at: Ints) -> Floats:  # type: ignore[override]
        return self._beliefs.next_actions(at)

    def keep(self, first: int, nodes: Ints) -> None:
        super().keep(first, nodes)
        self._beliefs.keep(first, nodes)

    def score_words(self, at: Ints, words: Ints) -> Floats:
        rows = self._rows[words]
        chosen = self._categories(at)[np.arange(len(at)), self._states.category[rows]]
        return chosen + self._within[rows]

    def foresee(self, at: Ints, words: Ints) -> Floats:
        rows, has_word = self._rows[words], words >= 0
        causes = np.where(has_word, self._states.category[rows], -1)
        expected = self._expect(at)[np.arange(len(at)), causes]
        return np.log(expected + 1e-200) + self._within[rows] * has_word

    def unigram(self) -> Floats:
        return self._states.log_probability[self._rows]

    def is_unknown(self) -> Bools:
        return np.zeros(len(self._rows), dtype=bool)

    def _categories(self, at: Ints) -> Floats:
        """The log probability of each category, if GEN is chosen."""
        return np.log(self._beliefs.after(at, np.full(len(at), SHIFT))[:, :-1] + 1e-200)

    @inference
    def _expect(self, at: Ints) -> Floats:
        nodes, u = self.derivations[at], self.activations.u(at)
        prior = as_index(self._prior[nodes.word + nodes.sentence], u)
        return np.exp(self._model.expectation(u, prior).cpu().numpy(), dtype=np.float64)


class Draft(NamedTuple):
    """A sentence so far, and what the language model expects next."""

    pieces: list[int]
    hidden: NDArray[np.float32]
    #: How the next word joins, and the log probability of each piece.
    join: int
    scores: Floats


class WritingPass(ReadingPass):
    """Every sentence begins with the words of `prefix`, and goes on from `draft`."""

    def __init__(
        self,
        model: Corrected,
        derivations: Derivations,
        words: Sequence[str],
        prefix: WordStates,
        draft: Draft,
    ) -> None:
        self._reader, known = model.reader, len(prefix.join) - 1
        self._drafts = [draft] * len(derivations.word_ends)
        self._drawn: dict[int, Draft] = {}
        lengths = derivations.word_ends - derivations.word_starts
        rows = np.concatenate([np.arange(length + 1).clip(max=known) for length in lengths])
        self._states = WordStates._make(column[rows] for column in prefix)
        self._put(np.flatnonzero(rows == known), draft)
        super().__init__(model, derivations, words, self._states)

    def draw_words(self, at: Ints, choose: Choose) -> list[str]:
        """Piece by piece, until the next would not be part of the word."""
        reader, nodes = self._reader, self.derivations[at]
        drafts = [self._drafts[number] for number in nodes.sentence]
        scores = np.stack([self._first_pieces(at[[i]], own)[0] for i, own in enumerate(drafts)])
        added: list[list[int]] = [[] for _ in drafts]
        going = np.arange(len(at))
        while len(going):
            for row, piece in zip(going, choose(scores, going).tolist()):
                added[row].append(piece)
            texts = [drafts[row].pieces + added[row] for row in going]
            hidden, scores = reader.after(texts)
            joins = reader.by_join(scores)
            joins[[len(added[row]) >= _MOST_PIECES for row in going], LETTER] = -np.inf
            join = choose(joins, going)
            is_open = np.array([reader.text(added[row])[-1:].isalnum() for row in going])
            for row, *draft in zip(going, texts, hidden, join, scores):
                self._drawn[nodes.word[row]] = Draft._make(draft)
            goes_on = is_open & (join == LETTER)
            going, scores = going[goes_on], reader.within(scores[goes_on], LETTER)
        return list(map(reader.text, added))

    @inference
    def write_words(self, places: Ints, words: Sequence[str]) -> None:
        """These must be the words that were drawn for them."""
        rows = self._rows[places] + 1
        for place, row in zip(places, rows):
            draft = self._drafts[row - place - 1] = self._drawn.pop(place)
            self._put(np.array([row]), draft)
        model, states = self._model, self._states
        self._prior[rows] = model.prior(states.categories[rows]).cpu().numpy()
        self.activations.replace_words(places, model.items(words, states.hidden[rows]))
        self.activations.set_buffer(model.buffer(states))

    def likeliest_words(self, at: Ints, log_weights: Floats, count: int) -> list[tuple[str, float]]:
        """Only words of one piece, which leaves out rare ones."""
        if not len(at):
            return []
        reader, draft = self._reader, self._drafts[0]
        firsts = np.exp(log_weights) @ np.exp(self._first_pieces(at, draft))
        pieces = [own for own in np.argsort(-firsts)[: _CANDIDATES * count].tolist() if firsts[own]]
        _, scores = reader.after([[*draft.pieces, piece] for piece in pieces])
        texts = [reader.text([piece]) for piece in pieces]
        goes_on = np.exp(reader.by_join(scores)[:, LETTER]) * [own[-1].isalnum() for own in texts]
        return sorted(zip(texts, firsts[pieces] * (1 - goes_on)), key=lambda own: -own[1])[:count]

    def _first_pieces(self, at: Ints, draft: Draft) -> Floats:
        """log p(piece | u), given how the word joins."""
        nodes = self.derivations[at]
        rows = nodes.word + nodes.sentence
        gains = self._categories(at) - self._states.categories[rows]
        scores = self._reader.within(draft.scores[None], draft.join)
        return scores + gains[:, self._reader.categories]

    def _put(self, rows: Ints, draft: Draft) -> None:
        reader, states = self._reader, self._states
        shares = np.exp(draft.scores) * (reader.joins == draft.join)
        sums = np.bincount(reader.categories, shares / shares.sum(), reader.category_count)
        states.hidden[rows], states.join[rows] = draft.hidden, draft.join
        states.categories[rows] = np.log(sums, out=np.full_like(sums, NEVER), where=sums > 0)


def first_drafts(
    model: Corrected, prefix: Sequence[str], pieces: list[int]
) -> list[tuple[float, Draft]]:
    """One for each way in which a word can join the prefix, with its log probability."""
    (hidden,), scores = model.reader.after([pieces])
    joins = model.reader.by_join(scores)[0]
    if prefix and prefix[-1][-1:].isalnum():
        joins[LETTER] = -np.inf
    joins -= np.logaddexp.reduce(joins)
    possible = (join for join in range(SPACE, len(joins)) if np.isfinite(joins[join]))
    return [(joins[join], Draft(pieces, hidden, join, scores[0])) for join in possible]
