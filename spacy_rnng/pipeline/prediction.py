"""From a batch of Docs to the parse of each of their sentences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from spacy.tokens import Doc
from thinc.api import Model

from ..nn.engine.threads import map_in_threads, thread_count
from ..nn.pretrained.language_model import LanguageModel
from ..search.batching import PARALLEL_BATCHES, make_batches
from ..search.parsing import parse_sentences
from ..search.protocol import DiscriminativeModel, GenerativeModel, ReadingModel
from ..search.settings import SearchSettings
from ..trees.dependencies.attention import attention_heads
from ..trees.parses import Parse
from . import encoding, passages
from .encoding import Place

#: `pipe` holds Docs until they have this many tokens, whatever the `batch_size`.
BUFFER_TOKENS = 50_000


def in_buffers(stream: Iterable[Doc], batch_size: int) -> Iterator[list[Doc]]:
    """Yield lists of `batch_size` Docs, or of fewer if those have `BUFFER_TOKENS`."""
    docs: list[Doc] = []
    tokens = 0
    for doc in stream:
        docs.append(doc)
        tokens += len(doc)
        if len(docs) >= batch_size or tokens >= BUFFER_TOKENS:
            yield docs
            docs, tokens = [], 0
    if docs:
        yield docs


def parse_places(
    model: Model,
    networks: tuple[DiscriminativeModel, GenerativeModel | None],
    language_model: LanguageModel | None,
    settings: SearchSettings,
    annotation: Mapping[str, bool],
    docs: list[Doc],
    places: Sequence[Place],
    with_vectors: bool = False,
) -> Iterator[tuple[Place, Parse]]:
    """Yield each of these sentences of the `docs` with its parse, in any order.

    annotation: whether to predict `functions` and `traces`.
    with_vectors: whether each parse keeps the encoder's vectors.
    """
    if not places:
        return
    discriminative, generative = networks
    if settings.needs_generative and isinstance(generative, ReadingModel):
        states = passages.read_places(generative, docs, places, settings.context)
        places = [
            place._replace(sentence=place.sentence._replace(states=of_place))
            for place, of_place in zip(places, states)
        ]
    scores = []
    if language_model is not None:
        scores = passages.read_places(language_model.reader, docs, places, settings.context)
    encode = encoding.make_encoder(model.get_ref("tok2vec"), docs, settings.int8)

    def parse_batch(batch: list[Place]) -> list[Parse]:
        sentences, vectors = [place.sentence for place in batch], encode(batch)
        parses = parse_sentences(settings, discriminative, generative, sentences, vectors)
        trees = discriminative.annotate([parse.tree for parse in parses], vectors, **annotation)
        if with_vectors:
            rows = vectors.float().cpu().split([len(tree.words) for tree in trees])
            parses = [parse._replace(vectors=part.numpy()) for parse, part in zip(parses, rows)]
        parses = [parse._replace(tree=tree) for tree, parse in zip(trees, parses)]
        if not discriminative.has_attention:
            return parses
        return list(map(with_heads, parses, discriminative.attend(trees, vectors)))

    groups = list(make_batches(settings, [place.sentence for place in places], thread_count()))
    batches = [[places[number] for number in numbers] for numbers in groups]
    threads = PARALLEL_BATCHES if encoding.suits_threads(model) else 1
    for numbers, parses in zip(groups, map_in_threads(parse_batch, batches, threads)):
        for number, parse in zip(numbers, parses):
            place, context = places[number], settings.context
            if scores:
                read = scores[number]
                yield place, passages.with_language_model(parse, place, read, context, generative)
            else:
                yield place, passages.with_lm_surprisals(parse, place, context)


def with_heads(parse: Parse, weights: list[list[float]]) -> Parse:
    """Return the parse with the heads of these weights, which stand in for any it lacks."""
    heads = tuple(attention_heads(parse.tree, weights).of_phrases)
    return parse._replace(
        tree=replace(parse.tree, heads=heads), attention=parse.attention or weights
    )
