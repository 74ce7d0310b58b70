"""The package's encoders, as spaCy `tok2vec` layers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp
from thinc.types import Floats2d
from torch import Tensor

from ...errors import InputError
from ...nn.engine.modes import usual_modes
from ...nn.pretrained.encoder import AdaptedEncoder
from ...nn.words.encoder import Encoder
from ...trees.words import normalise
from .arrays import to_tensor
from .shim import Json, NetworkShim

BILSTM, ADAPTED = "rnng_bilstm", "rnng_adapted"
#: Adapters learn best at about this share of the rate of the network above them.
ADAPTER_RATE_FACTOR = 0.5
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
        BILSTM,
        _forward,
        init=_init,
        dims={"nO": width},
        attrs={"dropout_rate": 0.0},
        shims=[NetworkShim(_build, settings)],
    )


def build_adapted(
    name: str,
    layers: int,
    frozen_layers: int,
    rank: int,
    rate_factor: float = ADAPTER_RATE_FACTOR,
    lone_spaces: bool = True,
    strength: float = 1.0,
) -> Model[list[Doc], list[Floats2d]]:
    """`spacy_rnng.AdaptedEncoder.v1`: a pretrained encoder with low-rank adapters."""
    if min(layers, frozen_layers) < 0 or rank < 1 or rate_factor <= 0:
        raise InputError(
            "The encoder needs layers and frozen_layers of 0 or more, and a rank and a rate_factor "
            f"above 0, not {layers}, {frozen_layers}, {rank} and {rate_factor}."
        )
    if not 0 <= strength <= 1:
        raise InputError(f"strength is {strength}, but must be from 0 to 1.")
    settings = {"name": name, "layers": layers, "frozen_layers": frozen_layers, "rank": rank}
    # Stored weights state these only if they are not the default.
    optional = {"lone_spaces": lone_spaces, "strength": strength}
    settings |= {key: value for key, value in optional.items() if value != 1}
    shim = NetworkShim(_build, settings)
    shim.rate_factor = rate_factor
    return Model(
        ADAPTED, _forward, init=_init, dims={"nO": None}, attrs={"dropout_rate": 0.0}, shims=[shim]
    )


def reshape(layer: Model, name: str, width: int | None) -> None:
    """Make one of these encoders ready for the weights of another: `BILSTM` or `ADAPTED`."""
    shim: Any = layer.shims[0]
    layer.name, shim.rate_factor = name, ADAPTER_RATE_FACTOR if name == ADAPTED else 1.0
    layer.set_dim("nO", width, force=True)  # type: ignore[arg-type]


def reads_words(layer: Model) -> bool:
    """Whether it is one of these, which take normalised words and read each sentence alone."""
    return layer.name in (BILSTM, ADAPTED)


def encode(model: Model, sentences: Sequence[Sequence[str]], int8: bool = False) -> Tensor:
    """Return the vectors of normalised sentences end to end, of shape (words, width).

    int8: whether an adapted encoder multiplies in 8 bits.
    """
    shim: Any = model.shims[0]
    words = [word for sentence in sentences for word in sentence]
    if not words:
        return torch.zeros(0, shim.network.width, device=shim.device)
    options = {"int8": int8} if model.name == ADAPTED else {}
    return shim.network(words, [len(sentence) for sentence in sentences if sentence], **options)


def _build(settings: Json, inventory: Json) -> Encoder | AdaptedEncoder:
    if "name" in settings:
        return AdaptedEncoder(stored=inventory.get("base", {}), **settings)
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
            vectors.backward(torch.cat([to_tensor(piece) for piece in d_vectors]))
        return []

    pieces = vectors.detach().split([len(sentence) for sentence in sentences])
    return [torch2xp(piece) for piece in pieces], backprop  # type: ignore[misc]
