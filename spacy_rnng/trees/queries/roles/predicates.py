"""Each main verb of a tree, with the roles of the phrases around it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from ...dependencies.stanford_heads import BE, GET, LINKING_VERBS
from ...linked import ADVERBIAL, Node
from ...tree import Phrase, Tree
from ..function_words import MARKS, words_of
from .by_phrases import first_conjunct, is_agent, kind_after_by
from .clauses import CLAUSES, UNIVERSAL_VERBS, is_main, subject, verbs
from .gaps import filler, link_with_gaps
from .mending import mend
from .scope import scope
from .universal import are_universal, mend_universal

#: The kinds of modifier. `ADV` also takes those that have no function tag.
KINDS = tuple(ADVERBIAL.split())
_COMPLEMENTS = f"{CLAUSES} SBAR SBARQ ADJP UCP FRAG VP"


@dataclass
class Roles:
    """A main verb and the phrases around it. Words are given by their numbers."""

    verb: int
    auxiliaries: list[int]
    negated: bool | None
    passive: bool | None = False
    particle: int | None = None
    subject: Phrase | None = None
    agent: Phrase | None = None
    objects: list[Phrase] = field(default_factory=list)
    complements: list[Phrase] = field(default_factory=list)
    modifiers: dict[str, list[Phrase]] = field(default_factory=dict)


def find_roles(tree: Tree) -> list[Roles]:
    """Return the roles of each main verb in order. The tree has the Penn Treebank's labels."""
    root = link_with_gaps(tree)
    (mend_universal if are_universal([tree]) else mend)(root)
    found = (verb for phrase in root.phrases() for verb in verbs(phrase) if is_main(verb))
    return [_roles(verb) for verb in sorted(found, key=lambda verb: verb.number)]


def _roles(verb: Node) -> Roles:
    auxiliaries, dependents, negated = scope(verb)
    roles = Roles(verb.number, sorted(word.number for word in auxiliaries), negated)
    if verb.is_a(UNIVERSAL_VERBS):
        # Many languages mark both on the verb, where a tree does not show them.
        roles.passive = any(node.serves("LGS") for node in dependents) or None
        roles.negated = negated or None
    else:
        roles.passive = _is_passive(verb, auxiliaries, dependents)
    roles.subject = _phrase(filler(subject(verb.parent)), verb)
    for node in sorted(dependents, key=lambda node: node.start):
        if node.serves("SBJ") or node.home is not node:
            continue
        if node.is_a("PRT RP") and node.has_words and not node.serves("PRD"):
            roles.particle = node.start
        elif roles.passive and roles.agent is None and is_agent(node):
            roles.agent = _phrase(_agent(filler(node) or node), verb)
        elif not (roles.passive and node.is_a("NP") and node.kind == "*"):
            _add(roles, node, verb)
    return roles


def _agent(phrase: Node) -> Node | None:
    """Return the agent without its preposition."""
    first = first_conjunct(phrase)
    nouns = first.all("NP WHNP S SBAR UCP") if first.is_a("PP WHPP") else []
    if nouns and first is not phrase:
        return Node("NP").over(nouns[-1].start, phrase.end)
    return filler(nouns[-1] if nouns else phrase)


def _add(roles: Roles, node: Node, verb: Node) -> None:
    found = filler(_stranded_gap(node) or node)
    if found is None:
        return
    # A phrase that has moved may have the tags that its trace lacks.
    tagged = node if node.functions or node.kind == "*" else node.antecedent or node
    kind = kind_after_by(found) or next((tag for tag in tagged.functions if tag in KINDS), None)
    is_inside = node.parent.is_a("VP") or node.parent is verb.parent
    if node.is_a(_COMPLEMENTS) and found.start <= verb.number < found.end:
        roles.complements += _around(found, verb)
        return
    phrase = _phrase(found, verb)
    # A parser may bind two traces of one verb to the same phrase.
    taken = chain(roles.objects, roles.complements, *roles.modifiers.values())
    if phrase is None or phrase in taken:
        return
    if tagged.serves("PRD"):
        roles.complements.append(phrase)
    elif tagged.serves("OBJ") or (tagged.serves("DTV") and verb.is_a(UNIVERSAL_VERBS)):
        (roles.complements if node.is_a(_COMPLEMENTS) else roles.objects).append(phrase)
    elif kind:
        roles.modifiers.setdefault(kind, []).append(phrase)
    elif node.is_a("S") and found.tagged("PRD") and not found.has("VP") and is_inside:
        # A clause without a verb: *made [it their capital]*.
        nouns = [noun for noun in found.tagged("SBJ") if noun.has_words or noun.kind == "*T*"]
        roles.objects += filter(None, (_phrase(filler(noun), verb) for noun in nouns))
        roles.complements += filter(None, (_phrase(filler(n), verb) for n in found.tagged("PRD")))
    elif node.is_a("NP") and is_inside:
        (roles.complements if verb.says(f"{BE} {LINKING_VERBS}") else roles.objects).append(phrase)
    elif (
        tagged.serves("CLR DTV PUT SEZ")
        or (node.is_a(_COMPLEMENTS) and is_inside)
        or _is_quoted(node)
    ):
        roles.complements.append(phrase)
    elif node.is_a("PP ADVP RB RBR SBAR S"):
        roles.modifiers.setdefault("ADV", []).append(phrase)


def _is_quoted(node: Node) -> bool:
    if node.is_a("INTJ"):
        return node.sibling(-1).is_a("``")
    return node.is_a(f"{CLAUSES} SBARQ") and (node.serves("TPC") or node.parent.is_a("SINV"))


def _phrase(node: Node | None, verb: Node) -> Phrase | None:
    """Only a wrong trace leads to a phrase around the verb itself."""
    if node is None or node.start <= verb.number < node.end:
        return None
    return Phrase(node.label, node.start, node.end)


def _around(quotation: Node, verb: Node) -> Iterator[Phrase]:
    """The two parts of *It rained, she said, all day*."""
    aside = verb
    while aside.parent is not aside and not aside.is_a(f"PRN {CLAUSES}"):
        aside = aside.parent
    numbers = [word.number for word in words_of(quotation) if not word.is_a(MARKS)]
    for part in ([n for n in numbers if n < aside.start], [n for n in numbers if n >= aside.end]):
        if part:
            yield Phrase(quotation.label, min(part), max(part) + 1)


def _stranded_gap(node: Node) -> Node | None:
    """The missing object in *the tools that we rely on*."""
    gaps = node.all("NP") if node.is_a("PP") else []
    return next((gap for gap in gaps if gap.kind in ("*T*", "*RNR*") and filler(gap)), None)


def _is_passive(verb: Node, auxiliaries: list[Node], dependents: list[Node]) -> bool:
    if not verb.is_a("VBN VBD JJ") or verb.says(BE):
        return False
    nearest = auxiliaries[0] if auxiliaries else None
    if nearest and not nearest.says("'s s"):
        return nearest.says(f"{BE} {GET}")
    # Without an auxiliary, or after a *'s* that may be *has*, the rest must tell.
    nouns = [node for node in dependents if node.is_a("NP") and node.parent.is_a("VP")]
    has_agent = any(node.tagged("LGS") for node in dependents)
    if has_agent or any(noun.kind == "*" for noun in nouns):
        return True
    if nearest:
        return any(map(is_agent, dependents))
    return verb.is_a("VBN") and all(noun.serves(ADVERBIAL) for noun in nouns)
