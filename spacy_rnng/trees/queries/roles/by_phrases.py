"""What follows *by*: the agent of a passive, or else a time, an amount or a means.

*Signed by Friday* and *signed by Ann* have the same shape. The function tags decide, but a parser
often takes the first for the second, so the plain cases are recognised by their words.
"""

from __future__ import annotations

import re

from ...linked import Node
from ..function_words import CONJUNCTIONS, MARKS, words_of
from .clauses import verbs

#: After *by*, these are times whatever modifies them.
_DATES = (
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december today tonight tomorrow yesterday now "
    "then noon midday midnight dawn dusk sunrise sunset nightfall daybreak lunchtime bedtime "
    "christmas easter thanksgiving deadline a.m. p.m. am pm o'clock eod"
)
#: These are times unless something describes them, as in *ruined by a wet summer*.
_PERIODS = (
    "time morning afternoon evening night day week weekend month quarter year decade century "
    "spring summer fall autumn winter date age"
)
_PARTS = "end start beginning middle close"
_POINTERS = "the this that next last early late mid following same new labor memorial election"
_UNITS = (
    "% percent cent point points half third thirds quarter fold times "
    "second seconds minute minutes hour hours day days week weeks month months year years "
    "dollars cents euros pounds degrees inches feet miles metres meters kilometres kilometers votes"
)
_QUANTITIES = f"{_UNITS} a an few several further percentage basis"
#: These are means if they stand bare: *sent by train*, but *hit by a train*.
_MEANS = (
    "hand mail email e-mail post airmail courier fax phone telephone text check cheque card cash "
    "transfer debit wire car bus train rail plane air sea ship boat ferry truck taxi foot default "
    "accident chance mistake design force heart name appointment invitation ballot ambulance bike"
)
#: A bare noun after one of these is a criterion: *sorted by date*.
_SORTING = "sorted grouped ordered ranked organized organised classified categorized mixed indexed"
#: After one of these, *the* and a measure give a rate: *sold by the kilo*.
_CHARGING = "sold bought paid priced charged billed rented hired measured"
_MEASURES = (
    "second minute hour day night week month year kilo kilogram gram pound ounce ton tonne litre "
    "liter gallon pint metre meter foot yard mile dozen hundred thousand piece slice glass word"
)
#: Anything can be their agent, a time or an amount too: *followed by two days*.
_ANY_AGENT = "followed preceded replaced caused"
_YEAR_OR_HOUR = re.compile(r"(1[5-9]|2[01])\d\ds?|\d\d?(:\d\d|(:\d\d)?[ap]\.?m\.?)")


def is_agent(node: Node) -> bool:
    """Whether the dependent of a passive verb names who acts. It may be a trace."""
    whole = node if node.has_words else node.antecedent or node
    phrase = first_conjunct(whole)
    if whole.serves("TMP EXT") or kind_after_by(phrase):
        return False
    is_by_whom = phrase.is_a("WHPP") and [word.word for word in words_of(phrase)] == ["by", "whom"]
    if node.serves("LGS") or phrase.tagged("LGS") or is_by_whom:
        return True
    return _object_of_by(phrase) is not None and not whole.functions


def first_conjunct(phrase: Node) -> Node:
    """Return the first half of *by Ann and by Bo*, and any other phrase itself."""
    is_coordinated = phrase.is_a("PP") and phrase.has("PP") and phrase.has(CONJUNCTIONS)
    return phrase.all("PP")[0] if is_coordinated else phrase


def kind_after_by(phrase: Node) -> str | None:
    """Return `TMP`, `EXT` or `MNR` if the words after *by* show which modifier the phrase is."""
    noun = _object_of_by(phrase)
    governors = verbs(phrase.parent)
    if noun is None or any(verb.says(_ANY_AGENT) for verb in governors):
        return None
    head, rest = _split(noun)
    if not head:
        return None
    is_bare = not rest and not any(word.is_a("DT PRP$ POS DET") for word in head)
    if is_bare and head[-1].is_a("NN") and any(verb.says(_SORTING) for verb in governors):
        return "MNR"
    is_measure = len(head) == 2 and not rest and head[0].says("the") and head[1].says(_MEASURES)
    if is_measure and any(verb.says(_CHARGING) for verb in governors):
        return "MNR"
    if _is_time(head) or (head[-1].says(_PARTS) and (not rest or _is_time(rest[1:]))):
        return "TMP"
    if is_bare and head[-1].says(_MEANS) and not head[-1].is_a("NNP"):
        return "MNR"
    return "EXT" if _is_amount(head, rest) else None


def _is_amount(head: list[Node], rest: list[Node]) -> bool:
    if head[-1].says("margin") or (head[-1].says("factor") and rest and rest[-1].is_a("CD NUM")):
        return True
    if rest and rest[0].says("of"):
        return False  # *By 5% of the voters* is an agent.
    is_number = head[-1].is_a("CD NUM") and not head[-1].says("one")
    quantities = (word.is_a("CD $ RB IN TO JJR JJS NUM") or word.says(_QUANTITIES) for word in head)
    return (is_number or (len(head) > 1 and head[-1].says(_UNITS))) and all(quantities)


def _object_of_by(phrase: Node) -> Node | None:
    is_by = phrase.is_a("PP") and phrase.has("NP") and phrase.children[0].says("by")
    return phrase.all("NP")[0] if is_by else None


def _split(noun: Node) -> tuple[list[Node], list[Node]]:
    """Return the words up to the phrase's head, and those of the modifiers after it."""
    base = noun
    while base.children and base.children[0].is_a("NP") and not base.children[0].has("POS"):
        base = base.children[0]
    words = [word for word in words_of(noun) if not word.is_a(MARKS)]
    return [w for w in words if w.end <= base.end], [w for w in words if w.end > base.end]


def _is_time(words: list[Node]) -> bool:
    """*May 5* and *next Friday* are times. *Theresa May* and *USA Today* are not."""

    def names_time(word: Node) -> bool:
        return word.says(f"{_DATES} {_PERIODS}") or bool(_YEAR_OR_HOUR.fullmatch(word.word))

    def fits(word: Node) -> bool:
        is_number = word.is_a("CD NUM") or word.word[0].isdigit()
        return names_time(word) or is_number or word.says(f"{_POINTERS} {_PARTS} 's")

    # *By one day* is an amount.
    is_count = len(words) == 2 and words[0].is_a("CD NUM") and words[1].says(_UNITS)
    return any(map(names_time, words)) and all(map(fits, words)) and not is_count
