"""Parsing workloads, on the words of the dev corpus."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, cycle
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from spacy_rnng.doc.records import doc_from_words
from spacy_rnng.native.library import VARIABLE
from spacy_rnng.nn.engine.threads import map_in_threads
from spacy_rnng.pipeline.corpus import TreeCorpus
from spacy_rnng.pipeline.loading import find_parser, load_pipeline
from spacy_rnng.pipeline.models.tok2vec import encode

from .turns import Rounds, Workload

#: The slow workloads take only every so many sentences.
BEAM_EVERY = 32
TWENTY_WORDS = (
    "The old sailor who stood by the rail said that the ferry would leave the small harbour "
    "before dawn."
)


def ours(inference: str, model: str | None = None) -> Language:
    return load_pipeline(model, inference=inference)


def without_engine(workload: Workload) -> Rounds:
    os.environ[VARIABLE] = "off"
    return workload()


def dependency_parser(model: str) -> Language:
    return spacy.load(model, enable=["tok2vec", "parser"])


def pipe(load: partial[Language], corpus: Path, every: int) -> Rounds:
    """`nlp.pipe` over a Doc for each of every so many sentences."""
    nlp, sentences = load(), _sentences(corpus)[::every]
    nlp("This loads the weights.")
    while True:
        yield partial(_count, nlp.pipe([doc_from_words(nlp.vocab, words) for words in sentences]))


def encoder_alone(corpus: Path, every: int) -> Rounds:
    """en_trf's encoder on the sentences of `pipe`, through the same products."""
    parser, sentences = find_parser(ours("greedy", "en_trf"))[1], _sentences(corpus)[::every]
    parser.ensure_weights()
    encoder = parser.model.get_ref("tok2vec")

    @torch.inference_mode()
    def read(half: list[Sequence[str]]) -> int:
        return len(encode(encoder, half, parser.search_settings.int8))

    while True:
        yield lambda: sum(map_in_threads(read, [sentences[::2], sentences[1::2]], 2))


def unpunctuated(corpus: Path, length: int) -> Rounds:
    """The beam on one sentence of so many words, with no punctuation."""
    nlp, words = ours("beam"), [word for word in chain(*_sentences(corpus)) if word.isalpha()]
    nlp("This loads the weights.")
    while True:
        yield lambda: len(nlp(doc_from_words(nlp.vocab, words[:length])))


def beam_sentences(corpus: Path) -> list[Sequence[str]]:
    return _sentences(corpus)[::BEAM_EVERY]


def single(load: partial[Language]) -> Rounds:
    nlp = load()
    while True:
        yield partial(_count, map(nlp, [TWENTY_WORDS] * 30))


def stream(corpus: Path, inference: str, words: int) -> Rounds:
    """Raw text in paragraphs of five sentences, with a `batch_size` that bounds nothing."""
    nlp, texts = ours(inference), [" ".join(sentence) for sentence in _sentences(corpus)]
    paragraphs = [" ".join(texts[i : i + 5]) for i in range(0, len(texts), 5)]

    def read() -> Iterable[str]:
        left = words
        for paragraph in cycle(paragraphs):
            yield paragraph
            if (left := left - paragraph.count(" ") - 1) <= 0:
                break

    while True:
        yield partial(_count, nlp.pipe(read(), batch_size=10**9))


def _sentences(corpus: Path) -> list[Sequence[str]]:
    return [tree.words for tree in TreeCorpus(corpus / "dev.spacy")]


def _count(docs: Iterable[Doc]) -> int:
    return sum(map(len, docs))
