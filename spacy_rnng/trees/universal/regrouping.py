"""Arcs that move before phrases are built, where phrase structure groups words unlike UD."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from .harmonising import Changes, harmonise
from .nodes import AUXILIARIES, QUESTION, QUOTED, SUBJECTS, Node, link
from .words import Word, lift_crossing_arcs

_AS_CLAUSE = {"nsubj": "csubj", "obl": "advcl", "advmod": "advcl", "nmod": "acl"}
_IN_BASE_PHRASES = ("det", "amod", "compound", "nummod")


def regroup(words: Sequence[Word]) -> list[Node]:
    """Return the nodes of a sentence without crossing arcs, once each rule has changed it."""
    nodes = link(words)
    rules = _raise_light_verb, harmonise, _raise_copula, _raise_free_relative, _form_small_clauses
    for rule in rules:
        if changes := {place: word for node in nodes for place, word in rule(node)}:
            words = lift_crossing_arcs([changes.get(i, word) for i, word in enumerate(words)])
            nodes = link(words)
    return nodes


def _raise_light_verb(noun: Node) -> Changes:
    """Make the verb the head of Turkish *yardım etti*, as it is in most treebanks."""
    verb = next((node for node in noun.right if node.relation == "compound"), None)
    if verb is None or verb.tag != "VERB" or noun.tag == "VERB":
        return
    if verb.subtype != "lvc" and not verb.marks("Tense", "Polarity"):
        return
    for node in noun.dependents:
        is_inner = node.relation in _IN_BASE_PHRASES or node.subtype == "emph"
        if node is not verb and not (is_inner and node.place < verb.place):
            yield node.place, node.word._replace(head=verb.place)
    features = verb.features | (noun.features & {QUESTION, QUOTED})
    yield verb.place, noun.word._replace(text=verb.word.text, tag=verb.tag, features=features)
    yield noun.place, noun.word._replace(head=verb.place, relation="compound:lvc")


def _raise_copula(predicate: Node) -> Changes:
    """Make the copula the verb where its predicate is fronted or a clause.

    Examples are *What is it?*, *That is what I did* and *The point is that it works*.
    """
    if not (predicate.has("cop") and predicate.is_clause):
        return
    copula, subject = predicate.by_relation["cop"][0], predicate.subject
    has_outer_subject = subject is not None and subject.subtype == "outer"
    if copula.precedes_parent:
        if not (has_outer_subject or _free_relative(predicate)):
            return
        outer = [node for node in predicate.dependents if node.place < copula.place]
    elif predicate.is_wh and not predicate.is_verb and subject and not subject.precedes_parent:
        first = min(node.place for node in predicate.having(*AUXILIARIES, *SUBJECTS))
        outer = [node for node in predicate.right if node.place >= first]
        outer += predicate.having("cc", "discourse", "vocative", "mark", "advcl", "parataxis")
    else:
        return
    word = predicate.word
    for node in outer:
        yield node.place, node.word._replace(head=copula.place)
    features = copula.features | (word.features & {QUESTION})
    yield copula.place, word._replace(text=copula.word.text, tag=copula.tag, features=features)
    relation = "ccomp" if has_outer_subject else "xcomp"
    features = word.features - {QUESTION}
    yield predicate.place, word._replace(head=copula.place, relation=relation, features=features)


def _free_relative(node: Node) -> Node | None:
    """Return the clause of *what I did*, which UD hangs on its wh-word."""
    clause = node.right[0] if node.right else None
    if clause is None or clause.subtype != "relcl" or not node.is_wh or node.has("conj"):
        return None
    return None if clause.fronted_wh else clause


def _raise_free_relative(node: Node) -> Changes:
    """Make the wh-word of *what I did* the opener of its clause."""
    is_argument = node.relation in (*_AS_CLAUSE, "obj", "xcomp", "ccomp") and not node.is_clause
    if not is_argument or (clause := _free_relative(node)) is None:
        return
    for outer in node.dependents:
        if outer.relation not in _IN_BASE_PHRASES:
            yield outer.place, outer.word._replace(head=clause.place)
    relation = _AS_CLAUSE.get(node.relation, "ccomp")
    yield clause.place, clause.word._replace(head=node.word.head, relation=relation)
    yield node.place, node.word._replace(head=clause.place, relation="dep")


def _form_small_clauses(verb: Node) -> Changes:
    """Join an object to a predicate without *to*: *made (S him happy)*, *saw (S her leave)*."""
    for before, predicate in pairwise(verb.right):
        is_object = before.relation == "obj" and "Reflex=Yes" not in before.features
        is_bare = not predicate.has("mark", "case") and not predicate.subject
        if is_object and predicate.relation == "xcomp" and is_bare:
            yield before.place, before.word._replace(head=predicate.place, relation="nsubj")
