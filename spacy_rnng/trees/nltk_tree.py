"""An nltk tree whose leaves are the tokens' own text, and whose printed form nltk can read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..io.texts import printable
from .nltk_import import tree_class
from .tree import escape

PlainTree = tree_class()


class Tree(PlainTree):  # type: ignore[misc, valid-type]
    """It has nltk's name so that its `repr` is that of a plain tree."""

    def __eq__(self, other: object) -> bool:
        # nltk's trees are equal only within one class.
        if type(other) not in (Tree, PlainTree):
            return False
        return self.label() == other.label() and list.__eq__(self, other)  # type: ignore[attr-defined]

    def __lt__(self, other: object) -> bool:
        return PlainTree.convert(self) < (
            PlainTree.convert(other) if type(other) is Tree else other
        )

    def pformat(
        self,
        margin: int = 70,
        indent: int = 0,
        nodesep: str = "",
        parens: Any = "()",
        *args: Any,
        **kwargs: Any,
    ) -> str:
        return self._within(parens).pformat(margin, indent, nodesep, parens, *args, **kwargs)

    def _pformat_flat(self, nodesep: str, parens: Any, quotes: Any) -> str:
        """A plain tree calls this on its children."""
        return self._within(parens)._pformat_flat(nodesep, parens, quotes)

    def _repr_svg_(self) -> str:
        return _rewritten(self, printable)._repr_svg_()

    def _within(self, parens: Any) -> Any:
        # nltk writes LaTeX with other brackets, and that is no treebank's notation.
        return _rewritten(self, escape if tuple(parens) == ("(", ")") else str)


def _rewritten(node: Any, rewrite: Callable[[str], str]) -> Any:
    """A plain copy. Labels and leaves that the user has made something else than text stay."""
    if not isinstance(node, PlainTree):
        return rewrite(node) if isinstance(node, str) else node
    copy = PlainTree(_rewritten(node.label(), rewrite), [])
    for child in node:
        copy.append(_rewritten(child, rewrite))
    return copy
