"""A teacher's trees for plain text, in shards that a killed run does not lose."""

from __future__ import annotations

import hashlib
import json
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.util import dict_to_dot

from ..doc.texts import make_doc
from ..errors import CountedWarning, InputError
from ..io.atomic import remove_abandoned, replacing
from ..io.texts import in_chunks
from ..pipeline.corpus import write_indexed
from ..pipeline.loading import find_parser
from ..pipeline.models.architectures import all_layers, trainable_models
from ..pipeline.models.tok2vec import ADAPTED
from ..pipeline.packed_trees import INDEX_SUFFIX
from ..pipeline.prediction import BUFFER_TOKENS, in_buffers
from ..trees.assembling import without_markup
from .outputs import HOW_TO_REPLACE
from .projection import Projection

#: Version 2 shuffles the paragraphs. A folder that was begun in version 1 goes on in it.
FORMAT_VERSION = 2
MANIFEST, PROJECTION = "labelling.json", "projection.safetensors"
#: Longer sentences are left out. They are mostly lists and tables, and parse badly.
MAX_WORDS = 120


def shard_path(folder: Path, number: int) -> Path:
    """Return the file of the shard with this number."""
    return folder / f"shard-{number:05}.spacy"


def version_of(folder: Path) -> int:
    """Return the version of the format in which the `folder` was begun, or is to be."""
    with suppress(OSError, ValueError, TypeError):
        if dict(json.loads((folder / MANIFEST).read_bytes())).get("version") == 1:
            return 1
    return FORMAT_VERSION


def in_shards(paragraphs: list[str], words: int, version: int) -> list[list[str]]:
    """Return the paragraphs in shards of so many `words`, each an even sample of them all."""
    if version > 1:
        paragraphs = sorted(paragraphs, key=lambda text: hashlib.blake2s(text.encode()).digest())
    return list(in_chunks(paragraphs, words))


def use_int8(nlp: Language) -> None:
    """Have any transformer or adapted encoder parse in int8, whatever its config says."""
    parser = find_parser(nlp)[1]
    parser.search_settings = parser.search_settings.but(int8=True)
    for layer in all_layers(nlp):
        if layer.name == "rnng_transformer":
            layer.attrs["precision"] = "int8"


def teacher_settings(nlp: Language) -> dict[str, Any]:
    """Return the components' settings by their dotted names, with the precision of `use_int8`."""
    settings = dict_to_dot(nlp.config.interpolate()["components"])
    # The fingerprint has the weights, whatever name they go by.
    settings = {name: value for name, value in settings.items() if not name.endswith(".pretrained")}
    for name, model in trainable_models(nlp):
        if "precision" in model.attrs:
            settings[f"{name}.model.precision"] = model.attrs["precision"]
        if any(layer.name == ADAPTED for layer in model.layers):
            settings[f"{name}.int8"] = find_parser(nlp)[1].search_settings.int8
    return json.loads(json.dumps(settings))


def claim(
    folder: Path, version: int, fingerprint: str, settings: dict[str, Any], *, overwrite: bool
) -> None:
    """Make sure that `folder` holds no trees or vectors but those of this teacher for this text.

    Shards whose sentences an earlier release cut otherwise stay: they teach as well as any.
    """
    manifest = {"version": version, "fingerprint": fingerprint, "settings": settings}
    path, shards = folder / MANIFEST, set(folder.glob("shard-*.spacy"))
    if others := set(folder.rglob("*.spacy")) - (shards if path.is_file() else set()):
        raise InputError(
            f"{folder} holds other data, such as {min(others)}. Choose another folder."
        )
    if path.is_file() and (difference := _difference(path, manifest)):
        if shards and not overwrite:
            raise InputError(f"{folder} holds trees from {difference}. {HOW_TO_REPLACE}")
        for file in (*shards, *folder.glob(f"shard-*{INDEX_SUFFIX}"), *folder.glob(PROJECTION)):
            file.unlink()
    remove_abandoned(folder)
    with replacing(path) as output:
        output.write(json.dumps(manifest).encode())


def _difference(path: Path, manifest: dict[str, Any]) -> str | None:
    """Return what the stored manifest is from, if not from this run.

    A setting that it lacks may have had any value.
    """
    try:
        stored = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        return "a run whose manifest is damaged"
    if stored.get("version") != manifest["version"]:
        return "another release of spacy-rnng"
    if stored.get("fingerprint") != manifest["fingerprint"]:
        return "another model or other text"
    for name, value in stored.get("settings", {}).items():
        if (now := manifest["settings"].get(name, value)) != value:
            hint = " (see --int8)" if "int8" in (now, value, name.rpartition(".")[2]) else ""
            return f"a run in which {name} was {value!r}, not {now!r}{hint}"
    return None


def label(nlp: Language, paragraphs: Iterable[str], path: Path, width: int, rescore: bool) -> int:
    """Write one shard and its index, and return how many sentences were too long for it.

    A shard with no usable sentence gets no file.
    width: how many components of the words' vectors the index keeps. If the folder has no
        `PROJECTION` yet, this shard's words decide it.
    rescore: whether the generative model helps to choose among sampled trees.
    """
    name, parser = find_parser(nlp)
    unused = nlp.pipe_names[nlp.pipe_names.index(name) :]
    docs = nlp.pipe((make_doc(nlp, text) for text in paragraphs), disable=unused)
    with warnings.catch_warnings():
        # The parser would count those past its `max_length` a second time.
        warnings.simplefilter("ignore", CountedWarning)
        parses = [
            parse
            for buffer in in_buffers(docs, BUFFER_TOKENS)
            for sentences in parser.predict(buffer, with_vectors=width > 0, rescore=rescore)
            for _, parse in sentences
        ]
    usable = [p for p in parses if not p.is_fallback and len(p.tree.words) <= MAX_WORDS]
    if usable:
        stored = None
        if width:
            vectors = np.concatenate([parse.vectors for parse in usable])
            if not (file := path.with_name(PROJECTION)).exists():
                Projection.fit(vectors, width).write(file)
            projection = Projection.read(file)
            stored = projection.space, projection.apply(vectors)
        write_indexed(map(without_markup, usable), path, stored)
    return len(parses) - len(usable)
