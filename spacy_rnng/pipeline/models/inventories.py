"""First weights: each network's labels, tags and words, from the data and any model before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model

from ...errors import InputError
from ...nn.inheritance import inherit
from ...nn.words.lexicon import count_classes
from ...trees.counts import Counts
from . import tok2vec as encoders
from .architectures import shims
from .shim import Json, NetworkShim, Stored

#: Settings that have no bearing on what a weight means.
_FREE_SETTINGS = ("min_count", "max_words", "max_open", "max_unary", "name", "window", "strength")
#: Each class costs time at every phrase or gap, and rarer ones are hardly ever predicted.
_ANNOTATIONS = 80
_ANNOTATION_WORDS = 12_000


def initialize(
    model: Model, counts: Counts, docs: list[Doc], start: Mapping[str, Stored] | None
) -> None:
    """Give every layer weights. `docs` are a few sentences for `tok2vec` to find its shape.

    With a `start`, each inventory is that model's, followed by what `counts` adds.
    """
    networks = shims(model)
    if start is not None and (missing := sorted(set(networks) - set(start))):
        raise InputError(f"The model to start from has no {missing[0]} network.")
    before = {name: start[name].inventory if start else {} for name in networks}

    def set_up(name: str, inventory: Json) -> None:
        _set_up(networks[name], inventory, start[name] if start else None, name)

    if (tok2vec := model.maybe_get_ref("tok2vec")) is not None:
        inputs = initialize_encoder(tok2vec, counts, docs, (start or {}).get("tok2vec"))
        old = before["discriminative"]
        if inputs != old.get("inputs", inputs):
            raise InputError(f"tok2vec has width {inputs}, but the start's has {old['inputs']}.")
        tags = list(dict.fromkeys([*old.get("tags", ()), *counts.tags]))
        inventory = _grammar(counts, old) | _annotation(counts, old)
        if counts.has_heads or old.get("has_heads"):
            inventory["has_heads"] = True
        set_up("discriminative", inventory | {"tags": tags, "inputs": inputs})
    if "generative" in networks:
        old = before["generative"]
        words = _words(networks["generative"], counts, old)
        classes = count_classes(counts.words, words, old.get("classes"))
        inventory = _grammar(counts, old) | {"words": words, "classes": classes}
        if "name" in networks["generative"].settings:
            _set_up_over_language_model(
                networks["generative"], inventory, (start or {}).get("generative")
            )
        else:
            set_up("generative", inventory)


def initialize_encoder(
    tok2vec: Model, counts: Counts, docs: list[Doc], start: Stored | None = None
) -> int:
    """Give any `tok2vec` weights, and return its width. Only ours can continue a `start`."""
    for layer in tok2vec.walk():
        if encoders.reads_words(layer):
            shim: Any = layer.shims[0]
            stored = start if layer is tok2vec else None
            inventory = stored.inventory if stored else {}
            if layer.name == encoders.BILSTM:
                inventory = {"words": _words(shim, counts, inventory)}
            _set_up(shim, inventory, stored, "tok2vec")
    tok2vec.initialize(X=docs)
    return tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs)[0].shape[1]


def _grammar(counts: Counts, old: Json) -> dict[str, Any]:
    return {
        "labels": list(dict.fromkeys([*old.get("labels", ()), *counts.labels])),
        "max_open": max(counts.max_open, old.get("max_open", 0)),
        "max_unary": max(counts.max_unary, old.get("max_unary", 0)),
    }


def _annotation(counts: Counts, old: Json) -> dict[str, Any]:
    """Return the commonest combinations of function tags and of empty nodes, if there are any."""
    functions = [joined for joined, _ in counts.functions.most_common(_ANNOTATIONS)]
    fillings = [filling for filling, _ in counts.fillings.most_common(_ANNOTATIONS)]
    known = [tuple(map(tuple, filling)) for filling in old.get("fillings", ())]
    found = {"functions": [*old.get("functions", ()), *functions], "fillings": [*known, *fillings]}
    if any(found.values()):
        words = counts.vocabulary(min_count=2, max_words=_ANNOTATION_WORDS)
        found["words"] = [*old.get("words", ()), *words]
    return {name: list(dict.fromkeys(items)) for name, items in found.items() if items}


def _words(shim: NetworkShim, counts: Counts, old: Json) -> dict[str, int]:
    known: Counter[str] = Counter(old.get("words", {}))
    limits = {name: shim.settings[name] for name in ("min_count", "max_words")}
    words = [*known, *counts.vocabulary(**limits)]
    return {word: known[word] + counts.words[word] for word in words}


def _set_up_over_language_model(shim: NetworkShim, inventory: Json, stored: Stored | None) -> None:
    """Give an RNNG over a language model the weights of `stored`, if that is one too.

    Otherwise it is a blank that only a stopped run's checkpoint can fill.
    """
    if stored and "base" in stored.inventory:
        # The rows of its embeddings stay as they are.
        grammar = {name: inventory[name] for name in ("labels", "max_open", "max_unary")}
        _set_up(shim, {**stored.inventory, **grammar}, stored, "generative")
    else:
        shim.initialize(inventory)


def _set_up(shim: NetworkShim, inventory: Json, stored: Stored | None, name: str) -> None:
    """Give a network new weights, and then those of `stored` wherever it has them."""
    shim.settings |= stored.additions if stored else {}
    shim.initialize(inventory)
    if stored is None:
        return
    if differences := stored.differences(shim.settings, ignore=_FREE_SETTINGS):
        raise InputError(
            f"The {name} network to start from does not fit the config: {differences}."
        )
    inherit(
        shim.network, stored.over(shim.settings.get("name")).network(shim.build).to(shim.device)
    )
