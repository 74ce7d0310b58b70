"""Function tags and empty elements, as extensions."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from spacy.tokens import Span

from ...trees.annotation.notation import full_tree as in_notation
from ...trees.interchange import to_nltk
from ...trees.tree import Child, Empty
from ..lookup import find_phrase
from ..views import SentenceView

if TYPE_CHECKING:
    import nltk


class Trace(NamedTuple):
    """An empty element: a place where something is understood, but no token stands."""

    #: `*T*`, `*`, `*PRO*`, `0` and so on.
    kind: str
    #: Its phrase's label, or `""` if it has no phrase of its own.
    label: str
    #: The index in the Doc of the next token.
    position: int
    #: What it stands for. The Span has no tokens if that is an empty element too.
    antecedent: Span | None
    functions: tuple[str, ...] = ()


def functions(span: Span) -> tuple[str, ...] | None:
    """Return the phrase's function tags."""
    view, phrase = find_phrase(span)
    by_phrase = view.parse.tree.functions
    return None if by_phrase is None else by_phrase[phrase]


def traces(span: Span) -> list[Trace] | None:
    """Return the empty elements inside a sentence or another phrase, from left to right."""
    if span.text.isspace():
        return []
    view, phrase = find_phrase(span)
    tree = view.parse.tree
    if tree.empties is None:
        return None
    inside, found = set(range(phrase, phrase + len(tree.part(Child(False, phrase)).phrases))), []
    for number, empty in enumerate(tree.empties, len(tree.phrases)):
        if empty.parent in inside:
            inside.add(number)
            if empty.kind:
                position, antecedent = view.token_at(empty.position), _antecedent(span, view, empty)
                found.append(Trace(empty.kind, empty.label, position, antecedent, empty.functions))
    return found


def full_tree(span: Span) -> nltk.Tree | None:
    """Return the phrase as a tree with its function tags and empty elements."""
    view, phrase = find_phrase(span)
    tree = view.parse.tree
    if tree.functions is None and tree.empties is None:
        return None
    return to_nltk(in_notation(tree.part(Child(False, phrase))).tree)


def _antecedent(span: Span, view: SentenceView, empty: Empty) -> Span | None:
    tree, number = view.parse.tree, empty.antecedent
    if number is None:
        return None
    if number < len(tree.phrases):
        return view.span(span.doc, Child(False, number))
    target = (tree.empties or ())[number - len(tree.phrases)]
    place = view.token_at(target.position)
    return Span(span.doc, place, place, label=target.label)
