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
from ...trees.arrays import Bools, Ints, Ragged
from ..dropout import Dropout
from ..engine.affine import Affine
from ..engine.table import as_index

NO_ANTECEDENT = -1
_WIDTH = 96
#: The candidates are so many phrases and empty nodes on each side, which keeps the time linear.
_PHRASES, _EMPTIES = 80, 10
#: A candidate's relation counts which of it, its parent and its grandparent hold the element.
#: Its parent's height over the element's is one of so many, the first few of them negative.
_RELATIONS, _HEIGHTS, _NEGATIVE_HEIGHTS = 4, 16, 3
#: The count of each label on the way between the two is cut off at these.
_LABEL_COUNTS = (-1, 3)
#: The edges of the bins for their distance in words. Near ones are told apart more finely.
_DISTANCES = np.array([-20, -8, -4, -2, -1, 0, 1, 2, 3, 4, 6, 9, 14, 24])


class Elements(NamedTuple):
    """A batch's empty nodes, tree by tree. As candidates they are numbered after the phrases."""

    phrase: Ints
    position: Ints
    kind: Ints
    z: Tensor


class Antecedents(nn.Module):
    """Chooses each empty element's antecedent.

    In each method, `y` is (phrases, `phrase_width`), and a node is a phrase's number in `family`,
    an element's number after those, or `NO_ANTECEDENT`.

    labels: the number of phrase labels. `kinds` is that of kinds of element.
    """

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

    def forward(self, family: Family, y: Tensor, elements: Elements, is_outside: Bools) -> Ints:
        """Return each element's likeliest antecedent: (elements,) nodes.

        is_outside: (elements,) whether it cannot lie inside its antecedent.
        """
        candidates, logits = self._logits(family, y, elements)
        phrases = candidates.clip(0, family.phrase_count - 1)
        holds = (phrases == candidates) & family.holds(phrases, elements.phrase[:, None])
        scores = np.where(holds & is_outside[:, None], -np.inf, logits.cpu().numpy())
        return candidates[np.arange(len(candidates)), scores.argmax(1)]

    def loss(self, family: Family, y: Tensor, elements: Elements, targets: Ints) -> Tensor:
        """Return −Σ log p of `targets`, (elements,) nodes. One out of reach counts as none."""
        candidates, logits = self._logits(family, y, elements)
        wanted = (candidates == targets[:, None]).argmax(1)
        return nn.functional.cross_entropy(logits, as_index(wanted, y), reduction="sum")

    def _logits(self, family: Family, y: Tensor, elements: Elements) -> tuple[Ints, Tensor]:
        """Return the candidates, none first, and their logits: both (elements, candidates)."""
        element, nodes, columns = _pairs(family, elements)
        hidden = (self.from_gap(elements.z) + self.kind(as_index(elements.kind, y))).relu()
        q, k, none = self.from_element(self.dropout(hidden)).split([_WIDTH, _WIDTH, 1], 1)
        k = torch.cat([self.from_phrase(self.dropout(y)), k])
        sums = q.index_select(0, as_index(element, y)) + k.index_select(0, as_index(nodes, y))
        scores = self.score((sums + self._path(family, elements, element, nodes)).relu())[:, 0]
        candidates = np.full((len(q), 2 + columns.max()), NO_ANTECEDENT)
        candidates[element, 1 + columns] = nodes
        logits = torch.cat([none, none.new_full((len(q), candidates.shape[1] - 1), -torch.inf)], 1)
        return candidates, logits.index_put(
            (as_index(element, y), as_index(1 + columns, y)), scores
        )

    def _path(self, family: Family, elements: Elements, element: Ints, nodes: Ints) -> Tensor:
        """Return r for each pair of an `element` and one of `nodes`: (pairs, width).

        It says whether the candidate hangs from a phrase above the element, how high, and how far.
        """
        count, like = family.phrase_count, elements.z
        parents = np.where(family.parent[:count] < count, family.parent[:count], np.arange(count))
        phrase, position = elements.phrase[element], elements.position[element]
        parent = np.concatenate([parents, elements.phrase])[nodes]
        start, end = (
            np.concatenate([edge[:count], elements.position])[nodes]
            for edge in (family.start, family.end)
        )
        relation = family.holds(parents[parent], phrase).astype(int) + family.holds(parent, phrase)
        relation += (nodes < count) & family.holds(nodes.clip(max=count - 1), phrase)
        above = family.labels_above(len(self.from_labels.weight))
        between = above[phrase] - above[parent]
        height = (between.sum(1) + _NEGATIVE_HEIGHTS).clip(0, _HEIGHTS - 1)
        distance = _DISTANCES.searchsorted(
            np.where(end <= position, position - end + 1, np.minimum(position - start, 0))
        )
        return (
            self.relation(as_index(relation * _HEIGHTS + height, like))
            + self.distance(as_index(distance, like))
            + self.from_labels(as_index(between.clip(*_LABEL_COUNTS), like).to(like.dtype))
        )


def _pairs(family: Family, elements: Elements) -> tuple[Ints, Ints, Ints]:
    """Return each pair's element, its candidate, and that one's place among the element's."""
    tree, element = family.tree[elements.phrase], np.arange(len(elements.phrase))
    near = family.start[: family.phrase_count].searchsorted(elements.position)
    first = np.maximum(family.first_phrase[tree], near - _PHRASES)
    phrases = np.minimum(family.first_phrase[tree + 1], near + _PHRASES) - first
    first_empty = np.maximum(tree.searchsorted(tree), element - _EMPTIES)
    others = np.minimum(tree.searchsorted(tree, "right"), element + _EMPTIES + 1) - first_empty - 1
    pairs = Ragged(np.repeat(element, phrases + others), phrases + others)
    element, places = pairs.values, pairs.places
    empty = first_empty[element] + places - phrases[element]
    empty += family.phrase_count + (empty >= element)
    return element, np.where(places < phrases[element], first[element] + places, empty), places
