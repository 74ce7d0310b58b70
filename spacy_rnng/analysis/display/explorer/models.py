"""The models that the page offers, and their languages. It can name no others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from threading import Lock
from typing import NamedTuple

import spacy.lang
from spacy.language import Language
from spacy.util import load_config

from ....errors import InputError
from ....nn.pretrained.base import missing_libraries
from ....nn.pretrained.files import cached_folder
from ....pipeline import catalogue, loading
from ....pipeline.loading import BUNDLED, blank_for, find_parser, load_pipeline, named_model
from ....pipeline.manifest import ANY_LANGUAGE, Manifest
from .corrections import SPAN_KEYS


class Offer(NamedTuple):
    """An entry of the menu."""

    purpose: str
    #: The first is the one that it reads unless another is chosen.
    languages: Sequence[str]
    #: A pipeline has none.
    manifest: Manifest | None = None


class Models:
    """Those that are `named`, the bundled ones and the installed ones. The first is the default."""

    def __init__(self, named: Sequence[str] = (), gpu_id: int = -1) -> None:
        self._gpu_id = gpu_id
        self._loaded: dict[tuple[str, str], Language] = {}
        self._default = _default_name(loading.DEFAULT_LANGUAGE)
        installed = dict(sorted(_installed_pipelines()))
        self.offers: dict[str, Offer] = {}
        for name in (self._default if name == BUNDLED else name for name in named):
            self.offers[name] = installed.get(name) or self._named_offer(name)
        self._named = list(self.offers)
        for name in [self._default, *catalogue.model_names()]:
            manifest = catalogue.find_model(name)
            if not (catalogue.base_models(manifest) and missing_libraries()):
                self.offers.setdefault(name, _model_offer(manifest))
        self.offers |= installed
        # One lock each, so that loading a model holds up only those who wait for that model.
        self._locks = {name: Lock() for name in self.offers}

    def defaults(self) -> dict[str, str]:
        """Return each language that some model reads, with the model that it starts with."""
        found: dict[str, str] = {}
        for language in {code for offer in self.offers.values() for code in offer.languages}:
            suited = [name for name, offer in self.offers.items() if language in offer.languages]
            preferred = [*self._named, _default_name(language), *suited]
            found[language] = next(name for name in preferred if name in suited)
        return found

    def choose(self, name: str = "", language: str = "") -> tuple[str, str]:
        """Return the model and the language that are meant. Either or both may be left open."""
        name = self._default if name == BUNDLED else name
        name = name or (self.defaults().get(language, "") if language else next(iter(self.offers)))
        if not name:
            raise InputError(
                f"No model here reads the language {language[:20]!r}. Use a code such as de, and "
                "see in `spacy rnng info` whether a model lacks something."
            )
        if name not in self.offers:
            raise InputError(
                f"There is no model {name[:80]!r} here. Choose from: {', '.join(self.offers)}."
            )
        languages = self.offers[name].languages
        if language and language not in languages:
            raise InputError(f"{name} does not read the language {language[:20]!r}.")
        return name, language or languages[0]

    def is_loaded(self, name: str) -> bool:
        """Whether the model's weights have been read, for any language."""
        return (name, self.offers[name].languages[0]) in self._loaded

    def downloads(self, name: str) -> list[str]:
        """Return the pretrained models that loading this one would have to fetch from the hub."""
        manifest = self.offers[name].manifest
        bases = catalogue.base_models(manifest) if manifest and not missing_libraries() else []
        absent = (base for base in bases if not Path(base["name"]).expanduser().is_dir())
        return [b["name"] for b in absent if not cached_folder(b["name"], b.get("revision"))]

    def load(self, name: str = "", language: str = "") -> Language:
        """Return the pipeline, which is read on its first use. Its languages share one parser."""
        name, language = self.choose(name, language)
        first = name, self.offers[name].languages[0]
        with self._locks[name]:
            if first not in self._loaded:
                self._loaded[first] = self._read(name)
            if (name, language) not in self._loaded:
                manifest = self.offers[name].manifest
                assert manifest, "A pipeline has one language."
                nlp, source = blank_for(manifest, language), self._loaded[first]
                nlp.add_pipe(find_parser(source)[0], source=source)
                self._loaded[name, language] = nlp
        return self._loaded[name, language]

    def _read(self, name: str) -> Language:
        try:
            nlp = load_pipeline(name, self._gpu_id, inference="greedy", attention=False)
            parser = find_parser(nlp)[1]
            parser.networks()
            parser.language_model()
        except (OSError, ImportError) as error:
            raise InputError(f"Cannot load {name}: {error}") from None
        parser.span_keys = parser.span_keys._replace(**SPAN_KEYS)
        return nlp

    def _named_offer(self, name: str) -> Offer:
        if manifest := named_model(name):
            return _model_offer(manifest)
        # Reading it says what is wrong with it, before anybody opens the page.
        language = _language(Path(name, "config.cfg")) or self._read(name).lang
        return Offer("your pipeline", [str(language)])


def _model_offer(manifest: Manifest) -> Offer:
    languages = list(manifest.languages)
    if ANY_LANGUAGE in languages:
        languages += (each.name for each in iter_modules(spacy.lang.__path__) if each.ispkg)
    return Offer(manifest.description, list(dict.fromkeys(languages)), manifest)


def _default_name(language: str) -> str:
    manifest = catalogue.default_model(language)
    return manifest.name if manifest else ""


def _installed_pipelines() -> Iterator[tuple[str, Offer]]:
    """Yield the packages that have an `rnng_parser`, found without importing any."""
    for entry in entry_points(group="spacy_models"):
        spec = find_spec(entry.module.partition(".")[0])
        for folder in (spec and spec.submodule_search_locations) or ():
            for language in filter(None, map(_language, Path(folder).glob("*/config.cfg"))):
                yield entry.name, Offer("an installed pipeline", [language])


def _language(path: Path) -> str | None:
    """Return the language of a pipeline's config, if it has an `rnng_parser`."""
    try:
        config = load_config(path)
        active = set(config["nlp"]["pipeline"]) - set(config["nlp"].get("disabled", ()))
        factories = {config["components"][name].get("factory") for name in active}
        return config["nlp"]["lang"] if "rnng_parser" in factories else None
    except (OSError, ValueError, KeyError):
        return None
