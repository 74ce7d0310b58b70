"""From a batch of sentences to their parses: each inference, and the two models together."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..errors import InputError
from ..trees.arrays import Ints
from ..trees.parses import Parse
from ..trees.transitions.derivations import Derivations
from ..trees.transitions.system import TransitionSystem
from ..trees.tree import Tree
from .batching import Sentence
from .beam.readings import best_actions, readings
from .beam.search import BeamSearch
from .constraint_mask import ConstraintMask
from .greedy import greedy
from .protocol import DiscriminativeModel, GenerativeModel, Pass, WordPass
from .sampling.importance import rescore
from .sampling.posterior import Calibration, posteriors
from .sampling.proposal import propose, sentence_keys
from .sampling.roulette import score_all, score_promising
from .settings import Decoder

#: A longer sentence gets proportionally fewer samples, which bounds its memory.
FULLY_SAMPLED_LENGTH = 200


class _Found(NamedTuple):
    derivations: Derivations
    #: For each sentence, its tree's last node and the further fields of its `Parse`.
    ends: Ints
    fields: list[dict[str, Any]]
    #: The generative model's pass over `derivations`, if the search made one.
    scored: WordPass | None = None


def parse_sentences(
    decoder: Decoder,
    q: DiscriminativeModel,
    p: GenerativeModel | None,
    sentences: Sequence[Sentence],
    vectors: Any,
) -> list[Parse]:
    """`vectors` come from the encoder of `q`. Only greedy search can do without `p`."""
    derivations = Derivations([len(sentence.words) for sentence in sentences])
    mask = _mask(decoder, q.system, derivations, sentences)
    if decoder.inference == "greedy":
        ends = greedy(q.begin(derivations, vectors, branches=False), mask)
        found = _Found(derivations, ends, [{}] * len(sentences))
    elif p is None:
        raise InputError(f'"{decoder.inference}" needs a generative model.')
    elif decoder.inference == "beam":
        found = _beam(decoder, p, derivations, sentences)
    else:
        found = _sample(decoder, q.begin(derivations, vectors), p, sentences, mask)

    reduces = q.system.reduces(found.derivations, found.ends)
    weights = None
    if decoder.needs_generative and p and p.has_attention:
        scored = found.scored or p.begin(found.derivations, _words(sentences))
        weights = scored.attention(reduces.values)
    tags, trees = q.predict_tags(vectors), q.system.phrases(found.derivations, reduces)
    parses = []
    word = phrase = 0
    for (words, *_), phrases, fields in zip(sentences, trees, found.fields):
        tree = Tree(words, tuple(tags[word : word + len(words)]), phrases)
        parses.append(Parse(tree, weights and weights[phrase : phrase + len(phrases)], **fields))
        word, phrase = word + len(words), phrase + len(phrases)
    return parses


def _beam(
    decoder: Decoder, p: GenerativeModel, derivations: Derivations, sentences: Sequence[Sentence]
) -> _Found:
    search = BeamSearch(p, [sentence.normalised for sentence in sentences], decoder.sizes)
    shown = [sentence.words for sentence in sentences]
    found = readings(search, shown, partial_trees=decoder.partial_trees)
    ends = p.system.follow(derivations, best_actions(search))
    return _Found(derivations, ends, [{"lm_score": own.lm_score, "reading": own} for own in found])


def _sample(
    decoder: Decoder,
    q: Pass,
    p: GenerativeModel,
    sentences: Sequence[Sentence],
    mask: ConstraintMask | None,
) -> _Found:
    proposed = q.derivations
    lengths = proposed.word_ends - proposed.word_starts
    counts = (decoder.samples * FULLY_SAMPLED_LENGTH // lengths).clip(1, decoder.samples)
    keys = sentence_keys([sentence.normalised for sentence in sentences], decoder.seed)
    proposal = propose(q, counts, keys, flattening=decoder.flattening, mask=mask)
    del q  # Its states would otherwise stay in memory beside those of p.
    score = score_promising if decoder.roulette else score_all
    scored, scores, trees = score(p, proposed, proposal, _words(sentences))
    ranked = rescore(scored.derivations, trees, scores, proposal_weight=decoder.proposal_weight)
    calibrate = Calibration(*decoder.calibration)
    fields = [
        {"lm_score": lm_score, "confidence": calibrate(shares).tolist(), "k_best": k_best}
        for lm_score, (k_best, shares) in zip(
            ranked.lm_scores.tolist(),
            posteriors(p.system, scored.derivations, ranked, decoder.k_best),
        )
    ]
    return _Found(scored.derivations, ranked.node[ranked.firsts], fields, scored)


def _mask(
    decoder: Decoder,
    system: TransitionSystem,
    derivations: Derivations,
    sentences: Sequence[Sentence],
) -> ConstraintMask | None:
    constraints = [sentence.constraints for sentence in sentences]
    if not any(constraints):
        return None
    if decoder.inference == "beam":
        raise InputError('The beam never looks ahead to a constraint. Use "sampling".')
    if system.projects:
        raise InputError(f"Constraints need a top-down model, and this is {system.name}.")
    return ConstraintMask(system, derivations, constraints)


def _words(sentences: Sequence[Sentence]) -> list[str]:
    return list(chain.from_iterable(sentence.normalised for sentence in sentences))
