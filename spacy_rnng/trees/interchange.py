"""Our trees as nltk's, and theirs as brackets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .tree import Tree, escape

if TYPE_CHECKING:
    import nltk


def to_nltk(tree: Tree) -> nltk.Tree:
    """Return the tree as an nltk tree."""
    from . import nltk_tree  # Only those who ask for such a tree wait for nltk.

    words = [nltk_tree.Tree(tag, [word]) for tag, word in zip(tree.tags, tree.words)]
    phrases = [nltk_tree.Tree(phrase.label, []) for phrase in tree.phrases]
    for phrase, children in zip(phrases, tree.children()):
        phrase.extend([(words if child.is_word else phrases)[child.number] for child in children])
    return phrases[0]


def from_nltk(tree: nltk.Tree) -> str:
    """Return the tree in brackets, with its words escaped, which nltk does not do."""
    parts: list[str] = []
    waiting: list[nltk.Tree | tuple[str, str] | str | None] = [tree]
    while waiting:
        node = waiting.pop()
        if node is None or isinstance(node, str):
            parts.append(")" if node is None else escape(node))
        elif isinstance(node, tuple):
            parts.append(f"({escape(node[1])} {escape(node[0])})")
        else:
            parts.append(f"({escape(str(node.label()))}")
            waiting += [None, *reversed(node)]
    return " ".join(parts)
