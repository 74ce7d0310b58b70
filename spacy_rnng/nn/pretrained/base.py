"""A frozen model and its tokenizer: from the hub or a folder, or as a saved pipeline holds them."""

from __future__ import annotations

import json
import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn

from ...errors import InputError
from .files import find_folder, first_line
from .identity import difference, identify

LIBRARIES = ("transformers", "peft")
EXTRA = "spacy-rnng[pretrained]"
INSTALL = f'pip install "{EXTRA}"'

#: transformers patches torch for the whole process while it builds a model. No download holds this.
_BUILDING = Lock()


def missing_libraries() -> list[str]:
    """Return those libraries of the `pretrained` extra that are not installed."""
    return [name for name in LIBRARIES if find_spec(name) is None]


class Base(nn.Module):
    """A pretrained `model` that never trains, and its `tokenizer`, which neither pads nor cuts.

    name: a model on the hub, or a folder.
    stored: what `describe` returned, or nothing. Any other model is then refused. If it has a
        `config`, no file is read, and the caller loads the weights.
    causal: whether to load a left-to-right language model, and not an encoder.
    layers: how many of the lowest layers to keep, or 0 for all.
    """

    def __init__(
        self, name: str, stored: Mapping[str, Any], *, causal: bool, layers: int = 0
    ) -> None:
        super().__init__()
        if missing := missing_libraries():
            raise InputError(
                f"A model over {name} needs {' and '.join(missing)}. Run `{INSTALL}`. "
                "For English, en_sm needs nothing."
            )
        self.name, self.revision = stored.get("name", name), stored.get("revision")
        self._identity = stored.get("identity")
        if "config" in stored:
            with _BUILDING, _quietly():
                self.model, self.tokenizer = _rebuild(_auto_class(causal), stored)
        else:
            folder, revision = find_folder(name, self.revision if name == self.name else None)
            self.revision = revision if name == self.name else self.revision
            with _BUILDING, _quietly():
                self.model, self.tokenizer = _read(folder, name, causal, layers)
        self.model.requires_grad_(False).eval()
        self.tokenizer.backend_tokenizer.no_padding()
        self.tokenizer.backend_tokenizer.no_truncation()
        if "config" not in stored:
            self._identity = identify(self.model, self.tokenizer)
            self.require(stored, name)

    @property
    def identity(self) -> Mapping[str, Any]:
        """What tells it from every other model, as JSON."""
        self._identity = self._identity or identify(self.model, self.tokenizer)
        return self._identity

    @property
    def checksum(self) -> float:
        """A sum over its first embeddings. Files that were stored with no identity have this."""
        return self.model.get_input_embeddings().weight[:1000].double().abs().sum().item()

    def require(self, stored: Mapping[str, Any], source: str) -> None:
        """Raise `InputError` unless this model, read from `source`, is the one that is `stored`."""
        cause = None
        if "identity" in stored:
            cause = difference(self.identity, stored["identity"])
        elif stored.get("checksum"):
            is_same = math.isclose(self.checksum, stored["checksum"], rel_tol=1e-4)
            cause = None if is_same else "it has other weights"
        if cause:
            raise InputError(
                f"{source} is not the {self.name} over which these weights were trained: {cause}."
            )

    def describe(self, *, whole: bool) -> dict[str, Any]:
        """Return the JSON to pass as `stored`. If `whole`, building needs no other file."""
        facts = {"name": self.name, "revision": self.revision, "identity": self.identity}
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
        """Stay in evaluation mode: its dropout takes a CPU longer than it is worth."""
        return super().train(False)


def _auto_class(causal: bool) -> Any:
    import transformers

    return transformers.AutoModelForCausalLM if causal else transformers.AutoModel


def _read(folder: Path, name: str, causal: bool, layers: int) -> tuple[Any, Any]:
    """Return the model and the tokenizer in `folder`, or say what is wrong with its files."""
    from transformers import AutoConfig, AutoTokenizer

    local = {"local_files_only": True, "trust_remote_code": False}
    try:
        config = AutoConfig.from_pretrained(folder, **local)
        if layers > config.num_hidden_layers:
            raise ValueError(f"It has {config.num_hidden_layers} layers, not {layers}.")
        if getattr(config, "activation_function", None) == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # The same function, in one pass.
        if layers:
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        model, report = _auto_class(causal).from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            **local,
        )
        tokenizer = AutoTokenizer.from_pretrained(folder, **local)
    except (SafetensorError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"A file of {name} is cut short or damaged ({first_line(error)}). Copy it to {folder} "
            "again or, in the Hugging Face cache, delete the model to have it downloaded anew."
        ) from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load {name} from {folder}. {first_line(error)}") from None
    if causal and _looks_ahead(model):
        raise InputError(
            f"{name} is no causal language model: what it predicts depends on the words that "
            "follow. Choose one that reads from left to right, such as openai-community/gpt2."
        )
    # transformers draws these at random.
    absent = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if absent := sorted(key for key in absent if not key.startswith("pooler.")):
        raise InputError(
            f"The files of {name} lack {len(absent)} of the weights that its config asks for, "
            f"such as {absent[0]}."
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"{name} has no tokenizer files. Save the tokenizer beside the model.")
    return _without_pooler(model), tokenizer


@torch.no_grad()
def _looks_ahead(model: Any) -> bool:
    """Whether the first piece's logits change, by more than rounding, with the piece after it."""
    ids = torch.tensor([[10, 11], [10, 12]], device=model.device)
    first, second = model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits[:, 0]
    return bool((first - second).abs().max() > 1e-4 * first.abs().max())


def _rebuild(kind: Any, stored: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return the stored tokenizer, and the stored model with its weights yet to be loaded."""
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
    """Drop the layer that sums up a text. Nothing reads it, and a model's files may lack it."""
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence transformers, which would report every layer that is left out on purpose."""
    from transformers.utils import logging as reports

    level, has_bars = reports.get_verbosity(), reports.is_progress_bar_enabled()
    reports.set_verbosity(logging.ERROR)
    # Its public switch would also turn off the hub's bars, for a download in another thread.
    reports._tqdm_active = False
    try:
        yield
    finally:
        reports.set_verbosity(level)
        reports._tqdm_active = has_bars
