"""The trained model that a run starts from, in place of random weights."""

from __future__ import annotations

from pathlib import Path

import spacy

from ...errors import InputError
from ..loading import find_parser, shipped_name
from ..shipped import DEFAULT, SHIPPED, file_of
from . import bundle
from .architectures import shims
from .shim import Stored


def read_start(name: str, language: str | None) -> dict[str, Stored]:
    """The networks of a shipped model, or of a pipeline's last `rnng_parser`."""
    if shipped := shipped_name(name):
        if language != bundle.LANGUAGE:
            raise InputError(f"The bundled model is for English, and cannot start {language!r}.")
        parts = SHIPPED[DEFAULT].parts
        return {part: Stored.read(file_of(shipped, part).read_bytes()) for part in parts}
    if not Path(name, "config.cfg").is_file() and not spacy.util.is_package(name):
        raise InputError(
            f"Cannot start from {name!r}: name a pipeline, or one of {', '.join(SHIPPED)}."
        )
    networks = shims(find_parser(spacy.load(name))[1].model)
    return {part: Stored.read(shim.to_bytes()) for part, shim in networks.items()}
