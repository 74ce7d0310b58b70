"""The subjects and traces that a tree lacks, where its structure leaves little doubt."""

from __future__ import annotations

from ...dependencies.stanford_heads import AUXILIARIES, BE, TIMES
from ...linked import ADVERBIAL, WH_PHRASES, Node
from .clauses import CLAUSES, first_verb, is_clause, is_main, modified_noun, objects, subject, verbs
from .gaps import add_gap, bind

_WH_KINDS = {"when": "TMP", "whenever": "TMP", "where": "LOC", "why": "PRP", "how": "MNR"}
#: A clause after one of these often has no gap for a noun phrase: *the day she left*.
_ADVERBIAL_NOUNS = f"{TIMES} moment minute way ways reason place fact idea"
#: Their subject is not that of the clause after them: *She said to wait*.
_NO_CONTROL = (
    "say says said help helps helped helping recommend recommends recommended suggest suggests "
    "suggested involve involves involved include includes included mean means require requires"
)
#: The clause after one of these has the subject of the one around it: *She won by waiting*.
_SAME_SUBJECT = "by after before without while when upon"
#: Nothing near one of these is the subject of its clause: *It takes a week to learn*.
_COSTS = "cost costs take takes took"
#: The clause after one of these has its subject, and not its object: *Ann promised Bo to go*.
PROMISES = "promise promises promised promising vow vows vowed swear swears swore"


def mend(root: Node) -> None:
    """Mark the subjects, and add and bind the gaps, that the tree under `root` lacks."""
    phrases = root.phrases()
    clauses = list(filter(is_clause, phrases))
    for clause in clauses:
        _raise_auxiliary(clause)
        if not any(level.tagged("SBJ") for level in (clause, *clause.all("VP"))):
            _mark_subject(clause)
    for phrase in phrases:
        if phrase.is_a("SBAR SBARQ") and phrase.has(CLAUSES):
            _bind_wh_phrase(phrase)
    for phrase in phrases:
        if phrase.is_a("VP"):
            _bind_complements(phrase)
    for clause in clauses:
        if gap := _open_subject(clause):
            gap.antecedent = _controller(clause)
        _bind_promise(clause)


def _bind_promise(clause: Node) -> None:
    """A parser takes *promised Bo to go* for the far commoner *told Bo* or *wanted Bo to go*."""
    above = clause.parent
    governors = verbs(above)[-1:] if above.is_a("VP") and first_verb(clause).is_a("TO") else []
    if not any(verb.says(PROMISES) and not _may_be_passive(verb) for verb in governors):
        return
    if clause is not above.all(CLAUSES)[0]:
        return  # *He promised to pay, to calm her.*
    clause.functions = ()
    for noun in clause.tagged("SBJ"):
        if noun.has_words and noun.place == 0:
            clause.over(noun.end, clause.end).adopt(clause.children[1:])
            above.adopt([*above.children[: clause.place], noun, *above.children[clause.place :]])
            noun.functions, noun = (), add_gap(clause, "NP", 0)
            noun.functions = ("SBJ",)
        if noun.kind != "*T*":
            noun.antecedent = subject(above)


def _raise_auxiliary(clause: Node) -> None:
    """An inverted auxiliary may have a phrase of its own: `(SINV (VP do) I (VP love it))`."""
    if clause.is_a("SINV SQ") and len(clause.all("VP")) > 1:
        first = clause.all("VP")[0]
        if len(first.children) == 1 and first.children[0].says(AUXILIARIES):
            clause.adopt(
                first.children[0] if child is first else child for child in clause.children
            )


def _mark_subject(clause: Node) -> None:
    verb = (verbs(clause) or clause.all("VP"))[0]
    nouns = [] if clause.serves("IMP") else objects(clause)
    if clause.is_a("S"):
        nouns = [noun for noun in reversed(nouns) if noun.place < verb.place]
    found = nouns[0] if nouns else add_gap(clause, "NP", 0)
    found.functions = ("SBJ",)
    clause.adopt(clause.children)


def _open_subject(clause: Node) -> Node | None:
    return next((noun for noun in clause.tagged("SBJ") if _is_open(noun)), None)


def _is_open(node: Node) -> bool:
    return not node.has_words and node.antecedent is None


def _bind_complements(phrase: Node) -> None:
    """The object of a passive, and the quotation around a parenthetical *she said*."""
    aside = phrase.parent if phrase.parent.is_a("PRN") else phrase.parent.parent
    for gap in filter(_is_open, phrase.children):
        if gap.is_a("NP") and gap.kind == "*" and not gap.serves("SBJ"):
            gap.antecedent = subject(phrase)
        elif gap.is_a("S") and aside.is_a("PRN"):
            gap.antecedent = aside.parent


def _bind_wh_phrase(clause: Node) -> None:
    body, noun = clause.all(CLAUSES)[0], modified_noun(clause)
    if noun and clause.children[0] is body:
        last = noun.children[-1] if noun.children else noun
        if not last.says(_ADVERBIAL_NOUNS):
            add_gap(clause, "WHNP", 0)
    elif clause.parent.is_a("ADJP") and clause.children[0] is body and first_verb(body).is_a("TO"):
        add_gap(clause, "WHNP", 0)  # *easy to read*
    moved = next(iter(clause.all(WH_PHRASES)), None)
    if moved is None or moved.home is not moved:
        return
    if moved.is_a("WHNP"):
        gap = _noun_gap(body)
    else:
        gap = add_gap(body, moved.label[2:], len(body.children))
        kind = _WH_KINDS.get(moved.children[0].word) if len(moved.children) == 1 else None
        gap.functions = ("PRD",) if moved.is_a("WHADJP") else (kind or "ADV",)
    if gap is not None:
        gap.kind = "*T*"
        bind(gap, moved)


def _noun_gap(clause: Node) -> Node | None:
    """Go down through the complements, to the first place that wants a noun phrase."""
    phrase = clause
    while True:
        if traces := [noun for noun in phrase.all("NP") if noun.kind == "*T*" and _is_open(noun)]:
            return traces[0]
        gap = _open_subject(phrase)
        if gap and first_verb(phrase).is_a("VBD VBP VBZ MD"):
            return gap
        for preposition in phrase.all("PP"):
            if preposition.children and preposition.children[-1].is_a("IN TO"):
                return add_gap(preposition, "NP", len(preposition.children))
        below = [
            child for child in phrase.all("VP S SBAR") if child.children and not child.functions
        ]
        if phrase.has("WHNP"):
            return next(filter(_is_open, phrase.all("WHNP")), None)
        if not below:
            break
        phrase = below[0]
    main = list(filter(is_main, verbs(phrase)))
    if not main or objects(phrase) or phrase.tagged("PRD") or _may_be_passive(main[-1]):
        return _open_subject(clause)
    return add_gap(phrase, "NP", main[-1].place + 1)


def _may_be_passive(verb: Node) -> bool:
    return verb.is_a("VBN") and any(auxiliary.says(BE) for auxiliary in verbs(verb.parent.parent))


def _controller(clause: Node) -> Node | None:
    """The phrase that an infinitive or a participle takes as its subject."""
    above = clause.parent
    if above is clause or clause.home is not clause or clause.serves("SBJ PRD IMP SEZ TTL TPC"):
        return None
    if not first_verb(clause).is_a("TO VBG VBN"):
        return None
    if above.is_a("PP SBAR") and above.children[0].says(_SAME_SUBJECT):
        return _actor(above.parent)
    if clause.serves(ADVERBIAL):
        return _actor(above)
    if above.is_a("ADJP") and above.serves("PRD"):
        found = subject(above)
    elif above.is_a("VP") and (governors := verbs(above)):
        nouns = [noun for noun in objects(above) if noun.place < clause.place]
        if governors[-1].says(_COSTS):
            return None
        if nouns and not governors[-1].says(PROMISES):
            return nouns[0]
        found = None if governors[-1].says(_NO_CONTROL) else subject(above)
    else:
        return None
    # In *It is hard to say*, *it* says nothing.
    is_dummy = found and above.tagged("PRD") + above.parent.tagged("PRD") and _is_it(found)
    return None if is_dummy else found


def _actor(phrase: Node) -> Node | None:
    """In *It was built to please*, the subject is not who means to please."""
    is_active = phrase.is_a(f"VP {CLAUSES}") and not any(map(_may_be_passive, verbs(phrase)))
    return subject(phrase) if is_active else None


def _is_it(noun: Node) -> bool:
    while noun.children:
        noun = noun.children[0]
    return noun.says("it")
