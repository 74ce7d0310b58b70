"""A hash of all that decides a pipeline's output, so that unfinished work is never mixed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from itertools import product

from spacy.language import Language
from thinc.api import NumpyOps
from torch import nn

from ..errors import InputError
from .models.architectures import all_layers
from .models.shim import ADDITIONS
from .shipped import DEFAULT

_LATER_SETTINGS = {
    "function_tags": True,
    "traces": True,
    "guided_heads": None,
    "overwrite_tags": False,
    "pretrained": DEFAULT,
    "base_model": None,
    "span_weight": None,
    "context": "doc",
}


def fingerprint(nlp: Language, settings: object, shards: Sequence[Sequence[str]]) -> str:
    """Stored jobs and manifests hold it, so the `repr` of `settings` is part of their format."""
    digest = hashlib.sha256(repr(settings).encode())
    # A transformer's own bytes hold the name of a temporary folder, and differ at each load.
    for layer in all_layers(nlp):
        for name in filter(layer.has_param, layer.param_names):
            digest.update(NumpyOps().asarray(layer.get_param(name)).tobytes())
        for shim in layer.shims:
            if isinstance(shim._model, nn.Module):
                for weights in shim._model.parameters():
                    digest.update(weights.detach().float().cpu().numpy().tobytes())
    for paragraphs in shards:
        digest.update(json.dumps(paragraphs).encode())
    return digest.hexdigest()[:16]


def model_fingerprint(nlp: Language) -> str:
    """A hash of the weights and the components' settings, for `require_model`."""
    return fingerprint(nlp, json.dumps(nlp.config["components"], sort_keys=True), [])


def require_model(nlp: Language, name: str | None, expected: str) -> None:
    """A worker loads the model by itself, maybe later or on another machine."""
    if expected and model_fingerprint(nlp) != expected:
        raise InputError(
            f"A worker's {name or 'bundled model'} is not the one that this command loaded. Give "
            "every machine the same model and release, leave it unchanged, and repeat the command."
        )


def config_text(nlp: Language) -> str:
    """Its config as the first release would write it, unless it uses a later setting."""
    config = nlp.config.copy()
    for block in config["components"].values():
        if block.get("factory") != "rnng_parser":
            continue
        for name, default in _LATER_SETTINGS.items():
            if block.get(name, default) == default:
                block.pop(name, None)
        # The weights, which are hashed too, say whether these parts are there.
        for network, name in product(block["model"].values(), ADDITIONS):
            if isinstance(network, dict):
                network.pop(name, None)
    return config.to_str()
