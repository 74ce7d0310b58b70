"""Parsing workloads, on the words of the dev corpus."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, cycle
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from spacy_rnng.doc.records import doc_from_words
from spacy_rnng.pipeline.corpus import TreeCorpus
from spacy_rnng.pipeline.loading import find_parser, load_pipeline
from spacy_rnng.pipeline.models import architectures, bundle
from spacy_rnng.search.sampling.importance import rescore
from spacy_rnng.search.sampling.proposal import propose, sentence_keys
from spacy_rnng.search.sampling.roulette import score_all, score_promising
from spacy_rnng.trees.transitions.derivations import Derivations

from .turns import Rounds

TWENTY_WORDS = (
    "The old sailor who stood by the rail said that the ferry would leave the small harbour "
    "before dawn."
)


def ours(inference: str) -> Language:
    return load_pipeline(None, inference=inference)


def greedy(**settings: bool) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng_parser", config={"inference": "greedy", **settings})
    return nlp


def dependency_parser(model: str) -> Language:
    return spacy.load(model, enable=["tok2vec", "parser"])


def pipe(load: partial[Language], corpus: Path, length: int | None = None) -> Rounds:
    """`nlp.pipe` over one Doc for each sentence, or for each run of `length` words."""
    nlp, sentences = load(), _sentences(corpus)
    if length is not None:
        words = [word for word in chain(*sentences) if word not in ".?!"]
        sentences = [words[i : i + length] for i in range(0, len(words) - length + 1, length)]
    while True:
        yield partial(_count, nlp.pipe([doc_from_words(nlp.vocab, words) for words in sentences]))


def beam_sentences(corpus: Path) -> list[Sequence[str]]:
    return _sentences(corpus)[::16]


def beam(corpus: Path) -> Rounds:
    nlp = ours("beam")
    nlp("This loads the weights.")
    while True:
        docs = [doc_from_words(nlp.vocab, words) for words in beam_sentences(corpus)]
        yield partial(_count, nlp.pipe(docs))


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


def hundred_samples(corpus: Path, *, shared: bool, roulette: bool = False) -> Rounds:
    """Proposing and rescoring, with a sentence's samples as one group or as 100 sentences."""
    parser = find_parser(ours("sampling"))[1]
    bundle.ensure_weights(parser.model, "en")
    encoder, q, p = (shim.network for shim in architectures.shims(parser.model).values())
    sentences = _sentences(corpus)[::40]
    copies = 1 if shared else 100

    @torch.inference_mode()
    def run() -> int:
        # Either way a batch is as large as memory comfortably allows.
        lengths = [len(sentence) for sentence in sentences]
        order = np.argsort(lengths)
        for numbers in np.array_split(order, sum(lengths) // (400 if shared else 100)):
            batch = [sentences[number] for number in numbers]
            words, sizes = list(chain(*batch)), list(map(len, batch))
            derivations = Derivations(sizes * copies)
            proposal = propose(
                q.begin(derivations, encoder(words, sizes).repeat(copies, 1)),
                np.full(len(batch) * copies, 100 // copies),
                np.concatenate([sentence_keys(batch, seed) for seed in range(copies)]),
                flattening=parser.decoder.flattening,
                with_greedy=False,
            )
            score = score_promising if roulette else score_all
            scored, scores, trees = score(p, derivations, proposal, words * copies)
            rescore(scored.derivations, trees, scores, proposal_weight=0)
        return sum(lengths)

    while True:
        yield run


def _sentences(corpus: Path) -> list[Sequence[str]]:
    return [tree.words for tree in TreeCorpus(corpus / "dev.spacy")]


def _count(docs: Iterable[Doc]) -> int:
    return sum(map(len, docs))
