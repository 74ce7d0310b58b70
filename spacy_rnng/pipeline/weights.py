"""Where the parser's weights come from: a pretrained model, a saved pipeline, or a new draw."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.training import Example, validate_get_examples
from thinc.api import Model

from .. import __version__
from ..doc.records import read_trees
from ..errors import InputError
from ..nn.pretrained.base import EXTRA
from ..nn.pretrained.language_model import LanguageModel
from ..search.settings import SearchSettings
from ..trees.counts import Counts
from . import catalogue
from .checked_pipe import CheckedPipe
from .manifest import LANGUAGE_MODEL, UNTUNED_SETTINGS, Manifest
from .models import inventories, pretrained
from .models.architectures import shims
from .models.language_models import LanguageModels
from .models.shapes import follow
from .models.shim import NetworkShim, Stored
from .models.starting_weights import read_start
from .score_weights import claim_share
from .traits import Traits

#: The key in a pipeline's meta for the models, other than bundled ones, whose weights it holds.
_MODELS_HELD = "rnng_pretrained"


class PretrainedPipe(CheckedPipe):
    """A component that takes a pretrained model's weights on first use, unless it has others.

    name_of_model: the setting `pretrained`.
    left_null: the names of the settings that the config leaves to the model.
    """

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        search_settings: SearchSettings,
        left_null: Iterable[str],
        name_of_model: str | None,
        base_model: str | None,
    ) -> None:
        super().__init__(nlp.vocab, model, name)
        self.search_settings, self.base_model, self._meta = search_settings, base_model, nlp.meta
        self._is_named = name_of_model not in catalogue.UNSET
        #: The model whose weights it takes if it gets no others.
        self.source = self._find_source(name_of_model)
        self.language_models = LanguageModels(self.source, base_model)
        #: Whether it was initialised for training, and has had no tree to learn from since.
        self._is_untrained = False
        #: The settings that the config leaves to the model. They are saved with its weights.
        self.cfg["tuned"] = {setting: UNTUNED_SETTINGS[setting] for setting in left_null}
        if self.source:
            self.tune(catalogue.tuned_settings(self.source))
            if base_model is not None and (count := len(catalogue.base_models(self.source))) != 1:
                need = "several" if count else "none. Set `pretrained` too"
                raise InputError(f"base_model is set, but {self.source.name} needs {need}.")
            if self._is_named:
                pretrained.require_open(model, self.source)
                pretrained.take_shape(model, self.source)
        self.declare_requirements()

    @property
    def traits(self) -> Traits:
        """What its model has learned. A pretrained model's weights are not loaded for this."""
        networks: Mapping[str, Any] = shims(self.model)
        if pretrained.is_empty(self.model) and self._has_source:
            stored = pretrained.read_networks(self._require_source(), weights=False)
            networks = {part: stored[part] for part in networks if part in stored}
        return Traits.of({part: network.inventory for part, network in networks.items()})

    @property
    def labels(self) -> tuple[str, ...]:
        """The phrase labels."""
        return self.traits.labels

    @property
    def word_counts(self) -> Mapping[str, int]:
        """The lower-case words that it knows, with their counts in training. It may have none."""
        self.ensure_weights()
        lists = (shim.inventory.get("words") for shim in shims(self.model).values())
        return max((words for words in lists if isinstance(words, dict)), key=len, default={})

    def language_model(self, settings: SearchSettings | None = None) -> LanguageModel | None:
        """Return the model that the `settings`, or else its own, name as `language_model`."""
        shim = self.language_model_shim(settings)
        return shim.network if shim else None

    def language_model_shim(self, settings: SearchSettings | None = None) -> NetworkShim | None:
        """Return what holds and stores that model, which is loaded on first use."""
        name, usual = (
            each.language_model for each in (settings or self.search_settings, self.search_settings)
        )
        return self.language_models.get(str(name), usual=usual) if name else None

    def ensure_weights(self) -> None:
        """Load the pretrained model, unless there are weights already."""
        if pretrained.is_empty(self.model):
            pretrained.fill(self.model, self._require_source(), self.base_model)
            self.declare_requirements()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        counts: Counts | None = None,
        start: str | None = None,
    ) -> None:
        """Draw new weights for the labels and words of `counts`, or else of the examples.

        With `start`, a pipeline or a pretrained model, take its weights and add only what is new.
        Without any tree there is nothing to train on, and the pretrained model is loaded.
        """
        validate_get_examples(get_examples, "RNNGParser.initialize")
        if counts is None:
            counts = Counts(tree for example in get_examples() for tree in read_trees(example.y))
        if not counts.labels:
            if start:
                raise InputError(f"There are no trees to train on after starting from {start}.")
            return self.ensure_weights()
        networks = shims(self.model)
        for shim in networks.values():
            Traits(tuple(counts.labels), tuple(counts.tags)).require_rules(shim.guided_heads)
        stored, tuned = read_start(start, self.vocab.lang) if start else (None, {})
        if not self._is_named:
            self.tune(UNTUNED_SETTINGS | tuned | {LANGUAGE_MODEL: None})
        for part, network in (stored or {}).items():
            if not self._is_named and part in networks:
                follow(self.model, part, network.settings)
        docs = [example.x for example in islice(get_examples(), 10)]
        inventories.initialize(self.model, counts, docs, stored)
        self._is_untrained = True
        self.declare_requirements()
        claim_share(nlp, self.name)

    def tune(self, settings: Mapping[str, Any]) -> None:
        """Take those of the `settings` that the config leaves null."""
        tuned = {name: settings.get(name, value) for name, value in self.cfg["tuned"].items()}
        # JSON has only lists, and the `repr` of the settings is hashed.
        tuned |= {name: tuple(value) for name, value in tuned.items() if isinstance(value, list)}
        self.cfg["tuned"], self.search_settings = tuned, replace(self.search_settings, **tuned)

    def declare_requirements(self) -> None:
        """Have `spacy package` require the `pretrained` extra, if any of its models needs it."""
        requirements = self._meta.get("requirements", [])
        is_needed = any("name" in shim.settings for shim in shims(self.model).values())
        is_needed |= bool(self.search_settings.language_model)
        if is_needed and not any(requirement.startswith(EXTRA) for requirement in requirements):
            self._meta["requirements"] = [*requirements, f"{EXTRA}>={__version__}"]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return its settings and weights, with those of any pretrained model."""
        self._hold_weights()
        data = super().to_bytes(exclude=exclude)
        if LANGUAGE_MODEL not in exclude and (shim := self.language_model_shim()):
            return srsly.msgpack_dumps(
                srsly.msgpack_loads(data) | {LANGUAGE_MODEL: shim.to_bytes()}
            )
        return data

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write its settings and weights, with those of any pretrained model."""
        self._hold_weights()
        shim = None if LANGUAGE_MODEL in exclude else self.language_model_shim()
        super().to_disk(path, exclude=exclude)
        if shim:
            Path(path, LANGUAGE_MODEL).write_bytes(shim.to_bytes())
        else:
            Path(path, LANGUAGE_MODEL).unlink(missing_ok=True)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` returned."""
        with self._loading():
            super().from_bytes(bytes_data, exclude=exclude)
        if self.search_settings.language_model and LANGUAGE_MODEL not in exclude:
            self._take_language_model(srsly.msgpack_loads(bytes_data).get(LANGUAGE_MODEL))
        return self

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` wrote."""
        with self._loading():
            super().from_disk(path, exclude=exclude)
        file = Path(path, LANGUAGE_MODEL)
        if self.search_settings.language_model and LANGUAGE_MODEL not in exclude:
            self._take_language_model(file.read_bytes() if file.is_file() else None)
        return self

    def _take_language_model(self, data: bytes | None) -> None:
        """Load the stored language model, unless the config now names another."""
        stored = Stored.read(data) if data is not None else None
        if stored and stored.settings["name"] == self.search_settings.language_model:
            self.language_models.add(stored)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """Take the stored values of only those settings that this config leaves null."""
        left_null = self.cfg["tuned"]
        yield
        stored, self.cfg["tuned"] = self.cfg["tuned"], left_null
        # What was stored without these has neither, whatever its `pretrained` has today.
        self.tune({LANGUAGE_MODEL: None, "int8": False} | stored)
        self.declare_requirements()

    def _find_source(self, name: str | None) -> Manifest | None:
        if name is None:
            return catalogue.default_model(self.vocab.lang)
        held = self._meta.get(_MODELS_HELD, [])
        if name in held and catalogue.locate(name) is None:
            return None  # The pipeline is being loaded on a machine that lacks the model.
        source = catalogue.find_model(name)
        if name not in held and source.folder.parent != catalogue.FOLDER:
            self._meta[_MODELS_HELD] = [*held, name]
        return source

    @property
    def _has_source(self) -> bool:
        return self.source is not None and self.source.serves(self.vocab.lang)

    def _require_source(self) -> Manifest:
        return pretrained.require_language(self.source, self.vocab.lang)

    def _hold_weights(self) -> None:
        """Load any pretrained model, so that a saved pipeline does not change along with it."""
        if self._has_source:
            self.ensure_weights()
