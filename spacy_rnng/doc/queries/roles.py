"""Who did what: a Doc's verbs and their roles, as Tokens and Spans."""

from __future__ import annotations

from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ...trees.queries.roles.predicates import Roles, find_roles
from ...trees.tree import Phrase
from ..views import SentenceView
from .arguments import AnyTrees, require_functions, sentences_in


class Predicate(NamedTuple):
    """A main verb, and the phrases that bear on it wherever they stand in its sentence."""

    verb: Token
    #: The grammatical one, also in a passive.
    subject: Span | None
    #: The noun phrase after a passive's *by*.
    agent: Span | None
    objects: list[Span]
    #: Clauses, the predicates of *be* and *seem*, and prepositional phrases that the verb needs.
    complements: list[Span]
    #: By function tag, such as `"TMP"`. Only kinds that occur are keys.
    modifiers: dict[str, list[Span]]
    #: Either is `None` where a tree from Universal Dependencies does not say.
    passive: bool | None
    negated: bool | None
    auxiliaries: list[Token]
    #: The *up* of *give up*.
    particle: Token | None


def predicates(text: AnyTrees) -> list[Predicate]:
    """Return an entry for each main verb in `text`, from left to right."""
    return [
        entry
        for whole, view in sentences_in(text, "predicates")
        for entry in sentence_predicates(whole.doc, view)
        if whole.start <= entry.verb.i < whole.end
    ]


def sentence_predicates(doc: Doc, view: SentenceView) -> list[Predicate]:
    """Return one sentence's entries. A sentence that was too long to parse has none."""
    if view.parse.is_fallback:
        return []
    require_functions(view, "predicates")
    return [_predicate(doc, view.leaves, roles) for roles in find_roles(view.parse.tree)]


def _predicate(doc: Doc, leaves: list[int], roles: Roles) -> Predicate:
    def span(phrase: Phrase) -> Span:
        return Span(doc, leaves[phrase.start], leaves[phrase.end - 1] + 1, label=phrase.label)

    return Predicate(
        verb=doc[leaves[roles.verb]],
        subject=None if roles.subject is None else span(roles.subject),
        agent=None if roles.agent is None else span(roles.agent),
        objects=list(map(span, roles.objects)),
        complements=list(map(span, roles.complements)),
        modifiers={kind: list(map(span, phrases)) for kind, phrases in roles.modifiers.items()},
        passive=roles.passive,
        negated=roles.negated,
        auxiliaries=[doc[leaves[word]] for word in roles.auxiliaries],
        particle=None if roles.particle is None else doc[leaves[roles.particle]],
    )
