"""The English models inside the package: one safetensors file for each network, in float16."""

from __future__ import annotations

import inspect
import threading
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from spacy.util import registry
from thinc.api import Model

from ...errors import InputError
from ...io.atomic import replacing
from ..shipped import DEFAULT, SHIPPED, file_of
from ..shipped import FOLDER as FOLDER
from .architectures import build_parser, shims
from .shim import HEADER, Json, Stored, read_header

LANGUAGE = "en"
#: The architectures of the networks that the other models have in place of the default's.
_ARCHITECTURES = {
    "tok2vec": "spacy_rnng.AdaptedEncoder.v1",
    "discriminative": "spacy_rnng.Discriminative.v1",
    "generative": "spacy_rnng.OverLanguageModel.v1",
}

_LOADING = threading.Lock()


def is_empty(model: Model) -> bool:
    return any(shim.is_empty for shim in shims(model).values())


def blocks(name: str) -> dict[str, dict[str, Any]]:
    """The config of each network in which a shipped model differs from the default one."""
    found = {}
    for part in () if name == DEFAULT else SHIPPED[name].parts:
        wanted = inspect.signature(registry.get("architectures", _ARCHITECTURES[part])).parameters
        settings = _header(name, part)["settings"]
        own = {key: value for key, value in settings.items() if key in wanted}
        found[part] = {"@architectures": _ARCHITECTURES[part], **own}
    return found


def reshape(model: Model, name: str) -> Model:
    """The default architecture, with the networks of the model `name` in their places."""
    layers = {part: model.maybe_get_ref(part) for part in _ARCHITECTURES}
    for part, block in blocks(name).items():
        if layers[part] is None:
            continue
        shim, default = shims(model).get(part), _header(DEFAULT, part)
        if not shim or Stored(default["settings"], {}, {}).differences(shim.settings):
            raise InputError(
                f"{name} brings its own {part} network. Leave out `pretrained` or `model.{part}`."
            )
        layer = layers[part] = registry.resolve({"layer": block})["layer"]
        # A saved pipeline must still load when a later release's model has another shape.
        layer.shims[0].follows_weights = True
    return model if name == DEFAULT else build_parser(**layers)


def ensure_weights(
    model: Model, language: str | None, name: str = DEFAULT, base_model: str | None = None
) -> None:
    """Load a shipped model into one that was neither trained nor loaded."""
    if not is_empty(model):
        return
    advice = "Train a model (`spacy project run train`) and load it with spacy.load."
    if language != LANGUAGE:
        raise InputError(
            f"rnng_parser has no weights. The bundled ones are for English, and this "
            f"pipeline's language is {language!r}. {advice}"
        )
    networks = shims(model)
    if "discriminative" in networks and "tok2vec" not in networks:
        raise InputError(f"The bundled weights need their own tok2vec layer. {advice}")
    with _LOADING:
        for part, shim in networks.items():
            if shim.is_empty:
                stored = Stored.read(file_of(name, part).read_bytes())
                if differences := stored.differences(shim.settings):
                    raise InputError(
                        f"Cannot use the bundled {part} model. The weights do not fit the config: "
                        f"{differences}. {advice}"
                    )
                shim.load(stored, base_model)


def labels(name: str = DEFAULT) -> list[str]:
    """A shipped model's phrase labels, read without its weights."""
    if not file_of(name, "discriminative").exists():  # Training a new one must not need the old.
        return []
    return _header(name, "discriminative")["inventory"]["labels"]


def write(model: Model, folder: Path, parts: tuple[str, ...] = SHIPPED[DEFAULT].parts) -> None:
    """A pretrained model's own weights are left out."""
    for part, shim in shims(model).items():
        if part in parts:
            with replacing(folder / f"{part}.safetensors") as file:
                file.write(shim.to_bytes(torch.float16, whole=False))


def _header(name: str, part: str) -> Json:
    with safe_open(file_of(name, part), framework="pt") as file:
        return read_header(file.get_tensor(HEADER))
