"""A hash of all that decides a pipeline's output, so that unfinished work is never mixed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from itertools import product
from typing import Any

from spacy.language import Language
from thinc.api import NumpyOps
from torch import nn

from ..errors import InputError
from .catalogue import UNSET
from .models.architectures import all_layers
from .models.shim import ADDITIONS
from .weights import PretrainedPipe

#: The defaults of the settings that the oldest stopped jobs lack. A new setting is added here.
_LATER_SETTINGS: dict[str, Any] = {
    "function_tags": True,
    "traces": True,
    "recovery": True,
    "published_beam": None,
    "guided_heads": None,
    "overwrite_tags": False,
    "base_model": None,
    "span_weight": None,
    "context": "doc",
    "language_model": None,
    "line_breaks": "auto",
    "int8": None,
}
_LATER_ENCODER_SETTINGS: dict[str, Any] = {"lone_spaces": True, "strength": 1.0}


def fingerprint(nlp: Language, settings: object, shards: Sequence[Sequence[str]]) -> str:
    """Return a hash of the pipeline's weights, the `settings` and the text of the `shards`.

    Stored jobs and manifests hold it, so the `repr` of `settings` is part of their format.
    """
    digest = hashlib.sha256(repr(settings).encode())
    # A transformer's stored bytes hold the name of a temporary folder, and differ at each load.
    for layer in all_layers(nlp):
        for name in filter(layer.has_param, layer.param_names):
            digest.update(NumpyOps().asarray(layer.get_param(name)).tobytes())
        for shim in layer.shims:
            if isinstance(shim._model, nn.Module):
                for weights in shim._model.parameters():
                    digest.update(weights.detach().float().cpu().numpy().tobytes())
    for _, component in nlp.pipeline:
        if isinstance(component, PretrainedPipe) and (model := component.language_model()):
            digest.update(json.dumps(model.base.identity, sort_keys=True).encode())
    for paragraphs in shards:
        digest.update(json.dumps(paragraphs).encode())
    return digest.hexdigest()[:16]


def model_fingerprint(nlp: Language) -> str:
    """Return a hash of the weights and the components' settings, for `require_model`."""
    return fingerprint(nlp, json.dumps(nlp.config["components"], sort_keys=True), [])


def require_model(nlp: Language, name: str | None, expected: str) -> None:
    """Raise `InputError` if a worker, which loads the model by itself, has found another one."""
    if expected and model_fingerprint(nlp) != expected:
        raise InputError(
            f"A worker's {name or 'bundled model'} is not the one that this command loaded. Give "
            "every machine the same model and release, leave it unchanged, and repeat the command."
        )


def config_text(nlp: Language) -> str:
    """Return its config without the settings that change nothing, so that old jobs resume."""
    config = nlp.config.copy()
    for block in config["components"].values():
        if block.get("factory") != "rnng_parser":
            continue
        if block.get("pretrained") in UNSET:
            block.pop("pretrained", None)
        for name, default in _LATER_SETTINGS.items():
            if block.get(name, default) == default:
                block.pop(name, None)
        for name, default in _LATER_ENCODER_SETTINGS.items():
            if (block["model"].get("tok2vec") or {}).get(name) == default:
                del block["model"]["tok2vec"][name]
        # The weights, which are hashed too, say whether these parts are there.
        for network, name in product(block["model"].values(), ADDITIONS):
            if isinstance(network, dict):
                network.pop(name, None)
    return config.to_str()
