"""`doc.noun_chunks`, from Stanford dependencies or, where a Doc has no relations, from its trees.

spaCy's English iterator knows other labels, and starts a chunk at the left edge of its noun. Under
Stanford's rules that may be the clause's: *doctor* heads all of *She is a good doctor*.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from ..trees.dependencies.stanford_relations import RULES
from ..trees.queries.chunks import base_noun_phrases
from .queries.arguments import sentences_in
from .records import RECORD_NAME

#: Its tokens, and the hash of its label.
Chunk = tuple[int, int, int]

#: Those of a Doc without dependencies, or with the unlabelled ones of attention.
_NO_RELATIONS = {"", "ROOT", "dep"}
_STANFORD = {"ROOT", "dep", *(rule.relation for rule in RULES)}
#: A noun with one of these is a part of another phrase, or stands for nothing.
_NO_CHUNK = {"nn", "poss", "amod", "num", "number", "quantmod", "npadvmod", "advmod", "mwe"}
_NO_CHUNK |= {"det", "predet", "preconj", "expl", "cc", "discourse"}
_PREMODIFIERS = {"det", "predet", "poss", "amod", "nn", "num"}
_CLAUSE = {"cop", "aux", "nsubj", "csubj", "mark"}


def use_noun_chunks(owner: Doc | Vocab, *, stanford: bool = True) -> None:
    """Set these chunks on a Doc, or on a vocabulary, which passes them to each later Doc.

    stanford: whether relations that could be Stanford's are taken for that.
    """
    name = "noun_chunks_iterator" if isinstance(owner, Doc) else "get_noun_chunks"
    if stanford:
        setattr(owner, name, noun_chunks)
    elif getattr(owner, name) is _spacys_chunks(owner):
        setattr(owner, name, phrase_chunks)


def _spacys_chunks(owner: Doc | Vocab) -> Callable[[Doc | Span], Iterator[Chunk]] | None:
    language = owner.lang_ if isinstance(owner, Doc) else owner.lang
    return get_lang_class(language or "en").Defaults.syntax_iterators.get("noun_chunks")


def _has_trees(doc: Doc) -> bool:
    return any(isinstance(key, tuple) and RECORD_NAME in key for key in doc.user_data)


def phrase_chunks(text: Doc | Span) -> Iterator[Chunk]:
    """Yield the base noun phrases of the trees, unless spaCy's chunks can read the relations."""
    doc, chunks = text.doc, _spacys_chunks(text.doc)
    if _has_trees(doc) and (not chunks or {token.dep_ for token in text} <= _NO_RELATIONS):
        for whole, view in sentences_in(text, "noun_chunks"):
            for first, after in base_noun_phrases(view.parse.tree):
                start, end = view.leaves[first], view.leaves[after - 1] + 1
                if whole.start <= start and end <= whole.end:
                    yield start, end, doc.vocab.strings.add("NP")
    elif chunks:
        yield from chunks(text)
    else:
        raise NotImplementedError(Errors.E894.format(lang=doc.lang_))


def noun_chunks(text: Doc | Span) -> Iterator[Chunk]:
    """Yield each noun with what stands before it in its phrase. No chunk lies inside another."""
    doc = text.doc
    relations = {token.dep_ for token in doc}
    if not relations <= _STANFORD or (relations <= _NO_RELATIONS and _has_trees(doc)):
        # The Doc shares our vocabulary, but has another parser's labels or none.
        yield from phrase_chunks(text)
        return
    chunks: list[Chunk] = []
    for token in reversed(list(text)):
        if not (chunks and token.i >= chunks[-1][0]) and _heads_chunk(token):
            end = min(_end(token), chunks[-1][0] if chunks else text[:].end)
            chunks.append((_start(token), end, doc.vocab.strings.add("NP")))
    yield from reversed(chunks)


def _heads_chunk(token: Token) -> bool:
    is_address = token.tag_ == "ADD" or token.like_url or token.like_email
    if token.pos_ not in ("NOUN", "PROPN", "PRON") and not is_address:
        return False
    while token.dep_ == "conj" and token.head.i < token.i:
        token = token.head
    return token.dep_ not in _NO_CHUNK


def _end(noun: Token) -> int:
    """Return the end of the noun, or of the number that follows it in *Windows 11*."""
    end = noun.i + 1
    for right in noun.rights:
        if right.left_edge.i == end and (right.dep_ == "num" or right.tag_ == "CD"):
            end = right.i + 1
    return end


def _start(noun: Token) -> int:
    lefts = list(noun.lefts)
    edge = max((left.i for left in lefts if left.dep_ in _CLAUSE), default=-1)
    # An adverb or a negation may be the clause's, as in *is really not a doctor*.
    is_clause = edge >= 0 or noun.dep_ == "ROOT"
    for left in lefts:
        modifies_noun = left.dep_ in ("advmod", "neg", "dep") and (
            not is_clause or left.tag_ in ("DT", "CD", "RBS")
        )
        if left.i > edge and (modifies_noun or left.dep_ in _PREMODIFIERS):
            return left.left_edge.i
    return noun.i
