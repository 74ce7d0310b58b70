"""Our trees as nltk's."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .tree import Tree

if TYPE_CHECKING:
    import nltk


class Nodes(NamedTuple):
    """The nodes of one nltk tree. The first phrase is its root."""

    phrases: list[nltk.Tree]
    #: Each word under its tag.
    words: list[nltk.Tree]


def to_nltk(tree: Tree, *, parented: bool = False) -> Nodes:
    import nltk  # It takes longer to import than a sentence takes to parse.

    kind = nltk.ParentedTree if parented else nltk.Tree
    words = [kind(tag, [word]) for tag, word in zip(tree.tags, tree.words)]
    phrases = [kind(phrase.label, []) for phrase in tree.phrases]
    for phrase, children in zip(phrases, tree.children()):
        phrase.extend([(words if own.is_word else phrases)[own.number] for own in children])
    return Nodes(phrases, words)
