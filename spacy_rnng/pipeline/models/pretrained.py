"""Giving a component the weights of a model's folder: a safetensors file for each network."""

from __future__ import annotations

from collections.abc import Mapping
from threading import Lock

from spacy.util import get_lang_class
from thinc.api import Model

from ...errors import InputError
from ..catalogue import owners
from ..manifest import Manifest
from .architectures import shims
from .shapes import drop_generative, follow
from .shim import NetworkShim, Stored

_ADVICE = "Train a model (`spacy project run train`) and load it with spacy.load."
#: A lock for each component's model, by its id, so that loading one holds up no other.
_loading: dict[int, Lock] = {}


def is_empty(model: Model) -> bool:
    """Whether any of its networks lacks weights."""
    return any(shim.is_empty for shim in shims(model).values())


def read_networks(source: Manifest, *, weights: bool = True) -> dict[str, Stored]:
    """Return each network of a model, over the base model that its manifest pins.

    weights: whether to read those too, and not only the settings and the inventory.
    """
    networks = {}
    for part, owner in owners(source).items():
        try:
            stored = Stored.from_file(owner.file(part), weights=weights)
        except (InputError, FileNotFoundError) as error:
            raise InputError(f"Cannot load the {part} network of {owner.name}. {error}") from None
        networks[part] = stored.pinned(owner.base_models.get(part))
    return networks


def take_shape(model: Model, source: Manifest) -> None:
    """Give the architecture of `source` to the empty networks that the config leaves open."""
    networks = read_networks(source, weights=False)
    if "generative" not in networks:
        drop_generative(model)
    for part, shim in shims(model).items():
        if part in networks and shim.is_empty:
            follow(model, part, networks[part].settings)


def require_open(model: Model, source: Manifest) -> None:
    """Raise `InputError` if the config has an architecture for a network that `source` brings."""
    for part in source.parts:
        if model.has_ref(part) and not getattr(shims(model).get(part), "follows_weights", False):
            raise InputError(
                f"{source.name} brings its own {part} network. "
                f"Leave out `pretrained` or `model.{part}`."
            )


def require_language(source: Manifest | None, language: str | None) -> Manifest:
    """Return `source`, or raise `InputError` if there is none or it is for another language."""
    if source is None:
        raise InputError(
            f"rnng_parser has no weights. Set `pretrained` to a model for {language!r}. {_ADVICE}"
        )
    if not source.serves(language):
        names = ", ".join(get_lang_class(code).__name__ for code in source.languages)
        raise InputError(
            f"{source.name} is for {names}, and this pipeline's language is {language!r}. "
            "Name no model, for that language's default, or train one."
        )
    return source


def fill(model: Model, source: Manifest, base_model: str | None) -> None:
    """Load the weights of `source` into the networks that have none.

    base_model: where to read its frozen pretrained model, if not from where the manifest says.
    """
    with _loading.setdefault(model.id, Lock()):
        take_shape(model, source)
        empty = {part: shim for part, shim in shims(model).items() if shim.is_empty}
        if "discriminative" in empty and "tok2vec" not in shims(model):
            raise InputError(
                f"The weights of {source.name} need their own tok2vec layer. {_ADVICE}"
            )
        networks = read_networks(source) if empty else {}
        _require_fit(empty, networks, source.name)
        for part, shim in empty.items():
            shim.load(networks[part], base_model)


def require_same_grammar(
    discriminative: Stored | NetworkShim, generative: Stored | NetworkShim
) -> None:
    """Raise `InputError` unless the second network can score every tree of the first."""
    ours, theirs = discriminative.settings["transitions"], generative.settings["transitions"]
    if ours != theirs:
        raise InputError(f"The models need the same transitions, not {ours} and {theirs}.")
    ours, theirs = discriminative.inventory["labels"], generative.inventory["labels"]
    if list(ours) != list(theirs):
        different = ", ".join(sorted(set(ours) ^ set(theirs)))
        cause = f"only one has {different}" if different else "they have them in another order"
        raise InputError(f"The models need the same phrase labels, but {cause}.")
    for bound in ("max_open", "max_unary"):
        ours, theirs = (
            max(network.settings[bound], network.inventory[bound])
            for network in (discriminative, generative)
        )
        if ours > theirs:
            raise InputError(f"The generative model's {bound} must be at least as large.")


def _require_fit(
    empty: Mapping[str, NetworkShim], networks: Mapping[str, Stored], name: str
) -> None:
    for part, shim in empty.items():
        if part not in networks:
            raise InputError(f"{name} has no {part} network. Leave out `model.{part}`.")
        if differences := networks[part].differences(shim.settings):
            raise InputError(
                f"Cannot use the {part} network of {name}. The weights do not fit the config: "
                f"{differences}. {_ADVICE}"
            )
    # A network that is borrowed may have changed with its lender's release.
    if "generative" in networks:
        require_same_grammar(networks["discriminative"], networks["generative"])
