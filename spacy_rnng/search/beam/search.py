"""Word-synchronous beam search in the generative model (Stern et al. 2017; Hale et al. 2018).

All sentences of a batch read their first word, then their second, and so on. The end of a
sentence is one more position. Sentences that have begun alike are searched once, under the
number of the first of them, their *leader*.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...trees.arrays import Floats, Ints, Ragged
from ...trees.transitions.derivations import SHIFT, Derivations
from ..protocol import ForeseeingPass, GenerativeModel, Scores
from ..settings import Sizes
from .expansion import UNKNOWN_LENGTH, Goal, Hypotheses, expand

#: Before any hypothesis has generated a word, it is taken to cost this much less than its
#: frequency says. These figures are in nats.
_OPTIMISM = 3.0
#: A word that costs this much more than its frequency says may have met no analysis that fits it.
_ALARM = 4.0
#: A word beam wider than the usual one keeps more and loses its way less, so it gets these.
_USUAL_WORD_BEAM, _WIDE_OPTIMISM, _WIDE_ALARM = 10, 1.0, 5.0
#: After an alarm, so many words are read again, with beams so many times as wide. A word beam
#: that is wide already is at least doubled.
_WORDS_BACK, _WIDENING = 8, 4
#: The second reading stands if it finds ten times the probability.
_RECOVERY = np.log(10)
#: A sentence gets a few such tries and then one in so many words, which bounds the time of any.
_FREE_TRIES, _WORDS_PER_TRY = 3, 16


class Position(NamedTuple):
    """The search after one word. All but `beam` has an entry for each leader's number."""

    #: The best hypotheses, by leader and then best first.
    beam: Hypotheses
    #: The log probability of all the hypotheses that generated the word,
    mass: Floats
    #: the same without the word's own probability, and `mass` at the word before.
    mass_before_word: Floats
    previous_mass: Floats
    #: Means over those hypotheses by their probability: of −log of their share, and of log p(word).
    entropy: Floats
    lexical: Floats
    actions: Ints
    recovered: NDArray[np.bool_]


class BeamSearch:
    """Reads a batch on construction, and then holds the beam after each word.

    sentences: the normalised words of each.
    stop: the most positions to read. Without it, each sentence is read through its end.
    """

    def __init__(
        self,
        generative: GenerativeModel,
        sentences: Sequence[Sequence[str]],
        sizes: Sizes,
        *,
        stop: int | None = None,
    ) -> None:
        self.sizes = sizes
        is_wide = sizes.word_beam > _USUAL_WORD_BEAM
        self._optimism = _WIDE_OPTIMISM if is_wide else _OPTIMISM
        self._alarm = _WIDE_ALARM if is_wide else _ALARM
        self.lengths = np.array([len(words) for words in sentences])
        self.derivations = Derivations(self.lengths.tolist())
        self.model = generative.begin(self.derivations, list(chain.from_iterable(sentences)))
        self._unigram = self.model.unigram()

        everyone, zeros = np.arange(len(sentences)), np.zeros(len(sentences))
        start = Hypotheses.at(everyone, everyone, zeros)
        #: Entry `i` is for the sentences after `i` positions.
        self.positions = [
            Position(start, zeros, zeros, zeros, zeros, zeros, 0 * everyone, zeros > 0)
        ]
        self._tries = 0 * everyone
        self.leaders = [everyone * (not generative.shares_prefixes)]
        for place in range(self.lengths.max() + 1)[:stop]:
            leaders = everyone.copy()
            seen: dict[object, int] = {}
            for number in np.flatnonzero(self.lengths >= place).tolist():
                key = self.leaders[-1][number], *sentences[number][place : place + 1]
                leaders[number] = seen.setdefault(key, number)
            self.leaders.append(leaders)
            self.positions.append(self._read(np.array([*seen.values()]), place))

    def beam_of(self, sentences: Ints, place: int) -> Hypotheses:
        """Return these sentences' hypotheses after `place` positions, each under its number."""
        beam, leaders = self.positions[place].beam, self.leaders[place][sentences]
        firsts = beam.sentence.searchsorted(leaders)
        counts = beam.sentence.searchsorted(leaders, "right") - firsts
        spans = Ragged(np.repeat(firsts, counts), counts)
        rows = spans.values + spans.places
        return Hypotheses.at(sentences[spans.owners], beam.node[rows], beam.score[rows])

    def _read(self, sentences: Ints, place: int) -> Position:
        """Return the search after one more position of these leaders."""
        before = self.positions[place].mass[self.leaders[place]]
        position = self._step(self.beam_of(sentences, place), before, place, self.sizes)
        if self.sizes.recovery:
            position = self._recover(position, sentences, place)
        stuck = sentences[np.isneginf(position.mass[sentences])]
        if len(stuck):
            # The bound on unary chains can leave every hypothesis in need of another word.
            again = self._reread(stuck, 0, place, self.sizes, known_length=True)
            position = self._merge(position, again._replace(previous_mass=before), stuck)
        return position

    def _recover(self, position: Position, sentences: Ints, place: int) -> Position:
        """Return `position`, after a wider try wherever the beam seems to have lost its way."""
        reading = sentences[self.lengths[sentences] > place]
        expected = position.previous_mass[reading] + self._unigram[self._words(place)[reading]]
        may_try = self._tries[reading] < _FREE_TRIES + place // _WORDS_PER_TRY
        suspects = reading[may_try & (position.mass[reading] < expected - self._alarm)]
        self._tries += np.isin(self.leaders[place + 1], suspects)
        if len(suspects):
            beam, word_beam = self.sizes.beam, self.sizes.word_beam
            word_beam = max(2 * word_beam, _WIDENING * min(word_beam, _USUAL_WORD_BEAM))
            wide = self.sizes._replace(beam=_WIDENING * beam, word_beam=word_beam)
            again = self._reread(suspects, max(0, place - _WORDS_BACK), place, wide)
            is_better = again.mass[suspects] > position.mass[suspects] + _RECOVERY
            position = self._merge(position, again, suspects[is_better])
        return position

    def _reread(
        self, sentences: Ints, first: int, last: int, sizes: Sizes, *, known_length: bool = False
    ) -> Position:
        """Search the positions from `first` to `last` again, and return the last."""
        beam = self.beam_of(sentences, first)
        mass, actions = self.positions[first].mass[self.leaders[first]], 0 * self.lengths
        for place in range(first, last + 1):
            position = self._step(beam, mass, place, sizes, known_length=known_length)
            beam, mass = Hypotheses.at(*position.beam[:3]), position.mass
            actions += position.actions
        return position._replace(actions=actions)

    def _merge(self, position: Position, again: Position, sentences: Ints) -> Position:
        """Return `position`, with the results of `again` for these sentences."""
        is_new = np.isin(np.arange(len(self.lengths)), sentences)
        old, new = position.beam, again.beam
        beam = Hypotheses.join([old.pick(~is_new[old.sentence]), new.pick(is_new[new.sentence])])
        again = again._replace(actions=position.actions + again.actions, recovered=is_new)
        columns = (np.where(is_new, *pair) for pair in zip(again[1:], position[1:]))
        return Position(beam.best(self.sizes.word_beam), *columns)

    def _words(self, place: int) -> Ints:
        """Return the number of each sentence's word at this position, or −1 after its last."""
        return np.where(self.lengths > place, self.derivations.word_starts + place, -1)

    def _step(
        self,
        beam: Hypotheses,
        previous_mass: Floats,
        place: int,
        sizes: Sizes,
        *,
        known_length: bool = False,
    ) -> Position:
        """Take `beam` over the word at `place`.

        previous_mass: (sentences,) the log probability of all hypotheses at the word before.
        known_length: whether to keep to the actions that can end a tree at the sentence's last
            word.
        """
        derivations, system = self.derivations, self.model.system
        words, count = self._words(place), len(self.lengths)

        def score_word(sentences: Ints, nodes: Ints) -> Scores:
            return self.model.score_words(nodes, words[sentences])

        left = (self.lengths - place if known_length else UNKNOWN_LENGTH) * (words >= 0)
        word_guess = (self._unigram[words] + self._optimism).clip(max=0) * (words >= 0)
        first = len(derivations)
        found, actions = expand(self.model, beam, Goal(left, word_guess, score_word), sizes)
        if isinstance(self.model, ForeseeingPass):
            # What was pruned is shared among the rest, so that it does not count as surprise.
            foreseen = beam.score + self.model.foresee(beam.node, words[beam.sentence])
            whole = previous_mass[found.sentence] + _total(beam, foreseen, count)[found.sentence]
            whole -= _total(beam, beam.score, count)[found.sentence]
            found_mass = _total(found, found.score, count)[found.sentence]
            found = found._replace(score=found.score + whole - found_mass)

        best = found.best(sizes.word_beam)
        if len(best.node):
            # Dropping what led nowhere keeps the memory of a long sentence small.
            useful = derivations.since(first, best.node)
            self.model.keep(first, useful)
            at = derivations.keep(first, useful)(best.node)
            has_word = words[best.sentence] >= 0
            nodes = system.advance(derivations, at, np.where(has_word, SHIFT, system.last_action))
            # The nodes before may be another leader's, whose next word is a different one.
            derivations.nodes.sentence[nodes] = best.sentence
            derivations.nodes.word[nodes[has_word]] = words[best.sentence[has_word]] + 1
            self.model.update()
            best = best._replace(node=nodes)

        mass = _total(found, found.score, count)
        mass_before_word = _total(found, found.score - found.lexical, count)
        log_shares = found.score - mass[found.sentence]
        entropy, lexical = (
            np.bincount(found.sentence, np.exp(log_shares) * values, count).astype(np.float64)
            for values in (-log_shares, found.lexical)
        )
        recovered = np.zeros(count, dtype=bool)
        return Position(
            best, mass, mass_before_word, previous_mass, entropy, lexical, actions, recovered
        )


def _total(hypotheses: Hypotheses, scores: Floats, sentences: int) -> Floats:
    """Return the log of each sentence's summed probability, or −∞ if it has no hypothesis."""
    total = np.full(sentences, -np.inf)
    np.logaddexp.at(total, hypotheses.sentence, scores)
    return total
