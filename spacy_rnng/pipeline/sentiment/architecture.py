"""The Thinc model around the sentiment network."""

from __future__ import annotations

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...errors import InputError
from ...nn.sentiment.network import COMPOSITIONS, SentimentNetwork
from ..models.architectures import conditional_loss, encode_docs
from ..models.shim import Json, NetworkShim


def build_sentiment(
    tok2vec: Model[list[Doc], list[Floats2d]], width: int, composition: str, root_weight: float
) -> Model[list[Doc], list[Floats2d]]:
    """`spacy_rnng.Sentiment.v1`. Its layer `sentiment` maps trees and vectors to their loss."""
    if composition not in COMPOSITIONS:
        choices = ", ".join(COMPOSITIONS)
        raise InputError(f"Unknown composition {composition!r}. Choose from: {choices}.")
    if width < 2 or width % 2 or root_weight < 0:
        raise InputError(
            "The sentiment model needs an even width and a root_weight of at least 0, "
            f"not {width} and {root_weight}."
        )
    settings = {"width": width, "composition": composition, "root_weight": root_weight}
    shims: list = [NetworkShim(_build, settings)]
    layer: Model = Model("sentiment", conditional_loss, attrs={"dropout_rate": 0.0}, shims=shims)
    refs: dict = {"tok2vec": tok2vec, "sentiment": layer}
    return Model("rnng_sentiment", encode_docs, layers=[tok2vec, layer], refs=refs)


def _build(settings: Json, inventory: Json) -> SentimentNetwork:
    return SentimentNetwork(**settings, **inventory)
