"""Sampling sentences from a pipeline, and asking it for the next word."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.records import doc_from_tree, doc_from_words, read_trees
from ..doc.sentences import split_sentences
from ..doc.texts import make_doc
from ..errors import InputError, InputWarning
from ..nn.pretrained.causal import Text
from ..nn.pretrained.continuations import Continuations
from ..pipeline.loading import PipelineSource, find_parser, load, pipe_with, require_generative
from ..pipeline.passages import spaced
from ..search.generation import next_tokens, sample_sentences
from ..search.settings import SearchSettings
from ..trees.spacing import with_penn_negation
from ..trees.tree import Tree
from ..trees.words import normalise


def generate(
    prefix: str = "",
    model: PipelineSource = None,
    *,
    count: int = 1,
    seed: int = 0,
    temperature: float = 1.0,
    max_words: int = 100,
    **settings: Any,
) -> list[Doc]:
    """Return sentences that begin with `prefix`, each as a Doc with its tree.

    The RNNG draws the words and the tree together. With a `language_model`, that draws the words,
    and the tree is their parse. A `temperature` below 1 favours the likelier choices. `settings`
    are those of the search. Tags come from the discriminative model.
    """
    if not 0 < temperature < math.inf:
        raise InputError(f"temperature is {temperature}, but must be above 0.")
    if seed < 0:
        raise InputError(f"seed is {seed}, but must be at least 0.")
    nlp = load(model)
    parser, search, words, continuations = _prepare(nlp, prefix, count, settings)
    least, most = max(1, len(words)), parser.max_length
    if not least <= max_words <= most:
        raise InputError(f"max_words is {max_words}, but must be from {least} to {most}.")
    how: Any = {"count": count, "seed": seed, "temperature": temperature, "max_words": max_words}
    if continuations:
        rests = (make_doc(nlp, text) for text in continuations.draw(**how))
        sentences = [(*words, *_words(rest))[:max_words] for rest in rests]
        trees = _parse(nlp, sentences, settings)
    else:
        generative = parser.networks(search)[1]
        samples = sample_sentences(generative, list(map(normalise, words)), search.sizes, **how)
        sentences = [(*words, *with_penn_negation(drawn[len(words) :])) for drawn, _ in samples]
        tagged = _parse(nlp, sentences, {"inference": "greedy"})
        trees = [
            Tree(tree.words, tree.tags, phrases) for tree, (_, phrases) in zip(tagged, samples)
        ]
    if closed := sum(len(sentence) >= max_words for sentence in sentences):
        message = (
            f"{closed:,} of {count:,} sentences reached max_words, {max_words}, and end there."
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    return [doc_from_tree(nlp.vocab, tree) for tree in trees]


def next_words(
    prefix: str = "", model: PipelineSource = None, *, count: int = 10, **settings: Any
) -> list[tuple[str | None, float]]:
    """Return the likeliest tokens after `prefix`, with their probabilities. `None` is the end.

    They are those of the `language_model`, if there is one, and otherwise the RNNG's.
    """
    parser, search, words, continuations = _prepare(load(model), prefix, count, settings)
    if continuations:
        return continuations.likeliest(count)
    generative = parser.networks(search)[1]
    return next_tokens(generative, list(map(normalise, words)), search.sizes, count=count)


def source_of_words(nlp: Language) -> str:
    """Return the name of the model from which the two functions draw with this pipeline."""
    return find_parser(nlp)[1].search_settings.language_model or "the generative RNNG"


def _prepare(
    nlp: Language, prefix: str, count: int, settings: Mapping[str, Any]
) -> tuple[Any, SearchSettings, list[str], Continuations | None]:
    """Return the parser, its beam's settings, the prefix's tokens, and what may follow them.

    The last is `None` without a language model.
    """
    if count < 1:
        raise InputError(f"count is {count}, but must be at least 1.")
    parser, doc = find_parser(nlp)[1], make_doc(nlp, prefix)
    words = _words(doc)
    if len(words) > parser.max_length:
        raise InputError(
            f"The prefix has more than {parser.max_length} words, the parser's max_length."
        )
    search = parser.search_settings.but(**settings).but(inference="beam")
    if (language_model := parser.language_model(search)) is None:
        require_generative(nlp)
        return parser, search, words, None
    typed = spaced(doc, [token.i for token in doc if not token.is_space])
    text = Text(list(map(normalise, words)), typed)
    return parser, search, words, language_model.continuations(text, partial(_is_whole, nlp))


def _words(doc: Doc) -> list[str]:
    return [token.text for token in doc if not token.is_space]


def _is_whole(nlp: Language, text: str) -> bool:
    """Whether the usual rules would end a sentence after `text`, if a capital came next."""
    sentences = split_sentences(make_doc(nlp, f"{text} The"))
    return len(sentences) > 1 and len(sentences[-1]) == 1


def _parse(
    nlp: Language, sentences: list[tuple[str, ...]], search: Mapping[str, Any]
) -> list[Tree]:
    docs = (doc_from_words(nlp.vocab, sentence) for sentence in sentences)
    settings: Any = {**search, "attention": False, "language_model": ""}
    return [read_trees(doc)[0] for doc in pipe_with(nlp, docs, **settings)]
