"""The relations of basic Stanford dependencies (de Marneffe and Manning 2008), as one table.

A child that is not its phrase's head takes the relation of the first rule that it fits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..linked import ADVERBIAL, PUNCTUATION, Node
from .stanford_heads import (
    ADJECTIVES,
    BE,
    CONJUNCTIONS,
    GET,
    LINKING_VERBS,
    NOUNS,
    VERBS,
    is_auxiliary,
    is_time,
)

ANY = ""
CLAUSES = "S SQ SINV SBARQ"
NOMINALS = "NP NML NX NAC WHNP"
ADVERBS = "RB RBR RBS WRB ADVP WHADVP"
_SUBORDINATORS = (
    "because although though while whilst since as if unless until till when whenever where "
    "wherever after before once so whereas than lest like"
)


class Rule(NamedTuple):
    relation: str
    parents: str
    children: str
    test: Callable[[Node], bool] | None = None


def _before_head(node: Node) -> bool:
    return node.place < node.parent.head.place


def _after_head(node: Node) -> bool:
    return not _before_head(node)


def _is_conjunct(node: Node) -> bool:
    """It follows the head, and a conjunction or a comma that leads to one."""
    if _before_head(node) or node.is_a("PRN"):
        return False
    head, previous = node.parent.head, node.sibling(-1)
    while previous.is_a("ADVP RB PRN INTJ `` -LRB-") and previous is not head:
        previous = previous.sibling(-1)
    if previous.is_a(",") and previous.sibling(-1).is_a(CONJUNCTIONS):
        previous = previous.sibling(-1)
    if previous.is_a(CONJUNCTIONS):
        return not node.is_a("ADVP RB INTJ") or head.is_a(ADVERBS) or node.parent.is_a("UCP")
    is_listed = previous.is_a(", :") and node.precedes(CONJUNCTIONS)
    is_alike = node.label[:2] == head.label[:2] or node.parent.is_a("UCP")
    return is_alike and (is_listed or (head.precedes(CONJUNCTIONS) and node.follows(CONJUNCTIONS)))


def _is_passive(phrase: Node) -> bool:
    """Whether a form of *be* or *get* stands over a participle on the way to the head word."""
    while phrase.children:
        if any(map(_is_passive_auxiliary, phrase.all(VERBS))):
            return True
        phrase = phrase.head
    return False


def _is_passive_auxiliary(node: Node) -> bool:
    head = node.parent.head
    while head.head.is_a("VP") and not any(map(is_auxiliary, head.children)):
        head = head.head
    return node.says(f"{BE} {GET}") and head.is_a("VP") and head.head.is_a("VBN VBD")


def _is_subject(node: Node) -> bool:
    parent = node.parent
    if parent.tagged("SBJ") or node.serves(ADVERBIAL):
        return node.serves("SBJ")
    if parent.is_a("S"):
        rivals = (other for other in reversed(parent.all("NP")) if _before_head(other))
        is_last = next((other for other in rivals if not is_time(other)), node).place <= node.place
        is_adverbial = is_time(node) and node.follows("NP")
        return _before_head(node) and is_last and not is_adverbial and not parent.head.is_a("S")
    if parent.is_a("SQ SINV"):
        return node is next((other for other in parent.all("NP") if not is_time(other)), node)
    return False


def _lacks_subject(clause: Node) -> bool:
    while clause.head.is_a("S"):
        clause = clause.head
    return not any(_before_head(node) for node in clause.all("NP"))


def _fills_subject(node: Node) -> bool:
    """A wh-phrase before a finite clause without a subject."""
    clause = node.parent.head
    return clause.is_a(CLAUSES) and _lacks_subject(clause) and not _is_infinitive(clause)


def _is_clausal_subject(node: Node) -> bool:
    if node.functions:
        return node.serves("SBJ")
    is_next = node.sibling(1).is_a("VP ADVP")
    return is_next and node.parent.head.is_a("VP") and _lacks_subject(node.parent)


def _is_passive_subject(node: Node) -> bool:
    is_subject = _fills_subject(node) if node.is_a("WHNP") else _is_subject(node)
    return is_subject and _is_passive(node.parent)


def _first_verb(clause: Node) -> Node:
    while clause.children and not clause.has(f"{VERBS} TO MD"):
        clause = clause.head
    return next(iter(clause.all(f"{VERBS} TO MD")), clause)


def _is_infinitive(clause: Node) -> bool:
    return _first_verb(clause).is_a("TO")


def _is_participial(clause: Node) -> bool:
    return _first_verb(clause).is_a("VBG VBN") and _lacks_subject(clause)


def _is_open(clause: Node) -> bool:
    """A complement whose subject is another phrase's: *wants to go*, *made it red*."""
    if clause.head.is_a("ADJP NP"):
        return True
    return _is_infinitive(clause) or (_first_verb(clause).is_a("VBG") and _lacks_subject(clause))


def _opener(clause: Node) -> Node:
    while clause.children[0].is_a("SBAR"):
        clause = clause.children[0]
    return next((n for n in clause.children if not n.is_a("RB ADVP")), clause.children[0])


def _is_adverbial(clause: Node) -> bool:
    opener = _opener(clause)
    if opener.is_a("IN WHADVP RB") and opener.says(_SUBORDINATORS):
        return True
    is_set_off = clause.sibling(-1).is_a(",") or clause.follows("NP S SBAR")
    return is_set_off and opener.is_a("IN") and not opener.says("that whether")


def _is_relative(clause: Node) -> bool:
    return _opener(clause).is_a("WHNP WHPP WHADVP S") and not _is_infinitive(clause)


def _is_set_off(node: Node) -> bool:
    return node.sibling(-1).is_a(", : -LRB-")


def _is_object(node: Node) -> bool:
    return node.parent.head.is_a(f"{VERBS} MD") and _after_head(node) and not _is_set_off(node)


def _is_indirect(node: Node) -> bool:
    other = node.sibling(1)
    is_object = other.is_a("NP") and not is_time(other) and not other.serves(f"PRD {ADVERBIAL}")
    return _is_object(node) and is_object


def _is_agent(node: Node) -> bool:
    return node.serves("LGS") or bool(node.tagged("LGS"))


def _is_first_of_pair(node: Node) -> bool:
    """*Both*, *either*, *neither* or *not only*, before the first conjunct."""
    is_word = node.is_a("CONJP") or node.says("both either neither")
    return is_word and _before_head(node) and node.precedes(CONJUNCTIONS)


def _is_fixed(node: Node) -> bool:
    """The lesser word of *because of*, *rather than* and their kin."""
    pair = sorted([node, node.parent.head], key=lambda member: member.place)
    return " ".join(member.word for member in pair) in {
        *("because of", "instead of", "such as", "due to", "rather than", "well as"),
        *("more than", "less than", "up to", "all but"),
    }


RULES = [
    Rule("punct", ANY, PUNCTUATION),
    Rule("preconj", ANY, "CC CONJP DT PDT RB", _is_first_of_pair),
    Rule("cc", ANY, CONJUNCTIONS),
    Rule("conj", ANY, ANY, _is_conjunct),
    Rule("discourse", ANY, "INTJ UH"),
    Rule("possessive", NOMINALS, "POS"),
    Rule("mwe", "PP CONJP ADVP XS", "IN RB JJ JJR RBR TO", _is_fixed),
    Rule("neg", ANY, "RB ADVP", lambda n: n.says("not n't nt never")),
    Rule("neg", NOMINALS, "DT", lambda n: n.says("no")),
    # Verbs that are not heads.
    Rule("auxpass", "VP SQ SINV", VERBS, _is_passive_auxiliary),
    Rule("cop", "VP SQ SINV", VERBS, lambda n: n.says(BE) and not n.parent.head.is_a("VP")),
    Rule("cop", "SBARQ", VERBS),
    Rule("aux", "VP SQ SINV", f"{VERBS} MD TO", lambda n: n.parent.head.is_a("VP")),
    # What only function tags can tell.
    Rule("agent", ANY, "PP", _is_agent),
    Rule("tmod", f"VP {CLAUSES} {NOMINALS} ADJP RRC", "NP", lambda n: n.serves("TMP")),
    Rule("npadvmod", f"VP {CLAUSES}", "NP", lambda n: n.serves("ADV DIR EXT LOC MNR")),
    Rule("dep", ANY, "NP", lambda n: n.serves("VOC")),
    Rule("xcomp", "VP", "NP", lambda n: n.serves("PRD") and not n.parent.says(BE)),
    Rule("advcl", f"VP {CLAUSES}", "SBAR", lambda n: n.serves(ADVERBIAL)),
    Rule("advcl", f"VP {CLAUSES}", "S", lambda n: n.serves("PRP")),
    Rule("vmod", "VP", "S", lambda n: n.serves("ADV MNR") and _is_participial(n)),
    # Subjects.
    Rule("expl", CLAUSES, "NP", lambda n: n.has("EX")),
    Rule("nsubjpass", f"{CLAUSES} SBAR", "NP WHNP", _is_passive_subject),
    Rule("nsubj", CLAUSES, "NP", _is_subject),
    Rule("nsubj", "SBAR SBARQ", "WHNP", _fills_subject),
    Rule("nsubj", "SBARQ", "NP", lambda n: n.sibling(-1).is_a(VERBS)),
    Rule("nsubj", "VP", "NP", lambda n: n.parent.head.says(BE) and not is_time(n)),
    Rule("csubjpass", "S", "S SBAR", lambda n: _is_clausal_subject(n) and _is_passive(n.parent)),
    Rule("csubj", "S", "S SBAR", _is_clausal_subject),
    # Noun phrases elsewhere.
    Rule("pobj", "PP WHPP", "NP WHNP", _after_head),
    Rule("pobj", "PP", "ADJP", _after_head),
    Rule("prep", "PP", "PP", lambda n: n.parent.head.is_a("PP")),
    Rule("npadvmod", "ADJP ADVP PP", f"NP {NOUNS}", _before_head),
    Rule("tmod", f"VP {CLAUSES} ADJP RRC", "NP", is_time),
    Rule("iobj", "VP", "NP", _is_indirect),
    Rule("xcomp", "VP", "NP", lambda n: n.parent.says(LINKING_VERBS)),
    Rule("dobj", "VP", "NP WHNP", _is_object),
    Rule("dobj", "SBAR SBARQ", "WHNP"),
    Rule("poss", NOMINALS, "PRP$ WP$"),
    Rule("poss", NOMINALS, "NP WHNP NML", lambda n: n.has("POS")),
    Rule("appos", NOMINALS, "NP", lambda n: _after_head(n) and n.sibling(-1).is_a(", -LRB-")),
    Rule("appos", NOMINALS, "PRN", lambda n: n.head.is_a("NP")),
    Rule("nn", NOMINALS, f"{NOUNS} NML NP NAC FW AFX", _before_head),
    # Within noun phrases.
    Rule("predet", NOMINALS, "PDT DT", lambda n: n.sibling(1).is_a("DT PRP$")),
    Rule("det", f"{NOMINALS} ADJP", "DT WDT WP"),
    Rule("num", NOMINALS, "CD QP"),
    Rule("num", "QP", "CD QP", lambda n: n.parent.head.is_a("$")),
    Rule("number", "QP ADJP", "CD"),
    Rule("quantmod", "QP", "IN RB DT JJ JJR RBR PDT TO XS"),
    Rule("amod", NOMINALS, f"{ADJECTIVES} ADJP WHADJP VBN VBG VBD"),
    Rule("amod", "ADJP", "JJ", _before_head),
    Rule("rcmod", NOMINALS, "RRC"),
    Rule("rcmod", NOMINALS, "SBAR", _is_relative),
    Rule("vmod", NOMINALS, "VP"),
    Rule("vmod", NOMINALS, "S SBAR", lambda n: _is_infinitive(n) or _is_participial(n)),
    # Prepositions, particles and adverbs.
    Rule("pcomp", "PP WHPP", "S SBAR VP PP ADVP", _after_head),
    Rule("prep", ANY, "PP WHPP"),
    Rule("prt", "VP", "PRT RP"),
    Rule("mark", "SBAR", "IN DT"),
    Rule("advmod", ANY, f"{ADVERBS} WHADJP"),
    Rule("acomp", "VP", "ADJP"),
    # Clauses.
    Rule("advcl", CLAUSES, "SBAR", lambda n: _before_head(n) or _is_adverbial(n)),
    Rule("advcl", "VP ADVP", "SBAR", _is_adverbial),
    Rule("advcl", CLAUSES, "S", lambda n: _is_infinitive(n) and _before_head(n)),
    Rule("vmod", CLAUSES, "S VP", _is_participial),
    Rule("vmod", "VP", "S VP", lambda n: _is_participial(n) and _is_set_off(n)),
    Rule("vmod", "VP", "S", lambda n: _is_infinitive(n) and n.follows("NP")),
    Rule("xcomp", "VP ADJP", "S", _is_open),
    Rule("xcomp", "VP", "VP", lambda n: n.parent.head.is_a(VERBS)),
    Rule("parataxis", f"VP {CLAUSES}", "PRN", lambda n: n.head.is_a("S SINV")),
    Rule("parataxis", f"VP {CLAUSES}", CLAUSES, lambda n: n.parent.head.is_a(CLAUSES)),
    Rule("ccomp", f"VP ADJP {CLAUSES}", f"SBAR {CLAUSES}"),
    Rule("ccomp", NOMINALS, "SBAR", lambda n: n.parent.head.is_a(NOUNS)),
]


def stanford_relation(node: Node) -> str:
    """Return the node's relation to its parent's head, by the first rule that fits."""
    for relation, parents, children, test in RULES:
        fits = (not children or node.is_a(children)) and (not parents or node.parent.is_a(parents))
        if fits and (test is None or test(node)):
            return relation
    return "dep"
