"""The folders that training writes: whose work they hold, and writing them whole."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from thinc.api import Config

from ..errors import InputError
from ..io.atomic import replacing_folder
from ..pipeline.corpus import TreeCorpus
from ..pipeline.shipped import DEFAULT
from .checkpoint import Progress, read_progress
from .schedule import Schedule

#: The keys in a pipeline's meta for the fingerprint of each part's run, and its epochs' scores.
RUNS, EPOCHS = "rnng_runs", "rnng_epochs"
#: A run's folder holds the first until it has finished, and then the second.
CHECKPOINT, MODEL = "checkpoint.safetensors", "model"
#: Until then it may also hold a frozen language model's states.
STATES = "word-states"


def stored_runs(folder: Path) -> dict[str, Any] | None:
    """The runs that made the pipeline in `folder`, or `None` if nothing is there."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return None
    if not (folder / "config.cfg").is_file() or not (folder / "meta.json").is_file():
        raise InputError(f"{folder} exists and is no spaCy pipeline. Choose another --output.")
    return srsly.read_json(folder / "meta.json").get(RUNS, {})


def save_pipeline(nlp: Language, folder: Path) -> None:
    with replacing_folder(folder) as new:
        nlp.to_disk(new)


def resumable(
    folder: Path, part: str, fingerprint: str, *, overwrite: bool
) -> tuple[bool, Progress]:
    """Whether this run has finished in `folder`, and else how far it has come there."""
    runs, progress = stored_runs(folder / MODEL), Progress(fingerprint)
    if runs == {part: fingerprint}:
        return True, progress
    others = [] if runs is None else [folder / MODEL]
    if (folder / CHECKPOINT).exists():
        stored = read_progress(folder / CHECKPOINT)
        if stored.fingerprint == fingerprint:
            progress = stored
        else:
            others.append(folder / CHECKPOINT)
    if others and not overwrite:
        raise InputError(
            f"{others[0]} comes from another config or other data. Choose another output "
            "folder, or pass --existing replace (in the project: --vars.existing replace)."
        )
    return False, progress


def run_fingerprint(
    config: Config, name: str, schedule: Schedule, seed: int, corpora: Iterable[TreeCorpus]
) -> str:
    """A hash of all that decides the weights of the component `name`. Checkpoints hold it."""
    components = dict(config["components"])
    # The search settings have no bearing on training.
    own = components[name]
    components[name] = [own.get("model"), own.get("training_precision")]
    components[name] += filter(None, [own.get("guided_heads")])
    components[name] += {own.get("pretrained", DEFAULT)} - {DEFAULT}
    optimizer = config.get("training", {}).get("optimizer")
    # The first release had no `split_tokens`.
    steps = {key: own for key, own in vars(schedule).items() if own or key != "split_tokens"}
    facts = [config["nlp"].get("lang"), components, optimizer, steps, seed]
    facts += [corpus.digest() for corpus in corpora]
    facts.append(config.get("initialize", {}).get("components", {}).get(name, {}).get("start"))
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
