"""Structure that the Penn Treebank leaves flat or implicit, and that Stanford dependencies need."""

from __future__ import annotations

from ..linked import Node
from .stanford_heads import ADJECTIVES, BE, CONJUNCTIONS, NOUNS, VERBS

_COMPARISONS = ("more than", "less than", "fewer than", "up to")


def regroup(root: Node) -> None:
    for phrase in root.phrases():
        if phrase.is_a("NP NML NX"):
            _group_conjuncts(phrase)
        elif phrase.is_a("QP"):
            _group_quantity(phrase)
        elif phrase.is_a("VP"):
            _lower_adverbs(phrase)
        elif phrase.is_a("SBAR SBARQ"):
            _return_to_gap(phrase)


def _wrap(phrase: Node, start: int, end: int, label: str) -> None:
    children = phrase.children
    phrase.adopt([*children[:start], Node(label).adopt(children[start:end]), *children[end:]])


def _group_conjuncts(phrase: Node) -> None:
    """`[red and green] apples`, but `cats and [small dogs]`."""
    joints = [node for node in phrase.all(CONJUNCTIONS) if node.place and node.sibling(2).label]
    if not joints or phrase.has("NP"):
        return
    joint = joints[-1]
    first, last = joint.sibling(-2 if joint.sibling(-1).is_a(",") else -1), joint.sibling(1)
    if not first.label or joint.sibling(2).is_a("POS , ."):
        return
    is_whole = first.is_a("NNS") or (first.is_a("NN") and first.sibling(-1).is_a("NN JJ"))
    if first.is_a(NOUNS) and (is_whole or last.is_a(f"{ADJECTIVES} CD DT PRP$")):
        _wrap(phrase, last.place, len(phrase.children), "NP")
    else:
        label = "NML" if first.is_a(NOUNS) else "QP" if first.is_a("CD") else "ADJP"
        while first.sibling(-1).is_a(",") and first.sibling(-2).label == first.label:
            first = first.sibling(-2)
        _wrap(phrase, first.place, last.place + 1, label)


def _group_quantity(phrase: Node) -> None:
    """`[more than] ten`, `$ [70 billion]`."""
    if len(phrase.children) > 2 and " ".join(n.word for n in phrase.children[:2]) in _COMPARISONS:
        _wrap(phrase, 0, 2, "XS")
    if (signs := phrase.all("$")) and signs[0].sibling(2).is_a("CD"):
        _wrap(phrase, signs[0].place + 1, len(phrase.children), "QP")


def _lower_adverbs(phrase: Node) -> None:
    """`came and [then left]`."""
    staying: list[Node] = []
    for child in phrase.children:
        is_next = len(staying) > 2 and staying[-1].is_a("ADVP") and staying[-2].is_a("CC ,")
        if is_next and child.is_a("VP") and staying[0].is_a("VP"):
            child.adopt([staying.pop(), *child.children])
        staying.append(child)
    phrase.adopt(staying)


def _is_bare_copula(question: Node) -> bool:
    subjects = [subject for subject in question.all("NP") if not subject.has("EX")]
    has_copula = question.children[0].is_a(VERBS) and question.children[0].says(BE)
    return has_copula and len(subjects) == 1 and not question.has("VP PP ADJP")


def _return_to_gap(clause: Node) -> None:
    """A wh-phrase goes to the stranded preposition, or the infinitive, whose object it is.

    In *What is the problem?* it is the predicate, so the question's words become its siblings.
    """
    bodies = clause.all("S SQ")
    if not clause.has("WHNP") or not bodies:
        return
    phrase, gap = bodies[0], None
    has_subject = phrase.has("NP")
    if phrase.is_a("SQ") and _is_bare_copula(phrase):
        siblings = clause.children
        clause.adopt([*siblings[: phrase.place], *phrase.children, *siblings[phrase.place + 1 :]])
        return
    while below := phrase.all("VP S ADJP"):
        phrase = below[0]
        if stranded := [child for child in phrase.all("PP") if child.children[-1].is_a("IN TO")]:
            gap = stranded[0]
            break
        if has_subject and phrase.parent.has("TO") and phrase.has(VERBS):
            gap = None if phrase.has("NP SBAR VP") else phrase
    if gap and (has_subject or bodies[0].children[0].has("TO")):
        filler = clause.all("WHNP")[0]
        clause.adopt(child for child in clause.children if child is not filler)
        gap.adopt([*gap.children, filler])
