"""The seam between Thinc and a torch network that is built once its vocabulary is known."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from thinc.api import Optimizer, Shim, get_current_ops
from torch import Tensor, nn

from ...errors import InputError
from ...nn.dropout import set_dropout
from ...nn.engine.affine import set_reduced_precision
from ...nn.engine.modes import usual_modes
from ...trees.dependencies.head_children import Guide
from .eight_bits import from_8_bits
from .stepping import keyed_parameters, step, using

#: Version 2 added the networks for function tags and traces, which an inventory may ask for.
#: Version 3 added the span scorer, and networks over a pretrained model.
#: Version 4 added matrices in 8 bits, and attention for heads.
FORMAT_VERSION = 4
HEADER = "header.json"

#: Parts that a config may add to new weights. Stored weights keep those that they have.
ADDITIONS = ("span_width", "places")

Json = Mapping[str, Any]

if hasattr(os, "register_at_fork"):
    # OpenMP hangs in a forked child if the parent has used its threads.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Stored(NamedTuple):
    """A network in a safetensors file: its weights, and one array of bytes that holds JSON."""

    settings: Json
    inventory: Json
    tensors: dict[str, Tensor]

    @classmethod
    def read(cls, data: bytes) -> Stored:
        """Return the network that `to_bytes` wrote."""
        with _naming_damage():
            return cls._of(safetensors.torch.load(data))

    @classmethod
    def from_file(cls, path: Path, *, weights: bool) -> Stored:
        """Return the network in a file, with no tensors unless its `weights` are asked for."""
        if weights:
            return cls.read(path.read_bytes())
        with _naming_damage(), safe_open(path, framework="pt") as file:
            return cls._of({HEADER: file.get_tensor(HEADER)})

    @classmethod
    def _of(cls, tensors: dict[str, Tensor]) -> Stored:
        header = json.loads(tensors.pop(HEADER).numpy().tobytes())
        if header["version"] > FORMAT_VERSION:
            raise InputError(
                f"The RNNG is stored in format version {header['version']}, but this release of "
                f"spacy-rnng reads up to version {FORMAT_VERSION}. Upgrade spacy-rnng."
            )
        settings = header["settings"]
        if "max_open" in settings:  # An RNNG need not name these.
            settings = {"transitions": "top-down", "linearised": False} | settings
        return cls(settings, header["inventory"], from_8_bits(tensors))

    def to_bytes(self) -> bytes:
        """Return the file's content."""
        header = {"version": FORMAT_VERSION, "settings": self.settings, "inventory": self.inventory}
        text = bytearray(json.dumps(header, separators=(",", ":")).encode())
        return safetensors.torch.save(
            self.tensors | {HEADER: torch.frombuffer(text, dtype=torch.uint8)}
        )

    @property
    def base(self) -> dict[str, Any]:
        """What it says of the frozen pretrained model under it. Empty if there is none."""
        return self.inventory.get("base", {})

    def pinned(self, base: Json | None) -> Stored:
        """Return the same network, with these facts of its pretrained model, if any."""
        if not base:
            return self
        inventory = {**self.inventory, "base": {**self.base, **base}}
        return self.over(base["name"])._replace(inventory=inventory)

    def equals(self, other: Stored) -> bool:
        """Whether the two have the same weights."""
        return self.tensors.keys() == other.tensors.keys() and all(
            torch.equal(tensor, other.tensors[name]) for name, tensor in self.tensors.items()
        )

    def differences(self, settings: Json, *, ignore: Collection[str] = ()) -> str:
        """Say in which of its settings a config's `settings` differ. Empty if in none."""
        return "; ".join(
            f"{name} is {settings.get(name)!r} in the config but {value!r} in the weights"
            for name, value in self.settings.items()
            if settings.get(name) != value and name not in (*ignore, *ADDITIONS)
        )

    def over(self, base_model: str | None) -> Stored:
        """Return the same network, with any pretrained model to be read from there."""
        if base_model is None or "name" not in self.settings:
            return self
        return self._replace(settings={**self.settings, "name": base_model})

    @property
    def additions(self) -> Json:
        """The settings of those `ADDITIONS` that it has."""
        return {name: self.settings[name] for name in ADDITIONS if self.settings.get(name)}

    @usual_modes()
    def network(self, build: Callable[[Json, Json], nn.Module]) -> Any:
        """Return the torch network that `build` makes, with these weights."""
        # Drawing weights that will be overwritten should not move the user's random state.
        with torch.random.fork_rng(devices=[]):
            network = build(self.settings, self.inventory)
        # A frozen model's weights are in the file only if they are in no other.
        weights = network.state_dict()
        frozen = {name: weights[name] for name in _frozen(network)}
        network.load_state_dict(frozen | self.tensors | _widened_annotator(self.tensors, weights))
        return network.eval()


class NetworkShim(Shim):
    """Holds `build(settings, inventory)`. Both arguments are JSON, and are saved with the weights.

    `settings` come from the config, and the `inventory` (labels, words, ...) from the training
    data. The network rests in evaluation mode, so any number of threads may predict with it.
    """

    def __init__(self, build: Callable[[Json, Json], nn.Module], settings: Json) -> None:
        super().__init__(None)
        self.build = build
        self.settings = dict(settings)
        self.inventory: Json = {}
        #: Whether stored weights may have other settings, and then replace these.
        self.follows_weights = False
        #: Whether `to_bytes` holds a frozen pretrained model too.
        self.stores_base = True
        #: Whether training multiplies in fewer bits.
        self.reduced_precision = False
        #: What the optimizer's learning rate is multiplied by.
        self.rate_factor = 1.0
        #: The rules toward whose heads training pulls any attention.
        self.guided_heads: Guide | None = None
        #: In a training run, what a frozen language model has made of each sentence.
        self.word_states: Any = None
        self.device = current_device()

    @property
    def is_empty(self) -> bool:
        """Whether it has no weights yet."""
        return self._model is None

    @property
    def network(self) -> Any:
        """The torch module."""
        return self._model

    @usual_modes()
    def initialize(self, inventory: Json) -> None:
        """Build the network for this inventory, with random weights."""
        self.inventory = inventory
        self._model = self.build(self.settings, inventory).to(self.device).eval()

    @contextmanager
    def training(self, dropout: float) -> Iterator[Any]:
        """Put the network in training mode for the block."""
        set_dropout(self._model, dropout)
        set_reduced_precision(self._model, self.reduced_precision and self.device.type == "cpu")
        try:
            yield self._model.train()
        finally:
            self._model.eval()

    def finish_update(self, optimizer: Optimizer) -> None:
        """Apply the gradients."""
        if not self.is_empty:
            step(optimizer, self.id, self._model, rate_factor=self.rate_factor)
            self._model.eval()  # This drops the packed copies of the old weights.

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        """Use other weights, such as an optimizer's averages, for the block."""
        with using(params, keyed_parameters(self.id, self._model)):
            yield

    @usual_modes()
    def to_device(self, device_type: str, device_id: int) -> None:
        """Move the network to the CPU or a GPU."""
        self.device = _device(device_type, device_id)
        if not self.is_empty:
            self._model.to(self.device)

    def to_bytes(self) -> bytes:
        """Return the network as a safetensors file, or nothing if it has no weights."""
        return b"" if self.is_empty else self.stored(whole=self.stores_base).to_bytes()

    def stored(self, dtype: torch.dtype = torch.float32, *, whole: bool) -> Stored:
        """Return the network as it is stored. If not `whole`, a pretrained model is left out."""
        inventory, skipped = dict(self.inventory), _frozen(self._model)
        if base := getattr(self._model, "base", None):
            inventory["base"] = base.describe(whole=whole)
        if whole:  # Of tied weights, one is enough.
            skipped -= {name for name, _ in self._model.named_parameters()}
            skipped -= {name for name, _ in self._model.named_buffers()}
        tensors = {
            name: value.to("cpu", dtype if value.is_floating_point() else value.dtype)
            for name, value in self._model.state_dict().items()
            if name not in skipped
        }
        return Stored(self.settings, inventory, tensors)

    @usual_modes()
    def from_bytes(self, data: bytes) -> Self:
        """Load what `to_bytes` returned. If that has no pretrained model, this one's stays."""
        if not data:
            self._model, self.inventory = None, {}
            return self
        stored = Stored.read(data)
        if not self.follows_weights and (differences := stored.differences(self.settings)):
            raise InputError(f"The weights do not fit the config: {differences}.")
        if stored.base and "config" not in stored.base and not self.is_empty:
            self._model.base.require(stored.base, self.settings["name"])
            present = self.stored(whole=True)
            inventory = {**stored.inventory, "base": present.base}
            stored = Stored(stored.settings, inventory, present.tensors | stored.tensors)
        self.load(stored)
        return self

    @usual_modes()
    def load(self, stored: Stored, base_model: str | None = None) -> None:
        """Take these weights. `base_model` is where to find a pretrained model that they lack."""
        network = stored.over(base_model).network(self.build).to(self.device)
        self.settings, self.inventory = dict(stored.settings), stored.inventory
        self._model = network

    def __getstate__(self) -> dict[str, Any]:
        # Packed weights cannot be copied, so other processes get the stored form.
        return self.__dict__ | {"_model": self.to_bytes(), "inventory": {}, "word_states": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.from_bytes(state["_model"])


def _widened_annotator(stored: dict[str, Tensor], wanted: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the weights that an annotator of version 2 may lack, as zeros that change no score.

    Such a one has no word embeddings, and reads one relative fewer. Both are its last inputs.
    """
    if "annotator.ends.weight" not in stored or "annotator.words.weight" in stored:
        return {}
    widened = {}
    for name in (f"annotator.{layer}.weight" for layer in ("words", "ends", "phrase")):
        widened[name] = torch.zeros_like(wanted[name])
        if name in stored:
            widened[name][: len(stored[name])] = stored[name]
    return widened


def _frozen(network: nn.Module) -> set[str]:
    """Return the names of the weights of a frozen pretrained model, without its adapters."""
    weights = network.state_dict(keep_vars=True).items()
    return {name for name, value in weights if name.startswith("base.") and not value.requires_grad}


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (SafetensorError, KeyError) as error:
        raise InputError(f"The stored RNNG weights are cut short or damaged: {error}") from None


def current_device() -> torch.device:
    """Return the device that spaCy has been told to use."""
    # `spacy.require_gpu(1)` tells torch which GPU it is, but leaves Thinc's `device_id` at 0.
    device = _device(get_current_ops().device_type, 0)
    return torch.device("cuda", torch.cuda.current_device()) if device.type == "cuda" else device


def _device(device_type: str, device_id: int) -> torch.device:
    is_cuda = device_type == "gpu" and torch.cuda.is_available()
    return torch.device("cuda", max(device_id, 0)) if is_cuda else torch.device("cpu")
