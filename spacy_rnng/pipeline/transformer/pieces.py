"""Docs as the word pieces that a transformer reads: one sentence at a time, in windows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ...doc.sentences import split_sentences
from ...trees.words import normalise

#: A word of more pieces is read by its first and last ones.
MAX_WORD_PIECES = 16


class DocPieces(NamedTuple):
    #: The ids of each window, with the special pieces around it.
    windows: list[list[int]]
    #: For each token, the places of its pieces among the windows laid end to end.
    places: list[list[int]]


def cut_docs(
    docs: Sequence[Doc], tokenizer: Any, window: int, lone_spaces: bool = True
) -> list[DocPieces]:
    """Words are normalised and spaced evenly, so raw text reads as a treebank's tokens do."""
    texts = [[token.text for token in doc] for doc in docs]
    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = sample["input_ids"], sample["special_tokens_mask"]
    opening, closing = ids[: is_special.index(0)], ids[len(ids) - is_special[::-1].index(0) :]
    room = window - len(opening) - len(closing)
    pieces = _word_pieces(list(dict.fromkeys(chain(*texts))), tokenizer, min(MAX_WORD_PIECES, room))
    if not lone_spaces:
        pieces = {
            word: own[1:] if own[1:] and not tokenizer.decode(own[:1]).strip() else own
            for word, own in pieces.items()
        }

    results = []
    for doc, tokens in zip(docs, texts):
        windows, size = [], 0
        places: list[list[int]] = [[] for _ in tokens]
        # Whitespace alone gets a window too, so that every Doc with tokens has an output.
        for leaves in split_sentences(doc, mark=False) or [list(range(len(doc)))[:1]]:
            for words in _windows([len(pieces[tokens[leaf]]) for leaf in leaves], room):
                ids = list(opening)
                for leaf in leaves[words]:
                    start = size + len(ids)
                    ids += pieces[tokens[leaf]]
                    places[leaf] += range(start, size + len(ids))
                windows.append(ids + closing)
                size += len(windows[-1])
        results.append(DocPieces(windows, places))
    return results


def _word_pieces(words: list[str], tokenizer: Any, limit: int) -> Mapping[str, list[int]]:
    spaced = [f" {normalise(word)}" for word in words]
    encoded = tokenizer(spaced, add_special_tokens=False, split_special_tokens=True, verbose=False)
    pieces = {}
    for word, ids in zip(words, encoded["input_ids"]):
        if len(ids) > limit:
            del ids[limit // 2 : limit // 2 - limit]
        pieces[word] = ids or [tokenizer.unk_token_id or 0]
    return pieces


def _windows(sizes: Sequence[int], room: int) -> Iterator[slice]:
    """Runs of words with at most `room` pieces. Each overlaps the last by up to a quarter."""
    bounds = [0, *accumulate(sizes)]
    start = stop = 0
    while stop < len(sizes):
        while bounds[stop] - bounds[start] > room // 4 or bounds[stop + 1] - bounds[start] > room:
            start += 1
        while stop < len(sizes) and bounds[stop + 1] - bounds[start] <= room:
            stop += 1
        yield slice(start, stop)
