"""Our networks' weights in the compiled engine, which stands in for torch where it can."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...native import stacks as native
from ...native.library import build_name
from ...native.products import MAX_INPUTS, Product, Vectors
from ...trees.arrays import Ints
from ...trees.transitions.derivations import Derivations
from ..composition.attention import GatedAttention
from ..composition.ends import EndsComposition
from ..controller import Controller
from ..lstm import StackLSTM
from ..summary import Buffer
from ..words.word_model import WordModel
from .affine import Affine


def can_run(weight: Tensor) -> bool:
    """Whether the engine is there, for a search with weights like this one."""
    is_plain = weight.is_cpu and weight.dtype == torch.float32 and 2 * len(weight) <= MAX_INPUTS
    return is_plain and not torch.is_grad_enabled() and build_name() is not None


def suits(controller: Controller) -> bool:
    shape = controller.settings
    is_known = shape.stack and type(controller.composition) in (GatedAttention, EndsComposition)
    return is_known and not shape.history and can_run(controller.actions.weight)


class CompiledActivations:
    """It does what `Activations` does in a search."""

    def __init__(
        self,
        controller: Controller,
        derivations: Derivations,
        *,
        words: Tensor,
        buffer: Buffer | None,
        known_length: bool,
    ) -> None:
        self.system, self.derivations = controller.system, derivations
        self._known_length = known_length
        network = controller.kept(lambda: _network(controller), *controller.parameters())
        rows = None if buffer is None else buffer.weights(buffer.states).numpy()
        # Only the generative model's searches drop nodes or change words.
        shares = known_length and not controller.composition.reads_children
        self.stacks = native.Stacks(network, derivations, words.numpy(), rows, shares_states=shares)

    def update(self) -> None:
        self.stacks.compute()

    def keep(self, first: int, nodes: Ints) -> None:
        self.stacks.keep(first, nodes)

    def replace_words(self, places: Ints, words: Tensor) -> None:
        self.stacks.replace_words(places, words.numpy())

    def set_buffer(self, buffer: Buffer) -> None:
        self.stacks.set_buffer(buffer.weights(buffer.states).numpy())

    def next_actions(self, at: Ints) -> NDArray[np.float32]:
        legal = self.system.legal(self.derivations, at, known_length=self._known_length)
        return np.where(legal, self.stacks.read(at, self.stacks.logits), -np.inf)

    def u(self, at: Ints) -> Tensor:
        return torch.from_numpy(self.stacks.read(at, self.stacks.u))

    def attention(self, reduces: Ints) -> list[list[float]]:
        bounds = [0, *self.system.children(self.derivations, reduces).lengths.cumsum().tolist()]
        weights = self.stacks.attend(reduces, bounds[-1])[0].tolist()
        return [weights[start:end] for start, end in pairwise(bounds)]

    def gates(self, reduces: Ints) -> list[float]:
        children = self.system.children(self.derivations, reduces)
        return self.stacks.attend(reduces, len(children.values))[1].tolist()

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        return self.stacks.read(reduces, self.stacks.phrase)


def lstm_products(lstm: StackLSTM) -> Sequence[tuple[Product, Product]]:
    """Each layer's products for x and for h'."""
    return [
        (
            Product(_array(own.weight)[: -lstm.width], _array(own.bias)),
            Product(_array(own.weight)[-lstm.width :]),
        )
        for own in lstm.layers
    ]


def both_ways(lstms: Sequence[StackLSTM]) -> list[tuple[Product, Product]]:
    return [lstm_products(own)[0] for own in lstms]


def word_model(model: WordModel) -> native.Words:
    def make() -> native.Words:
        weights, biases = (
            list(own.split(model.band_size)) for own in (model.words, model.word_bias)
        )
        weights[0] = torch.cat([weights[0], model.bands])
        biases[0] = torch.cat([biases[0], model.band_bias])
        case_hidden = _array(model.case_hidden.weight).copy()
        case_hidden[-model.words.shape[1] :] *= model.SCALE
        return native.Words(
            band_size=model.band_size,
            bands=[Product(_array(own).T, _array(bias)) for own, bias in zip(weights, biases)],
            output=_product(model.output),
            case_hidden=Product(case_hidden, _array(model.case_hidden.get_parameter("bias"))),
            case_output=_product(model.case_output),
            embeddings=_array(model.words),
        )

    return model.kept(make, *model.parameters(), name="compiled")


def _network(controller: Controller) -> native.Network:
    composition, attention = controller.composition, {}
    assert isinstance(composition, GatedAttention | EndsComposition)
    if isinstance(composition, GatedAttention):
        attention = {"query": _product(composition.query), "gate": _product(composition.gate)}
    places = composition.place_keys() if isinstance(composition, GatedAttention) else None
    for_x, for_h = zip(*lstm_products(controller.stack))
    return native.Network(
        for_x=for_x,
        for_h=for_h,
        from_stack=_product(controller.from_stack),
        actions=_product(controller.actions),
        opened=_array(controller.opened.weight),
        label=_array(composition.label.weight),
        output=_product(composition.output),
        places=None if places is None else _array(places),
        **attention,
    )


def _product(layer: Affine) -> Product:
    return Product(_array(layer.weight), None if layer.bias is None else _array(layer.bias))


def _array(weights: Tensor) -> Vectors:
    return weights.detach().numpy()
