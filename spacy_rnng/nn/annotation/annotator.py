"""A vector for each node of a finished tree, and a classifier of each phrase's function tags.

With v a word's vector from the encoder beside an embedding of its own, which matters most for
tags such as TMP and LOC, and a node's first and last word at i and j:

    x = ReLU(A vᵢ + B vⱼ + e_label)
    y = ReLU(W [x of the phrase and of its nearest relatives] + b)
    p(function tags | y) = softmax(F y + f), over the combinations that the treebank has
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...trees.annotation.family import Family
from ...trees.annotation.gaps import Filling
from ...trees.labels import split_functions
from ...trees.tree import Tree
from ...trees.words import normalise
from ..dropout import Dropout
from ..engine.affine import Affine
from ..engine.table import as_index
from ..engine.threads import matmul
from .traces import IGNORED, TraceFinder

_WORD_WIDTH, _NODE_WIDTH, _PHRASE_WIDTH, _RELATIVES = 48, 112, 192, 9
#: A tag with this probability is worth giving: F1 gains from any that has over half the F1.
_LIKELY = 0.45
#: The embeddings that come before the labels'.
_NOBODY, _WORD, _LABELS = range(3)


class Annotator(nn.Module):
    """`functions` are joined with hyphens. Either they or `fillings` may be empty."""

    def __init__(
        self,
        inputs: int,
        labels: Sequence[str],
        words: Sequence[str],
        functions: Sequence[str],
        fillings: Sequence[Filling],
    ) -> None:
        super().__init__()
        self._labels = {label: number for number, label in enumerate(labels)}
        self._functions = list(map(split_functions, ["", *functions]))
        self._classes = {own: number for number, own in enumerate(self._functions)}
        tags = sorted(set(chain(*self._functions)))
        self._has_tag = np.array([[tag in own for tag in tags] for own in self._functions], "f")
        self._rows = {word: row for row, word in enumerate(words, 1)}
        self.words = nn.Embedding(1 + len(words), _WORD_WIDTH)
        nn.init.normal_(self.words.weight, std=0.008)
        self.ends = Affine(inputs + _WORD_WIDTH, 2 * _NODE_WIDTH, bias=False)
        self.label = nn.Embedding(_LABELS + len(labels), _NODE_WIDTH)
        nn.init.normal_(self.label.weight, std=0.5)
        self.phrase = Affine(_RELATIVES * _NODE_WIDTH, _PHRASE_WIDTH)
        self.functions = Affine(_PHRASE_WIDTH, len(self._functions)) if functions else None
        self.traces = (
            TraceFinder(labels, fillings, _NODE_WIDTH, _PHRASE_WIDTH) if fillings else None
        )
        self.dropout = Dropout()

    @torch.no_grad()
    def forward(
        self, trees: Sequence[Tree], vectors: Tensor, *, functions: bool, traces: bool
    ) -> list[Tree]:
        """The trees, with whichever of the two is asked for and has been learned."""
        family = Family(trees, self._labels)
        x, y = self._vectors(trees, family, vectors)
        tags: Sequence[tuple[tuple[str, ...], ...] | None] = [None] * len(trees)
        if functions and self.functions:
            gains = matmul(self.functions(y).softmax(1).cpu().numpy(), self._has_tag) - _LIKELY
            best = matmul(gains, self._has_tag.T).argmax(1)
            found = tuple(map(self._functions.__getitem__, best.tolist()))
            tags = [found[first:last] for first, last in pairwise(family.first_phrase.tolist())]
        empties = self.traces(family, x, y) if traces and self.traces else [None] * len(trees)
        return [
            Tree(own.words, own.tags, own.phrases, own_tags, own_empties)
            for own, own_tags, own_empties in zip(trees, tags, empties)
        ]

    def loss(self, trees: Sequence[Tree], vectors: Tensor) -> Tensor:
        """−log p of what each tree marks. A combination too rare to have a class is left out."""
        family = Family(trees, self._labels)
        x, y = self._vectors(trees, family, vectors)
        loss = self.traces.loss(trees, family, x, y) if self.traces else vectors.new_zeros(())
        if self.functions is None:
            return loss
        wanted = np.full(family.phrase_count, IGNORED)
        for tree, first in zip(trees, family.first_phrase.tolist()):
            own = [self._classes.get(tags, IGNORED) for tags in tree.functions or ()]
            wanted[first : first + len(own)] = own
        logits = self.functions(self.dropout(y))
        return loss + functional.cross_entropy(logits, as_index(wanted, y), reduction="sum")

    def _vectors(
        self, trees: Sequence[Tree], family: Family, vectors: Tensor
    ) -> tuple[Tensor, Tensor]:
        """x for every node, and y for every phrase."""
        rows = [self._rows.get(normalise(word).lower(), 0) for tree in trees for word in tree.words]
        # Adam's steps have a fixed size, so scaled embeddings learn faster than the layers.
        words = self.dropout(12 * self.words(as_index(np.array(rows), vectors)))
        ends = self.ends(torch.cat([vectors, words], 1)).reshape(-1, _NODE_WIDTH)
        first, last = (
            ends.index_select(0, as_index(own, ends))
            for own in (2 * family.start, 2 * family.end - 1)
        )
        kinds = np.concatenate([_LABELS + family.label, np.full(len(vectors), _WORD), [_NOBODY]])
        x = (functional.pad(first + last, (0, 0, 0, 1)) + self.label(as_index(kinds, ends))).relu()
        own = np.arange(family.phrase_count)
        parent, child = family.parent[own], family.first[own]
        above = [parent, family.parent[parent], family.first[parent]]
        beside = [family.before[own], family.after[own]]
        # In a PP these are the preposition, its object, and the part of that with the head.
        below = [child, family.after[child], family.first[family.after[child]]]
        relatives = np.stack([own, *above, *beside, *below], 1)
        joined = self.dropout(x).index_select(0, as_index(relatives.ravel(), x))
        return x, self.phrase(joined.view(len(own), -1)).relu()
