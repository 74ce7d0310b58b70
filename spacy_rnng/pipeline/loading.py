"""A pipeline by its name, its parser, and parsing under other search settings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..io.texts import LineBreaks
from . import catalogue
from .manifest import ANY_LANGUAGE, Manifest

#: In place of a pipeline's name, this stands for the default model.
BUNDLED = "bundled"
#: The language of a command that is given no model.
DEFAULT_LANGUAGE = "en"
#: A model for any language reads these between their spaces. spaCy's own tokenizers for them need
#: further packages, and Korean's finds morphemes where the treebanks have words.
SPACED_LANGUAGES = ("ko", "vi")
_BY_RULES = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}

#: A pipeline, its folder or package, a model's name or folder, or `None` for the default one.
PipelineSource = Language | str | Path | None


def named_model(
    name: str | Path | None, language: str | None = DEFAULT_LANGUAGE
) -> Manifest | None:
    """Return the pretrained model that is meant, if any. A pipeline's folder comes first.

    language: whose default model `BUNDLED` and `None` stand for.
    """
    if name is None or name == BUNDLED:
        return catalogue.default_model(language) or catalogue.default_model(DEFAULT_LANGUAGE)
    is_model = not Path(name, "config.cfg").is_file() and catalogue.locate(name)
    return catalogue.find_model(name) if is_model else None


def load(model: PipelineSource, language: str | None = None) -> Language:
    """Return the pipeline. A pretrained model gets a blank one of `language`, or of its first."""
    if isinstance(model, Language):
        return model
    if source := named_model(model, language or DEFAULT_LANGUAGE):
        nlp = blank_for(source, language or source.languages[0])
        name = source.name if model in (None, BUNDLED) else model
        path_or_name = str(source.folder) if isinstance(name, Path) else name
        nlp.add_pipe("rnng_parser", config={"pretrained": path_or_name})
        return nlp
    try:
        return spacy.load(str(model))
    except ValueError as error:
        raise InputError(f"Cannot load {model}: {error}") from None


def blank_for(source: Manifest, language: str) -> Language:
    """Return a blank pipeline of the language, whose tokens suit the model."""
    code = _code(language)
    is_spaced = code in SPACED_LANGUAGES and code not in source.languages
    try:
        return spacy.blank(language, config=_BY_RULES if is_spaced else {})
    except ImportError as error:
        raise InputError(f"spaCy has no tokenizer for {language!r} here: {error}") from None


def _code(language: str) -> str | None:
    """Return the code by which spaCy knows a language, such as `de` for `deu`."""
    try:
        return spacy.util.get_lang_class(language).lang
    except ImportError:
        raise InputError(
            f"spaCy knows no language {language!r}. Use a code such as de, or xx for any other."
        ) from None


def load_pipeline(
    model: str | None,
    gpu_id: int = -1,
    language: str | None = None,
    *,
    line_breaks: LineBreaks | None = None,
    **settings: Any,
) -> Language:
    """Return the pipeline, with `line_breaks` and the search `settings` that are not `None`."""
    use_gpu(gpu_id)
    nlp = load(model, language)
    if language and len({_code(language), nlp.lang} - {ANY_LANGUAGE}) > 1:
        raise InputError(
            f"{model} is a pipeline for {nlp.lang!r}, not {language!r}. "
            f"Pass --lang {nlp.lang} (in the project: --vars.lang {nlp.lang})."
        )
    name, parser = find_parser(nlp)
    if line_breaks is not None:
        parser.line_breaks = line_breaks
        # Stopped jobs know their pipeline by its config.
        nlp.get_pipe_config(name)["line_breaks"] = line_breaks.value
    parser.search_settings = parser.search_settings.but(**settings)
    return nlp


def pipe_with(
    nlp: Language, texts: Iterable[str | Doc], *, batch_size: int | None = None, **settings: Any
) -> Iterator[Doc]:
    """Run `nlp.pipe` with those of the search `settings` that are not `None`, for this call."""
    return nlp.pipe(texts, batch_size=batch_size, component_cfg={find_parser(nlp)[0]: settings})


def find_parser(nlp: Language) -> tuple[str, Any]:
    """Return the name and the component of the pipeline's last `rnng_parser`."""
    for name, component in reversed(nlp.pipeline):
        if nlp.get_pipe_meta(name).factory == "rnng_parser":
            return name, component
    raise InputError(f"The pipeline has no rnng_parser. Its components: {nlp.pipe_names}.")


def require_generative(nlp: Language) -> None:
    """Raise `InputError` unless the RNNG, with no language model, has the words' probabilities."""
    if not find_parser(nlp)[1].traits.has_generative:
        raise InputError(
            "There is no generative model to give the words' probabilities. Name a causal model "
            "of the text's language with --language-model, or language_model in Python."
        )


def use_gpu(gpu_id: int) -> None:
    """Have what is loaded from now on run on this GPU. -1 leaves it on the CPU."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"Cannot use GPU {gpu_id}: {error}") from None
