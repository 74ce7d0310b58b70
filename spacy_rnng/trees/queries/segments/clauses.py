"""The cuts that part a sentence's clauses."""

from __future__ import annotations

from collections.abc import Iterator

from ...linked import ADVERBIAL, Node
from ..roles.clauses import CLAUSES, first_verb, is_clause
from .gaps import Gaps

_WRAPPERS = "SBAR SBARQ"


def clause_cuts(gaps: Gaps) -> list[int]:
    """Return the gaps at the edges of the clauses that can be read alone, in order."""
    cuts = set()
    for gap in (edge for phrase in gaps.root.phrases() for edge in _edges(phrase)):
        while gaps.leans_back(gap):
            gap += 1
        while gaps.bonds[gap]:
            gap -= 1
        cuts.add(gap)
    return sorted(cuts - {0, len(gaps.words)})


def _edges(phrase: Node) -> Iterator[int]:
    if not phrase.is_a(CLAUSES):
        return
    whole = phrase
    while whole.parent.is_a(_WRAPPERS) and whole is whole.parent.all(f"{CLAUSES} {_WRAPPERS}")[0]:
        whole = whole.parent
    above = whole.parent
    if above is whole or not (is_clause(phrase) or phrase.has(CLAUSES)):
        return
    joins_clauses = above.is_a(f"{CLAUSES} {_WRAPPERS} UCP") and not is_clause(above)
    if joins_clauses and not whole.serves(ADVERBIAL):
        # What stands between two conjuncts, such as *and then*, goes with the second.
        if whole.precedes(f"{CLAUSES} {_WRAPPERS}") and not whole.serves("SBJ"):
            yield whole.end
    elif whole.end - whole.start > 1 and _stands_apart(phrase, whole):
        yield from (whole.start, whole.end)


def _stands_apart(clause: Node, whole: Node) -> bool:
    """Whether it is finite or adverbial. `whole` is the clause with its conjunction, if any."""
    while not is_clause(clause) and clause.has(CLAUSES):
        clause = clause.all(CLAUSES)[0]
    verb = first_verb(clause)
    is_beside_subject = whole.parent.is_a(f"{CLAUSES} PRN") and not whole.serves("SBJ PRD")
    if verb.is_a("VBD VBP VBZ MD") or whole.serves(ADVERBIAL) or is_beside_subject:
        return True
    if verb.is_a("TO VBG VBN"):
        return False
    # The tags of Universal Dependencies do not say which verbs are finite.
    has_subject = verb.is_a("VERB AUX") and bool(clause.tagged("SBJ"))
    if whole.parent.is_a("NP"):
        return whole.follows("NP")  # A clause before its noun stays with it, as in Japanese.
    return whole.is_a(_WRAPPERS) or has_subject
