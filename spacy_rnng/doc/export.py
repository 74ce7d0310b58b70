"""Parsed Docs as text: brackets, JSON lines and CoNLL-U."""

from __future__ import annotations

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc

from ..trees.annotation.notation import full_tree
from ..trees.dependencies.conversion import Rules, to_dependencies
from ..trees.dependencies.universal_tags import universal_tags
from ..trees.measures import fluency, perplexity
from .queries.arguments import require_functions
from .views import SentenceView, views_of

#: The key in `doc.user_data` of the id that a text had in its corpus.
ID = "id"
#: That of the other cells in its row, if it came from a table.
CELLS = "columns"


def to_brackets(docs: Iterable[Doc]) -> Iterator[str]:
    """Yield a line of brackets for each sentence."""
    for doc in docs:
        yield from (view.parse.tree.to_brackets() for view in views_of(doc))


def to_full(docs: Iterable[Doc]) -> Iterator[str]:
    """Yield a line of brackets with function tags and empty elements for each sentence."""
    for doc in docs:
        for view in views_of(doc):
            if view.parse.tree.empties is None:
                require_functions(view, "The full notation")
            yield full_tree(view.parse.tree).tree.to_brackets()


def to_jsonl(docs: Iterable[Doc]) -> Iterator[str]:
    """Yield a line of JSON for each sentence. `heads` are indices into its `words`."""
    for doc in docs:
        for view in views_of(doc):
            tree, lm_score, words = view.parse.tree, view.parse.lm_score, view.parse.scored_words
            per_word = math.inf if lm_score is None else perplexity(lm_score, words)
            sentence: dict[str, object] = {
                **{key: doc.user_data[key] for key in (ID, CELLS) if key in doc.user_data},
                "text": _text(doc, view),
                "words": tree.words,
                "tags": tree.tags,
                "tree": tree.to_brackets(),
                "heads": view.heads and view.heads.of_words,
                "lm_score": lm_score,
                "perplexity": per_word if per_word < math.inf else None,  # JSON has no infinity.
                "is_fallback": view.parse.is_fallback,
            }
            if tree.functions is not None or tree.empties is not None:
                sentence["full_tree"] = full_tree(tree).tree.to_brackets()
            if lm_score is not None and view.parse.unigram_score is not None:
                sentence["fluency"] = fluency(lm_score, view.parse.unigram_score, words)
            if view.parse.lm_surprisals is not None:
                sentence["lm_surprisal"] = view.parse.lm_surprisals
                sentence["lm_context"] = view.parse.lm_context
            if reading := view.parse.reading:
                sentence["surprisal"] = [word.surprisal for word in reading.words]
                sentence["end_surprisal"] = reading.end_surprisal
            yield json.dumps(sentence, ensure_ascii=False)


def to_conllu(docs: Iterable[Doc], rules: Rules = Rules.attention) -> Iterator[str]:
    """Yield the lines of CoNLL-U, with each tree in a comment, and accents composed as it asks."""
    return (unicodedata.normalize("NFC", line) for line in _conllu_lines(docs, rules))


def _conllu_lines(docs: Iterable[Doc], rules: Rules) -> Iterator[str]:
    views = ((doc, place, view) for doc in docs for place, view in enumerate(views_of(doc)))
    for number, (doc, place, view) in enumerate(views, 1):
        tree, found = view.parse.tree, to_dependencies(view.parse, rules)
        if place == 0 and ID in doc.user_data:
            yield f"# newdoc id = {' '.join(str(doc.user_data[ID]).split())}"
            for name, cell in doc.user_data.get(CELLS, {}).items():
                yield " ".join(f"# meta::{name} = {cell}".split())
        yield f"# sent_id = {number}"
        yield f"# text = {_text(doc, view)}"
        yield f"# constituency = {tree.to_brackets()}"
        if view.parse.lm_score is not None:
            yield f"# lm_score = {view.parse.lm_score:.4f}"
        classes = universal_tags(tree)
        for word, leaf in enumerate(view.leaves):
            head = relation = "_"
            if found is not None:
                parent, relation = found.heads[word], found.relations[word]
                head = "0" if parent == word else str(parent + 1)
            is_joined = leaf + 1 < len(doc) and not doc[leaf].whitespace_
            misc = "SpaceAfter=No" if is_joined and not doc[leaf + 1].text.isspace() else "_"
            pos = doc[leaf].pos_ or (classes[word] if classes else "_")
            columns = [tree.words[word], "_", pos, tree.tags[word], "_", head, relation, "_", misc]
            yield "\t".join([str(word + 1), *columns])
        yield ""


def _text(doc: Doc, view: SentenceView) -> str:
    return " ".join(doc[view.leaves[0] : view.leaves[-1] + 1].text.split())
