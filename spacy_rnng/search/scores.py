"""Log probabilities from what a pass gives."""

from __future__ import annotations

import numpy as np

from ..trees.arrays import Floats
from ..trees.transitions.derivations import SHIFT, START
from .protocol import Scores, WordPass


def log_softmax(logits: Scores) -> Scores:
    shifted = logits - logits.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def node_scores(model: WordPass, nodes: slice = slice(None)) -> Floats:
    """For each node, the log probability of its action and of any word that it generated."""
    own = model.derivations[nodes]
    scores = np.zeros(len(own.action))
    made, shifts = np.flatnonzero(own.action != START), np.flatnonzero(own.action == SHIFT)
    actions = log_softmax(model.next_actions(own.previous[made]))
    scores[made] = actions[np.arange(len(made)), own.action[made]]
    if len(shifts):
        scores[shifts] += model.score_words(own.previous[shifts], own.word[shifts] - 1)
    return scores
