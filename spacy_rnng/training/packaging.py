"""Turning a trained pipeline into a model's folder, and into a package that installs it."""

from __future__ import annotations

import json
import shutil
from dataclasses import replace
from pathlib import Path

import torch
from spacy.language import Language

from .. import __version__
from ..errors import InputError
from ..io.atomic import replacing_folder
from ..nn.pretrained.base import EXTRA
from ..nn.pretrained.files import find_folder
from ..pipeline import catalogue
from ..pipeline.loading import find_parser, load
from ..pipeline.manifest import CARD, LANGUAGE_MODEL, PARTS, UNTUNED_SETTINGS, Manifest
from ..pipeline.models.architectures import shims
from ..pipeline.models.eight_bits import to_8_bits
from ..pipeline.models.pretrained import read_networks
from ..pipeline.models.shim import Stored

_CARD = """\
# {name}

{description}

```python
nlp = spacy.blank("{language}")
nlp.add_pipe("rnng_parser", config={{"pretrained": "{name}"}})
```

Its phrase labels are {labels}.
"""
_PROJECT = """\
[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

[project]
name = "{name}"
version = {version}
description = {description}
readme = "{name}/{card}"
dependencies = ["{requirement}"]
{license}
[project.entry-points.{group}]
{name} = "{name}"

[tool.setuptools]
packages = ["{name}"]
package-data.{name} = ["*"]
"""


def write_model(
    nlp: Language,
    draft: Manifest,
    *,
    borrow: str | None,
    base_model: str | None,
    small: bool = False,
) -> Manifest:
    """Write the pipeline's parser to the folder of `draft`, and return its whole manifest.

    The weights are in float16, without any frozen pretrained model.
    The folder changes only once they have loaded again, and its other files, such as a card, stay.
    borrow: a model from which to take the networks that the pipeline lacks or has unchanged.
    base_model: the pretrained model's name on the hub, if it was trained over a folder.
    small: store large matrices in 8 bits, which can round away a brief fine-tuning.
    """
    parser = find_parser(nlp)[1]
    networks = _networks(nlp)
    borrows = _borrowed(networks, borrow) if borrow and borrow != draft.name else {}
    networks = {part: stored for part, stored in networks.items() if part not in borrows}
    networks = {part: _on_hub(stored, base_model) for part, stored in networks.items()}
    bases = {part: stored.base for part, stored in networks.items() if stored.base}
    settings = {name: getattr(parser.search_settings, name) for name in UNTUNED_SETTINGS}
    del settings[LANGUAGE_MODEL]
    if shim := parser.language_model_shim():
        base = _on_hub(shim.stored(whole=False), None if bases else base_model).base
        bases[LANGUAGE_MODEL], settings[LANGUAGE_MODEL] = base, base["name"]
    # spaCy's JSON reader turns 0.6 into 0.6000000000000001, which a manifest should not show.
    manifest = replace(
        draft,
        parts=list(networks),
        borrows=borrows,
        base_models=bases,
        settings=json.loads(json.dumps(settings), parse_float=lambda text: round(float(text), 12)),
    )
    with replacing_folder(draft.folder) as folder:
        if draft.folder.exists():
            weights = (draft.file(part).name for part in PARTS)
            shutil.copytree(draft.folder, folder, ignore=shutil.ignore_patterns(*weights))
        folder.mkdir(exist_ok=True)
        new = replace(manifest, folder=folder)
        new.write()
        for part, stored in networks.items():
            tensors = to_8_bits(stored.tensors) if small else stored.tensors
            new.file(part).write_bytes(stored._replace(tensors=tensors).to_bytes())
        if not (folder / CARD).exists():
            facts = vars(new) | {"language": nlp.lang, "labels": ", ".join(parser.labels)}
            (folder / CARD).write_text(_CARD.format(**facts), "utf-8")
        find_parser(load(folder))[1].ensure_weights()
    return manifest


def write_project(model: Manifest, version: str) -> None:
    """Write the files beside and in the model's folder with which pip installs it."""
    library = EXTRA if catalogue.base_models(model) else "spacy-rnng"
    # A string of JSON is one of TOML too.
    version, description, license = (
        json.dumps(text, ensure_ascii=False) for text in (version, model.description, model.license)
    )
    text = _PROJECT.format(
        name=model.name,
        version=version,
        description=description,
        card=CARD,
        requirement=f"{library}>={__version__}",
        license=f"license.text = {license}\n" if model.license else "",
        group=catalogue.ENTRY_POINTS,
    )
    (model.folder / "__init__.py").touch()
    (model.folder.parent / "pyproject.toml").write_text(text, "utf-8")


def _networks(nlp: Language) -> dict[str, Stored]:
    """Return the parser's networks as they are to be stored."""
    parser = find_parser(nlp)[1]
    parser.ensure_weights()
    networks = shims(parser.model)
    if "discriminative" not in networks:
        raise InputError("A model needs a discriminative network. See `spacy rnng assemble`.")
    if "tok2vec" not in networks:
        raise InputError(
            "This parser reads an encoder that a model's folder cannot hold. "
            "Use `spacy package`, which packages a whole pipeline."
        )
    return {part: shim.stored(torch.float16, whole=False) for part, shim in networks.items()}


def _borrowed(networks: dict[str, Stored], name: str) -> dict[str, str]:
    """Return the owner of each network of the model `name` that `networks` lack or share."""
    lender = catalogue.find_model(name)
    theirs = read_networks(lender)
    same = {part for part in theirs if part not in networks or networks[part].equals(theirs[part])}
    if not same >= {"tok2vec", "discriminative"}:
        same &= {"generative"}
    if not same:
        raise InputError(f"The pipeline has no network of {lender.name}. Leave out --borrow.")
    return {part: lender.borrows.get(part, name) for part in theirs if part in same}


def _on_hub(stored: Stored, base_model: str | None) -> Stored:
    """Return the network with a name for its base model that holds on other machines too."""
    if not stored.base:
        return stored
    if base_model is None and stored.base["revision"] is None and _is_path(stored.base["name"]):
        raise InputError(
            f"The pipeline was trained over the folder {stored.base['name']}, which a model leaves "
            "out. Pass --base-model with the name, or the folder, under which its users find it."
        )
    name = base_model or stored.base["name"]
    revision = stored.base["revision"] if name == stored.base["name"] else None
    return stored.pinned({"name": name, "revision": revision or find_folder(name, None)[1]})


def _is_path(name: str) -> bool:
    return Path(name).is_absolute() or Path(name).expanduser().is_dir()
