"""Scoring the proposed trees from left to right, and giving up early on the hopeless ones.

Every few steps a sentence's trees are compared at the last word that all have reached. With x' and
y' the words and actions up to there, a tree's promise is

    log q(y | x) + β (log p(x', y') − log q(y' | x))

A tree survives if that is near the best, or if it looks set to add much to p(x). Any other survives
by chance, and its π(y) is multiplied by that chance. So the estimate of p(x) stays unbiased.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..nn.activations import Activations
from ..nn.generative import Generative
from ..trees.derivations import SHIFT, Derivations, Ints
from .importance import Candidates
from .proposal import Floats, Proposal, mix, uniform

#: Below 1, since q has seen the words to come and p has not.
_BETA = 0.6
_STEPS = 6
#: With N samples, a tree is safe with 1 / N of the sum, or 1 / 2N of the best. N counts as at
#: least this many.
_LEAST_ODDS = 64


class Survivors(NamedTuple):
    #: The generative model's pass, over derivations of its own, and each node's log probability.
    activations: Activations
    node_scores: Floats
    trees: Candidates


def score_all(
    generative: Generative, proposed: Derivations, proposal: Proposal, words: Sequence[str]
) -> Survivors:
    """As `score_promising`, but every tree survives."""
    tokens, trees = generative.word_model.lexicon.encode(words), proposal.trees
    activations = generative.begin(proposed, tokens)
    scores = generative.score_nodes(activations, tokens, slice(None)).double().cpu().numpy()
    return Survivors(activations, scores, Candidates(trees.node, trees.log_q, trees.log_inclusion))


def score_promising(
    generative: Generative, proposed: Derivations, proposal: Proposal, words: Sequence[str]
) -> Survivors:
    """`proposal` holds trees of `proposed`, and `words` are the whole batch's."""
    trees = proposal.trees
    sentences, paths = proposed.nodes.sentence[trees.node], proposed.paths(trees.node)
    starts, count = paths.starts, len(proposed.word_ends)
    margins = np.log(np.bincount(sentences, trees.samples).clip(min=_LEAST_ODDS))[sentences]
    # Each tree's SHIFT nodes: `shifts[offsets[tree] + word]` is the one that leads up to `word`.
    shifts = paths.values[proposed.nodes.action[paths.values] == SHIFT]
    lengths = proposed.word_ends - proposed.word_starts
    offsets = lengths[sentences].cumsum() - proposed.word_ends[sentences] - 1

    derivations = Derivations(lengths.tolist())
    tokens = generative.word_model.lexicon.encode(words)
    activations = generative.begin(derivations, tokens)
    activations.update()
    # For each proposed node its number in `derivations`, and for those their log probabilities.
    numbers = np.arange(len(proposed))
    node_scores, log_p = np.zeros((2, len(proposed)))
    log_inclusion, alive = trees.log_inclusion, np.arange(len(sentences))
    done = 0
    while len(going := alive[paths.lengths[alive] > done]):
        first = len(derivations.steps)
        for step in range(done, min(done + _STEPS, paths.lengths[going].max())):
            going = going[paths.lengths[going] > step]
            derivations.take(proposed, np.unique(paths.values[starts[going] + step]), numbers)
        activations.update()
        done += _STEPS
        new = slice(derivations.steps[first].start, len(derivations))
        node_scores[new] = generative.score_nodes(activations, tokens, new).cpu().numpy()
        for own in derivations.steps[first:]:
            log_p[own] = log_p[derivations.nodes.previous[own]] + node_scores[own]

        owners, steps = sentences[alive], paths.lengths[alive]
        reached = proposed.nodes.word[paths.values[starts[alive] + steps.clip(max=done) - 1]]
        word = _reduce(np.minimum, reached, owners, count)
        # Before a sentence's first word, its trees are compared at their start.
        at = np.where(word > proposed.word_starts[owners], shifts[offsets[alive] + word], owners)
        promise = trees.log_q[alive] + _BETA * (log_p[numbers[at]] - proposal.log_q[at])
        term = promise - log_inclusion[alive]
        log_chance = margins[alive] + np.maximum(
            promise - _reduce(np.maximum, promise, owners, count) + np.log(2),
            term - _reduce(np.logaddexp, term, owners, count),
        )
        log_chance = log_chance.clip(max=0) * (steps > done)
        log_inclusion[alive] += log_chance
        alive = alive[uniform(mix(trees.key[alive] + np.uint64(done))) < np.exp(log_chance)]
    candidates = Candidates(numbers[trees.node[alive]], trees.log_q[alive], log_inclusion[alive])
    return Survivors(activations, node_scores[: len(derivations)], candidates)


def _reduce(operation: np.ufunc, values: np.ndarray, owners: Ints, count: int) -> np.ndarray:
    """For each value, the result over all that have its owner. Every owner has a value."""
    order = owners.argsort(kind="stable")
    firsts = owners[order].searchsorted(np.arange(count))
    return operation.reduceat(values[order], firsts)[owners]
