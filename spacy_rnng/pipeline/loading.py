"""A pipeline by its name, and its parser under other search settings."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import InputError
from .factory import BUNDLED, find_parser

#: A pipeline, its folder or package, or `None` for the bundled model.
Model = Language | str | Path | None


def load(model: Model) -> Language:
    if isinstance(model, Language):
        return model
    if model in (None, BUNDLED):
        nlp = spacy.blank("en")
        nlp.add_pipe("rnng_parser")
        return nlp
    try:
        return spacy.load(str(model))
    except ValueError as error:
        raise InputError(f"Cannot load {model}: {error}") from None


def load_pipeline(model: str | None, gpu_id: int = -1, **settings: Any) -> Language:
    """The pipeline, with those of the search `settings` that are not `None`."""
    use_gpu(gpu_id)
    nlp = load(model)
    configure(nlp, **settings)
    return nlp


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"Cannot use GPU {gpu_id}: {error}") from None


def configure(nlp: Language, **settings: Any) -> None:
    """Change those of the parser's search `settings` that are not `None`."""
    _, parser = find_parser(nlp)
    given = {name: value for name, value in settings.items() if value is not None}
    parser.decoder = replace(parser.decoder, **given)


@contextmanager
def configured(model: Model, **settings: Any) -> Iterator[Language]:
    """The pipeline, with these settings until the block ends."""
    nlp = load(model)
    _, parser = find_parser(nlp)
    before = parser.decoder
    configure(nlp, **settings)
    try:
        yield nlp
    finally:
        parser.decoder = before
