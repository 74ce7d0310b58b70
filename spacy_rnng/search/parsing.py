"""From a batch of sentences to their parses: each inference, and the two models together."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..trees.arrays import Floats, Ints
from ..trees.parses import Parse
from ..trees.transitions.constraints import Constraints
from ..trees.transitions.derivations import Derivations
from ..trees.tree import Tree
from .batching import Sentence
from .beam.readings import finished, readings
from .beam.search import BeamSearch
from .constraint_mask import ConstraintMask
from .greedy import greedy
from .protocol import DiscriminativeModel, ForeseeingPass, GenerativeModel, ReadingModel, WordPass
from .sampling.importance import Rescored, rescore
from .sampling.posterior import Calibration, posteriors
from .sampling.proposal import propose, sentence_keys
from .sampling.roulette import score_all, score_promising
from .scores import node_scores
from .second_opinion import log_q, span_scores
from .settings import AUTO, SearchSettings, Sizes

#: A longer sentence gets proportionally fewer samples, which bounds its memory.
FULLY_SAMPLED_LENGTH = 200
#: Under `samples = "auto"`, unlikely trees are thinned out as if only so many had been drawn.
AUTO_ODDS = 25
#: The beam that gives the `lm_score` of a model which foresees its words, and so loses none to it.
_NARROW = Sizes(beam=20, word_beam=4, fast_track=1, look_ahead=True)
#: So many samples of q compete with the beam's last trees, which differ only near their ends.
_RIVALS = 16


class _Batch(NamedTuple):
    """What every search of a batch needs."""

    settings: SearchSettings
    q: DiscriminativeModel
    vectors: Any
    #: The normalised words: by sentence, and end to end.
    texts: list[Sequence[str]]
    words: list[str]


class _Chosen(NamedTuple):
    """The tree that a search chose for each sentence of a batch."""

    derivations: Derivations
    #: For each sentence, its tree's last node and the further fields of its `Parse`.
    ends: Ints
    fields: list[dict[str, Any]]
    #: The generative model's pass over `derivations`, if the search made one.
    scored: WordPass | None = None


def parse_sentences(
    settings: SearchSettings,
    q: DiscriminativeModel,
    p: GenerativeModel | None,
    sentences: Sequence[Sentence],
    vectors: Any,
) -> list[Parse]:
    """Return the parse of each sentence of a batch, by the search that `settings` name.

    q: the discriminative model.
    p: the generative model. The beam needs it, and without it no parse has an `lm_score`.
    vectors: (words, width) what the encoder of `q` made of the sentences' words, end to end.
    """
    derivations = Derivations([len(sentence.words) for sentence in sentences])
    texts = [sentence.normalised for sentence in sentences]
    batch = _Batch(settings, q, vectors, texts, list(chain.from_iterable(texts)))
    mask = _mask(batch, derivations, [sentence.constraints for sentence in sentences])
    if sentences[0].states is not None and isinstance(p, ReadingModel):
        p = p.given([sentence.states for sentence in sentences])
    if settings.inference == "greedy":
        ends = greedy(q.begin(derivations, vectors), mask)
        chosen = _Chosen(derivations, ends, [{}] * len(sentences))
    elif settings.inference == "sampling":
        chosen = _sample(batch, p, derivations, mask)
    elif p is None:
        raise InputError("The beam needs a generative model.")
    else:
        chosen = _beam(batch, p, derivations, [sentence.words for sentence in sentences])

    reduces = q.system.reduces(chosen.derivations, chosen.ends)
    weights = None
    if settings.needs_generative and p and p.has_attention:
        scored = chosen.scored or p.begin(chosen.derivations, batch.words)
        weights = scored.attention(reduces.values)
    tags, trees = q.predict_tags(vectors), q.system.phrases(chosen.derivations, reduces)
    parses = []
    word = phrase = 0
    frequencies = p.log_frequencies(batch.words) if p and settings.inference != "greedy" else None
    for (words, *_), phrases, fields in zip(sentences, trees, chosen.fields):
        tree = Tree(words, tuple(tags[word : word + len(words)]), phrases)
        if frequencies is not None:
            fields = fields | {"unigram_score": frequencies[word : word + len(words)].sum()}
        parses.append(Parse(tree, weights and weights[phrase : phrase + len(phrases)], **fields))
        word, phrase = word + len(words), phrase + len(phrases)
    return parses


def _beam(
    batch: _Batch, p: GenerativeModel, derivations: Derivations, shown: Sequence[Sequence[str]]
) -> _Chosen:
    """Read each sentence with the beam, and add its chosen tree to the fresh `derivations`.

    Every measure is the beam's alone. With a `proposal_weight`, the tree is the one with the most
    merit among the beam's last trees and a few samples of q.

    shown: each sentence's words as the user wrote them, for the partial trees.
    """
    settings, q, vectors, texts, words = batch
    search = BeamSearch(p, texts, settings.sizes)
    read = readings(search, shown, partial_trees=settings.partial_trees)
    trees = finished(search)
    actions, owners, merit = search.derivations.actions(trees.node), trees.sentence, trees.score
    beam_best = owners.searchsorted(np.arange(len(texts)))
    del search
    if weight := settings.proposal_weight:
        lengths = list(map(len, texts))
        proposed, counts = Derivations(lengths), np.full(len(lengths), _RIVALS)
        keys = sentence_keys(texts, settings.seed)
        more = propose(q.begin(proposed, vectors), counts, keys, flattening=settings.flattening)
        actions += proposed.actions(more.trees.node)
        owners = np.concatenate([owners, proposed.nodes.sentence[more.trees.node]])
        rivals = Derivations(lengths)
        ends = q.system.follow(rivals, actions, owners)
        log_p = rivals.sum_along_paths(node_scores(p.begin(rivals, words)))[ends]
        merit = (1 - weight) * log_p + weight * log_q(q, vectors, rivals, ends)
        merit += _span_bonus(batch, rivals, ends)
    order = np.lexsort((-merit, owners))
    best = order[owners[order].searchsorted(np.arange(len(texts)))]
    ends = p.system.follow(derivations, [actions[number] for number in best])
    # A sample may be the very tree that the beam holds, so the actions are compared.
    read = [
        reading._replace(is_beam_tree=actions[chosen] == actions[first])
        for reading, chosen, first in zip(read, best, beam_best)
    ]
    fields = [{"lm_score": reading.lm_score, "reading": reading} for reading in read]
    return _Chosen(derivations, ends, fields)


def _sample(
    batch: _Batch, p: GenerativeModel | None, proposed: Derivations, mask: ConstraintMask | None
) -> _Chosen:
    """Draw trees from q into the fresh derivations `proposed`, and let any p help choose one."""
    settings, q, vectors, texts, words = batch
    lengths, samples = proposed.word_ends - proposed.word_starts, settings.sample_count
    is_auto = settings.samples == AUTO and settings.roulette
    proposal = propose(
        q.begin(proposed, vectors),
        (samples * FULLY_SAMPLED_LENGTH // lengths).clip(1, samples),
        sentence_keys(texts, settings.seed),
        flattening=settings.flattening,
        mask=mask,
        survival_rate=AUTO_ODDS / samples if is_auto else 1.0,
    )
    bonus = _span_bonus(batch, proposed, proposal.trees.node)
    if p is None:
        no_scores = np.zeros(len(proposed))
        ranked = rescore(proposed, proposal.trees, no_scores, proposal_weight=1, bonus=bonus)
        return _Chosen(proposed, ranked.node[ranked.firsts], _certainty(batch, proposed, ranked))
    if settings.roulette:
        odds = AUTO_ODDS if is_auto else None
        survivors = score_promising(p, proposed, proposal, words, odds=odds, bonus=bonus)
    else:
        survivors = score_all(p, proposed, proposal, words)
    scored, scores, trees, places = survivors
    weight = settings.proposal_weight
    ranked = rescore(scored.derivations, trees, scores, proposal_weight=weight, bonus=bonus[places])
    lm_scores = ranked.lm_scores.tolist()
    if mask is None and isinstance(scored, ForeseeingPass):
        # Such a model spreads its mass over many trees that q would never propose.
        read = readings(BeamSearch(p, texts, _NARROW), texts, partial_trees=0)
        lm_scores = [reading.lm_score for reading in read]
    certainty = _certainty(batch, scored.derivations, ranked)
    fields = [found | {"lm_score": lm_score} for found, lm_score in zip(certainty, lm_scores)]
    return _Chosen(scored.derivations, ranked.node[ranked.firsts], fields, scored)


def _certainty(batch: _Batch, derivations: Derivations, ranked: Rescored) -> list[dict[str, Any]]:
    """Return each sentence's `confidence` and `k_best`, from its ranked trees in `derivations`."""
    calibrate = Calibration(*batch.settings.calibration)
    return [
        {"confidence": calibrate(shares).tolist(), "k_best": k_best}
        for k_best, shares in posteriors(batch.q.system, derivations, ranked, batch.settings.k_best)
    ]


def _span_bonus(batch: _Batch, derivations: Derivations, ends: Ints) -> Floats:
    """Return what the span scorer adds to the merit of each tree, given its last node."""
    if not (batch.settings.span_weight and batch.q.scores_phrases):
        return np.zeros(len(ends))
    return batch.settings.span_weight * span_scores(batch.q, batch.vectors, derivations, ends)


def _mask(
    batch: _Batch, derivations: Derivations, constraints: Sequence[Constraints | None]
) -> ConstraintMask | None:
    """Return the mask for the sentences' constraints, or `None` if they have none."""
    if not any(constraints):
        return None
    if batch.settings.inference == "beam":
        raise InputError('The beam never looks ahead to a constraint. Use "sampling".')
    return ConstraintMask(batch.q.system, derivations, constraints)
