"""Vectors for sentences' words, from whichever `tok2vec` layer the config names.

One of the package's layers reads one normalised sentence at a time. A listener gives what
an upstream component computed for whole Docs, so it is called once on all of them and sliced.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..doc.records import doc_from_words, read_trees
from ..errors import InputError
from ..nn.engine.modes import inference
from ..search.batching import Sentence
from ..trees.transitions.constraints import Constraints
from ..trees.tree import Tree
from ..trees.words import normalise
from .models import tok2vec as encoders
from .models.arrays import to_tensor


class Place(NamedTuple):
    """A sentence, the number of its Doc in the batch, and the indices of its tokens there."""

    sentence: Sentence
    doc: int
    leaves: Sequence[int]

    @classmethod
    def of(
        cls,
        words: tuple[str, ...],
        doc: int,
        leaves: Sequence[int],
        constraints: Constraints | None = None,
    ) -> Place:
        """Return the place of a sentence with these words as they are written."""
        return cls(Sentence(words, tuple(map(normalise, words)), constraints), doc, leaves)


def read_examples(examples: Sequence[Example], *, aligned: bool) -> tuple[list[Tree], list[Place]]:
    """Return the reference trees over normalised words, and their places.

    aligned: whether a place must give the indices of the predicted Doc's tokens.
    """
    trees, places = [], []
    for number, example in enumerate(examples):
        gold = read_trees(example.y)
        leaves: Any = range(sum(len(tree.words) for tree in gold))
        if aligned and gold:
            leaves = [token.i for token in example.x if not token.is_space]
            if [example.x[i].text for i in leaves] != [word for t in gold for word in t.words]:
                raise InputError(
                    "With a listener, the component must train on the trees' own tokens. "
                    'Read the corpus with @readers = "spacy_rnng.Corpus.v1".'
                )
        start = 0
        for tree in gold:
            places.append(Place.of(tree.words, number, leaves[start : start + len(tree.words)]))
            trees.append(replace(tree, words=tuple(places[-1].sentence.normalised)))
            start += len(tree.words)
    return trees, places


def is_listener(tok2vec: Model) -> bool:
    """Whether it gives what an upstream component computed."""
    return any(hasattr(layer, "upstream_name") for layer in tok2vec.walk())


def suits_threads(model: Model) -> bool:
    """Whether batches may run in threads: on a CPU, with no encoder that might mind."""
    tok2vec = model.get_ref("tok2vec")
    is_safe = encoders.reads_words(tok2vec) or is_listener(tok2vec)
    return is_safe and model.ops.device_type == "cpu"


def make_encoder(
    tok2vec: Model, docs: list[Doc], int8: bool = False
) -> Callable[[Sequence[Place]], Tensor]:
    """Return the function from sentences of these Docs to their words' vectors, end to end."""
    if encoders.reads_words(tok2vec):

        @inference
        def encode(places: Sequence[Place]) -> Tensor:
            return encoders.encode(tok2vec, [place.sentence.normalised for place in places], int8)

        return encode
    if not is_listener(tok2vec):
        return lambda places: _join(tok2vec.predict(_sentence_docs(docs, places)))
    upstream = tok2vec.predict(docs)
    if any(len(vectors) and not vectors.any() for vectors in upstream):
        raise InputError(
            "A component listens to a tok2vec or transformer component that has not run. "
            "Keep that one enabled, and before its listeners."
        )
    return lambda places: _join([upstream[place.doc][place.leaves] for place in places])


def begin_update(
    tok2vec: Model, docs: list[Doc], places: Sequence[Place]
) -> tuple[Floats2d, Callable[[Floats2d], Any]]:
    """Return the sentences' vectors end to end, and the callback that takes their gradient."""
    rows: list[tuple[int, Any]] = [(number, slice(None)) for number in range(len(places))]
    if encoders.reads_words(tok2vec):
        outputs, backprop = tok2vec.begin_update([place.sentence.normalised for place in places])
    elif not is_listener(tok2vec):
        outputs, backprop = tok2vec.begin_update(_sentence_docs(docs, places))
    else:
        outputs, backprop = tok2vec.begin_update(docs)
        rows = [(place.doc, place.leaves) for place in places]
    xp = tok2vec.ops.xp

    def backprop_words(d_vectors: Floats2d) -> None:
        d_outputs, start = [xp.zeros_like(output) for output in outputs], 0
        for place, (number, leaves) in zip(places, rows):
            d_outputs[number][leaves] = d_vectors[start : start + len(place.leaves)]
            start += len(place.leaves)
        backprop(d_outputs)

    return xp.concatenate([outputs[number][leaves] for number, leaves in rows]), backprop_words


def skip_update(tok2vec: Model | None, docs: list[Doc]) -> None:
    """Give a listener no gradient. Its encoder learns nothing until the last one has answered."""
    if tok2vec is not None and any(_awaits(layer, docs) for layer in tok2vec.walk()):
        outputs, backprop = tok2vec.begin_update(docs)
        backprop([tok2vec.ops.xp.zeros_like(output) for output in outputs])


def _awaits(layer: Any, docs: list[Doc]) -> bool:
    """Whether it is a listener whose upstream component is training on these Docs."""
    return hasattr(layer, "get_batch_id") and layer._batch_id == layer.get_batch_id(docs)


def _sentence_docs(docs: list[Doc], places: Sequence[Place]) -> list[Doc]:
    return [doc_from_words(docs[0].vocab, place.sentence.normalised) for place in places]


def _join(arrays: Sequence[Floats2d]) -> Tensor:
    return torch.cat([to_tensor(array) for array in arrays])
