"""What a query is given, turned into parsed Docs and Spans, and checked for what it needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ...errors import InputError
from ...trees.labels import is_penn
from ...trees.parses import Parse
from ...trees.queries.roles.universal import are_universal
from ...trees.reading.single_tree import read_given
from ...trees.tree import Child, Tree
from ..lookup import find_phrase
from ..records import doc_from_tree
from ..views import SentenceView, sentence_at, views_of

if TYPE_CHECKING:
    import nltk

_One: TypeAlias = "Doc | Span | Token | Tree | nltk.Tree | str"
#: A string is one or more trees in brackets.
AnyTrees: TypeAlias = "_One | Iterable[_One]"
#: Comment lines may come first.
_BRACKETS = re.compile(r"[\ufeff\s]*(#.*\n\s*)*\(")
#: In fewer words, one of an English treebank's stray tags could outweigh the rest.
_TELLING_WORDS = 3
NEEDS_PENN = "{} needs the labels and tags of the English Penn Treebank."


def texts_of(given: AnyTrees) -> Iterator[Doc | Span]:
    """Yield each Doc and Span, and a new Doc for each tree that is on none."""
    vocab = cache(Vocab)
    for item in _unpacked(given):
        yield doc_from_tree(vocab(), item.as_written()) if isinstance(item, Tree) else item


def one_phrase(given: AnyTrees, name: str) -> Span:
    """Return the one sentence, phrase or word that the function `name` was given."""
    texts = list(islice(texts_of(given), 2))
    if len(texts) != 1 or (isinstance(texts[0], Doc) and len(list(views_of(texts[0]))) != 1):
        raise InputError(
            f"{name} takes one sentence or phrase. Call it for each of doc.sents, or of the "
            "Spans that find gives."
        )
    return texts[0][:] if isinstance(texts[0], Doc) else texts[0]


def views_in(text: Doc | Span) -> Iterator[SentenceView]:
    """Yield the parsed sentences that the text touches."""
    if isinstance(text, Doc):
        return views_of(text)
    sentences = filter(None, dict.fromkeys(map(sentence_at, text)))
    return filter(None, (sentence.view(text.doc) for sentence in sentences))


def spaces_of(doc: Doc, view: SentenceView) -> list[bool]:
    """Return, for each word of the sentence, whether whitespace comes before it."""
    pairs = pairwise(view.leaves)
    return [True, *(right > left + 1 or bool(doc[left].whitespace_) for left, right in pairs)]


def parses_of(given: AnyTrees) -> Iterator[tuple[Parse, str]]:
    """Yield each tree with its language, or `""`. A Span must be a phrase."""
    for item in _unpacked(given):
        if isinstance(item, Tree):
            yield Parse(item), ""
        elif isinstance(item, Doc):
            yield from ((view.parse, item.vocab.lang) for view in views_of(item))
        else:
            view, number = find_phrase(item)
            tree, attention = view.parse.tree.part(Child(False, number)), view.parse.attention
            attention = attention and attention[number : number + len(tree.phrases)]
            _, start, end = view.parse.tree.phrases[number]
            markup = [word - start for word in view.parse.markup if start <= word < end]
            part = Parse(tree, attention, is_fallback=view.parse.is_fallback, markup=markup)
            yield part, item.vocab.lang


def _unpacked(given: AnyTrees) -> Iterator[Doc | Span | Tree]:
    for item in given if is_collection(given) else [given]:
        if isinstance(item, Doc | Span | Tree):
            yield item
        elif isinstance(item, Token):
            yield item.doc[item.i : item.i + 1]
        elif isinstance(item, str) and not _BRACKETS.match(item):
            raise InputError(
                f"Expected a tree in brackets, but found {item[:40]!r}. "
                "Parse a text first, with nlp(text), and read a file with read_treebank."
            )
        elif isinstance(item, str) or _is_nltk(item):
            yield from read_given(item)
        else:
            raise InputError(
                "Expected a Doc, a Span, brackets, an nltk.Tree or a tree from read_treebank, "
                f"but found {type(item).__name__}."
            )


def is_collection(given: object) -> TypeGuard[Iterable[Any]]:
    """Whether it holds several arguments, as a list or `doc.sents` does."""
    is_one = isinstance(given, Doc | Span | str | bytes) or _is_nltk(given)
    return isinstance(given, Iterable) and not is_one


def _is_nltk(given: object) -> bool:
    """Whether it is an `nltk.Tree`. Importing nltk to ask would take longer than a parse."""
    return isinstance(given, list) and hasattr(given, "label")


def sentences_in(text: AnyTrees, name: str) -> Iterator[tuple[Span, SentenceView]]:
    """Yield each text, as a Span, with each sentence that it touches, for the function `name`."""
    for part in texts_of(text):
        views = list(views_in(part))
        require_known_tags(views, name)
        yield from ((part[:], view) for view in views)


def require_functions(view: SentenceView, name: str) -> None:
    """Raise `InputError` if the tree lacks the function tags that the feature `name` needs."""
    if view.parse.tree.functions is None and not view.parse.is_fallback:
        raise InputError(
            f"{name} needs function tags, which these trees lack. Parse the text with the "
            "bundled model, or with one that was trained on a treebank that has them."
        )


def require_known_tags(views: Sequence[SentenceView], name: str) -> None:
    """Raise `InputError` if the trees lack the labels and tags that the function `name` needs."""
    if lack_scheme(views, have_penn_tags) and lack_scheme(views, are_universal):
        others = " Trees that derive from Universal Dependencies will do too."
        raise InputError(NEEDS_PENN.format(name) + others)


def have_penn_tags(trees: Sequence[Tree]) -> bool:
    """Whether the words have Penn's tags. Phrase labels are not asked: a user may add some."""
    tags = [tag for tree in trees for tag in tree.tags]
    return any(tags) and is_penn((), tags)


def lack_scheme(views: Sequence[SentenceView], have_scheme: Callable[[list[Tree]], bool]) -> bool:
    """Whether the sentences fail the test, and have enough words to tell."""
    trees = [view.parse.tree for view in views if not view.parse.is_fallback]
    return sum(len(tree.words) for tree in trees) >= _TELLING_WORDS and not have_scheme(trees)
