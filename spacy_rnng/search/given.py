"""The generative model on trees that are given, with no search."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

import torch

from ..errors import InputError
from ..nn.generative import Generative
from ..trees.parses import Parse
from ..trees.tree import Tree
from ..trees.words import normalise

_BATCH_TREES = 200


def attend(generative: Generative, trees: Iterable[Tree]) -> Iterator[Parse]:
    """Each tree with the composition's weights."""
    trees = iter(trees)
    while batch := list(islice(trees, _BATCH_TREES)):
        yield from _attend(generative, batch)


@torch.inference_mode()
def _attend(generative: Generative, trees: list[Tree]) -> list[Parse]:
    if not generative.controller.has_attention:
        raise InputError("The generative model's composition has no attention.")
    system = generative.controller.system
    derivations, ends = system.replay(trees)
    words = [normalise(word) for tree in trees for word in tree.words]
    stacks = generative.begin(derivations, generative.word_model.lexicon.encode(words)).stacks
    assert stacks is not None
    weights = iter(stacks.attention(system.reduces(derivations, ends).values))
    return [Parse(tree, list(islice(weights, len(tree.phrases)))) for tree in trees]
