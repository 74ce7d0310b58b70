"""Measures for the user's own words, which may each be several of the model's tokens."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, repeat
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.records import read_sentences
from ...doc.sentences import split_sentences
from ...doc.texts import make_doc
from ...errors import InputError
from ...pipeline.loading import pipe_with
from ...trees.measures import Measures
from ...trees.words import normalise
from .joining.seams import END
from .repetition import Cache

#: Wraps the stream of parsed Docs, given their number, to show progress.
Watch = Callable[[Iterable[Doc], int], Iterable[Doc]]
#: Docs are parsed this many at a time, so that progress shows.
_DOCS = 640


@dataclass
class Word:
    """What lies between two spaces, with any punctuation."""

    text: str
    tokens: list[Measures] = field(default_factory=list)
    #: The cost of ending any sentence whose last token is one of these.
    end_surprisal: float = 0.0
    #: The tokens' surprisal given the passage's earlier sentences too.
    passage_surprisal: float = 0.0
    is_target: bool = False
    #: With a pretrained language model, each token's surprisal by that alone, and what it read.
    lm_tokens: list[float] = field(default_factory=list)
    lm_context: str | None = None


def parse_texts(
    nlp: Language,
    texts: Sequence[str],
    *,
    split: bool,
    watch: Watch | None,
    contexts: Sequence[str] | None = None,
    **settings: Any,
) -> Iterable[Doc]:
    """With `split` a text may hold several sentences. No upstream component decides where.

    A text's Doc begins with its context. If that ends no sentence, the text continues it.
    """

    def in_sentences(text: str, context: str) -> Doc:
        doc = make_doc(nlp, f"{context} {text}".strip())
        first = len(make_doc(nlp, context)) if END.search(context) else 0
        for token in doc[first : first + 1 if split else None]:
            token.is_sent_start = token.i == first
        split_sentences(doc)
        return doc

    docs = pipe_with(
        nlp, map(in_sentences, texts, contexts or repeat("")), batch_size=_DOCS, **settings
    )
    return watch(docs, len(texts)) if watch else docs


def read_passages(
    nlp: Language,
    passages: Sequence[Sequence[str]],
    *,
    split: bool = True,
    watch: Watch | None = None,
    contexts: Sequence[str] | None = None,
    **settings: Any,
) -> list[list[list[Word]]]:
    """The words of each region of each passage. `settings` are those of the beam search."""
    joined = [" ".join(" ".join(regions).split()) for regions in passages]
    # In this order, texts that begin alike share their search.
    keys = [(" ".join(own.split()), text) for own, text in zip(contexts or repeat(""), joined)]
    distinct = sorted(set(keys))
    before, texts = [own for own, _ in distinct], [text for _, text in distinct]
    docs = parse_texts(
        nlp, texts, split=split, watch=watch, contexts=before, inference="beam", **settings
    )
    words = {
        key: _words(" ".join(key), doc)[len(key[0].split()) :] for key, doc in zip(distinct, docs)
    }
    return [list(_by_region(words[key], regions)) for key, regions in zip(keys, passages)]


def _words(text: str, doc: Doc) -> list[Word]:
    words = list(map(Word, text.split()))
    ends = list(accumulate(len(word) + 1 for word in doc.text.split()))
    cache = Cache()
    for sentence in read_sentences(doc.user_data, doc.text):
        parse = sentence.parse()
        if (reading := parse.reading) is None:
            continue
        tokens = list(map(normalise, parse.tree.words))
        cached = [own.surprisal for own in reading.words]
        if parse.lm_context != "doc":
            cached = cache.read(tokens, cached)
        for place, start in enumerate(sentence.record["word_starts"]):
            word = words[bisect_right(ends, sentence.offset + start)]
            word.tokens.append(reading.words[place])
            word.passage_surprisal += cached[place]
            word.lm_tokens += (parse.lm_surprisals or ())[place : place + 1]
            word.lm_context = parse.lm_context
        word.end_surprisal += reading.end_surprisal
    return words


def _by_region(words: list[Word], regions: Sequence[str]) -> Iterator[list[Word]]:
    start = 0
    for region in regions:
        yield words[start : (start := start + len(region.split()))]


def token_surprisals(words: Sequence[Word]) -> list[float]:
    if not all(word.tokens for word in words):
        raise InputError(f"The sentence with {words[0].text!r} is past the parser's max_length.")
    return [token.surprisal for word in words for token in word.tokens]
