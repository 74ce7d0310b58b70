"""A text cut into clauses, or into pieces that fit a subtitle or a model's window."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, pairwise
from numbers import Integral

from spacy.tokens import Span

from ...errors import InputError
from ...trees.labels import is_penn
from ...trees.parses import fallback
from ...trees.queries.segments.clauses import clause_cuts
from ...trees.queries.segments.gaps import Gaps
from ...trees.queries.segments.limits import Limit, limited_cuts, word_limit
from ..views import SentenceView, is_blank, sentence_at
from .arguments import AnyTrees, spaces_of, texts_of


def segments(
    text: AnyTrees, max_words: int | None = None, max_characters: int | None = None
) -> list[Span]:
    """Return Spans that cover every token once, in order. Without a limit they are the clauses.

    max_words: the most words in a Span. Punctuation does not count.
    max_characters: the most characters in a Span, without the whitespace at its edges.
    """
    check_limits(max_words, max_characters)
    found: list[Span] = []
    for part in texts_of(text):
        whole = part[:]
        starts = list(_starts(whole, max_words, max_characters))
        edges = [whole.start, *starts[1:], whole.end] if len(whole) else []
        found += [whole.doc[start:end] for start, end in pairwise(edges)]
    return found


def check_limits(*limits: object) -> None:
    """Raise `InputError` unless each limit is `None` or a positive whole number."""
    for limit in limits:
        if limit is not None and (not isinstance(limit, Integral) or int(limit) < 1):
            raise InputError(f"A segment's limit must be a whole number from 1 up, not {limit!r}.")


def _starts(span: Span, max_words: int | None, max_characters: int | None) -> Iterator[int]:
    """Yield the index of each token of the span that is the first word of a segment."""
    doc = span.doc
    for sentence, group in groupby((token for token in span if not is_blank(token)), sentence_at):
        inside = list(group)
        view = sentence.view(doc) if sentence else None
        if view is None:  # A token was merged across its edge.
            words = tuple(token.text for token in inside)
            view = SentenceView(fallback(words), [token.i for token in inside])
        start, end = view.leaf_number(inside[0]), view.leaf_number(inside[-1]) + 1
        gaps = Gaps(view.parse.tree, spaces_of(doc, view))
        limits = [] if max_words is None else [word_limit(gaps, max_words)]
        if max_characters is not None:
            tokens = [doc[leaf] for leaf in view.leaves]
            ends = [token.idx + len(token) for token in tokens]
            limits.append(Limit(max_characters, [token.idx for token in tokens], ends))
        if not limits and not is_penn((phrase.label for phrase in view.parse.tree.phrases), ()):
            raise InputError(
                "segments finds clauses by labels such as S and SBAR, which these trees lack. "
                "Give max_words or max_characters, which work with any tree."
            )
        cuts = limited_cuts(gaps, limits, start, end) if limits else clause_cuts(gaps)
        yield inside[0].i
        yield from (view.leaves[gap] for gap in cuts if start < gap < end)
