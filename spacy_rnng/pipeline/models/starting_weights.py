"""The trained model that a run starts from, in place of random weights."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import spacy

from ...errors import InputError
from ..catalogue import model_names, tuned_settings
from ..loading import find_parser, named_model
from .architectures import shims
from .pretrained import read_networks, require_language
from .shim import Stored


def read_start(name: str, language: str | None) -> tuple[dict[str, Stored], dict[str, Any]]:
    """Return the networks and tuned settings of a model, or of a pipeline's last `rnng_parser`."""
    if source := named_model(name, language):
        return read_networks(require_language(source, language)), tuned_settings(source)
    if not Path(name, "config.cfg").is_file() and not spacy.util.is_package(name):
        raise InputError(
            f"Cannot start from {name!r}: name a pipeline, or one of {', '.join(model_names())}."
        )
    parser = find_parser(spacy.load(name))[1]
    networks = {part: Stored.read(shim.to_bytes()) for part, shim in shims(parser.model).items()}
    return networks, parser.cfg["tuned"]
