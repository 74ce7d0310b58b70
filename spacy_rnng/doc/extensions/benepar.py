"""The extensions of benepar, with its behaviour. `docs/extensions.md` describes them."""

from __future__ import annotations

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ...trees.ranges import Range
from ...trees.tree import Child
from ..lookup import find_node
from ..views import SentenceView


def register(prefix: str) -> None:
    for getter in (labels, parse_string, parent):
        Token.set_extension(prefix + getter.__name__, getter=getter, force=True)
    for own in (labels, parse_string, parent, constituents, children):
        Span.set_extension(prefix + own.__name__, getter=own, force=True)


def labels(node: Span | Token) -> tuple[str, ...]:
    view, words = find_node(node)
    return tuple(view.parse.tree.phrases[phrase].label for phrase in view.ranges.phrases[words])


def parse_string(node: Span | Token) -> str:
    view, words = find_node(node)
    chain = view.ranges.phrases[words]
    outermost = Child(False, chain[0]) if chain else Child(True, words[0])
    return view.parse.tree.part(outermost).to_brackets()


def parent(node: Span | Token) -> Span | None:
    view, words = find_node(node)
    above = view.ranges.parents.get(words)
    return None if above is None else _span(node, view, above)


def constituents(span: Span) -> Iterator[Span]:
    view, words = find_node(span)
    return (_span(span, view, own) for own in view.ranges.within(words))


def children(span: Span) -> Iterator[Span]:
    view, words = find_node(span)
    return (_span(span, view, own) for own in view.ranges.children[words])


def _span(node: Span | Token, view: SentenceView, words: Range) -> Span:
    return node.doc[view.leaves[words[0]] : view.leaves[words[1] - 1] + 1]
