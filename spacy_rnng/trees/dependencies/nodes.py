"""A tree as linked nodes, in which a rule can look at a phrase's parent, siblings and head."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from ..labels import base_label
from ..tree import Tree
from ..words import normalise

PUNCTUATION = ", . : `` '' -LRB- -RRB- HYPH NFP"


@cache
def _as_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


class Node:
    """A phrase, or a word under its tag. Rules name labels and words with spaces between them."""

    parent: Node
    #: The child that heads a phrase, and the word that heads it.
    head: Node
    leaf: Node

    def __init__(self, label: str, word: str = "", number: int = -1) -> None:
        self.label, self.word, self.number = label, word, number
        self.children: list[Node] = []
        self.place = 0
        self._found: dict[str, list[Node]] = {}
        self.head = self.leaf = self.parent = self

    def adopt(self, children: Iterable[Node]) -> Node:
        self.children, self._found = list(children), {}
        for place, child in enumerate(self.children):
            child.parent, child.place = self, place
        return self

    def is_a(self, labels: str) -> bool:
        return self.label in _as_set(labels)

    def says(self, words: str) -> bool:
        """Whether the head word, in lower case, is one of these."""
        return self.leaf.word in _as_set(words)

    def all(self, labels: str) -> list[Node]:
        """The children with these labels. They are remembered, as each child may ask."""
        if labels not in self._found:
            self._found[labels] = [child for child in self.children if child.is_a(labels)]
        return self._found[labels]

    def has(self, labels: str) -> bool:
        return bool(self.all(labels))

    def sibling(self, offset: int) -> Node:
        """Beyond the parent's edge it is a node that matches nothing."""
        siblings, place = self.parent.children, self.place + offset
        return siblings[place] if self.parent is not self and 0 <= place < len(siblings) else _NONE

    def follows(self, labels: str) -> bool:
        """Whether any earlier sibling has one of the labels."""
        return self.parent.has(labels) and self.parent.all(labels)[0].place < self.place

    def precedes(self, labels: str) -> bool:
        return self.parent.has(labels) and self.parent.all(labels)[-1].place > self.place

    def phrases(self) -> list[Node]:
        """This phrase and all below it, each after its parent."""
        found = [self]
        for phrase in found:
            found += [child for child in phrase.children if child.children]
        return found


_NONE = Node("")


def link(tree: Tree) -> Node:
    """The root. Function tags are dropped, so a parser's trees and a treebank's fare alike."""
    words = [
        Node(tag, normalise(word).lower(), number)
        for number, (word, tag) in enumerate(zip(tree.words, tree.tags))
    ]
    phrases = [Node(base_label(own.label), number=i) for i, own in enumerate(tree.phrases)]
    for phrase, children in zip(phrases, tree.children()):
        phrase.adopt((words if child.is_word else phrases)[child.number] for child in children)
    return phrases[0]
