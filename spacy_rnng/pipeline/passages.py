"""Having a pretrained language model read a batch's sentences, as they stand in their Docs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain, groupby, pairwise

from spacy.tokens import Doc

from ..search.protocol import ReadingModel
from ..trees.parses import Parse
from .encoding import Place


def read_places(
    model: ReadingModel, docs: Sequence[Doc], places: Sequence[Place], context: str
) -> list[Place]:
    """The places, which are in their Docs' order, with the model's states on each sentence."""
    passages = [[place] for place in places]
    if context == "doc":
        passages = [list(own) for _, own in groupby(places, lambda place: place.doc)]
    states = model.read(
        [
            [(own.sentence.normalised, _typed(docs[own.doc], own)) for own in each]
            for each in passages
        ]
    )
    return [
        place._replace(sentence=place.sentence._replace(states=own))
        for place, own in zip(places, chain(*states))
    ]


def with_own_surprisals(parse: Parse, place: Place, context: str) -> Parse:
    """The parse, with what each word costs the language model alone."""
    states = place.sentence.states
    if states is None or parse.lm_score is None:
        return parse
    bits = (-states.log_probability[:-1] / math.log(2)).clip(min=0).tolist()
    return parse._replace(lm_surprisals=bits, lm_context=context)


def _typed(doc: Doc, place: Place) -> list[bool]:
    return [True, *(b > a + 1 or bool(doc[a].whitespace_) for a, b in pairwise(place.leaves))]
