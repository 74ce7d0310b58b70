"""One sentence's parse from those of its parts, with the markup that the models did not see."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

import numpy as np

from .editing import edit
from .measures import Measures, Reading
from .parses import BY_WORD, Alternative, Parse
from .tree import Child, Empty, Phrase, Tree

#: The root over parts that have no syntax in common, as over a treebank's several trees in one.
JOINT_LABEL = "X"


def join_parses(parts: Sequence[Parse]) -> Parse:
    """Return the parses side by side under a new root. Their scores add up."""
    if len(parts) == 1:
        return parts[0]
    tree = _join_trees([part.tree for part in parts])

    def combined(field: str, combine: Callable[[list[Any]], Any]) -> Any:
        values = [getattr(part, field) for part in parts]
        return None if any(value is None for value in values) else combine(values)

    shares = [len(part.tree.words) / len(tree.words) for part in parts]
    return Parse(
        tree,
        attention=combined("attention", lambda weights: [shares, *chain(*weights)]),
        lm_score=combined("lm_score", math.fsum),
        reading=combined("reading", _join_readings),
        # No treebank would have this root.
        confidence=combined("confidence", lambda values: [0.0, *chain(*values)]),
        k_best=combined(
            "k_best",
            lambda lists: [Alternative(tree.phrases, math.prod(k[0].probability for k in lists))],
        ),
        unigram_score=combined("unigram_score", math.fsum),
        grammar_score=combined("grammar_score", math.fsum),
        lm_context=parts[0].lm_context,
        vectors=combined("vectors", np.concatenate),
        **{name: combined(name, lambda values: [*chain(*values)]) for name in BY_WORD},
    )


def _join_trees(trees: Sequence[Tree]) -> Tree:
    offsets = [0, *accumulate(len(tree.words) for tree in trees)]
    phrases = [Phrase(JOINT_LABEL, 0, offsets[-1])]
    phrase_count = 1 + sum(len(tree.phrases) for tree in trees)
    empties: list[Empty] = []
    for tree, offset in zip(trees, offsets):
        first_empty = phrase_count + len(empties)
        numbers = [
            *range(len(phrases), len(phrases) + len(tree.phrases)),
            *range(first_empty, first_empty + len(tree.empties or ())),
        ]
        phrases += (Phrase(name, offset + start, offset + end) for name, start, end in tree.phrases)
        empties += (
            empty._replace(
                position=offset + empty.position,
                parent=numbers[empty.parent],
                antecedent=None if empty.antecedent is None else numbers[empty.antecedent],
            )
            for empty in tree.empties or ()
        )
    heads = [offset + head for tree, offset in zip(trees, offsets) for head in tree.heads or ()]
    # The root is headed by its longest part, as it is by attention.
    longest, its_offset = max(zip(trees, offsets), key=lambda pair: len(pair[0].words))
    return Tree(
        tuple(chain(*(tree.words for tree in trees))),
        tuple(chain(*(tree.tags for tree in trees))),
        tuple(phrases),
        trees[0].functions and ((), *chain(*(tree.functions or () for tree in trees))),
        None if trees[0].empties is None else tuple(empties),
        heads=longest.heads and (its_offset + longest.heads[0], *heads),
    )


def _join_readings(readings: Sequence[Reading]) -> Reading:
    return Reading(
        [word for reading in readings for word in reading.words],
        math.fsum(reading.end_surprisal for reading in readings),
        any(reading.end_recovered for reading in readings),
        readings[0].partial_trees
        and [trees for reading in readings for trees in reading.partial_trees or ()],
        all(reading.is_beam_tree for reading in readings),
    )


def with_markup(
    parse: Parse,
    tokens: Sequence[str],
    places: Sequence[int],
    partners: Mapping[int, int],
    tag: str,
) -> Parse:
    """Return the parse over all the `tokens`, of which its words are those at `places`.

    Any other token gets the `tag`, no attention and no cost. It hangs as high as it can, except
    that a phrase which holds one of a pair of marks also takes in the other from beside it.
    partners: for a token in one of a pair of marks, a token in the other.
    """
    old, markup = parse.tree, set(range(len(tokens))) - set(places)

    def spread(values: Sequence[Any], blank: Any) -> list[Any]:
        by_place = dict(zip(places, values))
        return [by_place.get(place, blank) for place in range(len(tokens))]

    def widen(phrase: Phrase) -> Phrase:
        inside = range(places[phrase.start], places[phrase.end - 1] + 1)
        start, end = inside.start, inside.stop
        while start - 1 in markup and partners.get(start - 1, -1) in inside:
            start -= 1
        while end in markup and partners.get(end, -1) in inside:
            end += 1
        return Phrase(phrase.label, start, end)

    def widen_all(phrases: Sequence[Phrase]) -> tuple[Phrase, ...]:
        return Phrase(phrases[0].label, 0, len(tokens)), *map(widen, phrases[1:])

    phrases = dict(enumerate(widen_all(old.phrases)))
    # A gap lies right after the word before it, or else right before the first word.
    gaps = [places[0], *(place + 1 for place in places)]
    tree = edit(old, phrases, tokens, spread(old.tags, tag), gaps.__getitem__)
    tree = replace(tree, heads=old.heads and tuple(places[head] for head in old.heads))
    if parse.attention is not None:
        unseen = {Child(True, place) for place in markup}
        attention = [
            [0.0 if child in unseen else next(weights) for child in children]
            for children, weights in zip(tree.children(), map(iter, parse.attention))
        ]
        parse = parse._replace(attention=attention)
    if (reading := parse.reading) is not None:
        words: list[Measures] = []
        for measures in spread(reading.words, None):
            entropy, depth = (words[-1].entropy, words[-1].depth) if words else (0.0, 0)
            words.append(measures or Measures.over([])._replace(entropy=entropy, depth=depth))
        trees = reading.partial_trees and spread(reading.partial_trees, [])
        parse = parse._replace(reading=reading._replace(words=words, partial_trees=trees))
    next_words = (min(bisect_left(places, place), len(places) - 1) for place in range(len(tokens)))
    return parse._replace(
        tree=tree,
        k_best=parse.k_best and [Alternative(widen_all(k), share) for k, share in parse.k_best],
        lm_surprisals=parse.lm_surprisals and spread(parse.lm_surprisals, 0.0),
        lm_uncorrected=parse.lm_uncorrected and spread(parse.lm_uncorrected, 0.0),
        blended_surprisals=parse.blended_surprisals and spread(parse.blended_surprisals, 0.0),
        # What is expected at a mark is what is expected of the word after it.
        lm_entropies=parse.lm_entropies and [parse.lm_entropies[word] for word in next_words],
        markup=sorted(markup),
    )


def without_markup(parse: Parse) -> Tree:
    """Return the tree over the words that the models saw."""
    if not parse.markup:
        return parse.tree
    tree, places = parse.tree, sorted(set(range(len(parse.tree.words))) - set(parse.markup))
    moved = partial(bisect_left, places)
    phrases = (Phrase(label, moved(start), moved(end)) for label, start, end in tree.phrases)
    words, tags = ([values[place] for place in places] for values in (tree.words, tree.tags))
    return edit(tree, dict(enumerate(phrases)), words, tags, moved)
