"""The conjuncts of a coordination."""

from __future__ import annotations

from itertools import dropwhile, groupby, takewhile
from typing import NamedTuple

from ..linked import ADVERBIAL, Node
from .function_words import CONJUNCTIONS, is_negation, said

_COMMAS = ", : PUNCT"
_LIST_MARKS = ", ; ， ； 、 ،"
_CLAUSES = "S SQ SINV SBARQ FRAG"
NAMES = "NNP NNPS PROPN"
_ADVERBS = "RB ADV PART ADVP PRN"
#: Labels that are coordinated with each other as if they were one.
_ALIKE = (
    _CLAUSES,
    NAMES,
    "NN NNS NOUN NML NX",
    "JJ JJR JJS ADJ ADJP",
    "VB VBP VBZ VBD VBN VBG VERB",
)
_EXCLUDING = ("rather than", "instead of", "but not", "and not", "not")
NEITHER = "neither nor weder noch ni né nem ни varken"
_BUT = "but sondern sino maar utan"


class Conjunct(NamedTuple):
    """One child of a phrase, or several of a flat phrase."""

    nodes: list[Node]
    #: What stands between the conjunction and it: the *then* of *sat and then slept*.
    adverbs: list[Node]
    is_negated: bool = False


class _Run(NamedTuple):
    """Some children, and the commas and conjunctions before them."""

    joint: list[Node]
    nodes: list[Node]


def conjuncts(phrase: Node) -> list[Conjunct]:
    """Return what the phrase coordinates, without the words that the conjuncts share."""
    runs = _runs(phrase)
    last = max((n for n, run in enumerate(runs) if n and _is_joined(run)), default=0)
    if not last:
        return []
    runs = runs[: last + 1]
    parts = _parallel_parts(runs)
    if not parts and not phrase.is_a(f"{_CLAUSES} SBAR"):
        parts = [_without_negation(run.nodes) for run in runs]
        if phrase.is_a("VP") and parts[-1][0].children:  # *It was [dry] and [in good repair].*
            parts = [parts[-2][-1:], parts[-1]]
    found: list[Conjunct] = []
    for run, nodes in zip(runs[len(runs) - len(parts) :], parts):
        before = run.nodes[: run.nodes.index(nodes[0])]
        is_negated = any(map(is_negation, before[-1:])) or is_negation(_leading_word(nodes))
        if found:
            is_negated |= any(said(node) in _EXCLUDING for node in run.joint)
        elif has_but(runs[-1].joint):  # *It was not [lost but sold].*
            is_negated |= nodes[0].place == 0 and is_negation(phrase.sibling(-1))
        if any(node.says(NEITHER) for node in runs[-1].joint):
            is_negated |= not nodes[0].is_a(_CLAUSES) or any(n.says(NEITHER) for n in run.joint)
        found.append(Conjunct(nodes, before if found else [], is_negated))
    return found


def _runs(phrase: Node) -> list[_Run]:
    runs, joint = [], []
    for is_joint, nodes in groupby(phrase.children, _is_joint):
        if is_joint:
            joint = list(nodes)
        else:
            runs.append(_Run(joint, list(nodes)))
    return runs


def _is_joint(node: Node) -> bool:
    if node.is_a(f"{CONJUNCTIONS} `` ''") or (node.place == 0 and node.says("both either neither")):
        return True
    return node.is_a(_COMMAS) and not node.says("- /")


def _is_joined(run: _Run) -> bool:
    """A comma alone may set off an apposition, but not in *tea, not coffee*."""
    if any(node.is_a(CONJUNCTIONS) or node.says("、") for node in run.joint):
        return True
    first = run.nodes[0] if len(run.nodes) > 1 else _leading_word(run.nodes)
    return is_negation(first) and run.nodes[0].parent.is_a("NP PP ADJP")


def _leading_word(nodes: list[Node]) -> Node:
    """Return the *not* of `(NP not coffee)`. That of a verb or a clause is a part of its sense."""
    is_nominal = nodes[0].is_a("NP PP") and len(nodes[0].children) > 1
    return nodes[0].children[0] if is_nominal else Node("")


def _without_negation(nodes: list[Node]) -> list[Node]:
    return list(dropwhile(is_negation, nodes)) or nodes


def has_but(joint: list[Node]) -> bool:
    """Whether one of the nodes is *but*, in any of several languages."""
    return any(node.says(_BUT) for node in joint)


def _are_alike(left: Node, right: Node) -> bool:
    if left.children and right.children and left.serves(ADVERBIAL) != right.serves(ADVERBIAL):
        return left.label == right.label and not left.is_a(_CLAUSES)
    return left.label == right.label or any(left.is_a(kin) and right.is_a(kin) for kin in _ALIKE)


def _parallel_parts(runs: list[_Run]) -> list[list[Node]]:
    """Return the conjuncts, if like meets like at the last conjunction: *[red] and [green] apples*.

    What stands before the first of them and after the last is shared.
    """
    model, last = runs[-2].nodes[-1], runs[-1].nodes
    after = dropwhile(lambda node: node.is_a(_ADVERBS) and not _are_alike(model, node), last)
    candidates = last if model.children else list(after)[:1]
    partner = next((node for node in candidates if _are_alike(model, node)), None)
    if partner is None:
        return []
    parts = [[partner]]
    if partner.is_a(NAMES) and not model.says("mr. mr"):  # *[Mr.] and [Mrs.] Lee*
        parts = [list(takewhile(lambda node: node.is_a(NAMES), last[last.index(partner) :]))]
    for number in range(len(runs) - 2, -1, -1):
        run = runs[number]
        is_listed = any(node.is_a(CONJUNCTIONS) or node.says(_LIST_MARKS) for node in run.joint)
        if number and is_listed and _are_alike(model, runs[number - 1].nodes[-1]):
            parts.append(run.nodes[-1:] if model.children else _without_negation(run.nodes))
            continue
        name = list(takewhile(lambda node: node.is_a(NAMES), reversed(run.nodes)))
        if name and parts[0][-1] is last[-1]:  # *[the Netherlands] and [Belgium]*
            name = [node for node in reversed(run.nodes) if not is_negation(node)]
        parts.append(name[::-1] or run.nodes[-1:])
        break
    return parts[::-1]
