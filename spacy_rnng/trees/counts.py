"""What a model must know of its training data before it is built."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .transitions import extent
from .tree import Tree
from .words import normalise, split_case


@dataclass(frozen=True)
class Counts:
    """Labels, tags and lower-case words of a treebank, and how deep its trees go."""

    labels: list[str]
    tags: list[str]
    words: Counter[str]
    max_open: int
    max_unary: int

    @classmethod
    def of(cls, trees: Iterable[Tree]) -> Counts:
        labels: set[str] = set()
        tags: set[str] = set()
        tokens: Counter[str] = Counter()
        max_open = max_unary = 0
        for tree in trees:
            labels.update(phrase.label for phrase in tree.phrases)
            tags.update(tree.tags)
            tokens.update(tree.words)
            depth, unary = extent(tree)
            max_open, max_unary = max(max_open, depth), max(max_unary, unary)
        words: Counter[str] = Counter()
        for token, count in tokens.items():
            words[split_case(normalise(token))[0]] += count
        return cls(sorted(labels), sorted(tags), words, max_open, max_unary)

    def vocabulary(self, *, min_count: int, max_words: int) -> dict[str, int]:
        """The words that a model keeps, with their counts, commonest first."""
        ranked = sorted(self.words.items(), key=lambda item: (-item[1], item[0]))
        return {word: count for word, count in ranked[:max_words] if count >= min_count}
