"""The component's own encoder, as a spaCy `tok2vec` layer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ...errors import InputError
from ...nn.engine.modes import usual_modes
from ...nn.words.encoder import Encoder
from ...trees.words import normalise
from .shim import Json, NetworkShim

NAME = "rnng_bilstm"
_LIMITS = ("min_count", "max_words")


def build_tok2vec(
    width: int,
    depth: int,
    word_width: int,
    affix_width: int,
    affix_rows: int,
    min_count: int,
    max_words: int,
) -> Model[list[Doc], list[Floats2d]]:
    """`spacy_rnng.BiLSTMTok2Vec.v1`. It also takes lists of normalised words in place of Docs."""
    sizes = {
        "width": width,
        "word_width": word_width,
        "affix_width": affix_width,
        "affix_rows": affix_rows,
    }
    if width % 2 or min(sizes.values()) < 1:
        raise InputError(f"The encoder needs an even width and sizes of at least 1, not {sizes}.")
    if depth < 0 or (depth == 0 and width != word_width + 3 * affix_width):
        raise InputError(
            "The encoder needs a depth of at least 1, or else of 0 and the width of its "
            "embeddings, which is word_width + 3 * affix_width."
        )
    settings = sizes | {"depth": depth, "min_count": min_count, "max_words": max_words}
    return Model(
        NAME,
        _forward,
        init=_init,
        dims={"nO": width},
        attrs={"dropout_rate": 0.0},
        shims=[NetworkShim(_build, settings)],
    )


def encode(model: Model, sentences: Sequence[Sequence[str]]) -> Tensor:
    """The vectors of normalised sentences, end to end."""
    shim: Any = model.shims[0]
    words = [word for sentence in sentences for word in sentence]
    if not words:
        return torch.zeros(0, model.get_dim("nO"), device=shim.device)
    return shim.network(words, [len(sentence) for sentence in sentences if sentence])


def _build(settings: Json, inventory: Json) -> Encoder:
    sizes = {name: size for name, size in settings.items() if name not in _LIMITS}
    return Encoder(inventory["words"], **sizes)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    # Outside `rnng_parser` nothing counts the words, and affixes and shapes have to do.
    shim: Any = model.shims[0]
    if shim.is_empty:
        shim.initialize({"words": {}})


@usual_modes()
def _forward(model: Model, docs: Sequence[Any], is_train: bool) -> tuple[list[Floats2d], Callable]:
    shim: Any = model.shims[0]
    sentences = [[normalise(t.text) for t in doc] if isinstance(doc, Doc) else doc for doc in docs]
    with shim.training(model.attrs["dropout_rate"]) if is_train else torch.no_grad():
        vectors = encode(model, sentences)

    @usual_modes()
    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            vectors.backward(torch.cat([xp2torch(piece) for piece in d_vectors]))
        return []

    pieces = vectors.detach().split([len(sentence) for sentence in sentences])
    return [torch2xp(piece) for piece in pieces], backprop  # type: ignore[misc]
