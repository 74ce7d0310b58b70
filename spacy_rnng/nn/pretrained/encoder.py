"""A pretrained encoder that learns through low-rank adapters alone (Hu et al. 2022, LoRA).

Each linear layer above the frozen ones computes (W + BA) x, of which only A and B train.
Parsing uses a copy in which they are merged into W. Merging only a share of BA keeps more of what
the encoder knew of other kinds of text (Wortsman et al. 2022).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import accumulate, chain, pairwise
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...errors import InputError
from ..engine import transformer
from ..engine.affine import Packing
from ..engine.fixed import fix_linear_layers
from ..engine.table import as_index
from .base import Base
from .pieces import Cutter
from .windows import Reader, has_int8, int8_reader, read_windows

#: The most pieces that are read at once.
_WINDOW = 256
#: LoRA's α. With it fixed, the best learning rate hardly depends on the rank.
_ALPHA = 32
#: The adapters' name in peft, which is part of their stored weights' names.
_ADAPTER = "default"
_MERGING = Lock()


class AdaptedEncoder(Packing):
    """Gives each word the mean of its pieces' states in the last layer.

    name, stored: the pretrained model, as `Base` takes it.
    layers: how many of its lowest layers are used, or 0 for all.
    frozen_layers: how many of the lowest get no adapters.
    rank: that of each adapter BA.
    lone_spaces: whether to read a piece that is only the space before a word.
    strength: the share of BA that parsing adds to W. Training adds all of it.
    """

    def __init__(
        self,
        name: str,
        stored: Mapping[str, Any],
        *,
        layers: int,
        frozen_layers: int,
        rank: int,
        lone_spaces: bool = True,
        strength: float = 1.0,
    ) -> None:
        super().__init__()
        self._lone_spaces, self._strength = lone_spaces, strength
        self.base = Base(name, stored, causal=False, layers=layers)
        from peft import LoraConfig, inject_adapter_in_model

        model = self.base.model
        self.width = model.config.hidden_size
        # RoBERTa's kind keeps two positions for itself.
        self._window = min(_WINDOW, model.config.max_position_embeddings - 2)
        path, stack = next(pair for pair in model.named_modules() if type(pair[1]) is nn.ModuleList)
        if frozen_layers >= len(stack):
            raise InputError(f"frozen_layers is {frozen_layers}, but {name} keeps {len(stack)}.")
        self._adapted = [
            f"{path}.{number}.{part}"
            for number in range(frozen_layers, len(stack))
            for part, module in stack[number].named_modules()
            if isinstance(module, nn.Linear)
        ]
        adapters = LoraConfig(r=rank, lora_alpha=_ALPHA, target_modules=list(self._adapted))
        inject_adapter_in_model(adapters, model, _ADAPTER)
        fix_linear_layers(model)
        for layer in map(model.get_submodule, self._adapted):
            parts = layer.get_base_layer(), layer.lora_A[_ADAPTER], layer.lora_B[_ADAPTER]
            layer.forward = partial(_adapt, *parts, layer.scaling[_ADAPTER])
        if not torch.cuda.is_available():
            # The fused kernel takes a quarter of a training step on windows this short.
            model.config._attn_implementation = "eager"

    def forward(self, words: Sequence[str], lengths: Sequence[int], int8: bool = False) -> Tensor:
        """Return a vector for each word: (words, width).

        words: those of all the sentences, end to end.
        lengths: each sentence's number of words.
        int8: whether to multiply in 8 bits, outside training and where that is faster.
        """
        sentences = [range(*ends) for ends in pairwise([0, *accumulate(lengths)])]
        cutter = Cutter(self.base.tokenizer, self._window, [words], self._lone_spaces)
        windows, places = cutter.cut(words, sentences)
        if self.training:
            states = read_windows(self.base.model, windows)
        else:
            states = self._reader(int8 and has_int8(self.base.model))(windows)
        pieces = np.fromiter(chain(*places), dtype=np.int64)
        starts = np.cumsum([0, *map(len, places[:-1])], dtype=np.int64)
        return functional.embedding_bag(as_index(pieces, states), states, as_index(starts, states))

    def _reader(self, int8: bool) -> Reader:
        def make() -> Reader:
            if int8 and transformer.suits(self.base.model.config):
                # One layer is merged at a time, so no second copy in floats is ever held.
                return transformer.CompiledEncoder(self.base.model, self._merged_weight)
            return int8_reader(self.merged()) if int8 else partial(read_windows, self.merged())

        last = [weight for weight in self.parameters() if weight.requires_grad][-1]
        with _MERGING, torch.no_grad():
            return self.cached(make, last, name="int8" if int8 else "")

    def merged(self) -> nn.Module:
        """Return the model without adapters, which shares all weights that they leave alone."""
        model = self.base.model
        replaced: dict[int, Any] = {id(weight): weight for weight in model.parameters()}
        with torch.inference_mode(False), torch.no_grad():
            for layer in map(model.get_submodule, self._adapted):
                linear = replaced[id(layer)] = deepcopy(layer.get_base_layer())
                linear.weight.copy_(self._merged_weight(layer))
            return deepcopy(model, replaced)

    def _merged_weight(self, layer: Any) -> Tensor:
        if isinstance(layer, nn.Linear):  # It is frozen, and has no adapter.
            return layer.weight
        return layer.weight + self._strength * layer.get_delta_weight(_ADAPTER)


def _adapt(frozen: nn.Module, a: nn.Linear, b: nn.Linear, scale: float, inputs: Tensor) -> Tensor:
    """Return Wx + scale BAx as peft does, but without its two further passes over the outputs."""
    rows = inputs.flatten(0, -2)
    outputs = frozen(rows).addmm_(a(rows) * scale, b.weight.t())
    return outputs.view(*inputs.shape[:-1], -1)
