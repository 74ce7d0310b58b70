"""Importance sampling (Dyer et al. 2016): the generative model rescores proposed trees.

p(x) ≈ 1/N Σ p(x, y) / q'(y | x), over N trees y from the flattened proposal q'
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..trees.derivations import Derivations, Ints
from .proposal import Floats, Groups


class Rescored(NamedTuple):
    """For each sentence, the last node of its best tree, and log p(x)."""

    ends: Ints
    lm_scores: Floats


def rescore(
    derivations: Derivations, trees: Groups, node_scores: Floats, *, proposal_weight: float
) -> Rescored:
    """Choose by (1 − w) log p(x, y) + w log q(y | x), with w the `proposal_weight`.

    `node_scores` holds the generative model's log probability of each node's action and word.
    """
    log_p = derivations.sum_along_paths(node_scores)[trees.node]
    sentences = derivations.nodes.sentence[trees.node]
    merit = (1 - proposal_weight) * log_p + proposal_weight * trees.log_q
    ranked = np.lexsort((-merit, sentences))
    firsts = np.flatnonzero(np.diff(sentences[ranked], prepend=-1))
    with np.errstate(divide="ignore"):  # The greedy tree may have no sample.
        weights = np.log(trees.samples) + log_p - trees.log_flattened
    totals = np.logaddexp.reduceat(weights[ranked], firsts)
    samples = np.bincount(sentences, weights=trees.samples)
    return Rescored(trees.node[ranked[firsts]], totals - np.log(samples))
