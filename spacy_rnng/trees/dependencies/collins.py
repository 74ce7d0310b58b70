"""The head rules of Collins 1999, appendix A, for the labels of the English Penn Treebank."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..linked import PUNCTUATION, Node

LEFT, RIGHT = 1, -1

#: For each label, searches to try in turn. A search starts from one side of the phrase and tries
#: its labels in order, but for those joined by `|`, of which it takes whichever comes first.
#: If none succeeds, the head is the first child from the side of the last search.
Table = Mapping[str, Sequence[tuple[int, str]]]

_NOUN_PHRASE = [
    (RIGHT, "NN|NNP|NNPS|NNS|NX|NML|POS|JJR"),
    (LEFT, "NP"),
    (RIGHT, "$|ADJP|PRN CD JJ|JJS|RB|QP"),
]

COLLINS: Table = {
    "ADJP": [(LEFT, "NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB")],
    "ADVP": [(RIGHT, "RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN")],
    "CONJP": [(RIGHT, "CC RB IN")],
    "FRAG": [(RIGHT, "")],
    "INTJ": [(LEFT, "")],
    "LST": [(RIGHT, "LS :")],
    "NAC": [(LEFT, "NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW")],
    "NP": _NOUN_PHRASE,
    "PP": [(RIGHT, "IN TO VBG VBN RP FW")],
    "PRN": [(LEFT, "")],
    "PRT": [(RIGHT, "RP")],
    "QP": [(LEFT, "$ IN NNS NN JJ RB DT CD NCD QP JJR JJS")],
    "RRC": [(RIGHT, "VP NP ADVP ADJP PP")],
    "S": [(LEFT, "TO IN VP S SBAR ADJP UCP NP")],
    "SBAR": [(LEFT, "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG")],
    "SBARQ": [(LEFT, "SQ S SINV SBARQ FRAG")],
    "SINV": [(LEFT, "VBZ VBD VBP VB MD VP S SINV ADJP NP")],
    "SQ": [(LEFT, "VBZ VBD VBP VB MD VP SQ")],
    "UCP": [(RIGHT, "")],
    "VP": [(LEFT, "TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP")],
    "WHADJP": [(LEFT, "CC WRB JJ ADJP")],
    "WHADVP": [(RIGHT, "CC WRB")],
    "WHNP": [(LEFT, "WDT WP WP$ WHADJP WHPP WHNP")],
    "WHPP": [(RIGHT, "IN TO FW")],
    # Collins has no rules for these.
    "NML": _NOUN_PHRASE,
    "NX": _NOUN_PHRASE,
}


def search(phrase: Node, table: Table) -> Node:
    """The child that the table picks. Punctuation is never the default while there is another."""
    side = LEFT
    for side, choices in table.get(phrase.label, ()):
        for labels in choices.split():
            if found := phrase.all(labels.replace("|", " ")):
                return found[::side][0]
    children = phrase.children[::side]
    return next((child for child in children if not child.is_a(PUNCTUATION)), children[0])


def collins_head(phrase: Node) -> Node:
    """Return the head child. One that follows a conjunction gives way to the conjunct before."""
    head = search(phrase, COLLINS)
    if head.sibling(-1).is_a("CC CONJP"):
        before = reversed(phrase.children[: head.place - 1])
        return next((child for child in before if not child.is_a(PUNCTUATION)), head)
    return head
