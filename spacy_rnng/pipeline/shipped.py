"""The models in the package. Every `Language()` imports this module, so it stays light."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError

FOLDER = Path(__file__).parents[1] / "bundled"
DEFAULT = "en_sm"


class Shipped(NamedTuple):
    purpose: str
    #: Its own networks. It shares the rest with the default model.
    parts: tuple[str, ...]
    #: The model on the Hugging Face hub that it needs, if any.
    base_model: str | None
    #: What these settings are where a config leaves them null.
    tuned: Mapping[str, Any]


SHIPPED = {
    DEFAULT: Shipped(
        "speed",
        ("tok2vec", "discriminative", "generative"),
        None,
        {"proposal_weight": 0.5, "span_weight": 0.0, "calibration": (0.493, 0.233)},
    ),
    "en_trf": Shipped(
        "the most accurate trees",
        ("tok2vec", "discriminative"),
        "FacebookAI/roberta-base",
        {"proposal_weight": 0.6, "span_weight": 0.3, "calibration": (0.464, 0.331)},
    ),
    "en_lm": Shipped(
        "surprisal and lm_score",
        ("generative",),
        "openai-community/gpt2",
        {"proposal_weight": 0.6, "span_weight": 0.0, "calibration": (0.482, 0.423)},
    ),
}


def find_shipped(name: str) -> Shipped:
    if name not in SHIPPED:
        raise InputError(
            f"There is no pretrained model {name!r}. Choose from: {', '.join(SHIPPED)}. "
            "A pipeline of your own is loaded with spacy.load."
        )
    return SHIPPED[name]


def folder_of(name: str) -> Path:
    return FOLDER if name == DEFAULT else FOLDER / name


def file_of(name: str, part: str) -> Path:
    return folder_of(name if part in SHIPPED[name].parts else DEFAULT) / f"{part}.safetensors"
