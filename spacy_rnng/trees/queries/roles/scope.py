"""The nodes that bear on one verb, among them those that it shares with its conjuncts."""

from __future__ import annotations

from typing import NamedTuple

from ...dependencies.stanford_heads import BE
from ...linked import ADVERBIAL, Node
from ..function_words import CONJUNCTIONS, is_negation, is_not_only
from .clauses import CLAUSES, UNIVERSAL_VERBS, is_main, lineage, verbs


class Scope(NamedTuple):
    """What bears on a verb."""

    #: From the verb outwards.
    auxiliaries: list[Node]
    dependents: list[Node]
    negated: bool


def scope(verb: Node) -> Scope:
    """Return the verb's auxiliaries and dependents, and whether it is negated."""
    auxiliaries: list[Node] = []
    dependents: list[Node] = []
    negated = is_contrasted = False
    below, levels = verb, _levels(verb)
    for level in levels:
        place = below if below.parent is level else below.home
        conjuncts = _conjuncts(level, place)
        shared = _shared(level, conjuncts, place)
        if verb.is_a(UNIVERSAL_VERBS):
            helpers = [word for word in verbs(level) if word in shared and not is_main(word)]
            auxiliaries += [word for word in helpers if not is_negation(word)]
        elif below is not verb:
            before = [word for word in verbs(level) if word.place < place.place and word in shared]
            # In *is dry and sealed*, the copula is an auxiliary too.
            if any(is_main(word) and not word.is_a("MD") and not word.says(BE) for word in before):
                break
            auxiliaries += reversed(before)
        joints = [joint for joint in level.all(CONJUNCTIONS) if joint.place > conjuncts[0].place]
        # *Not* stops at *but*: *It was not lost but stolen*.
        is_contrasted |= any(joint.says("but") and joint.place < place.place for joint in joints)
        negated |= any(joint.says("nor") for joint in joints) and _has_neither(level, place)
        for node in shared:
            if is_not_only(node) or is_not_only(node.sibling(-1)):
                continue
            if is_negation(node):
                negated |= not is_contrasted or conjuncts[0].place < node.place < place.place
            elif node.children or not node.has_words or node.is_a("RB RBR RP"):
                dependents.append(node)
        below = level
    return Scope(auxiliaries, dependents, negated)


def _levels(verb: Node) -> list[Node]:
    """Its clause, and then those that only join clauses: *In May, [it rained] and [we left]*."""
    levels = lineage(verb.parent)
    top = levels[-1]
    if top.is_a("S") and top.sibling(-1) in verbs(top.parent) and not is_main(top.sibling(-1)):
        levels += [level for level in lineage(top.parent) if level not in levels]  # *got hurt*
        top = levels[-1]
    while top.is_a(CLAUSES) and not top.serves(f"SBJ PRD TPC {ADVERBIAL}"):
        top = top.parent
        if top in levels or not top.is_a(CLAUSES) or top.has("VP") or verbs(top):
            break
        if top.tagged("PRD"):
            break
        levels.append(top)
    return levels


def _conjuncts(level: Node, member: Node) -> list[Node]:
    if level.is_a("UCP"):
        return [child for child in level.children if child.children or child is member]
    if not member.children and member.has_words:
        return [word for word in verbs(level) if is_main(word)]
    alike = level.all(f"{CLAUSES} SBARQ FRAG" if member.is_a(CLAUSES) else member.label)
    return [child for child in alike if child is member or not child.serves(ADVERBIAL)] or [member]


def _shared(level: Node, conjuncts: list[Node], member: Node) -> list[Node]:
    """What stands outside all the conjuncts, or on the member's side of the joints."""
    children, first, last = level.children, conjuncts[0].place, conjuncts[-1].place
    start = end = member.place
    if earlier := [other for other in conjuncts if other.place < start]:
        start = _joint(earlier[-1], member)
    if later := [other for other in conjuncts if other.place > end]:
        end = _joint(member, later[0])
    beside = [node for node in children[start:end] if node is not member]
    # In a flat *bought pears and sold figs*, the figs are not bought.
    is_complete = later and any(node.is_a("NP") for node in beside)
    return [*children[:first], *beside, *([] if is_complete else children[last + 1 :])]


def _joint(left: Node, right: Node) -> int:
    """The place at which one conjunct's share of the children ends, and the next one's starts."""
    between = left.parent.children[left.place + 1 : right.place]
    conjunctions = [child for child in between if child.is_a(f"{CONJUNCTIONS} :")]
    commas = [child for child in between if child.is_a(", PUNCT")]
    return [*conjunctions, *commas, right][0].place


def _has_neither(level: Node, member: Node) -> bool:
    before = [*level.children[: member.place], level.sibling(-1)]
    return any(node.says("neither nor") for node in before)
