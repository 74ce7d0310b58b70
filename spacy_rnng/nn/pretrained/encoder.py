"""A pretrained encoder that learns through low-rank adapters alone (Hu et al. 2022, LoRA).

Each linear layer above the frozen ones computes (W + BA) x, of which only A and B train.
Parsing uses a copy in which they are merged into W.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import accumulate, chain, pairwise
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...errors import InputError
from ..engine.affine import Packing
from ..engine.fixed import fix_linear_layers
from ..engine.table import as_index
from .base import Base
from .pieces import Cutter
from .windows import read_windows

_WINDOW = 256
#: LoRA's α. With it fixed, the best learning rate hardly depends on the rank.
_ALPHA = 32
_MERGING = Lock()


class AdaptedEncoder(Packing):
    """A word's vector is the mean of its pieces' states in the last of `layers`."""

    def __init__(
        self, name: str, stored: Mapping[str, Any], *, layers: int, frozen_layers: int, rank: int
    ) -> None:
        super().__init__()
        self.base = Base(name, stored, causal=False, layers=layers)
        from peft import LoraConfig, inject_adapter_in_model

        model = self.base.model
        self.width = model.config.hidden_size
        # RoBERTa's kind keeps two positions for itself.
        self._window = min(_WINDOW, model.config.max_position_embeddings - 2)
        path, stack = next(own for own in model.named_modules() if type(own[1]) is nn.ModuleList)
        if frozen_layers >= len(stack):
            raise InputError(f"frozen_layers is {frozen_layers}, but {name} keeps {len(stack)}.")
        targets = [
            f"{path}.{number}.{part}"
            for number in range(frozen_layers, len(stack))
            for part, module in stack[number].named_modules()
            if isinstance(module, nn.Linear)
        ]
        inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=_ALPHA, target_modules=targets), model
        )
        fix_linear_layers(model)
        if not torch.cuda.is_available():
            # The fused kernel takes a quarter of a training step on windows this short.
            model.config._attn_implementation = "eager"

    def forward(self, words: Sequence[str], lengths: Sequence[int]) -> Tensor:
        """Encode sentences of these `lengths`, whose `words` lie end to end."""
        sentences = [range(*ends) for ends in pairwise([0, *accumulate(lengths)])]
        cutter = Cutter(self.base.tokenizer, self._window, [words], lone_spaces=True)
        windows, places = cutter.cut(words, sentences)
        states = read_windows(self.base.model if self.training else self.merged(), windows)
        pieces = np.fromiter(chain(*places), dtype=np.int64)
        starts = np.cumsum([0, *map(len, places[:-1])], dtype=np.int64)
        return functional.embedding_bag(as_index(pieces, states), states, as_index(starts, states))

    def merged(self) -> nn.Module:
        """The model without adapters, which shares all weights that they leave alone."""
        last = [weight for weight in self.parameters() if weight.requires_grad][-1]
        with _MERGING, torch.no_grad():
            return self.kept(self._merge, last)

    def _merge(self) -> nn.Module:
        from peft.tuners.lora import LoraLayer

        model = self.base.model
        adapted = {name: own for name, own in model.named_modules() if isinstance(own, LoraLayer)}
        shared: dict[int, Any] = {id(weight): weight for weight in model.parameters()}
        for layer in adapted.values():
            del shared[id(layer.get_base_layer().weight)]
        with torch.inference_mode(False), torch.no_grad():
            copy = deepcopy(model, shared)
            for name in adapted:
                layer = copy.get_submodule(name)
                layer.merge()
                copy.set_submodule(name, layer.get_base_layer())
        return copy
