"""A phrase's label and function tag, and the words that get no phrase of their own."""

from __future__ import annotations

from collections.abc import Container, Sequence

from .in_phrases import base_label
from .nodes import AUXILIARIES, FUNCTION_WORDS, SUBJECTS, Node
from .wishes import BASE, CASE, CLAUSE, GOVERNED, MARKED, VERB

_FUNCTIONS = {
    "nsubj": "SBJ",
    "csubj": "SBJ",
    "obj": "OBJ",
    "iobj": "DTV",
    "vocative": "VOC",
    "dislocated": "TPC",
    "advcl": "ADV",
    "obl:agent": "LGS",
    "obl:tmod": "TMP",
    "obl:lmod": "LOC",
    "advmod:tmod": "TMP",
    "advmod:lmod": "LOC",
}


def label_of(head: Node, layer: int, members: Sequence[Node]) -> str:
    """Return the label of the phrase in which `members` join their head."""
    if layer < CASE:
        return "PRT" if layer == BASE and head.subtype == "prt" else base_label(head)
    if layer < VERB:
        # A postposition on a subject or an object marks case, as Japanese が does.
        is_argument = head.role in (*SUBJECTS, "obj")
        if is_argument and not any(node.precedes_parent for node in members):
            return "NP"
        is_marked = all(node.tag == "SCONJ" and node.relation == "mark" for node in members)
        return "SBAR" if is_marked and head.role == "advcl" else "PP"
    if layer < CLAUSE:
        return "VP"
    if not head.is_clause:
        return "FRAG"
    if layer < MARKED:
        verbs = (head, *head.having(*AUXILIARIES))
        is_inverted = head.subject and any(verb.place < head.subject.place for verb in verbs)
        return "SQ" if head.is_question and (is_inverted or head.fronted_wh) else "S"
    if layer == GOVERNED:
        return "PP"
    if head.fronted_wh:
        return "SBARQ" if head.is_question else "SBAR"
    # (PP by (S eating)) and (PP pour (S manger)), but (SBAR um (S zu essen)).
    markers = head.having("mark", "case")
    if len(markers) != 1 or not markers[0].precedes_parent or head.is_finite:
        return "SBAR"
    has_verb = head.is_verb or head.has(*AUXILIARIES)
    is_preposition = markers[0].tag == "ADP" or "VerbForm=Inf" not in head.features
    return "PP" if has_verb and is_preposition else "SBAR"


def function_of(node: Node) -> str:
    """Return the function tag of the largest phrase that a word heads, or an empty string.

    A lifted word has none, since the phrase above it is not the one in which it has a function.
    """
    if node.is_root or node.word.is_lifted:
        return ""
    if node is node.parent.subject and not node.parent.has("nsubj"):
        return "SBJ"
    if node.relation == "xcomp" and not node.is_clause:
        return "PRD"
    return _FUNCTIONS.get(node.word.relation) or _FUNCTIONS.get(node.relation, "")


def stands_bare(node: Node, layer: int, bare: Container[Node]) -> bool:
    """Whether a word and its dependents stand in its head's phrase without one of their own.

    layer: the one that it joins there.
    bare: those of its dependents that stand bare.
    """
    relation = node.relation
    if relation == "conj" and layer == VERB and not node.dependents:
        return True
    if node is node.parent.fronted_wh or node.is_clause or node.subtype == "prt":
        return False
    if relation == "cc" and node.has("fixed"):
        return False  # (CONJP as well as)
    if relation in FUNCTION_WORDS or relation in ("flat", "compound"):
        return all(dependent in bare for dependent in node.dependents)
    if any(each.relation not in ("fixed", "goeswith", "clf") for each in node.dependents):
        return False
    is_enclitic = node.subtype == "emph" and not node.precedes_parent
    is_particle = is_enclitic or node.is_negation or (relation, node.tag) == ("discourse", "PART")
    if is_particle or relation == "nummod":
        return True
    return layer == BASE and relation not in ("obl", "obj", "iobj")
