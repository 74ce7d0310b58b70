"""How a clause is built: its main verbs, their auxiliaries, and the subject above them."""

from __future__ import annotations

from ...dependencies.stanford_heads import AUXILIARIES, GET, VERBS
from ...linked import ADVERBIAL, Node
from ..function_words import CONJUNCTIONS, MARKS, is_negation

CLAUSES = "S SQ SINV"
NOUN_PHRASES = "NP NML NX WHNP"
UNIVERSAL_VERBS = "VERB AUX"
#: What a tagger makes of a verb that it does not recognise.
_MISTAGGED = "NN NNS NNP JJ IN POS"


def is_clause(phrase: Node) -> bool:
    """Whether it is a clause with a verb or a verb phrase, and so does not merely join others."""
    return phrase.is_a(CLAUSES) and (phrase.has("VP") or bool(verbs(phrase)))


def verbs(phrase: Node) -> list[Node]:
    """Return the children that are verbs, auxiliaries or *to*."""
    if not phrase.is_a(f"VP {CLAUSES}"):
        return []
    found = phrase.all(f"{VERBS} MD TO {UNIVERSAL_VERBS}")
    found = [word for word in found if not word.sibling(1).is_a("HYPH")]
    if found or not phrase.is_a("VP"):
        return found
    if phrase.has("VP"):
        return [word for word in phrase.all(_MISTAGGED) if word.says(AUXILIARIES)]
    return phrase.all(_MISTAGGED)[:1]


def is_main(verb: Node) -> bool:
    """Whether it is a main verb, or an auxiliary whose verb is left out, as in *We did*."""
    if verb.is_a("TO"):
        return False
    if verb.is_a(UNIVERSAL_VERBS):
        return _is_main_by_tags(verb)
    phrases = [phrase for phrase in verb.parent.all("VP") if phrase.place > verb.place]
    if verb.says(GET):
        # The treebank also writes *got hurt* with a clause, whose subject is empty.
        clause = verb.sibling(1)
        if clause.is_a("S") and not any(noun.has_words for noun in clause.tagged("SBJ")):
            phrases += clause.all("VP")
        return not any(first_verb(phrase).is_a("VBN VBD") for phrase in phrases)
    is_followed = any(phrase.has_words or phrase.antecedent for phrase in phrases)
    return not (is_followed and (verb.is_a("MD") or verb.says(AUXILIARIES)))


def _is_main_by_tags(verb: Node) -> bool:
    """Verbs side by side form one, as 站 起来 do. An `AUX` is main if no other verb can be."""
    phrase = verb.parent
    if verb.is_a("VERB"):
        earlier = [other for other in phrase.all("VERB") if other.place < verb.place]
        between = phrase.children[earlier[-1].place : verb.place] if earlier else []
        return not earlier or any(node.is_a(f"{CONJUNCTIONS} {MARKS}") for node in between)
    copulas = [word for word in phrase.all("AUX") if not is_negation(word)]
    return verb in copulas[:1] and not (phrase.has("VERB") or phrase.has("VP"))


def first_verb(phrase: Node) -> Node:
    """Return the verb or *to* that decides whether it is finite, or else the phrase itself."""
    while not verbs(phrase) and phrase.has("VP"):
        phrase = phrase.all("VP")[0]
    return next(iter(verbs(phrase)), phrase)


def objects(phrase: Node) -> list[Node]:
    """Return the noun phrases among the children that have no other function."""
    return [noun for noun in phrase.all("NP") if not noun.serves(f"SBJ PRD LGS {ADVERBIAL}")]


def lineage(phrase: Node) -> list[Node]:
    """Return the phrase of a verb or a predicate, and those above it up to its clause."""
    found = {phrase: None}
    while not phrase.is_a(CLAUSES):
        phrase = phrase.home.parent
        if phrase in found or not phrase.is_a(f"VP UCP RRC {CLAUSES}"):
            break
        found[phrase] = None
    return list(found)


def subject(phrase: Node) -> Node | None:
    """Return the subject, which may be empty. A reduced relative's is the noun that it modifies."""
    levels = lineage(phrase)
    for level in levels:
        if found := level.tagged("SBJ"):
            return found[-1]
    return None if levels[-1].is_a(CLAUSES) else modified_noun(levels[-1])


def modified_noun(modifier: Node) -> Node | None:
    """Return what it modifies: *the cat*, for the clause in *the cat in the hall that purrs*."""
    place = modifier.home
    if not place.parent.is_a(NOUN_PHRASES):
        return None
    before = place.parent.children[: place.place]
    before = [child for child in before if child.has_words and not child.is_a(MARKS)]
    nouns = [child for child in before if child.is_a(NOUN_PHRASES) and not child.has("POS")]
    if nouns and nouns[0] is before[0] and not any(child.is_a(CONJUNCTIONS) for child in before):
        return nouns[0]
    # The noun phrase is flat or coordinated, so no node has just these words.
    while before and before[-1].is_a(f"PP SBAR VP PRN {CONJUNCTIONS}"):
        before.pop()
    return Node("NP").over(before[0].start, before[-1].end) if before else None
