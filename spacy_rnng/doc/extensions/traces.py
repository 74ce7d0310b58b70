"""Function tags and empty elements, as extensions."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from spacy.tokens import Doc, Span

from ...trees.annotation.notation import full_tree as in_notation
from ...trees.interchange import to_nltk
from ...trees.tree import Child
from ..lookup import find_phrase, trim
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
    view, phrase = find_phrase(span)
    own = view.parse.tree.functions
    return None if own is None else own[phrase]


def traces(span: Span) -> list[Trace] | None:
    """Those inside a sentence or another phrase, from left to right."""
    if len(span) and len(range(*trim(span))) == 0:
        return []
    view, phrase = find_phrase(span)
    tree = view.parse.tree
    if tree.empties is None:
        return None
    inside, found = set(range(phrase, phrase + len(tree.part(Child(False, phrase)).phrases))), []
    for number, (label, own, kind, position, parent, target) in enumerate(
        tree.empties, len(tree.phrases)
    ):
        if parent in inside:
            inside.add(number)
            antecedent = None if target is None else node_span(span.doc, view, target)
            found += [Trace(kind, label, view.token_at(position), antecedent, own)] * bool(kind)
    return found


def full_tree(span: Span) -> nltk.Tree | None:
    view, phrase = find_phrase(span)
    tree = view.parse.tree
    if tree.functions is None and tree.empties is None:
        return None
    return to_nltk(in_notation(tree.part(Child(False, phrase))).tree).phrases[0]


def node_span(doc: Doc, view: SentenceView, number: int) -> Span:
    """A phrase or an empty node, numbered as in `Empty`."""
    tree = view.parse.tree
    if number < len(tree.phrases):
        return view.span(doc, Child(False, number))
    empty = (tree.empties or ())[number - len(tree.phrases)]
    place = view.token_at(empty.position)
    return Span(doc, place, place, label=empty.label)
