"""A model for spacy-transformers' `transformer` component that suits parsing and CPUs.

It stores and loads as theirs does, and any `TransformerListener` can read it. Unlike theirs it
reads sentence by sentence, truncates nothing, pads little, and has its own learning rate.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import safetensors.torch
import torch
from spacy.tokens import Doc
from spacy_transformers import FullTransformerBatch, TransformerModel
from spacy_transformers.data_classes import WordpieceBatch
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Model, Optimizer
from thinc.types import Ragged
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel
from transformers.modeling_outputs import BaseModelOutput

from ...errors import InputError
from ...nn.engine.modes import usual_modes
from ...nn.engine.products import has_bfloat16
from ...nn.pretrained.windows import Reader, has_int8, int8_reader, padded, read_windows
from ..models.stepping import keyed_parameters, step, using
from .pieces import cut_docs

#: The start of stored bytes that lack the frozen weights, and the array that stands for those.
_TRAINED_ONLY, _FROZEN_SUMS = b"trained weights:", "frozen sums"
#: Each encoder's reader in 8 bits, until its weights change.
_int8_readers: WeakKeyDictionary[nn.Module, Reader] = WeakKeyDictionary()


class _Float32Model(AutoModel):
    """Builds in float32, though a stored config may name a checkpoint's bfloat16."""

    @classmethod
    def from_config(cls, config: Any, **settings: Any) -> Any:
        return AutoModel.from_config(config, **settings, dtype=torch.float32)


class TransformerShim(HFShim):
    """Holds the encoder, and trains its upper layers at `rate_factor` times the run's rate."""

    def __init__(self, stock: HFShim, *, frozen_share: float, rate_factor: float) -> None:
        super().__init__(stock._hfmodel, model_cls=_Float32Model)
        self.frozen_share, self.rate_factor = frozen_share, rate_factor
        #: Whether `to_bytes` holds the frozen weights too. For a checkpoint it does not.
        self.stores_base = True

    def freeze(self) -> None:
        """Freeze the embeddings and the lowest layers: all before the first layer that trains."""
        stacks = (module for module in self._model.modules() if isinstance(module, nn.ModuleList))
        layers = next(stacks, None)
        if self.frozen_share and layers:
            first = next(layers[int(self.frozen_share * len(layers))].parameters())
            for parameter in self._model.parameters():
                if parameter is first:
                    break
                parameter.requires_grad_(False)

    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step with the gradients so far."""
        step(optimizer, self.id, self._model, rate_factor=self.rate_factor)

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        """Use these weights meanwhile. Thinc's method looks for keys that no optimizer writes."""
        self.drop_int8()
        try:
            with using(params, keyed_parameters(self.id, self._model)):
                yield
        finally:
            self.drop_int8()

    def drop_int8(self) -> None:
        """Forget the copy in 8 bits, since the weights are about to change."""
        if self._model is not None:
            _int8_readers.pop(self._model, None)

    def to_bytes(self) -> bytes:
        """Return the whole encoder, or the weights that train and a sum of each frozen one."""
        if self.stores_base:
            return super().to_bytes()
        return _TRAINED_ONLY + safetensors.torch.save(self._trained_weights())

    @usual_modes()
    def from_bytes(self, bytes_data: bytes) -> Self:
        """Load what `to_bytes` returned. If that lacks frozen weights, the present ones stay."""
        if not bytes_data.startswith(_TRAINED_ONLY):
            return super().from_bytes(bytes_data)
        weights = safetensors.torch.load(bytes_data.removeprefix(_TRAINED_ONLY))
        if not torch.allclose(weights.pop(_FROZEN_SUMS), self._trained_weights()[_FROZEN_SUMS]):
            raise InputError("The encoder's frozen weights are not those that the run began with.")
        self.drop_int8()
        self._model.load_state_dict(weights, strict=False)
        return self

    def _trained_weights(self) -> dict[str, torch.Tensor]:
        self.freeze()
        weights = dict(self._model.named_parameters())
        sums = [
            weight.abs().sum().item() for weight in weights.values() if not weight.requires_grad
        ]
        trained = {name: w.detach().cpu() for name, w in weights.items() if w.requires_grad}
        return trained | {_FROZEN_SUMS: torch.tensor(sums)}


def build(
    name: str,
    window: int,
    frozen_share: float,
    rate_factor: float,
    precision: str,
    lone_spaces: bool = True,
) -> Model[list[Doc], FullTransformerBatch]:
    """Return the model, without weights. docs/adapting.md describes the arguments."""
    if window < 8 or not 0 <= frozen_share < 1 or rate_factor <= 0:
        raise InputError(
            "The transformer needs a window of at least 8, a frozen_share from 0 to below 1 and "
            f"a rate_factor above 0, not {window}, {frozen_share} and {rate_factor}."
        )
    if precision not in ("float32", "auto", "int8"):
        raise InputError(
            f"The transformer's precision is {precision!r}. Use float32, auto or int8."
        )
    # The weights are float32 whatever their files are. `precision` is that of the products.
    stock = TransformerModel(name, list, {"use_fast": True}, {"dtype": "float32"}, False, {})
    shims: Any = stock.layers[0].shims
    shims[0] = TransformerShim(shims[0], frozen_share=frozen_share, rate_factor=rate_factor)
    # Thinc saves attributes with the weights. These must stay the config's.
    return Model(
        "rnng_transformer",
        _Forward(window, precision, lone_spaces),
        init=_init,
        layers=[stock],
        dims={"nO": None},
    )


@usual_modes()
def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    stock: Any = model.layers[0]
    try:
        stock.initialize()
    except OSError as error:
        raise InputError(f"Cannot load the encoder {stock.attrs['name']!r}: {error}") from None
    model.set_dim("nO", stock.get_dim("nO"))


class _Forward:
    def __init__(self, window: int, precision: str, lone_spaces: bool) -> None:
        self.window, self.precision, self.lone_spaces = window, precision, lone_spaces

    @usual_modes()
    def __call__(
        self, model: Model, docs: list[Doc], is_train: bool
    ) -> tuple[FullTransformerBatch, Callable]:
        stock: Any = model.layers[0]
        tokenizer, network = stock.tokenizer, stock.transformer
        if network is None:
            raise InputError("The transformer has no weights. Train the pipeline, or load one.")
        if is_train:
            stock.layers[0].shims[0].freeze()
            stock.layers[0].shims[0].drop_int8()
        # RoBERTa's kind keeps two positions for itself.
        positions = getattr(network.config, "max_position_embeddings", self.window + 2) - 2
        window = min(self.window, positions, tokenizer.model_max_length)
        cut = cut_docs([doc for doc in docs if len(doc)], tokenizer, window, self.lone_spaces)
        device = network.device.type
        can_reduce = has_bfloat16() if device == "cpu" else torch.cuda.is_bf16_supported()
        if device == "cpu":
            # The fused kernel takes a quarter of a training step on windows this short.
            network.config._attn_implementation = "eager"
        precision = model.attrs.get("precision", self.precision)  # `label --int8` sets this one.
        in_int8 = precision == "int8" and not is_train and has_int8(network)
        may_reduce = can_reduce and precision != "float32" and not in_int8
        # The encoder's dropout takes a CPU longer than it is worth in a few epochs.
        read: Reader = partial(read_windows, network.eval())
        if in_int8:
            read = _int8_readers[network] = _int8_readers.get(network) or int8_reader(network)
        with (
            torch.set_grad_enabled(is_train),
            torch.autocast(device, torch.bfloat16, enabled=may_reduce),
        ):
            states = read([ids for doc in cut for ids in doc.windows])
            # The output has one row for each Doc, with its windows end to end.
            rows = [list(chain(*doc.windows)) for doc in cut]
            hidden = pad_sequence(list(states.split(list(map(len, rows)))), batch_first=True)
        # Inside a caller's autocast, the rounded weights would outlive the next update.
        torch.clear_autocast_cache()

        ids, mask = (array.numpy() for array in padded(rows, tokenizer.pad_token_id or 0))
        strings = list(map(tokenizer.convert_ids_to_tokens, rows))
        places = [
            row * ids.shape[1] + place
            for row, doc in enumerate(cut)
            for place in chain(*doc.places)
        ]
        counts = [len(pieces) for doc in cut for pieces in doc.places]
        arrays: Any = [np.array(values, dtype="i") for values in (places, counts)]
        output = FullTransformerBatch(
            spans=[[doc[:]] if len(doc) else [] for doc in docs],
            wordpieces=WordpieceBatch(strings, ids, mask.astype("f"), list(map(len, rows)), None),
            model_output=BaseModelOutput(last_hidden_state=hidden.detach()),
            align=Ragged(*arrays),
        )

        @usual_modes()
        def backprop(d_output: FullTransformerBatch) -> list[Doc]:
            hidden.backward(d_output.model_output[0])
            return docs

        return output, backprop
