"""A pretrained encoder of BERT's kind in the compiled engine, in 8 bits, for parsing only."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...native.products import Product
from ...native.transformer import TILE_COLUMNS, Layer, transform
from .threads import share_out

#: Windows go through the layers together up to about so many pieces, which the cache holds.
_PIECES = 480
#: A thread is worth starting for so many pieces.
_THREAD_PIECES = 32

_WeightOf = Callable[[Any], Tensor]


def first_position(config: Any) -> int | None:
    """Return the position of a window's first piece, or `None` if the model is not BERT's kind."""
    after_padding = (getattr(config, "pad_token_id", None) or 0) + 1
    return {"bert": 0, "roberta": after_padding, "xlm-roberta": after_padding}.get(
        config.model_type
    )


def suits(config: Any) -> bool:
    """Return whether `CompiledEncoder` computes what the model of this config does."""
    return (
        first_position(config) is not None
        and config.hidden_act == "gelu"
        and not getattr(config, "is_decoder", False)
        and config.hidden_size % (TILE_COLUMNS * config.num_attention_heads) == 0
    )


class CompiledEncoder:
    """A copy of a Hugging Face model's layers, over its embeddings. It pads nothing.

    weight_of: gives the weight of one of its linear layers.
    """

    @torch.no_grad()
    def __init__(self, model: Any, weight_of: _WeightOf = attrgetter("weight")) -> None:
        self._embed, self._first_position = model.embeddings, first_position(model.config)
        self._layers = [_layer(layer, model.config, weight_of) for layer in model.encoder.layer]

    @torch.no_grad()
    def __call__(self, windows: Sequence[list[int]]) -> Tensor:
        """Return the last layer's states for the windows' pieces, end to end: (pieces, width)."""
        lengths = np.array(list(map(len, windows)))
        ids = torch.tensor([list(chain(*windows))])
        starts = lengths.cumsum() - lengths
        places = np.arange(lengths.sum()) - starts.repeat(lengths) + self._first_position
        states = self._embed(
            input_ids=ids, token_type_ids=0 * ids, position_ids=torch.from_numpy(places)[None]
        )[0]
        threads = min(torch.get_num_threads(), len(states) // _THREAD_PIECES + 1)
        size = min(_PIECES, len(states) // threads + 1)
        cuts = np.flatnonzero(np.diff(starts // size)) + 1
        parts = np.split(states.numpy(), starts[cuts]), np.split(lengths, cuts)
        share_out(partial(transform, self._layers), threads, *parts)
        return states


def _layer(layer: Any, config: Any, weight_of: _WeightOf) -> Layer:
    attention, product = layer.attention.self, partial(_product, weight_of)
    norms = layer.attention.output.LayerNorm, layer.output.LayerNorm
    return Layer(
        heads=config.num_attention_heads,
        epsilon=config.layer_norm_eps,
        attend=product(attention.query, attention.key, attention.value),
        gather=product(layer.attention.output.dense),
        expand=product(layer.intermediate.dense),
        contract=product(layer.output.dense),
        norms=torch.cat([part for norm in norms for part in (norm.weight, norm.bias)]).numpy(),
    )


def _product(weight_of: _WeightOf, *linears: Any) -> Product:
    """Return one product for linear layers that read the same inputs."""
    weight = torch.cat([weight_of(linear) for linear in linears]).numpy()
    return Product(weight.T, torch.cat([linear.bias for linear in linears]).numpy(), bits=8)
