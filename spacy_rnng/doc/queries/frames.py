"""The phrases, predicates or segments of many Docs, as the rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from spacy.tokens import Doc, Span, Token

from ...errors import InputError
from ...trees.queries.roles.predicates import KINDS
from ...trees.tree import Child
from ..export import ID
from ..lookup import trim
from ..views import SentenceView, views_of
from .arguments import AnyTrees, require_known_tags, texts_of
from .roles import sentence_predicates
from .segments import check_limits, segments

if TYPE_CHECKING:
    import pandas as pd

_PLACE = ("id", "sentence")
COLUMNS = {
    "phrases": (
        *(*_PLACE, "phrase", "parent", "depth", "label", "functions", "text"),
        *("start", "end", "start_char", "end_char", "confidence"),
    ),
    "predicates": (
        *(*_PLACE, "token", "verb", "particle", "auxiliaries", "passive", "negated"),
        *("subject", "agent", "objects", "complements", *KINDS),
    ),
    "segments": (*_PLACE, "segment", "text", "start", "end", "start_char", "end_char"),
}
#: Between the texts of several Spans in one cell.
SEPARATOR = " | "


def to_frame(
    docs: AnyTrees,
    what: str = "phrases",
    *,
    max_words: int | None = None,
    max_characters: int | None = None,
) -> pd.DataFrame:
    """Return a row for each of the Docs' `"phrases"`, `"predicates"` or `"segments"`.

    It holds on to no Doc. The limits are those of `segments`.
    """
    import pandas as pd

    if what not in COLUMNS:
        raise InputError(f"Cannot make a table of {what!r}. Choose from: {', '.join(COLUMNS)}.")
    found = rows(texts_of(docs), what, max_words, max_characters)
    frame = pd.DataFrame(found, columns=list(COLUMNS[what]))
    return frame.astype({"parent": "Int64", "confidence": float}) if what == "phrases" else frame


def rows(
    docs: Iterable[Doc | Span],
    what: str,
    max_words: int | None = None,
    max_characters: int | None = None,
) -> Iterator[list[object]]:
    """Yield the rows. A Doc without an id gets its number, and sentences count on under one id."""
    check_limits(max_words, max_characters)
    if what != "segments" and (max_words or max_characters):
        raise InputError(f"A limit on words or characters is for segments, not for {what}.")
    cut = partial(_segments, max_words=max_words, max_characters=max_characters)
    make_rows = cut if what == "segments" else _phrases if what == "phrases" else _predicates
    previous, sentences = None, count()
    for number, doc in enumerate(docs):
        if not isinstance(doc, Doc):
            raise InputError(f"Expected Docs, such as nlp.pipe(texts), not {type(doc).__name__}.")
        name = doc.user_data.get(ID, number)
        if name != previous:
            previous, sentences = name, count()
        views = list(views_of(doc))
        if what == "predicates":
            require_known_tags(views, what)
        for view, sentence in zip(views, sentences):
            yield from ([name, sentence, *row] for row in make_rows(doc, view))


def _phrases(doc: Doc, view: SentenceView) -> Iterator[list[object]]:
    tree, confidence = view.parse.tree, view.parse.confidence
    above: list[int] = []
    for number, (label, start, _) in enumerate(tree.phrases):
        while above and tree.phrases[above[-1]].end <= start:
            above.pop()
        span = view.span(doc, Child(False, number))
        yield [
            *(number, above[-1] if above else None, len(above), label),
            None if tree.functions is None else "-".join(tree.functions[number]),
            *(_text(span), span.start, span.end, span.start_char, span.end_char),
            None if confidence is None else round(confidence[number], 5),
        ]
        above.append(number)


def _predicates(doc: Doc, view: SentenceView) -> Iterator[list[object]]:
    for entry in sentence_predicates(doc, view):
        lists = entry.objects, entry.complements, *(entry.modifiers.get(kind, ()) for kind in KINDS)
        yield [
            *(entry.verb.i, entry.verb.text, _text(entry.particle)),
            *(" ".join(map(_text, entry.auxiliaries)), entry.passive, entry.negated),
            *(_text(entry.subject), _text(entry.agent)),
            *(SEPARATOR.join(map(_text, spans)) for spans in lists),
        ]


def _segments(
    doc: Doc, view: SentenceView, max_words: int | None, max_characters: int | None
) -> Iterator[list[object]]:
    sentence = view.span(doc, Child(False, 0))
    for number, segment in enumerate(segments(sentence, max_words, max_characters)):
        span = doc[slice(*trim(segment))]
        yield [number, _text(span), span.start, span.end, span.start_char, span.end_char]


def _text(part: Span | Token | None) -> str:
    return "" if part is None else " ".join(part.text.split())
