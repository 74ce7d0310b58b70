"""A tree as linked nodes, in which a rule can look at a phrase's parent, siblings and head."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

from .labels import base_label
from .tree import Tree
from .words import normalise

PUNCTUATION = ", . : `` '' -LRB- -RRB- HYPH NFP"
WH_PHRASES = "WHNP WHADVP WHPP WHADJP"
#: The function tags of modifiers.
ADVERBIAL = "TMP LOC DIR MNR PRP EXT BNF VOC ADV"


@cache
def _as_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


class Node:
    """A phrase, or a word under its tag. Rules name labels and words with spaces between them."""

    parent: Node
    #: The child that heads a phrase, and the word that heads it.
    head: Node
    leaf: Node
    #: Its words, and its function tags.
    start = end = 0
    functions: tuple[str, ...] = ()
    #: Whether its tree marks functions at all.
    has_functions = False
    #: Of an empty element: `*T*` or the like, and what it points to.
    kind = ""
    antecedent: Node | None = None
    #: The trace of a phrase that has moved. Any other node has itself.
    home: Node

    def __init__(self, label: str, word: str = "", number: int = -1) -> None:
        self.label, self.word, self.number = label, word, number
        self.children: list[Node] = []
        self.place = 0
        self._found: dict[str, list[Node]] = {}
        self.head = self.leaf = self.parent = self.home = self

    def over(self, start: int, end: int) -> Node:
        """Set its range of words, and return it."""
        self.start, self.end = start, end
        return self

    @property
    def has_words(self) -> bool:
        return self.start < self.end

    def adopt(self, children: Iterable[Node]) -> Node:
        """Make these its only children, and return it."""
        self.children, self._found = list(children), {}
        for place, child in enumerate(self.children):
            child.parent, child.place = self, place
        return self

    def is_a(self, labels: str) -> bool:
        """Whether it has one of the labels."""
        return self.label in _as_set(labels)

    def serves(self, functions: str) -> bool:
        """Whether it has one of these function tags."""
        return not _as_set(functions).isdisjoint(self.functions)

    def tagged(self, functions: str) -> list[Node]:
        """The children with one of these function tags."""
        if (key := f"-{functions}") not in self._found:
            self._found[key] = [child for child in self.children if child.serves(functions)]
        return self._found[key]

    def says(self, words: str) -> bool:
        """Whether the head word, in lower case, is one of these."""
        return self.leaf.word in _as_set(words)

    def all(self, labels: str) -> list[Node]:
        """The children with these labels. They are remembered, as each child may ask."""
        if labels not in self._found:
            self._found[labels] = [child for child in self.children if child.is_a(labels)]
        return self._found[labels]

    def has(self, labels: str) -> bool:
        """Whether a child has one of the labels."""
        return bool(self.all(labels))

    def sibling(self, offset: int) -> Node:
        """Return the sibling so many places on, or past the edge a node that matches nothing."""
        siblings, place = self.parent.children, self.place + offset
        return siblings[place] if self.parent is not self and 0 <= place < len(siblings) else _NONE

    def follows(self, labels: str) -> bool:
        """Whether any earlier sibling has one of the labels."""
        return self.parent.has(labels) and self.parent.all(labels)[0].place < self.place

    def precedes(self, labels: str) -> bool:
        """Whether any later sibling has one of the labels."""
        return self.parent.has(labels) and self.parent.all(labels)[-1].place > self.place

    def phrases(self) -> list[Node]:
        """This phrase and all below it, each after its parent."""
        found = [self]
        for phrase in found:
            found += [child for child in phrase.children if child.children]
        return found

    def choose_heads(self, head_of: Callable[[Node], Node]) -> list[Node]:
        """Set each phrase's `head` and `leaf`, and return the phrases, each after its children."""
        for phrase in (phrases := self.phrases()[::-1]):
            phrase.head = head_of(phrase)
            phrase.leaf = phrase.head.leaf
        return phrases


_NONE = Node("")


def link(tree: Tree) -> Node:
    """Return the root as a linked node, with function tags but without empty nodes."""
    words = [
        Node(tag, normalise(word).lower(), number).over(number, number + 1)
        for number, (word, tag) in enumerate(zip(tree.words, tree.tags))
    ]
    phrases = [
        Node(base_label(label), number=number).over(start, end)
        for number, (label, start, end) in enumerate(tree.phrases)
    ]
    # Some treebanks tag a few times and places and nothing else. One with subjects tags them all.
    has_functions = any("SBJ" in tags for tags in tree.functions or ())
    for phrase, functions in zip(phrases, tree.functions or ()):
        phrase.functions, phrase.has_functions = functions, has_functions
    for phrase, children in zip(phrases, tree.children()):
        phrase.adopt((words if child.is_word else phrases)[child.number] for child in children)
    return phrases[0]
