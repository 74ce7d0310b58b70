"""A frozen model and its tokenizer: from the hub or a folder, or as a saved pipeline holds them."""

from __future__ import annotations

import json
import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import nn

from ...errors import InputError

LIBRARIES = ("transformers", "peft")
INSTALL = 'pip install "spacy-rnng[pretrained]"'


def missing_libraries() -> list[str]:
    return [name for name in LIBRARIES if find_spec(name) is None]


def is_downloaded(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(name, "model.safetensors"), str)


class Base(nn.Module):
    """`name` is on the hub, or a folder. An encoder keeps its lowest `layers`, or all if 0.

    Without `stored["config"]` its weights are read too. With it, the caller loads them.
    """

    def __init__(
        self, name: str, stored: Mapping[str, Any], *, causal: bool, layers: int = 0
    ) -> None:
        super().__init__()
        if missing := missing_libraries():
            raise InputError(
                f"A model over {name} needs {' and '.join(missing)}. Run `{INSTALL}`, "
                "or use en_sm, which needs nothing."
            )
        import transformers

        kind: Any = transformers.AutoModelForCausalLM if causal else transformers.AutoModel
        with _quietly():
            if "config" in stored:
                self.model, self.tokenizer = _rebuild(kind, stored)
            else:
                self.model, self.tokenizer = _fetch(kind, name, layers)
        self.model.requires_grad_(False).eval()
        wanted = stored.get("checksum")
        if (
            wanted
            and "config" not in stored
            and not math.isclose(self.checksum, wanted, rel_tol=1e-4)
        ):
            raise InputError(
                f"{name} is not {stored['name']}, over which these weights were trained."
            )
        self.name = stored.get("name", name)

    @property
    def checksum(self) -> float:
        return self.model.get_input_embeddings().weight[:1000].double().abs().sum().item()

    def describe(self, *, whole: bool) -> dict[str, Any]:
        """What `stored` is made from. If `whole`, building needs no other file."""
        facts = {"name": self.name, "checksum": self.checksum}
        if not whole:
            return facts
        config = json.loads(self.model.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)
        return facts | {
            "config": config,
            "tokenizer": self.tokenizer.backend_tokenizer.to_str(),
            "special": self.tokenizer.special_tokens_map,
        }

    def train(self, mode: bool = True) -> Base:
        """Its own dropout takes a CPU longer than it is worth in a few epochs."""
        return super().train(False)


def _fetch(kind: Any, name: str, layers: int) -> tuple[Any, Any]:
    from transformers import AutoConfig, AutoTokenizer

    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
        if layers > config.num_hidden_layers:
            raise InputError(f"{name} has {config.num_hidden_layers} layers, not {layers}.")
        if getattr(config, "activation_function", None) == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # The same function, in one pass.
        if layers:
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        model = kind.from_pretrained(
            source, config=config, dtype=torch.float32, use_safetensors=True
        )
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load {name}. It is downloaded from huggingface.co once, so connect to the "
            "network, or set base_model to a folder with its config, tokenizer and safetensors "
            f"files. The cause: {str(error).splitlines()[0]}"
        ) from None
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{name} has no tokenizer files. Save the tokenizer beside the model.")
    return _without_pooler(model), tokenizer


def _rebuild(kind: Any, stored: Mapping[str, Any]) -> tuple[Any, Any]:
    from tokenizers import Tokenizer
    from transformers import AutoConfig, PreTrainedTokenizerFast
    from transformers.initialization import no_init_weights

    with no_init_weights():
        model = kind.from_config(AutoConfig.for_model(**stored["config"]), dtype=torch.float32)
    model.tie_weights()
    backend = Tokenizer.from_str(stored["tokenizer"])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, **stored["special"])
    return _without_pooler(model), tokenizer


def _without_pooler(model: Any) -> Any:
    """Nothing reads it, and a checkpoint may leave it to chance."""
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """The library would report every layer that is left out on purpose."""
    from transformers.utils import logging as reports

    level, has_bars = reports.get_verbosity(), reports.is_progress_bar_enabled()
    reports.set_verbosity(logging.ERROR)
    # Only the bar for reading weights is hidden. That of a download is the hub's.
    reports._tqdm_active = False
    try:
        yield
    finally:
        reports.set_verbosity(level)
        reports._tqdm_active = has_bars
