"""How a clause is built: its main verbs, their auxiliaries, and the subject above them."""

from __future__ import annotations

from ...dependencies.nodes import ADVERBIAL, PUNCTUATION, Node
from ...dependencies.stanford_heads import AUXILIARIES, GET, VERBS

CLAUSES = "S SQ SINV"
NOUN_PHRASES = "NP NML NX WHNP"
#: What a tagger makes of a verb that it does not recognise.
_MISTAGGED = "NN NNS NNP JJ IN POS"


def verbs(phrase: Node) -> list[Node]:
    """The children that are verbs, auxiliaries or *to*."""
    if not phrase.is_a(f"VP {CLAUSES}"):
        return []
    found = [word for word in phrase.all(f"{VERBS} MD TO") if not word.sibling(1).is_a("HYPH")]
    if found or not phrase.is_a("VP"):
        return found
    if phrase.has("VP"):
        return [word for word in phrase.all(_MISTAGGED) if word.says(AUXILIARIES)]
    return phrase.all(_MISTAGGED)[:1]


def is_main(verb: Node) -> bool:
    """An auxiliary counts where its verb is left out, as in *We did*."""
    if verb.is_a("TO"):
        return False
    phrases = [own for own in verb.parent.all("VP") if own.place > verb.place]
    if verb.says(GET):
        # The treebank also writes *got hurt* with a clause, whose subject is empty.
        clause = verb.sibling(1)
        if clause.is_a("S") and not any(own.has_words for own in clause.tagged("SBJ")):
            phrases += clause.all("VP")
        return not any(first_verb(own).is_a("VBN VBD") for own in phrases)
    is_followed = any(own.has_words or own.antecedent for own in phrases)
    return not (is_followed and (verb.is_a("MD") or verb.says(AUXILIARIES)))


def first_verb(phrase: Node) -> Node:
    """The verb or *to* that decides whether it is finite. A phrase without one gives itself."""
    while not verbs(phrase) and phrase.has("VP"):
        phrase = phrase.all("VP")[0]
    return next(iter(verbs(phrase)), phrase)


def objects(phrase: Node) -> list[Node]:
    return [own for own in phrase.all("NP") if not own.serves(f"SBJ PRD LGS {ADVERBIAL}")]


def lineage(phrase: Node) -> list[Node]:
    """The phrase of a verb or a predicate, and those above it up to its clause."""
    found = {phrase: None}
    while not phrase.is_a(CLAUSES):
        phrase = phrase.home.parent
        if phrase in found or not phrase.is_a(f"VP UCP RRC {CLAUSES}"):
            break
        found[phrase] = None
    return list(found)


def subject(phrase: Node) -> Node | None:
    """It may be empty. That of a reduced relative is the noun phrase that it modifies."""
    levels = lineage(phrase)
    for level in levels:
        if found := level.tagged("SBJ"):
            return found[-1]
    return None if levels[-1].is_a(CLAUSES) else modified_noun(levels[-1])


def modified_noun(modifier: Node) -> Node | None:
    """*The cat*, for the clause in *the cat in the hall that purrs*."""
    place = modifier.home
    if not place.parent.is_a(NOUN_PHRASES):
        return None
    before = place.parent.children[: place.place]
    before = [own for own in before if own.has_words and not own.is_a(PUNCTUATION)]
    nouns = [own for own in before if own.is_a(NOUN_PHRASES) and not own.has("POS")]
    if nouns and nouns[0] is before[0] and not any(own.is_a("CC CONJP") for own in before):
        return nouns[0]
    # The noun phrase is flat or coordinated, so no node has just these words.
    while before and before[-1].is_a("PP SBAR VP PRN CC"):
        before.pop()
    return Node("NP").over(before[0].start, before[-1].end) if before else None
