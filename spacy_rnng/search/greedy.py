"""Greedy search: the likeliest action at every step."""

from __future__ import annotations

import numpy as np

from ..nn.activations import Activations
from ..trees.derivations import Ints
from .guide import Guide


def greedy(activations: Activations, guide: Guide | None = None) -> Ints:
    """Extend fresh derivations to one tree for each sentence, and return their last nodes."""
    derivations, system = activations.derivations, activations.controller.system
    at = np.arange(len(derivations))
    while len(at):
        activations.update()
        logits = activations.next_actions(at).cpu().numpy()
        actions = (guide.restrict(at, logits) if guide else logits).argmax(1)
        at = system.advance(derivations, at, actions)
        at = at[~system.is_final(derivations, at)]
    ends = np.flatnonzero(system.is_final(derivations, slice(None)))
    return ends[np.argsort(derivations.nodes.sentence[ends])]
