"""A teacher's trees for plain text, in shards that a killed run does not lose."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language

from ..doc.records import read_sentences
from ..doc.texts import make_doc
from ..errors import InputError
from ..io.atomic import replacing
from ..pipeline.corpus import write_corpus
from ..pipeline.models.architectures import all_layers
from ..trees.tree import Tree

FORMAT_VERSION = 1
MANIFEST = "labelling.json"
#: Longer sentences are left out. They are mostly lists and tables, and parse badly.
MAX_WORDS = 120


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:05}.spacy"


def use_int8(nlp: Language) -> None:
    """Have any `spacy_rnng.Transformer.v1` parse in int8, whatever its config says."""
    for layer in all_layers(nlp):
        if layer.name == "rnng_transformer":
            layer.attrs["precision"] = "int8"


def claim(folder: Path, fingerprint: str, *, overwrite: bool) -> None:
    """Make sure that `folder` holds no trees but those of this teacher for this text."""
    manifest = json.dumps({"version": FORMAT_VERSION, "fingerprint": fingerprint}).encode()
    path, shards = folder / MANIFEST, set(folder.glob("shard-*.spacy"))
    if others := set(folder.rglob("*.spacy")) - (shards if path.is_file() else set()):
        raise InputError(
            f"{folder} holds other data, such as {min(others)}. Choose another folder."
        )
    if shards and path.read_bytes() != manifest:
        if not overwrite:
            raise InputError(
                f"{folder} holds trees from another model or other text. Choose another folder, "
                "or pass --existing replace (in the project: --vars.existing replace)."
            )
        for file in shards:
            file.unlink()
    with replacing(path) as output:
        output.write(manifest)


def label(nlp: Language, paragraphs: Iterable[str], path: Path) -> None:
    """Write one shard. A shard with no usable sentence gets no file."""
    trees: list[Tree] = []
    for doc in nlp.pipe(make_doc(nlp, text) for text in paragraphs):
        parses = (sentence.parse() for sentence in read_sentences(doc.user_data, doc.text))
        trees += (p.tree for p in parses if not p.is_fallback and len(p.tree.words) <= MAX_WORDS)
    if trees:
        write_corpus(trees, path)
