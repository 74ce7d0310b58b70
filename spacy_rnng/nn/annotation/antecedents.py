"""What an empty element stands for: a phrase, another empty node, or nothing.

With q made from the element's kind and its gap's z, k from the candidate's y or q, and r from the
way through the tree between the two:

    p(candidate) = softmax(w · ReLU(q + k + r)), in which nothing has a score from q alone
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.annotation.family import Family
from ...trees.arrays import Ints, Ragged
from ..dropout import Dropout
from ..engine.affine import Affine
from ..engine.table import as_index

NO_ANTECEDENT = -1
_WIDTH = 96
#: The candidates are so many phrases and empty nodes on each side, which keeps the time linear.
_PHRASES, _EMPTIES = 80, 10
_RELATIONS, _HEIGHTS = 4, 16
_DISTANCES = np.array([-20, -8, -4, -2, -1, 0, 1, 2, 3, 4, 6, 9, 14, 24])


class Elements(NamedTuple):
    """A batch's empty nodes, tree by tree. As candidates they are numbered after the phrases."""

    phrase: Ints
    position: Ints
    kind: Ints
    z: Tensor


class Antecedents(nn.Module):
    def __init__(self, labels: int, kinds: int, gap_width: int, phrase_width: int) -> None:
        super().__init__()
        self.kind = nn.Embedding(kinds, _WIDTH)
        self.from_gap = Affine(gap_width, _WIDTH)
        #: An element's q, its k, and the score of having no antecedent.
        self.from_element = Affine(_WIDTH, 2 * _WIDTH + 1)
        self.from_phrase = Affine(phrase_width, _WIDTH, bias=False)
        self.relation = nn.Embedding(_RELATIONS * _HEIGHTS, _WIDTH)
        self.distance = nn.Embedding(len(_DISTANCES) + 1, _WIDTH)
        for embedding in (self.kind, self.relation, self.distance):
            nn.init.normal_(embedding.weight, std=0.3)
        self.from_labels = Affine(labels, _WIDTH, bias=False)
        self.score = Affine(_WIDTH, 1, bias=False)
        self.dropout = Dropout()

    def forward(self, family: Family, y: Tensor, elements: Elements) -> Ints:
        candidates, logits = self._logits(family, y, elements)
        return candidates[np.arange(len(candidates)), logits.argmax(1).cpu().numpy()]

    def loss(self, family: Family, y: Tensor, elements: Elements, targets: Ints) -> Tensor:
        """A target that is out of reach counts as none."""
        candidates, logits = self._logits(family, y, elements)
        wanted = (candidates == targets[:, None]).argmax(1)
        return nn.functional.cross_entropy(logits, as_index(wanted, y), reduction="sum")

    def _logits(self, family: Family, y: Tensor, elements: Elements) -> tuple[Ints, Tensor]:
        """Two arrays of (elements, candidates). The first column is for no antecedent."""
        own, nodes, columns = _pairs(family, elements)
        hidden = (self.from_gap(elements.z) + self.kind(as_index(elements.kind, y))).relu()
        q, k, none = self.from_element(self.dropout(hidden)).split([_WIDTH, _WIDTH, 1], 1)
        k = torch.cat([self.from_phrase(self.dropout(y)), k])
        sums = q.index_select(0, as_index(own, y)) + k.index_select(0, as_index(nodes, y))
        scores = self.score((sums + self._way(family, elements, own, nodes)).relu())[:, 0]
        candidates = np.full((len(q), 2 + columns.max()), NO_ANTECEDENT)
        candidates[own, 1 + columns] = nodes
        logits = torch.cat([none, none.new_full((len(q), candidates.shape[1] - 1), -torch.inf)], 1)
        return candidates, logits.index_put((as_index(own, y), as_index(1 + columns, y)), scores)

    def _way(self, family: Family, elements: Elements, own: Ints, nodes: Ints) -> Tensor:
        """r: whether the candidate hangs from a phrase above the element, how high, and how far."""
        count, like = family.phrase_count, elements.z
        parents = np.where(family.parent[:count] < count, family.parent[:count], np.arange(count))
        phrase, position = elements.phrase[own], elements.position[own]
        parent = np.concatenate([parents, elements.phrase])[nodes]
        start, end = (
            np.concatenate([edge[:count], elements.position])[nodes]
            for edge in (family.start, family.end)
        )
        relation = family.holds(parents[parent], phrase).astype(int) + family.holds(parent, phrase)
        relation += (nodes < count) & family.holds(nodes.clip(max=count - 1), phrase)
        above = family.labels_above(len(self.from_labels.weight))
        between = above[phrase] - above[parent]
        height = (between.sum(1) + 3).clip(0, _HEIGHTS - 1)
        distance = _DISTANCES.searchsorted(
            np.where(end <= position, position - end + 1, np.minimum(position - start, 0))
        )
        return (
            self.relation(as_index(relation * _HEIGHTS + height, like))
            + self.distance(as_index(distance, like))
            + self.from_labels(as_index(between.clip(-1, 3), like))
        )


def _pairs(family: Family, elements: Elements) -> tuple[Ints, Ints, Ints]:
    """Each element with each of its candidates, and the candidate's place among the element's."""
    tree, own = family.tree[elements.phrase], np.arange(len(elements.phrase))
    near = family.start[: family.phrase_count].searchsorted(elements.position)
    first = np.maximum(family.first_phrase[tree], near - _PHRASES)
    phrases = np.minimum(family.first_phrase[tree + 1], near + _PHRASES) - first
    first_empty = np.maximum(tree.searchsorted(tree), own - _EMPTIES)
    others = np.minimum(tree.searchsorted(tree, "right"), own + _EMPTIES + 1) - first_empty - 1
    pairs = Ragged(np.repeat(own, phrases + others), phrases + others)
    own, places = pairs.values, pairs.places
    empty = first_empty[own] + places - phrases[own]
    empty += family.phrase_count + (empty >= own)
    return own, np.where(places < phrases[own], first[own] + places, empty), places
