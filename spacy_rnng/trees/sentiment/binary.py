"""Trees of any branching as binary trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..tree import Tree


class Forest(NamedTuple):
    """Binary trees over a batch of sentences. The nodes are all the words, then all the joins."""

    #: (joins, 2): the two nodes that each one joins.
    children: Ints
    #: For each node: its tree, its first word there and the one after its last, and its height.
    owners: Ints
    starts: Ints
    ends: Ints
    heights: Ints


def binarise(trees: Sequence[Tree]) -> Forest:
    """Join each phrase's children from the right. A unary chain is one node.

    `(NP a (ADJP very warm) film)` gives `(a ((very warm) film))`.
    """
    nodes = [(n, i, i + 1, 0) for n, tree in enumerate(trees) for i in range(len(tree.words))]
    joins: list[tuple[int, int]] = []
    first_word = 0
    for owner, tree in enumerate(trees):
        open_phrases: list[list[int]] = [[]]
        for child in tree.walk():
            if child is None:
                *others, right = open_phrases.pop()
                for left in reversed(others):
                    height = 1 + max(nodes[left][3], nodes[right][3])
                    nodes.append((owner, nodes[left][1], nodes[right][2], height))
                    joins.append((left, right))
                    right = len(nodes) - 1
                open_phrases[-1].append(right)
            elif child.is_word:
                open_phrases[-1].append(first_word + child.number)
            else:
                open_phrases.append([])
        first_word += len(tree.words)
    children = np.array(joins, dtype=np.int64).reshape(-1, 2)
    return Forest(children, *np.array(nodes, dtype=np.int64).reshape(-1, 4).T)
