"""Carrying a network's weights over to one with more labels, tags, traces or words."""

from __future__ import annotations

import torch
from torch import nn

from ..trees.transitions.derivations import NT
from .annotation.annotator import Annotator
from .annotation.traces import TraceFinder
from .controller import Controller
from .discriminative import Discriminative
from .engine.affine import Affine
from .words.encoder import Encoder
from .words.word_model import WordModel


@torch.no_grad()
def inherit(network: nn.Module, source: nn.Module) -> None:
    """Copy `source` into a new `network` whose inventories each begin with those of `source`.

    A new word starts out close to the unknown word that it was.
    """
    for name, weights in source.named_parameters():
        network.get_parameter(name)[tuple(map(slice, weights.shape))] = weights
    for name, values in source.named_buffers():
        network.get_buffer(name).copy_(values)
    for name, old in source.named_modules():
        new = network.get_submodule(name)
        if isinstance(new, Controller) and isinstance(old, Controller):
            _grow_labels(new, old)
            _start_unlikely(
                new.actions, NT, NT + len(old.system.labels), NT + len(new.system.labels)
            )
        elif isinstance(new, Discriminative) and isinstance(old, Discriminative):
            _grow_classes(new.tagger, old.tagger)
        elif isinstance(new, Annotator) and isinstance(old, Annotator):
            if new.functions and old.functions:
                _grow_classes(new.functions, old.functions)
        elif isinstance(new, TraceFinder) and isinstance(old, TraceFinder):
            _grow_classes(new.fillings, old.fillings)
        elif isinstance(new, Encoder):
            new.words[len(old.get_parameter("words")) :] += new.words[0]
        elif isinstance(new, WordModel) and isinstance(old, WordModel):
            _grow_words(new, old)


def _grow_labels(new: Controller, old: Controller) -> None:
    """Move the stack's bottom, and any action that follows the labels, to the new last row."""
    names = ["opened.weight"] * new.settings.stack
    if new.system.last_action >= NT:
        names += ["actions.weight", "actions.bias", *["taken.weight"] * new.settings.history]
    for name in names:
        axis = int(name == "actions.weight")
        weights = new.get_parameter(name).transpose(0, axis)
        rows = [old.get_parameter(name).shape[axis] - 1, -1]
        weights[rows] = weights[rows[::-1]]


def _grow_classes(new: Affine, old: Affine) -> None:
    _start_unlikely(new, 0, old.weight.shape[1], new.weight.shape[1])


def _start_unlikely(layer: Affine, first: int, known: int, count: int) -> None:
    """Add the known outputs' mean to the new ones. Left near 0, they could beat all the known."""
    for weights in layer.parameters():
        weights[..., known:count] += weights[..., first:known].mean(-1, keepdim=True)


def _grow_words(new: WordModel, old: WordModel) -> None:
    """Start each new word from its class, and move the biases to the new counts."""
    if added := new.lexicon.words[len(old.lexicon.words) :]:
        new.words[len(old.words) :] += new.words[new.lexicon.encode(added).classes.tolist()]
    if len(old.bands):
        new.bands[len(old.bands) :] += old.bands[-1]
    # A bias is a log count plus what training has added. The counts have changed.
    for bias, now, then in zip((new.word_bias, new.band_bias), new.unigram(), old.unigram()):
        bias[: len(then)] += (now[: len(then)] - then).to(bias.device)
