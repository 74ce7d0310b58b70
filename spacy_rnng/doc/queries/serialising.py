"""Trees and predicates as plain data, which `json.dumps` takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, cast

from spacy.tokens import Doc, Span, Token

from ...trees.tree import Child
from ..lookup import find_node, find_phrase
from ..views import SentenceView
from .arguments import AnyTrees, is_collection, one_phrase
from .roles import Predicate


def to_dict(given: AnyTrees | Predicate | Iterable[Predicate]) -> Any:
    """Return a sentence, a phrase, a word or an entry of `predicates` as nested dicts and lists.

    A list of these, or `doc.sents`, gives a list. Offsets count the Doc's tokens and characters.
    """
    if isinstance(given, Predicate):
        return _field(given._asdict())
    if is_collection(given):
        return list(map(to_dict, given))
    span = one_phrase(cast(AnyTrees, given), "to_dict")
    view, (start, end) = find_node(span)
    word = view.span(span.doc, Child(True, start))
    # A phrase may have just one word. Then the label tells which of the two is meant.
    is_word = isinstance(given, Token) or (end - start == 1 and span.label_ == word.label_ != "")
    if is_word or not view.ranges.phrases[start, end]:
        return _span(word)
    return _tree(span.doc, *find_phrase(span))


def _tree(doc: Doc, view: SentenceView, top: int) -> dict[str, Any]:
    tree = view.parse.tree
    root: dict[str, Any] = {}
    children, waiting = tree.children(), [(Child(False, top), root)]
    for node, entry in waiting:
        entry |= _span(view.span(doc, node))
        if not node.is_word:
            entry["functions"] = tree.functions and list(tree.functions[node.number])
            entry["children"] = [{} for _ in children[node.number]]
            waiting += zip(children[node.number], entry["children"])
    return root


def _field(value: object) -> object:
    if isinstance(value, list):
        return list(map(_field, value))
    if isinstance(value, dict):
        return {name: _field(part) for name, part in value.items()}
    if isinstance(value, Token):
        return to_dict(value)
    return _span(value) if isinstance(value, Span) else value


def _span(span: Span) -> dict[str, Any]:
    names = "text", "start", "end", "start_char", "end_char"
    return {"label": span.label_} | {name: getattr(span, name) for name in names}
