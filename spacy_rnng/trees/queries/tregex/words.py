"""Whether a pattern asks for words, as `/ing$/` does, or for labels, as `/^S/` does."""

from __future__ import annotations

from collections.abc import Sequence

from .conditions import Condition, Either, Every, Labelled, Not, Related
from .descriptions import PHRASES, TAGS
from .nodes import Label
from .relations import RELATIONS

_TO_PARENT = [RELATIONS[symbol] for symbol in (">", ">:", ">#", ">,", ">-")]
_TO_BELOW = [RELATIONS[symbol] for symbol in ("<", "<<")]


def means_words(condition: Condition) -> bool:
    """Whether no phrase or tag of the Penn Treebank could meet it."""
    if isinstance(condition, Every):
        return any(map(means_words, condition.parts))
    if isinstance(condition, Either):
        return all(map(means_words, condition.parts))
    if isinstance(condition, Related):
        return condition.relation in _TO_PARENT and _excludes(condition.target, PHRASES)
    if isinstance(condition, Not) and isinstance(condition.part, Related):
        return condition.part.relation in _TO_BELOW and _is_anything(condition.part.target)
    return _excludes(condition, PHRASES + TAGS)


def _excludes(condition: Condition, labels: Sequence[Label]) -> bool:
    if isinstance(condition, Every):
        return any(_excludes(part, labels) for part in condition.parts)
    if isinstance(condition, Either):
        return all(_excludes(part, labels) for part in condition.parts)
    return isinstance(condition, Labelled) and not any(map(condition.describe, labels))


def _is_anything(condition: Condition) -> bool:
    return isinstance(condition, Labelled) and all(map(condition.describe, PHRASES + TAGS))
