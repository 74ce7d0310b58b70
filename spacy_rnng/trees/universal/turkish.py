"""One way of annotating Turkish, for a model that learns from several of its treebanks.

Kenet and FrameNet tag a participle, converb or verbal noun by its use, with nothing but its ending
to show the verb. They also hang each clause of a chain on the last. BOUN and GB do neither.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from .harmonising import Changes
from .nodes import Node, link
from .words import Word, lift_crossing_arcs

_PARTICIPLE = r"[dt][ıiuü][kğ]|[ae]c[ae][kğ]|m[ıiuü]ş"
#: For each tag that a verb may have, its form and the endings that show it.
_VERB_FORMS = {
    "ADJ": ("Part", re.compile(rf".({_PARTICIPLE}|[ae]n$|m[ae]z$)")),
    "ADV": ("Conv", re.compile(r".([ıiuü]p|[ae]r[ae]k|nc[ae]|m[ae]d[ae]n|ken|k[çs][aeıi].*)$")),
    "NOUN": ("Vnoun", re.compile(rf".({_PARTICIPLE}|m[ae]($|[kmnsydl])|[ae]nl[ae]r)")),
}
_CLAUSES = ("acl", "advcl", "ccomp", "xcomp", "csubj")
_EXISTENTIAL = re.compile(r"(var|yok)([dt][ıu]r?|m[ıu]ş|s[ae])?")
_ENCLITICS = ("da", "de", "bile", "dahi")


def harmonise_turkish(words: Sequence[Word]) -> list[Word]:
    """Return the sentence with the tags and relations that most Turkish treebanks would give it."""
    changed = list(words)
    for rule in (_retag, _relabel, _turn_chain):
        for node in link(lift_crossing_arcs(changed)):
            for place, word in rule(node):
                # Lifting served only to link the words, so a head stays unless the rule moved it.
                head = word.head if rule is _turn_chain else changed[place].head
                changed[place] = word._replace(head=head, is_lifted=False)
    return changed


def _retag(node: Node) -> Changes:
    word, text = node.word, node.word.text.lower()
    if _EXISTENTIAL.fullmatch(text) and not node.has("compound") and node.relation != "compound":
        yield node.place, word._replace(tag="ADJ")
    elif node.tag in _VERB_FORMS and not node.has("cop"):
        form, ending = _VERB_FORMS[node.tag]
        has_complement = node.has("obj", "iobj", "obl", *_CLAUSES[1:])
        if ending.search(text) and (node.role in _CLAUSES or has_complement):
            features = word.features | {f"VerbForm={form}"}
            yield node.place, word._replace(tag="VERB", features=features)


def _relabel(node: Node) -> Changes:
    word, head = node.word, node.parent
    is_possessed = any(name.startswith("Person[psor]=") for name in head.features)
    if word.text in _ENCLITICS and node.relation in ("advmod", "case") and not node.precedes_parent:
        yield node.place, word._replace(tag="ADV", relation="advmod:emph")
    elif word.relation == "compound" and head.tag == "VERB" and node.precedes_parent:
        yield node.place, word._replace(relation="compound:lvc")
    elif word.relation == "nmod" and is_possessed and node.features & {"Case=Nom", "Case=Gen"}:
        is_argument = head.tag == "VERB" and "Case=Nom" in node.features
        yield node.place, word if is_argument else word._replace(relation="nmod:poss")
    elif word.relation == "amod" and node.tag == "VERB" and node.precedes_parent:
        yield node.place, word._replace(relation="acl")


def _turn_chain(last: Node) -> Changes:
    """Make the first clause of a chain the head, and the others its conjuncts."""
    chain = [node for node in last.having("parataxis") if node.precedes_parent]
    if not chain or not last.is_root or any(node.tag != "VERB" for node in chain):
        return
    first = chain[0]
    yield first.place, first.word._replace(head=last.word.head, relation=last.word.relation)
    for node in (*chain[1:], last):
        yield node.place, node.word._replace(head=first.place, relation="conj")
    for node in last.left:
        if node.place < first.place:
            yield node.place, node.word._replace(head=first.place)
