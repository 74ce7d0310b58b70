"""Questions about a Doc's phrases. `docs/phrases.md` has examples."""

from __future__ import annotations

from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

from ..errors import InputError, NonConstituentException
from ..trees.dependencies.conversion import collins_heads
from ..trees.queries import complexity as measures
from ..trees.queries import coordination
from ..trees.queries.patterns import compile_pattern, match
from ..trees.tree import Child
from .lookup import find_node, find_phrase, trim
from .views import SentenceView, sentence_at, views_of


def find(text: Doc | Span, pattern: str) -> list[Span]:
    """The phrases and words in `text` that match a label or a pattern such as `NP < PP`."""
    compile_pattern(pattern)
    return _inside(text, ((view, match(pattern, view.parse.tree)) for view in _views(text)))


def clauses(text: Doc | Span) -> list[Span]:
    """The clauses in `text`, finite or not, each before those inside it."""
    _require_english(text, "clauses")
    found = (
        (view, [Child(False, phrase) for phrase in measures.clauses(view.parse.tree)])
        for view in _views(text)
    )
    return _inside(text, found)


def covering(span: Span | Token) -> Span | None:
    """The smallest phrase around all of it, or `None` if it lies in no one sentence."""
    doc, (start, end) = span.doc, trim(span)
    if start == end:
        return None
    view, words = find_node(doc[start])
    while not view.ranges.phrases[words] or view.leaves[words[1] - 1] + 1 < end:
        if words not in view.ranges.parents:
            return None
        words = view.ranges.parents[words]
    return view.span(doc, Child(False, view.ranges.phrases[words][-1]))


def conjuncts(phrase: Span) -> list[Span]:
    """What the phrase coordinates. It is empty if the phrase is no coordination."""
    _require_english(phrase, "conjuncts")
    view, words = find_node(phrase)
    doc, chain = phrase.doc, view.ranges.phrases[words]
    runs = coordination.conjuncts(view.parse.tree, chain[-1]) if chain else []
    spans = [(view.span(doc, run[0]), view.span(doc, run[-1])) for run in runs]
    return [first if first == last else doc[first.start : last.end] for first, last in spans]


def head_word(phrase: Span) -> Token:
    """The head by the rules of Collins 1999."""
    _require_english(phrase, "head_word")
    view, words = find_node(phrase)
    chain = view.ranges.phrases[words]
    return phrase.doc[view.leaves[collins_heads(view.parse.tree)[chain[0]] if chain else words[0]]]


def complexity(sentence: Span) -> measures.Complexity:
    """Depth, clauses, and Yngve's and Frazier's scores, of a sentence or another phrase."""
    _require_english(sentence, "complexity")
    view, phrase = find_phrase(sentence)
    if view.parse.is_fallback:
        raise NonConstituentException("A sentence that was too long to parse has no complexity.")
    return measures.measure(view.parse.tree.part(Child(False, phrase)))


def _views(text: Doc | Span) -> Iterator[SentenceView]:
    if isinstance(text, Doc):
        return views_of(text)
    sentences = filter(None, dict.fromkeys(map(sentence_at, text)))
    return filter(None, (sentence.view(text.doc) for sentence in sentences))


def _inside(text: Doc | Span, found: Iterator[tuple[SentenceView, list[Child]]]) -> list[Span]:
    whole = text[:]
    spans = (view.span(whole.doc, node) for view, nodes in found for node in nodes)
    return [span for span in spans if whole.start <= span.start and span.end <= whole.end]


def _require_english(text: Doc | Span, name: str) -> None:
    # Docs that were read into a bare `Vocab` have no language.
    if (language := text.vocab.lang or "en") != "en":
        raise InputError(f"{name} needs the labels of the English Penn Treebank, not {language!r}.")
