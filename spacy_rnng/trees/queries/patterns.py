"""The hits of a Tregex pattern, such as `NP < PP=modifier`, in a tree.

With `exact`, they are Tregex's own. Without it, a pattern sees `ROOT`, function tags and empty
elements only if it speaks of them, and returns words only if it can mean nothing else. So a pattern
that was written for plain trees is not disturbed by what else a tree holds.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...errors import InputError
from ..labels import function_tags
from ..tree import Tree, escape
from .tregex.conditions import MAX_TRIES, Bindings, Condition, Search, TooManyTries
from .tregex.grammar import Parser
from .tregex.nodes import Nodes, as_set, members
from .tregex.words import means_words


class Pattern(NamedTuple):
    #: Each with whether it returns words.
    alternatives: list[tuple[Condition, bool]]
    has_root: bool
    has_traces: bool
    has_functions: bool


class Node(NamedTuple):
    """A node that matched."""

    nodes: Nodes
    number: int

    @property
    def label(self) -> str:
        """Without function tags. For a word it is the word's tag."""
        nodes, parent = self.nodes, self.nodes.parents[self.number]
        if nodes.children[self.number]:
            return nodes.labels[self.number].plain
        return nodes.labels[parent].plain if parent is not None and nodes.is_tag(parent) else ""

    @property
    def functions(self) -> tuple[str, ...]:
        label = self.nodes.labels[self.number]
        return function_tags(label.written) if label.has_parts else ()

    @property
    def words(self) -> tuple[int, int]:
        """Its range of the sentence's words, which for an empty node has no length."""
        nodes, number = self
        return nodes.words_before[nodes.starts[number]], nodes.words_before[nodes.stops[number]]

    def to_brackets(self, *, functions: bool) -> str:
        nodes, parts, ends = self.nodes, [], []
        for node in range(self.number, nodes.ends[self.number]):
            text = escape(nodes.labels[node].written if functions else nodes.labels[node].plain)
            if nodes.children[node]:
                ends.append(nodes.ends[node])
            parts.append(f" ({text}" if nodes.children[node] else f" {text}")
            while ends and ends[-1] == node + 1:
                ends.pop()
                parts.append(")")
        return "".join(parts)[1:]


class Hit(NamedTuple):
    node: Node
    names: dict[str, Node]


@lru_cache(maxsize=256)
def _compile(pattern: str, exact: bool) -> Pattern:
    parser = Parser(pattern, exact=exact)
    alternatives = [(own, exact or means_words(own)) for own in parser.pattern()]
    return Pattern(alternatives, exact or parser.has_root, parser.has_traces, parser.has_functions)


def compile_pattern(pattern: str, *, exact: bool = False) -> Pattern:
    if not isinstance(pattern, str):
        raise InputError(f"A pattern is a string such as 'NP < PP', not {type(pattern).__name__}.")
    return _compile(pattern, exact)


def match(
    pattern: str, tree: Tree, *, exact: bool = False, traces: bool = False, every: bool = False
) -> list[Hit]:
    """The nodes that the pattern's first node matches, in pre-order.

    traces: search the empty elements even if the pattern names none.
    every: give a node once for each way to assign the names, and not only for the first.
    """
    compiled = compile_pattern(pattern, exact=exact)
    traces = traces or compiled.has_traces
    # The flat tree of a sentence that was too long says nothing about the model.
    if len(tree.phrases) > 1:
        if traces and tree.empties is None:
            _warn_of_missing("traces")
        elif compiled.has_functions and tree.functions is None:
            _warn_of_missing("function tags")
    nodes = Nodes(tree, root=compiled.has_root, traces=traces)
    hits: list[Hit] = []
    try:
        hits.extend(_hits(compiled, nodes, exact, every))
    except TooManyTries:
        warnings.warn(
            f"The pattern {pattern!r} needs over {MAX_TRIES:,} tries in the sentence that starts "
            f"{' '.join(tree.words[:6])!r}, so some of its matches there may be missing.",
            stacklevel=1,
        )
    return hits


def count_hits(groups: Mapping[str, Sequence[str]], tree: Tree) -> dict[str, int]:
    """For each group of patterns, the sum of their exact hits."""
    nodes = Nodes(tree, root=True, traces=False)
    return {
        name: sum(1 for own in group for _ in _hits(_compile(own, True), nodes, True, False))
        for name, group in groups.items()
    }


def _hits(pattern: Pattern, nodes: Nodes, exact: bool, every: bool) -> Iterator[Hit]:
    search = Search(nodes)
    # A word without a tag stands where a tag would.
    words = as_set(leaf for leaf in nodes.leaves if leaf and nodes.is_tag(leaf - 1))
    allowed, candidates = [], 0
    for condition, returns_words in pattern.alternatives:
        own = search.candidates(condition)
        # A label that is not the Penn Treebank's may look like a word.
        if not exact and (not returns_words or (condition.is_plain and own & ~words)):
            own &= ~words
        allowed.append((condition, own))
        candidates |= own
    for node in members(candidates):
        ways = (
            way
            for condition, own in allowed
            if own >> node & 1
            for way in search.solutions(condition, node, Bindings({}, {}))
        )
        seen = set()
        for way in islice(ways, None if every else 1):
            if (key := frozenset(way.names.items())) not in seen:
                seen.add(key)
                names = {name: Node(nodes, own) for name, own in way.names.items()}
                yield Hit(Node(nodes, node), names)


def _warn_of_missing(what: str) -> None:
    warnings.warn(
        f"The pattern asks for {what}, but these trees were made or stored without them. "
        "Parse the text with a model that has them, such as the bundled one.",
        stacklevel=1,
    )
