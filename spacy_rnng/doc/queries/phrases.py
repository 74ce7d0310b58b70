"""Questions about a Doc's phrases. `docs/phrases.md` has examples."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ...errors import CountedWarning, InputError, NonConstituentException
from ...trees.dependencies.collins import collins_head
from ...trees.linked import link
from ...trees.queries import complexity as measures
from ...trees.queries import coordination
from ...trees.queries.patterns import Node, compile_pattern, match
from ...trees.queries.readings import Word, readings
from ...trees.queries.roles.clauses import is_clause
from ...trees.tree import Child
from ..lookup import find_node, trim
from ..views import SentenceView
from .arguments import (
    NEEDS_PENN,
    AnyTrees,
    have_penn_tags,
    lack_scheme,
    one_phrase,
    parses_of,
    require_known_tags,
    sentences_in,
    spaces_of,
    texts_of,
    views_in,
)


class Match(NamedTuple):
    """A node that matches a pattern, with the nodes that the pattern names."""

    span: Span
    #: The nodes that the pattern names. An optional one that is absent has no entry.
    names: dict[str, Span]


def find(text: AnyTrees, pattern: str, *, exact: bool = False, traces: bool = False) -> list[Span]:
    """Return the phrases and words that match a label or a Tregex pattern such as `NP < PP`.

    exact: match as Tregex does, so that `NP` does not match `NP-SBJ`.
    traces: search the empty elements even if the pattern names none.
    """
    return [hit.span for hit in find_matches(text, pattern, exact=exact, traces=traces)]


def find_matches(
    text: AnyTrees, pattern: str, *, exact: bool = False, traces: bool = False, every: bool = False
) -> list[Match]:
    """Return what `find` does, with the nodes that the pattern names, as in `NP < JJ=quality`.

    every: give a match for each way to assign the names, and not only for the first.
    """
    compile_pattern(pattern, exact=exact)
    found = []
    for part in texts_of(text):
        whole = part[:]
        for view in views_in(part):
            tree = view.parse.tree
            for node, names in match(pattern, tree, exact=exact, traces=traces, every=every):
                span = _span(whole.doc, view, node)
                if whole.start <= span.start and span.end <= whole.end:
                    spans = {name: _span(whole.doc, view, named) for name, named in names.items()}
                    found.append(Match(span, spans))
    return found


def clauses(text: AnyTrees) -> list[Span]:
    """Return the clauses in `text`, finite or not, each before those inside it."""
    found = []
    for whole, view in sentences_in(text, "clauses"):
        numbers = [phrase.number for phrase in link(view.parse.tree).phrases() if is_clause(phrase)]
        spans = (view.span(whole.doc, Child(False, number)) for number in sorted(numbers))
        found += [span for span in spans if whole.start <= span.start and span.end <= whole.end]
    return found


def covering(span: AnyTrees) -> Span | None:
    """Return the smallest phrase around all of it, or `None` if it lies in no one sentence."""
    span = one_phrase(span[:] if isinstance(span, Doc) else span, "covering")
    doc, (start, end) = span.doc, trim(span)
    if start == end:
        return None
    view, words = find_node(doc[start])
    while not view.ranges.phrases[words] or view.leaves[words[1] - 1] + 1 < end:
        if words not in view.ranges.parents:
            return None
        words = view.ranges.parents[words]
    return view.span(doc, Child(False, view.ranges.phrases[words][-1]))


def conjuncts(phrase: AnyTrees, *, negated: bool = False) -> list[Span]:
    """Return what the phrase coordinates, or nothing if it is no coordination.

    negated: return instead the conjuncts that it denies, as *coffee* in *tea but not coffee*.
    """
    phrase = one_phrase(phrase, "conjuncts")
    view, words = find_node(phrase)
    require_known_tags([view], "conjuncts")
    innermost = view.ranges.phrases[words][-1:]
    nodes = (node for node in link(view.parse.tree).phrases() if node.number in innermost)
    found = []
    for parts, _, is_negated in (part for node in nodes for part in coordination.conjuncts(node)):
        if is_negated == negated:
            start, end = view.leaves[parts[0].start], view.leaves[parts[-1].end - 1] + 1
            found.append(Span(phrase.doc, start, end, label="" if parts[1:] else parts[0].label))
    return found


def expand(text: AnyTrees) -> list[str]:
    """Return the text once for each way to pick one conjunct of each coordination in it."""
    found = []
    for whole, view in sentences_in(text, "expand"):
        tree, spaces = view.parse.tree, spaces_of(whole.doc, view)
        inside = range(bisect_left(view.leaves, whole.start), bisect_left(view.leaves, whole.end))
        words = [Word(number, spaces[number]) for number in inside]
        for reading in readings(link(tree), words) if words else ():
            found.append("".join(" " * space + tree.words[n] for n, space in reading).strip())
    return found


def head_word(phrase: AnyTrees) -> Token:
    """Return the phrase's head: by Collins 1999 in a Penn tree, and by attention in any other."""
    phrase = one_phrase(phrase, "head_word")
    view, words = find_node(phrase)
    tree, chain = view.parse.tree, view.ranges.phrases[words]
    if view.heads is not None and not have_penn_tags([tree]):
        heads = dict(enumerate(view.heads.of_phrases))
    elif lack_scheme([view], have_penn_tags):
        raise InputError(NEEDS_PENN.format("head_word") + " Other trees need attention.")
    else:
        heads = {node.number: node.leaf.number for node in link(tree).choose_heads(collins_head)}
    return phrase.doc[view.leaves[heads[chain[0]] if chain else words[0]]]


def complexity(sentence: AnyTrees) -> measures.Complexity:
    """Return the depth, clauses, and Yngve's and Frazier's scores of a phrase or a text."""
    parses = [parse for parse, _ in parses_of(sentence)]
    trees = [parse.tree for parse in parses if not parse.is_fallback]
    if len(trees) < len(parses):
        if not trees:
            raise NonConstituentException("A sentence that is too long to parse has no complexity.")
        what = "Sentences that were too long to parse, which are left out of the complexity"
        warnings.warn(CountedWarning(what, len(parses) - len(trees)), stacklevel=2)
    return measures.measure_text(trees)


def l2sca(text: AnyTrees) -> dict[str, float | None]:
    """Return a text's row of `spacy rnng complexity`: L2SCA's counts and indices, then ours."""
    row = measures.describe_text(parse for parse, _ in parses_of(text))
    if row["W"] is None:
        raise InputError(NEEDS_PENN.format("l2sca"))
    return row


def _span(doc: Doc, view: SentenceView, node: Node) -> Span:
    start, end = node.words
    first = view.token_at(start)
    return Span(doc, first, view.leaves[end - 1] + 1 if start < end else first, label=node.label)
