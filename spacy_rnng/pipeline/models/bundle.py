"""The English model inside the package: one safetensors file for each network, in float16."""

from __future__ import annotations

import threading
from pathlib import Path

import torch
from safetensors import safe_open
from thinc.api import Model

from ...errors import InputError
from ...io.atomic import replacing
from .architectures import shims
from .shim import HEADER, read_header

FOLDER = Path(__file__).parents[2] / "bundled"
LANGUAGE = "en"

_LOADING = threading.Lock()


def is_empty(model: Model) -> bool:
    return any(shim.is_empty for shim in shims(model).values())


def ensure_weights(model: Model, language: str | None) -> None:
    """Load the bundle into a model that was neither trained nor loaded."""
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
        for name, shim in networks.items():
            try:
                if shim.is_empty:
                    shim.from_bytes((FOLDER / f"{name}.safetensors").read_bytes())
            except InputError as error:
                raise InputError(f"Cannot use the bundled {name} model. {error} {advice}") from None


def labels() -> list[str]:
    """The bundle's phrase labels, read without its weights."""
    path = FOLDER / "discriminative.safetensors"
    if not path.exists():  # Training a new bundle must not need the old one.
        return []
    with safe_open(path, framework="pt") as file:
        return read_header(file.get_tensor(HEADER))["inventory"]["labels"]


def write(model: Model, folder: Path) -> None:
    for name, shim in shims(model).items():
        with replacing(folder / f"{name}.safetensors") as file:
            file.write(shim.to_bytes(torch.float16))
