"""Finding a pretrained model's files: in a folder, in the Hugging Face cache, or on the hub."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from ...errors import InputError

_CONFIG, _WEIGHTS, _INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
_TOKENIZERS = ("tokenizer.json", "vocab.*", "*.model")
_ADVICE = (
    "For a copy on disk, set base_model to a folder with its config, tokenizer and safetensors "
    "files, or language_model if that names it."
)


def find_folder(name: str, revision: str | None) -> tuple[Path, str | None]:
    """Return the folder with the files of the model `name`, and their commit if it is on the hub.

    The hub is asked only for a model that is not in the cache. Without a `revision`, that is the
    one that the cache has, or else the latest.
    """
    if (folder := Path(name).expanduser()).is_dir():
        return folder, None
    if folder.is_absolute() or name.startswith(".") or len(folder.parts) > 2:
        raise InputError(
            f"There is no folder {name}, and no model on the hub has such a name. {_ADVICE}"
        )
    try:
        folder = cached_folder(name, revision) or _download(name, revision)
    except Exception as error:  # Each release of the hub's client has errors of its own.
        raise InputError(
            f"Cannot load {name}. It is downloaded from huggingface.co once, so check its name "
            f"and the network. {_ADVICE} The cause: {first_line(error)}"
        ) from None
    return folder, folder.name


def cached_folder(name: str, revision: str | None) -> Path | None:
    """Return the model's folder in the cache, if its config, tokenizer and weights are there."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, _CONFIG, revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in _TOKENIZERS)
    has_weights = all((folder / file).is_file() for file in _weight_files(folder))
    return folder if has_tokenizer and has_weights else None


def first_line(error: Exception) -> str:
    """Return the first line of a library's message, which may go on for a page."""
    return str(error).strip().partition("\n")[0]


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from transformers import AutoTokenizer

    folder = Path(hf_hub_download(name, _CONFIG, revision=revision)).parent
    print(f"Downloading {name} from huggingface.co, once, into {folder}", file=sys.stderr)
    # The weights come last, so that a download that was stopped never looks whole.
    AutoTokenizer.from_pretrained(name, revision=folder.name, trust_remote_code=False)
    try:
        hf_hub_download(name, _WEIGHTS, revision=folder.name)
    except EntryNotFoundError:
        hf_hub_download(name, _INDEX, revision=folder.name)
        for file in _weight_files(folder):
            hf_hub_download(name, file, revision=folder.name)
    return folder


def _weight_files(folder: Path) -> set[str]:
    """Return the names of the weights' files. A large model has several, and an index of them."""
    if (folder / _WEIGHTS).is_file() or not (folder / _INDEX).is_file():
        return {_WEIGHTS}
    return set(json.loads((folder / _INDEX).read_bytes())["weight_map"].values())
