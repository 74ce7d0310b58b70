"""One relation for what treebanks annotate in several ways, so that they give the same phrases."""

from __future__ import annotations

from collections.abc import Iterator

from .nodes import AUXILIARIES, NOMINAL_TAGS, SUBJECTS, Node
from .words import Word

#: The place of each word that a rule changes, with its new form.
Changes = Iterator[tuple[int, Word]]

_AS_ADJECTIVE = {"acl": "amod", "amod": "amod", "advcl": "advmod", "advmod": "advmod"}


def harmonise(node: Node) -> Changes:
    """Yield the word with the relation that the rules expect, if it has another."""
    if node.is_root:
        return
    if _is_relative_particle(node):
        yield node.place, node.word._replace(relation="dep", features=frozenset({"PronType=Rel"}))
    elif _is_chained_conjunct(node):
        yield node.place, node.word._replace(head=node.first_conjunct.place)
    elif _is_plain_verbal_noun(node):
        yield node.place, node.word._replace(tag="NOUN")
    elif _is_plain_participle(node):
        yield node.place, node.word._replace(relation="amod")
    elif _is_plain_adjective(node):
        yield node.place, node.word._replace(relation=_AS_ADJECTIVE[node.relation])
        for ending in node.having(*AUXILIARIES):
            yield ending.place, ending.word._replace(relation="fixed")
    elif relation := _in_clause(node) if node.parent.is_verb else _in_phrase(node):
        yield node.place, node.word._replace(relation=relation)
    elif _is_adverb_as_mark(node):
        yield node.place, node.word._replace(relation="advmod")
    elif _is_chained_clause(node):
        yield node.place, node.word._replace(relation="conj")


def _in_clause(node: Node) -> str | None:
    """A noun phrase beside a verb is an oblique, whatever it is called, unless it is a subject."""
    verb = node.parent
    is_possessor = node.word.relation == "nmod:poss" and node.precedes_parent
    if is_possessor and verb.tag == "VERB" and not verb.subject:
        return "nsubj"
    if node.relation == "nmod":
        return node.word.relation.replace("nmod", "obl")
    if node.word.relation == "compound:lvc" and node.precedes_parent:
        return "obl"
    if node.relation == "amod" and verb.tag == "VERB" and verb.marks("Polarity"):
        return "obl" if node.tag in NOMINAL_TAGS else "advmod"
    is_nominal = node.tag in NOMINAL_TAGS and not node.is_clause and not node.has("mark")
    return "obl" if is_nominal and node.relation in ("advmod", "advcl") else None


def _in_phrase(node: Node) -> str | None:
    if node.relation == "det" and node.has("case", "mark"):
        return "nmod"  # Chinese 他的
    if node.relation == "amod" and node.precedes_parent and node.has("obj", *SUBJECTS):
        return "acl"
    if node.relation == "compound" and node.tag in NOMINAL_TAGS and not node.precedes_parent:
        return None if node.is_bare else "nmod"
    return "flat" if _is_bare_noun(node) else None


def _is_bare_noun(node: Node) -> bool:
    """Whether nothing but its place ties a noun or number to a noun, as in *Chancellor Kohl*.

    Treebanks have `compound`, `flat`, `nmod` or `appos` there.
    """
    if node.relation not in ("nmod", "appos") or node.is_set_off or node.parent.tag == "PRON":
        return False
    is_next = node.precedes_parent or not node.parent.has_between(
        node.parent.place, node.place, "acl", "conj", *AUXILIARIES
    )
    return is_next and node.is_bare and node.tag in ("NOUN", "PROPN", "NUM", "PART", "X")


def _is_relative_particle(node: Node) -> bool:
    """Spanish *que* and Swedish *som* open a relative clause as a pronoun or as a `mark`."""
    clause = node.parent
    is_opener = node.relation == "mark" and node.start == clause.start and not node.dependents
    is_relative = clause.word.relation == "acl:relcl" and not clause.precedes_parent
    return is_opener and is_relative and node.tag in ("SCONJ", "PRON") and not clause.fronted_wh


def _is_chained_conjunct(node: Node) -> bool:
    """Some treebanks hang each noun of a list on the one before, and not on the first."""
    head = node.parent
    if node.relation != "conj" or head.relation != "conj" or node.is_clause or head.is_clause:
        return False
    return node.end == node.first_conjunct.end and not head.parent.has("cc")


def _is_plain_verbal_noun(node: Node) -> bool:
    """Whether a verb declines as a noun does and has no dependents, as Turkish *tartışma*."""
    is_argument = node.relation in ("nsubj", "obj", "obl", "nmod")
    return node.tag == "VERB" and is_argument and node.marks("Case") and not node.dependents


def _is_plain_participle(node: Node) -> bool:
    """Whether a participle stands by itself before its noun, as in *the sleeping cat*."""
    is_alone = node.relation == "acl" and node.precedes_parent and not node.dependents
    return is_alone and "VerbForm=Part" in node.features


def _is_plain_adjective(node: Node) -> bool:
    """Japanese 静かな is a clause to some treebanks, and an adjective with an ending to others."""
    if node.tag != "ADJ" or node.relation not in _AS_ADJECTIVE or not node.precedes_parent:
        return False
    if node.relation in ("amod", "advmod") and not node.right:
        return False
    is_plain = all(each.relation == "advmod" for each in node.left) and all(
        each.relation in AUXILIARIES for each in node.right
    )
    return is_plain and len(node.right) < 2 and not node.is_set_off


def _is_adverb_as_mark(node: Node) -> bool:
    """Chinese 也 and 就 link clauses from the place of an adverb."""
    if node.relation != "mark" or not node.precedes_parent or not node.parent.is_clause:
        return False
    return node.tag == "ADV" or (node.tag == "SCONJ" and node.follows_subject)


def _is_chained_clause(node: Node) -> bool:
    """Whether only a comma joins a finite clause to another, as is usual in Chinese.

    Treebanks have `advcl` before the head, `parataxis` after it, or `conj`.
    """
    if not (node.is_clause and node.parent.is_clause and node.is_finite):
        return False
    is_chained = node.relation == ("advcl" if node.precedes_parent else "parataxis")
    is_marked = node.has_subordinator or node.fronted_wh or node.is_in_brackets
    return is_chained and node.is_set_off and not is_marked
