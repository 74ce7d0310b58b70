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
#: A wh-phrase is left without a trace only if no gap has one with this probability.
_LEAST_ODDS = 0.05
#: These stand for a phrase of their own label, which is somewhere else.
_PLACEHOLDERS = ("*EXP*", "*ICH*", "*RNR*")


class _Gaps(NamedTuple):
    """All gaps of a batch, by phrase and then by position."""

    phrase: Ints
    position: Ints
    z: Tensor


class TraceFinder(nn.Module):
    """Fills the gaps of finished trees with empty elements, and finds their antecedents.

    In each method, `family` holds the batch's trees, `x` is (nodes, `node_width`) and `y` is
    (phrases, `phrase_width`).
    """

    def __init__(
        self, labels: Sequence[str], fillings: Sequence[Filling], node_width: int, phrase_width: int
    ) -> None:
        super().__init__()
        self._fillings = [(), *fillings]
        self._classes = {elements: number for number, elements in enumerate(self._fillings)}
        kinds = dict.fromkeys(element[:3] for element in chain(*fillings))
        self._kinds = {kind: number for number, kind in enumerate(kinds)}
        self._is_placeholder = np.array([kind in _PLACEHOLDERS for *_, kind in kinds])
        self._is_clause = np.array([label.startswith(_CLAUSES) for label in labels])
        self._is_wh = np.array([label.startswith("WH") for label in labels])
        self._has_trace = np.array(
            [any(element.kind == "*T*" for element in elements) for elements in self._fillings]
        )
        self._labels = labels
        self.from_phrases = Affine(phrase_width, 2 * _WIDTH)
        self.from_children = Affine(node_width, 2 * _WIDTH, bias=False)
        self.fillings = Affine(_WIDTH, len(self._fillings))
        self.antecedents = Antecedents(len(labels), len(kinds), _WIDTH, phrase_width)
        self.dropout = Dropout()

    def forward(self, family: Family, x: Tensor, y: Tensor) -> list[tuple[Empty, ...]]:
        """Return each tree's empty nodes."""
        all_gaps = self._gaps(family, x, y)
        chosen, classes = self._choose(family, all_gaps)
        at, position = all_gaps.phrase[chosen], all_gaps.position[chosen]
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
            empty_nodes = self._elements(all_gaps, rows)
            is_outside = self._is_placeholder[empty_nodes.kind]
            targets = iter(self.antecedents(family, y, empty_nodes, is_outside).tolist())
            firsts = accumulate(map(len, found), initial=family.phrase_count)
            for empties, start, end, first in zip(found, phrases, phrases[1:], firsts):
                for (place, empty), target in zip(enumerate(empties), targets):
                    if target == NO_ANTECEDENT or not empty.kind:
                        continue
                    if target < end and empty.kind in _PLACEHOLDERS:
                        empty = empty._replace(label=self._labels[family.label[target]])
                    target -= start if target < end else first - (end - start)
                    empties[place] = empty._replace(antecedent=target)
        return list(map(tuple, found))

    def _choose(self, family: Family, all_gaps: _Gaps) -> tuple[Ints, list[int]]:
        """Return the gaps to fill, and the class of each one's filling."""
        shares = self.fillings(all_gaps.z).softmax(1).cpu().numpy()
        # Several fillings may share the odds of there being one, as with an adverb's function.
        filled = np.flatnonzero(shares[:, 0] < 0.5)
        classes = dict(zip(filled.tolist(), (1 + shares[filled, 1:].argmax(1)).tolist()))
        # A wh-phrase has come from somewhere in its clause, however unsure the place is.
        for moved in np.flatnonzero(self._is_wh[family.label]).tolist():
            clause = family.parent[moved]
            if clause == family.nobody or not self._is_clause[family.label[clause]]:
                continue
            after = family.start[: family.phrase_count].searchsorted(family.end[clause])
            first, last = all_gaps.phrase.searchsorted([clause, after]).tolist()
            in_clause = filled[slice(*filled.searchsorted([first, last]))]
            odds = shares[first:last] * self._has_trace
            if not any(self._has_trace[classes[gap]] for gap in in_clause.tolist()):
                odds[in_clause - first] = 0
                gap = odds.sum(1).argmax()
                if odds[gap].sum() > _LEAST_ODDS:
                    classes[first + int(gap)] = int(odds[gap].argmax())
        return np.array(list(classes), dtype=np.int64), list(classes.values())

    def loss(self, trees: Sequence[Tree], family: Family, x: Tensor, y: Tensor) -> Tensor:
        """Return −Σ log p of the fillings and antecedents, in the trees that mark empty nodes."""
        all_gaps, stride = self._gaps(family, x, y), family.first_word[-1] + 1
        keys = all_gaps.phrase * stride + all_gaps.position
        is_marked = np.array([tree.empties is not None for tree in trees])
        wanted = np.where(is_marked[family.tree[all_gaps.phrase]], 0, IGNORED)
        rows: list[tuple[int, int]] = []
        targets = []
        for tree, start, word in zip(trees, family.first_phrase, family.first_word):
            # The number in the batch of each of its nodes that the model could have found.
            numbers = dict(enumerate(range(start, start + len(tree.phrases))))
            antecedents = []
            for (phrase, position), empties in gaps(tree).items() if tree.empties else ():
                gap = keys.searchsorted((start + phrase) * stride + word + position)
                wanted[gap] = self._classes.get(elements := filling(tree, empties), IGNORED)
                for number, element in zip(empties, elements) if wanted[gap] != IGNORED else ():
                    numbers[len(tree.phrases) + number] = family.phrase_count + len(rows)
                    antecedents.append((tree.empties or ())[number].antecedent)
                    rows.append((gap, self._kinds[element[:3]]))
            targets += [
                NO_ANTECEDENT if node is None else numbers.get(node, NO_ANTECEDENT)
                for node in antecedents
            ]
        logits = self.fillings(self.dropout(all_gaps.z))
        loss = functional.cross_entropy(logits, as_index(wanted, x), reduction="sum")
        if not rows:
            return loss
        empty_nodes = self._elements(all_gaps, rows)
        return loss + self.antecedents.loss(family, y, empty_nodes, np.array(targets))

    def _gaps(self, family: Family, x: Tensor, y: Tensor) -> _Gaps:
        """Return every gap with its z: one before each child, and one at each phrase's end."""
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

    def _elements(self, all_gaps: _Gaps, rows: list[tuple[int, int]]) -> Elements:
        """Return the elements that `rows` list, each as its gap and its kind."""
        gap, kind = np.array(rows).T.copy()
        z = all_gaps.z.index_select(0, as_index(gap, all_gaps.z))
        return Elements(all_gaps.phrase[gap], all_gaps.position[gap], kind, z)
