"""Empty elements: what fills each gap before, between and after a phrase's children.

With x and y as in `annotator.py`, and the clause the innermost that can hold a wh-phrase:

    z = ReLU(P y_phrase + C y_clause + L x_left + R x_right + b)
    p(filling | z) = softmax(G z + g), over nothing and the fillings that the treebank has
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...trees.annotation.family import Family
from ...trees.annotation.gaps import Filling, fill, filling, gaps
from ...trees.arrays import Ints
from ...trees.tree import Empty, Tree
from ..dropout import Dropout
from ..engine.affine import Affine
from ..engine.table import as_index
from .antecedents import NO_ANTECEDENT, Antecedents, Elements

#: A target that `cross_entropy` leaves out.
IGNORED = -100
_WIDTH = 96
#: How such clauses' labels begin, in the Penn Treebank's style and in the historical corpora's.
_CLAUSES = ("SBAR", "CP")
_LEAST_ODDS = 0.05
#: These stand for a phrase of their own label.
_PLACEHOLDERS = ("*EXP*", "*ICH*", "*RNR*")


class _Gaps(NamedTuple):
    """All gaps of a batch, by phrase and then by position."""

    phrase: Ints
    position: Ints
    z: Tensor


class TraceFinder(nn.Module):
    def __init__(
        self, labels: Sequence[str], fillings: Sequence[Filling], node_width: int, phrase_width: int
    ) -> None:
        super().__init__()
        self._fillings = [(), *fillings]
        self._classes = {own: number for number, own in enumerate(self._fillings)}
        kinds = dict.fromkeys(element[:3] for element in chain(*fillings))
        self._kinds = {own: number for number, own in enumerate(kinds)}
        self._is_clause = np.array([label.startswith(_CLAUSES) for label in labels])
        self._is_wh = np.array([label.startswith("WH") for label in labels])
        self._has_trace = np.array([any(e.kind == "*T*" for e in own) for own in self._fillings])
        self._labels = labels
        self.from_phrases = Affine(phrase_width, 2 * _WIDTH)
        self.from_children = Affine(node_width, 2 * _WIDTH, bias=False)
        self.fillings = Affine(_WIDTH, len(self._fillings))
        self.antecedents = Antecedents(len(labels), len(kinds), _WIDTH, phrase_width)
        self.dropout = Dropout()

    def forward(self, family: Family, x: Tensor, y: Tensor) -> list[tuple[Empty, ...]]:
        """Each tree's empty nodes."""
        every = self._gaps(family, x, y)
        chosen, classes = self._choose(family, every)
        at, position = every.phrase[chosen], every.position[chosen]
        # Between two words, phrases close from the innermost and then open from the outermost.
        order = np.lexsort(
            (np.where(family.end[at] == position, -1 - at, at), position, family.tree[at])
        )
        phrases, words = family.first_phrase.tolist(), family.first_word.tolist()
        found: list[list[Empty]] = [[] for _ in phrases[1:]]
        rows = []
        for place in order.tolist():
            gap, elements = int(chosen[place]), self._fillings[classes[place]]
            phrase, word = int(at[place]), int(position[place])
            tree = family.tree[phrase]
            first = phrases[tree + 1] - phrases[tree] + len(found[tree])
            found[tree] += fill(elements, phrase - phrases[tree], word - words[tree], first)
            rows += [(gap, self._kinds[element[:3]]) for element in elements]
        if rows:
            targets = iter(self.antecedents(family, y, self._elements(every, rows)).tolist())
            firsts = accumulate(map(len, found), initial=family.phrase_count)
            for own, start, end, first in zip(found, phrases, phrases[1:], firsts):
                for place, target in zip(range(len(own)), targets):
                    if target != NO_ANTECEDENT and own[place].kind:
                        if target < end and own[place].kind in _PLACEHOLDERS:
                            own[place] = own[place]._replace(
                                label=self._labels[family.label[target]]
                            )
                        target -= start if target < end else first - (end - start)
                        own[place] = own[place]._replace(antecedent=target)
        return list(map(tuple, found))

    def _choose(self, family: Family, every: _Gaps) -> tuple[Ints, list[int]]:
        """The gaps to fill, and the class of each."""
        shares = self.fillings(every.z).softmax(1).cpu().numpy()
        # Several fillings may share the odds of there being one, as with an adverb's function.
        filled = np.flatnonzero(shares[:, 0] < 0.5)
        classes = dict(zip(filled.tolist(), (1 + shares[filled, 1:].argmax(1)).tolist()))
        # A wh-phrase has come from somewhere in its clause, however unsure the place is.
        for moved in np.flatnonzero(self._is_wh[family.label]).tolist():
            clause = family.parent[moved]
            if clause == family.nobody or not self._is_clause[family.label[clause]]:
                continue
            after = family.start[: family.phrase_count].searchsorted(family.end[clause])
            first, last = every.phrase.searchsorted([clause, after]).tolist()
            own = filled[slice(*filled.searchsorted([first, last]))]
            odds = shares[first:last] * self._has_trace
            if not any(self._has_trace[classes[gap]] for gap in own.tolist()):
                odds[own - first] = 0
                gap = odds.sum(1).argmax()
                if odds[gap].sum() > _LEAST_ODDS:
                    classes[first + int(gap)] = int(odds[gap].argmax())
        return np.array(list(classes), dtype=np.int64), list(classes.values())

    def loss(self, trees: Sequence[Tree], family: Family, x: Tensor, y: Tensor) -> Tensor:
        every, stride = self._gaps(family, x, y), family.first_word[-1] + 1
        keys = every.phrase * stride + every.position
        is_marked = np.array([tree.empties is not None for tree in trees])
        wanted = np.where(is_marked[family.tree[every.phrase]], 0, IGNORED)
        rows: list[tuple[int, int]] = []
        targets = []
        for tree, start, word in zip(trees, family.first_phrase, family.first_word):
            # The number in the batch of each of its nodes that the model could have found.
            numbers = dict(enumerate(range(start, start + len(tree.phrases))))
            antecedents = []
            for (phrase, position), own in gaps(tree).items() if tree.empties else ():
                gap = keys.searchsorted((start + phrase) * stride + word + position)
                wanted[gap] = self._classes.get(elements := filling(tree, own), IGNORED)
                for number, element in zip(own, elements) if wanted[gap] != IGNORED else ():
                    numbers[len(tree.phrases) + number] = family.phrase_count + len(rows)
                    antecedents.append((tree.empties or ())[number].antecedent)
                    rows.append((gap, self._kinds[element[:3]]))
            targets += [
                NO_ANTECEDENT if own is None else numbers.get(own, NO_ANTECEDENT)
                for own in antecedents
            ]
        logits = self.fillings(self.dropout(every.z))
        loss = functional.cross_entropy(logits, as_index(wanted, x), reduction="sum")
        if not rows:
            return loss
        return loss + self.antecedents.loss(
            family, y, self._elements(every, rows), np.array(targets)
        )

    def _gaps(self, family: Family, x: Tensor, y: Tensor) -> _Gaps:
        phrases = np.arange(family.phrase_count)
        children = np.flatnonzero(family.parent != family.nobody)
        columns = np.array(
            [
                np.concatenate([family.parent[children], phrases]),
                np.concatenate([family.start[children], family.end[phrases]]),
                np.concatenate([family.before[children], family.last[phrases]]),
                np.concatenate([children, np.full_like(phrases, family.nobody)]),
            ]
        )
        phrase, position, left, right = columns[:, np.lexsort(columns[1::-1])]
        clause = family.nearest(self._is_clause[family.label])[phrase]
        terms = torch.cat([self.from_phrases(self.dropout(y)), self.from_children(self.dropout(x))])
        rows = 2 * np.stack([phrase, clause, len(y) + left, len(y) + right], 1) + [0, 1, 0, 1]
        z = functional.embedding_bag(as_index(rows, x), terms.view(-1, _WIDTH), mode="sum")
        return _Gaps(phrase, position, z.relu())

    def _elements(self, every: _Gaps, rows: list[tuple[int, int]]) -> Elements:
        gap, kind = np.array(rows).T.copy()
        z = every.z.index_select(0, as_index(gap, every.z))
        return Elements(every.phrase[gap], every.position[gap], kind, z)
