"""The `._` extensions. All are computed from the stored records, so they need no model.

The getter of `Span._.tree` is `span_tree`, and so on. `docs/extensions.md` has an example of each.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token

from ...trees.interchange import to_nltk
from ...trees.measures import Measures, PartialTree, fluency, perplexity
from ...trees.tree import Child
from ..lookup import (
    find_phrase,
    find_sentence,
    records_if_complete,
    sentence_records,
    stored_words,
    whitespace_head,
)
from ..records import (
    Record,
    read_k_best,
    read_measures,
    read_partial_trees,
    read_sentences,
    write_records,
)
from ..views import has_field, is_blank, sentence_at, views_of
from . import benepar, traces

if TYPE_CHECKING:
    import nltk


def register(prefix: str = "") -> None:
    """Register every extension, in place of any of the same name. benepar's get the `prefix`."""
    benepar.register(prefix)
    for (owner, name), getter in _GETTERS.items():
        owner.set_extension(name, getter=getter, force=True)
    # `Doc.to_json` keeps nothing but the extensions that it is asked for.
    Doc.set_extension("rnng_records", getter=doc_records, setter=write_records, force=True)


def doc_constituents(doc: Doc) -> list[Span]:
    """Return every phrase as a labelled Span, in pre-order."""
    return [
        view.span(doc, Child(False, phrase))
        for view in views_of(doc)
        for phrase in range(len(view.parse.tree.phrases))
    ]


def doc_trees(doc: Doc) -> list[nltk.Tree]:
    """Return each sentence's tree."""
    return [to_nltk(view.parse.tree) for view in views_of(doc)]


def doc_attention_heads(doc: Doc) -> list[int | None] | None:
    """Return the index of each token's attention head."""
    heads: list[int | None] = [None] * len(doc)
    for view in views_of(doc):
        if view.heads is not None:
            for leaf, head in zip(view.leaves, view.heads.of_words):
                heads[leaf] = view.leaves[head]
    if not has_field(doc, "attention"):
        return None
    for token in filter(is_blank, doc):
        heads[token.i] = whitespace_head(token).i
    return heads


def doc_lm_score(doc: Doc) -> float | None:
    """Return the sum of the sentences' log probabilities."""
    return _total_score(records_if_complete(doc))


def doc_perplexity(doc: Doc) -> float | None:
    """Return the perplexity per word over all the sentences."""
    return _perplexity(records_if_complete(doc))


def doc_fluency(doc: Doc) -> float | None:
    """Return the SLOR over all the sentences."""
    return _fluency(records_if_complete(doc))


def doc_lm_context(doc: Doc) -> str | None:
    """Return what the scores are conditioned on: `doc` or `sentence`."""
    return _context(records_if_complete(doc))


def doc_records(doc: Doc) -> list[list[Any]]:
    """Return each sentence's first character and its record."""
    return [[offset, record] for offset, _, record in read_sentences(doc.user_data, doc.text)]


def span_lm_score(span: Span) -> float | None:
    """Return the sentence's log probability."""
    return _total_score(sentence_records(span))


def span_perplexity(span: Span) -> float | None:
    """Return the sentence's perplexity per word."""
    return _perplexity(sentence_records(span))


def span_fluency(span: Span) -> float | None:
    """Return the sentence's SLOR."""
    return _fluency(sentence_records(span))


def span_lm_context(span: Span) -> str | None:
    """Return what the sentence's score is conditioned on: `doc` or `sentence`."""
    return _context(sentence_records(span))


def span_is_fallback(span: Span) -> bool:
    """Whether the sentence was too long to parse."""
    return any(record.get("is_fallback") for record in sentence_records(span))


def span_end_surprisal(span: Span) -> float | None:
    """Return the bits for ending the sentence."""
    records = sentence_records(span)
    if not records:
        return 0.0 if len(span) and token_measures(span[0]) else None
    return records[0].get("end_surprisal")


def span_is_recovered(span: Span) -> bool:
    """Whether the beam had to search again anywhere in the sentence."""
    records = (record for record in sentence_records(span) if "measures" in record)
    return any(
        record["end_recovered"] or any(record["measures"]["recovered"]) for record in records
    )


def span_k_best(span: Span) -> list[tuple[nltk.Tree, float]] | None:
    """Return the sentence's likeliest trees, each with its probability."""
    stored = find_sentence(span)
    if stored is None or "k_best" not in stored.record:
        return None
    tree = stored.tree()
    return [
        (to_nltk(tree.with_phrases(phrases)), probability)
        for phrases, probability in read_k_best(stored.record)
    ]


def span_confidence(span: Span) -> float | None:
    """Return the probability that the phrase is right."""
    view, phrase = find_phrase(span)
    return None if view.parse.confidence is None else view.parse.confidence[phrase]


def span_tree(span: Span) -> nltk.Tree:
    """Return the phrase as a tree."""
    view, phrase = find_phrase(span)
    return to_nltk(view.parse.tree.part(Child(False, phrase)))


def span_attention(span: Span) -> list[float] | None:
    """Return the weights of the phrase's children."""
    view, phrase = find_phrase(span)
    return None if view.parse.attention is None else list(view.parse.attention[phrase])


def span_attention_head(span: Span) -> Token | None:
    """Return the word that the phrase's largest weights lead to."""
    view, phrase = find_phrase(span)
    return None if view.heads is None else span.doc[view.leaves[view.heads.of_phrases[phrase]]]


def token_attention_head(token: Token) -> Token | None:
    """Return the token that this one depends on by attention."""
    sentence = sentence_at(token)
    if is_blank(token):
        return whitespace_head(token) if has_field(token.doc, "attention") else None
    # Asking the record first spares a pass over a fallback sentence, which has no bound in length.
    if sentence is None or "attention" not in sentence.record:
        return None
    view = sentence.view(token.doc)
    if view is None or view.heads is None:
        return None
    return token.doc[view.leaves[view.heads.of_words[view.leaf_number(token)]]]


def token_measures(token: Token) -> Measures | None:
    """Return the beam's measures at the token."""
    found = stored_words(token, "measures")
    return found and Measures.over([read_measures(found[0], word) for word in found[1]])


def token_surprisal(token: Token) -> float | None:
    """Return the token's bits under the beam."""
    measures = token_measures(token)
    return None if measures is None else measures.surprisal


def token_lm_surprisal(token: Token) -> float | None:
    """Return the token's bits under the pretrained language model alone."""
    found = stored_words(token, "lm_surprisals")
    return found and math.fsum(found[0]["lm_surprisals"][word] for word in found[1])


def token_partial_trees(token: Token) -> list[PartialTree] | None:
    """Return the beam's best analyses at the token."""
    found = stored_words(token, "partial_trees")
    if found is None:
        return None
    record, words = found
    return read_partial_trees(record, words[-1]) if words else []


_GETTERS: dict[tuple[Any, str], Callable[[Any], Any]] = {
    (Doc, "constituents"): doc_constituents,
    (Doc, "trees"): doc_trees,
    (Doc, "attention_heads"): doc_attention_heads,
    (Doc, "lm_score"): doc_lm_score,
    (Doc, "perplexity"): doc_perplexity,
    (Doc, "fluency"): doc_fluency,
    (Doc, "lm_context"): doc_lm_context,
    (Span, "fluency"): span_fluency,
    (Span, "lm_context"): span_lm_context,
    (Span, "lm_score"): span_lm_score,
    (Span, "perplexity"): span_perplexity,
    (Span, "is_fallback"): span_is_fallback,
    (Span, "end_surprisal"): span_end_surprisal,
    (Span, "is_recovered"): span_is_recovered,
    (Span, "k_best"): span_k_best,
    (Span, "confidence"): span_confidence,
    (Span, "tree"): span_tree,
    (Span, "functions"): traces.functions,
    (Span, "traces"): traces.traces,
    (Span, "full_tree"): traces.full_tree,
    (Span, "attention"): span_attention,
    (Span, "attention_head"): span_attention_head,
    (Token, "attention_head"): token_attention_head,
    (Token, "surprisal"): token_surprisal,
    (Token, "lm_surprisal"): token_lm_surprisal,
    (Token, "measures"): token_measures,
    (Token, "partial_trees"): token_partial_trees,
}


def _total_score(records: list[Record] | None, field: str = "lm_score") -> float | None:
    if records is None or any(field not in record for record in records):
        return None
    return math.fsum(record[field] for record in records)


def _perplexity(records: list[Record] | None) -> float | None:
    score = _total_score(records)
    if score is None or not records:
        return None
    return perplexity(score, _scored_words(records))


def _fluency(records: list[Record] | None) -> float | None:
    lm_score, unigram_score = _total_score(records), _total_score(records, "unigram_score")
    if not records or lm_score is None or unigram_score is None:
        return None
    return fluency(lm_score, unigram_score, _scored_words(records))


def _scored_words(records: list[Record]) -> int:
    return sum(len(record["tags"]) - len(record.get("markup", ())) for record in records)


def _context(records: list[Record] | None) -> str | None:
    if not records or _total_score(records) is None:
        return None
    return records[-1].get("lm_context", "sentence")
