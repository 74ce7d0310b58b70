"""Pipelines that hold one of the two RNNGs, and the pipeline that joins them."""

from __future__ import annotations

from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import Config

from ..errors import InputError
from ..pipeline.models import bundle
from ..pipeline.models.architectures import shims
from ..pipeline.shipped import DEFAULT, SHIPPED
from .outputs import RUNS


def component_name(config: Config, factory: str = "rnng_parser") -> str:
    """The name of the config's one component of this kind."""
    components = config.get("components", {})
    names = [name for name, block in components.items() if block.get("factory") == factory]
    if len(names) != 1:
        raise InputError(f'The config needs one factory = "{factory}", but has {len(names)}.')
    return names[0]


def narrow(config: Config, part: str) -> Config:
    """The config without the other part, and without all that only the other part needs."""
    config = config.copy()
    name = component_name(config)
    parser = config["components"][name]
    model = parser.setdefault("model", {})
    if model.get(part, {}) is None:
        raise InputError(f"The config has no {part} model to train.")
    if part == "discriminative":
        model["generative"] = None
    else:
        model["tok2vec"] = model["discriminative"] = None
        config["nlp"]["pipeline"], config["components"] = [name], {name: parser}
    return config


def _spelled_out(config: Config) -> Config:
    """The config with a shipped model's architecture and settings in place of its name."""
    config = config.copy()
    parser = config["components"][component_name(config)]
    if (name := parser["pretrained"]) != DEFAULT:
        blocks = bundle.blocks(name)
        parser["model"] |= {part: own for part, own in blocks.items() if parser["model"][part]}
        parser |= {key: own for key, own in SHIPPED[name].tuned.items() if parser[key] is None}
        parser |= {"pretrained": DEFAULT, "base_model": None}
    return config


def join(discriminative: Language, generative: Language) -> Language:
    """The first pipeline, with the generative model of the second."""
    for source in (discriminative, generative):
        source.get_pipe(component_name(source.config)).ensure_weights()  # type: ignore[attr-defined]
    config = _spelled_out(discriminative.config)
    name, other_name = component_name(config), component_name(generative.config)
    networks = shims(discriminative.get_pipe(name).model)  # type: ignore[attr-defined]
    networks.pop("generative", None)
    other = shims(generative.get_pipe(other_name).model)  # type: ignore[attr-defined]
    if "discriminative" not in networks or "generative" not in other:
        raise InputError("Name a pipeline with a discriminative model, then one with a generative.")
    ours, theirs = (
        shim.network.system for shim in (networks["discriminative"], other["generative"])
    )
    if ours.name != theirs.name:
        raise InputError(
            f"The models need the same transitions, not {ours.name} and {theirs.name}."
        )
    if ours.labels != theirs.labels:
        different = ", ".join(sorted(set(ours.labels) ^ set(theirs.labels)))
        raise InputError(f"The models need the same phrase labels, but only one has {different}.")
    if ours.max_open > theirs.max_open or ours.max_unary > theirs.max_unary:
        raise InputError("The generative model's max_open and max_unary must be at least as large.")

    other_model = _spelled_out(generative.config).interpolate()["components"][other_name]["model"]
    config["components"][name]["model"]["generative"] = other_model["generative"]
    nlp = load_model_from_config(config, meta=discriminative.meta, auto_fill=True)
    nlp.from_bytes(discriminative.to_bytes(exclude=[name]), exclude=[name])
    model, source = (pipeline.get_pipe(name).model for pipeline in (nlp, discriminative))  # type: ignore[attr-defined]
    for ref in ("tok2vec", "discriminative"):
        model.get_ref(ref).from_bytes(source.get_ref(ref).to_bytes())
    shims(model)["generative"].from_bytes(other["generative"].to_bytes())
    nlp.meta[RUNS] = {
        "discriminative": discriminative.meta.get(RUNS, {}).get("discriminative"),
        "generative": generative.meta.get(RUNS, {}).get("generative"),
    }
    return nlp
