"""What the page asks for. Every request names its text and model, so the server has no sessions."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spacy.language import Language

from ....errors import InputError
from ....pipeline.language_check import check_language
from ....pipeline.loading import find_parser
from ....pipeline.traits import Traits
from ....trees.labels import UNIVERSAL_TAGS, is_penn
from ....trees.parses import Parse
from ....trees.transitions.steps import steps
from ....trees.tree import Phrase, escape
from . import sentences, treebanks
from .corrections import Correction, Editor
from .figures import figure, percent
from .models import Models
from .sentences import Placed

Answer = dict[str, Any]


class Request:
    """The fields of one request, and the model and sentences that they name.

    Nothing here may be a `cached_property`. In Python 3.11 that has one lock for all requests, so
    a model that is downloading would hold up the others.
    """

    def __init__(self, models: Models, fields: Mapping[str, str]) -> None:
        self.models = models
        self.fields = fields

    @property
    def choice(self) -> tuple[str, str]:
        """The model's name, and the language."""
        return self.models.choose(self.fields.get("model", ""), self.fields.get("lang", ""))

    @property
    def nlp(self) -> Language:
        return self.models.load(*self.choice)

    @property
    def traits(self) -> Traits:
        return find_parser(self.nlp)[1].traits

    @property
    def sentences(self) -> list[Placed]:
        is_tokenized = bool(self.fields.get("tokenized"))
        return sentences.split(self.nlp, self.fields.get("text", ""), is_tokenized)

    @property
    def placed(self) -> Placed:
        """The sentence that the request numbers."""
        return self.sentences[self.number("sentence", len(self.sentences))]

    @property
    def correction(self) -> Correction | None:
        stored = self.fields.get("correction")
        return Correction.from_json(stored, self.placed.sentence.words) if stored else None

    def parse(self, inference: str = "sampling") -> Parse:
        """Return the model's parse of the sentence, by default its best."""
        return sentences.parse(self.nlp, self.placed, inference)

    def current(self) -> Parse:
        """Return the user's tree of the sentence if there is one, and else the model's."""
        correction = self.correction
        return Parse(correction.tree) if correction else self.parse()

    def number(self, name: str, count: int) -> int:
        """Return the field `name`, which must be a number below `count`."""
        given = self.fields.get(name, "0")
        if given not in map(str, range(count)):
            raise InputError(f"{name} must be a number below {count}.")
        return int(given)

    def figure(self, parse: Parse, **options: Any) -> Answer:
        """Return the parse as `figures.figure` shows it."""
        labels, tags, *_ = self.traits
        return figure(parse, has_glossary=is_penn(labels, set(tags) - UNIVERSAL_TAGS), **options)


def _setup(request: Request) -> Answer:
    offers = request.models.offers.items()
    return {
        "models": [
            {"name": name, "purpose": offer.purpose, "languages": offer.languages}
            for name, offer in offers
        ],
        "defaults": request.models.defaults(),
        "maxCharacters": sentences.MAX_CHARACTERS,
        "maxBytes": treebanks.MAX_BYTES,
    }


def _model(request: Request) -> Answer:
    """Say at once what a parse with this model has to wait for."""
    name, language = request.choice
    is_loaded = request.models.is_loaded(name)
    downloads = [] if is_loaded else request.models.downloads(name)
    return {"model": name, "lang": language, "isLoaded": is_loaded, "downloads": downloads}


def _sentences(request: Request) -> Answer:
    found = [placed.sentence for placed in request.sentences]
    try:
        check_language(request.nlp, (sentence.text for sentence in found), False)
        is_foreign = False
    except InputError:
        is_foreign = True
    return {
        "sentences": [{"text": sentence.text, "words": sentence.words} for sentence in found],
        "hasGenerative": request.traits.has_generative,
        "labels": request.traits.labels,
        "tags": request.traits.tags,
        "isForeign": is_foreign,
    }


def _tree(request: Request) -> Answer:
    parse = request.current()
    tree = parse.tree
    has_traces = bool(tree.empties) or (tree.empties is not None and request.traits.has_traces)
    has = {"weights": parse.attention is not None, "functions": tree.functions is not None}
    has |= {"traces": has_traces, "arrows": has_traces}
    hidden = request.fields.get("hide", "").split(",")
    shown = {name: has[name] and name not in hidden for name in has}
    folded = request.fields.get("fold", "").split()
    functions = tree.functions or [()] * len(tree.phrases)
    return {
        "figure": request.figure(parse, folded=folded, **shown),
        "has": has,
        "phrases": [[*phrase, tags] for phrase, tags in zip(tree.phrases, functions)],
        "tags": tree.tags,
        "brackets": treebanks.to_brackets(tree),
    }


def _correct(request: Request) -> Answer:
    current = request.correction or Correction(request.parse().tree)
    editor = Editor(request.nlp, request.placed.sentence, current)
    return {"correction": editor.apply(request.fields.get("gesture", "")).to_json()}


def _treebank(request: Request) -> Answer:
    try:
        data = base64.b64decode(request.fields.get("data", ""))
    except ValueError:
        raise InputError("The file did not arrive whole. Open it again.") from None
    return treebanks.read_file(request.fields.get("name", "The file"), data)


def _alternatives(request: Request) -> Answer:
    parse = request.parse()
    best = parse.tree.phrases
    rows = [
        {
            "phrases": phrases,
            "probability": probability,
            "percent": percent(probability),
            "added": differing_phrases(phrases, best),
            "removed": differing_phrases(best, phrases),
        }
        for phrases, probability in parse.k_best or ()
    ]
    return {"alternatives": rows}


def _comparison(request: Request) -> Answer:
    """The best tree and the one of this `rank`. Both are bare: only one has function tags."""
    parse = request.parse()
    best, k_best = parse.tree.phrases, parse.k_best or ()
    other = k_best[request.number("rank", len(k_best))].phrases
    figures = [
        request.figure(Parse(parse.tree.with_phrases(a)), marked=differing_phrases(a, b))
        for a, b in [(best, other), (other, best)]
    ]
    return {"figures": figures}


def _surprisal(request: Request) -> Answer:
    parse = request.parse("beam")
    assert parse.reading is not None
    # A language model's surprisal has no syntactic part, no unknown words and no cost of ending.
    is_grammars = parse.grammar_score is None
    words = [
        {
            "word": word,
            "bits": measures.surprisal,
            "syntactic": measures.syntactic_surprisal if is_grammars else None,
            "isUnknown": is_grammars and measures.unknown,
        }
        for number, (word, measures) in enumerate(zip(parse.tree.words, parse.reading.words))
        if number not in parse.markup
    ]
    end = parse.reading.end_surprisal if is_grammars else None
    return {"words": words, "end": end, "context": request.placed.number}


def _derivation(request: Request) -> Answer:
    tree = request.current().tree
    actions = [step.action for step in steps(tree, generative=False) if step.action]
    # On the stack, a word that is a bracket must not look like a phrase's.
    words = list(map(escape, tree.words))
    return {"actions": actions, "words": words, "figure": request.figure(Parse(tree))}


def differing_phrases(phrases: Sequence[Phrase], others: Sequence[Phrase]) -> list[int]:
    """Return the numbers of the phrases that set one tree apart from another of the same words."""
    left = Counter(others)
    if left == Counter(phrases):  # Only the order within a unary chain can differ.
        return [number for number, phrase in enumerate(phrases) if phrase != others[number]]
    found = []
    for number, phrase in enumerate(phrases):
        left[phrase] -= 1
        if left[phrase] < 0:
            found.append(number)
    return found


ANSWERS: dict[str, Callable[[Request], Answer]] = {
    "setup": _setup,
    "model": _model,
    "sentences": _sentences,
    "tree": _tree,
    "correct": _correct,
    "treebank": _treebank,
    "alternatives": _alternatives,
    "comparison": _comparison,
    "surprisal": _surprisal,
    "derivation": _derivation,
}
