"""The seam between Thinc and a torch network that is built once its vocabulary is known."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import safetensors.torch
import torch
from safetensors import SafetensorError
from thinc.api import Optimizer, Shim, get_current_ops
from torch import Tensor, nn

from ...errors import InputError
from ...nn.dropout import set_dropout
from ...nn.engine.affine import set_reduced_precision
from ...nn.engine.modes import usual_modes
from ...trees.dependencies.conversion import Rules
from .adam import adam_step, keyed_parameters, using

#: Version 2 added the networks for function tags and traces, which an inventory may ask for.
FORMAT_VERSION = 2
HEADER = "header.json"

Json = Mapping[str, Any]

if hasattr(os, "register_at_fork"):
    # OpenMP hangs in a forked child if the parent has used its threads.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Stored(NamedTuple):
    """A network as `NetworkShim.to_bytes` writes it."""

    settings: Json
    inventory: Json
    tensors: dict[str, Tensor]

    @classmethod
    def read(cls, data: bytes) -> Stored:
        try:
            tensors = safetensors.torch.load(data)
            header = read_header(tensors.pop(HEADER))
        except (SafetensorError, KeyError) as error:
            raise InputError(f"The stored RNNG weights are cut short or damaged: {error}") from None
        return cls(header["settings"], header["inventory"], tensors)

    def differences(self, settings: Json, *, ignore: Collection[str] = ()) -> str:
        return "; ".join(
            f"{name} is {settings.get(name)!r} in the config but {value!r} in the weights"
            for name, value in self.settings.items()
            if settings.get(name) != value and name not in ignore
        )

    @usual_modes()
    def network(self, build: Callable[[Json, Json], nn.Module]) -> nn.Module:
        # Drawing weights that will be overwritten should not move the user's random state.
        with torch.random.fork_rng(devices=[]):
            network = build(self.settings, self.inventory)
        network.load_state_dict(self.tensors)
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
        #: Whether training computes in bfloat16.
        self.reduced_precision = False
        #: The rules toward whose heads training pulls any attention.
        self.guided_heads: Rules | None = None
        ops = get_current_ops()
        self.device = _device(ops.device_type, ops.device_id)

    @property
    def is_empty(self) -> bool:
        return self._model is None

    @property
    def network(self) -> Any:
        return self._model

    @usual_modes()
    def initialize(self, inventory: Json) -> None:
        self.inventory = inventory
        self._model = self.build(self.settings, inventory).to(self.device).eval()

    @contextmanager
    def training(self, dropout: float) -> Iterator[Any]:
        set_dropout(self._model, dropout)
        set_reduced_precision(self._model, self.reduced_precision and self.device.type == "cpu")
        try:
            yield self._model.train()
        finally:
            self._model.eval()

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self.is_empty:
            adam_step(optimizer, keyed_parameters(self.id, self._model))
            self._model.eval()  # This drops the packed copies of the old weights.

    @contextmanager
    def use_params(self, params: Mapping[Any, Any]) -> Iterator[None]:
        with using(params, keyed_parameters(self.id, self._model)):
            yield

    @usual_modes()
    def to_device(self, device_type: str, device_id: int) -> None:
        self.device = _device(device_type, device_id)
        if not self.is_empty:
            self._model.to(self.device)

    def to_bytes(self, dtype: torch.dtype = torch.float32) -> bytes:
        """A safetensors file: the weights, and one array of bytes that holds JSON."""
        if self.is_empty:
            return b""
        tensors = {name: value.to("cpu", dtype) for name, value in self._model.state_dict().items()}
        header = {"version": FORMAT_VERSION, "settings": self.settings, "inventory": self.inventory}
        tensors[HEADER] = bytes_to_tensor(json.dumps(header, separators=(",", ":")).encode())
        return safetensors.torch.save(tensors)

    @usual_modes()
    def from_bytes(self, data: bytes) -> Self:
        if not data:
            self._model, self.inventory = None, {}
            return self
        stored = Stored.read(data)
        if differences := stored.differences(self.settings):
            raise InputError(f"The weights do not fit the config: {differences}.")
        self._model = stored.network(self.build).to(self.device)
        self.inventory = stored.inventory
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Packed weights cannot be copied, so other processes get the stored form.
        return self.__dict__ | {"_model": self.to_bytes(), "inventory": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.from_bytes(state["_model"])


def read_header(tensor: Tensor) -> Json:
    header = json.loads(tensor.numpy().tobytes())
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            f"The RNNG is stored in format version {header['version']}, but this release of "
            f"spacy-rnng reads up to version {FORMAT_VERSION}. Upgrade spacy-rnng."
        )
    if "max_open" in header["settings"]:
        # An RNNG need not name these.
        header["settings"] = {"transitions": "top-down", "linearised": False} | header["settings"]
    return header


def bytes_to_tensor(data: bytes) -> Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def _device(device_type: str, device_id: int) -> torch.device:
    is_cuda = device_type == "gpu" and torch.cuda.is_available()
    return torch.device("cuda", max(device_id, 0)) if is_cuda else torch.device("cpu")
