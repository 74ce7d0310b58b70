"""Whatever holds trees, as parsed Docs and Spans, so that each function has one case to handle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...errors import InputError
from ...trees.parses import Parse
from ...trees.reading.single_tree import read_given
from ...trees.tree import Child, Tree
from ..lookup import find_phrase
from ..records import doc_from_tree
from ..views import views_of

if TYPE_CHECKING:
    import nltk

_One: TypeAlias = "Doc | Span | Tree | nltk.Tree | str"
#: A string is one or more trees in brackets.
AnyTrees: TypeAlias = "_One | Iterable[_One]"


def texts_of(given: AnyTrees) -> Iterator[Doc | Span]:
    """A tree that is on no Doc gets one of its own."""
    vocab = cache(Vocab)
    for own in _unpacked(given):
        yield doc_from_tree(vocab(), own) if isinstance(own, Tree) else own


def parses_of(given: AnyTrees) -> Iterator[tuple[Parse, str]]:
    """Each tree with its language, or `""`. A Span must be a phrase."""
    for own in _unpacked(given):
        if isinstance(own, Tree):
            yield Parse(own), ""
        elif isinstance(own, Doc):
            yield from ((view.parse, own.vocab.lang) for view in views_of(own))
        else:
            view, number = find_phrase(own)
            tree, attention = view.parse.tree.part(Child(False, number)), view.parse.attention
            attention = attention and attention[number : number + len(tree.phrases)]
            yield Parse(tree, attention, is_fallback=view.parse.is_fallback), own.vocab.lang


def _unpacked(given: AnyTrees) -> Iterator[Doc | Span | Tree]:
    is_many = isinstance(given, Iterable) and not isinstance(given, Doc | Span | str | bytes)
    for own in given if is_many and not _is_nltk(given) else [given]:  # type: ignore[union-attr]
        if isinstance(own, Doc | Span | Tree):
            yield own
        elif isinstance(own, str) and not own.lstrip("\ufeff \t\r\n").startswith(("(", "#")):
            raise InputError(
                f"Expected a tree in brackets, but found {own[:40]!r}. "
                "Parse a text first, with nlp(text), and read a file with read_treebank."
            )
        elif isinstance(own, str) or _is_nltk(own):
            yield from read_given(own)
        else:
            raise InputError(
                "Expected a Doc, a Span, brackets, an nltk.Tree or a tree from read_treebank, "
                f"but found {type(own).__name__}."
            )


def _is_nltk(given: object) -> bool:
    # Importing nltk to ask would take longer than parsing a sentence.
    return isinstance(given, list) and hasattr(given, "label")
