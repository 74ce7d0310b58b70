"""Sampling trees from the discriminative model, in groups that share their prefix.

A sentence's samples start as one group. At each step a group of n splits among the actions by
systematic sampling: with one uniform number r, an action gets as many of r, r + 1, ..., r + n − 1
as fall in its share of [0, n). Each tree's expected count is the same as for independent
samples, with less variance, and every distinct prefix is computed once.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..nn.activations import Activations
from ..trees.derivations import Ints

Floats = NDArray[np.float64]
Keys = NDArray[np.uint64]


class Groups(NamedTuple):
    """Samples that have made the same choices so far, with one entry for each group."""

    node: Ints
    samples: Ints
    #: Whether the greedy search made these choices. That group lives on even with no sample.
    is_greedy: NDArray[np.bool_]
    #: The choices' log probability under the model, and under the flattened one that drew them.
    log_q: Floats
    log_flattened: Floats
    #: A hash of the seed, the sentence and the choices, which stands in for a random generator.
    key: Keys


def sentence_keys(sentences: Sequence[Sequence[str]], seed: int) -> Keys:
    texts = ("\0".join([str(seed), *words]).encode() for words in sentences)
    digests = [hashlib.blake2b(text, digest_size=8).digest() for text in texts]
    return np.frombuffer(b"".join(digests), dtype="<u8").astype(np.uint64)


def propose(activations: Activations, counts: Ints, keys: Keys, *, flattening: float) -> Groups:
    """Draw `counts[i]` trees for sentence `i`, with the logits multiplied by `flattening`.

    Returns one group for each distinct tree, the greedy one included.
    """
    derivations, system = activations.derivations, activations.controller.system
    zeros = np.zeros(len(counts))
    groups = Groups(np.arange(len(counts)), counts, zeros == 0, zeros, zeros, keys)
    finished = []
    while len(groups.node):
        activations.update()
        logits = activations.next_actions(groups.node).cpu().numpy().astype(np.float64)
        logits -= logits.max(1, keepdims=True)
        cumulative = np.exp(flattening * logits).cumsum(1)
        shares = _split(groups.samples, cumulative, groups.key)
        is_greedy = np.zeros(logits.shape, dtype=bool)
        is_greedy[np.arange(len(logits)), logits.argmax(1)] = groups.is_greedy
        parents, actions = chosen = np.nonzero(shares | is_greedy)
        log_q = groups.log_q - np.log(np.exp(logits).sum(1))
        log_flattened = groups.log_flattened - np.log(cumulative[:, -1])
        groups = Groups(
            node=system.advance(derivations, groups.node[parents], actions),
            samples=shares[chosen],
            is_greedy=is_greedy[chosen],
            log_q=log_q[parents] + logits[chosen],
            log_flattened=log_flattened[parents] + flattening * logits[chosen],
            key=_mix(groups.key[parents] + actions.astype(np.uint64)),
        )
        final = system.is_final(derivations, groups.node)
        if final.any():
            finished.append(Groups._make(column[final] for column in groups))
            groups = Groups._make(column[~final] for column in groups)
    return Groups._make(map(np.concatenate, zip(*finished)))


def _split(counts: Ints, cumulative: Floats, keys: Keys) -> Ints:
    """Share out each count by its row of cumulative weights: (groups, actions)."""
    # 24 bits, so that adding a count never rounds the sum up to the next whole number.
    uniform = (keys >> np.uint64(40)) / 2.0**24
    taken = (cumulative / cumulative[:, -1:] * counts[:, None] + uniform[:, None]).astype(np.int64)
    taken[:, 1:] -= taken[:, :-1]
    return taken


def _mix(keys: Keys) -> Keys:
    """The output function of SplitMix64 (Steele et al. 2014)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
