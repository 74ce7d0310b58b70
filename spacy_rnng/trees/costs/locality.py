"""The two costs of the dependency locality theory (Gibson 2000), for Penn Treebank trees.

                  The  clerk  who  the  judge  praised  signed  the  form
    integration    0     1     0    0     1       3       3      0    1
    storage        2     1     3    4     3       1       1      1    0

`praised` is a new referent, and its object `who` lies two referents back. `signed` is one too,
and as far from its subject. After `who the`, a noun, two verbs and a gap are still needed.
`docs/predictors.md` lists the choices that the theory leaves open.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..dependencies.collins import collins_head
from ..linked import ADVERBIAL, PUNCTUATION, WH_PHRASES, Node, link
from ..tree import Tree
from .gaps import Gap, find_gaps

_NOUNS = "NN NNS NNP NNPS NML"
_FINITE_VERBS = "VBD VBP VBZ MD"
_CLAUSES = "S SBAR SBARQ SINV SQ"


def locality_costs(tree: Tree) -> list[tuple[int, int]]:
    """Return each word's integration cost, and the storage cost after it."""
    linked = link(tree).choose_heads(collins_head)[::-1]
    gaps = list(find_gaps(tree, {phrase.number: phrase for phrase in linked}))
    phrases, length = linked[tree.has_wrapper :], len(tree.words)
    return list(zip(_integration(phrases, gaps, length), _storage(phrases, gaps, length)))


def _integration(phrases: Sequence[Node], gaps: Sequence[Gap], length: int) -> list[int]:
    """Return 1 for a new referent, and 1 for each that a link completed at the word crosses."""
    costs = [0] * length
    for word in (child for phrase in phrases for child in phrase.children if not child.children):
        costs[word.number] = int(_is_referent(word))
    referents_before = [0, *accumulate(costs)]
    for first, last in (pair for phrase in phrases for pair in _links(phrase)):
        costs[last] += referents_before[last] - referents_before[first + 1]
    for gap in gaps:
        reach = max(gap.end, min(gap.position, gap.head + 1))
        costs[gap.head] += referents_before[reach] - referents_before[gap.end]
    return costs


def _is_referent(word: Node) -> bool:
    """Whether it is a finite verb, or a noun that modifies no later one."""
    if not word.is_a(_NOUNS):
        return word.is_a(_FINITE_VERBS)
    while True:
        offset = 1
        while word.sibling(offset).label and not word.sibling(offset).is_a("CC CONJP ,"):
            if word.sibling(offset).is_a(_NOUNS):
                return False
            offset += 1
        if not word.parent.is_a("NML NAC ADJP") or word.parent.parent is word.parent:
            return True
        word = word.parent


def _links(phrase: Node) -> Iterator[list[int]]:
    """Yield the two words, in order, of the link from the phrase's head to each other child."""
    for child in phrase.children:
        is_filler = phrase.is_a("SBARQ") and child.is_a(WH_PHRASES)
        if child is phrase.head or child.is_a(PUNCTUATION) or is_filler:
            continue
        # A later clause is attached as it begins, and need not wait for its verb.
        is_later_clause = child.is_a(_CLAUSES) and child.place > phrase.head.place
        yield sorted([phrase.leaf.number, child.start if is_later_clause else child.leaf.number])


def _storage(phrases: Sequence[Node], gaps: Sequence[Gap], length: int) -> list[int]:
    """Return how many heads and gaps are still awaited after each word."""
    # For each head, the first word that calls for it.
    since: dict[int, int] = {}
    for phrase in phrases:
        for first, node in [(phrase.start, phrase), *_required(phrase)]:
            since[node.leaf.number] = min(first, since.get(node.leaf.number, first))
    changes = [0] * length
    for head, first in [*since.items(), *((gap.head, gap.start) for gap in gaps)]:
        changes[first] += 1
        changes[head] -= 1
    return list(accumulate(changes))


def _required(phrase: Node) -> Iterator[tuple[int, Node]]:
    """Yield each complement and later conjunct in the phrase, after the word that calls for it."""
    for child in phrase.children:
        if (before := child.sibling(-1)).is_a("CC CONJP") and not child.is_a(PUNCTUATION):
            yield before.start, child
        elif child.place > phrase.head.place and _is_complement(child, phrase):
            yield phrase.head.start, child


def _is_complement(child: Node, phrase: Node) -> bool:
    """Whether the phrase's head needs this child, which follows it."""
    if phrase.is_a("SBAR"):
        return child.is_a(_CLAUSES) and not phrase.head.is_a(_CLAUSES)
    if phrase.head.children or not child.children:
        return False
    if phrase.is_a("PP WHPP"):
        return child.is_a(f"NP WHNP PP ADJP {_CLAUSES}")
    is_argument = child.is_a(f"NP VP ADJP {_CLAUSES}") and not child.serves(ADVERBIAL)
    return phrase.is_a("VP SQ SINV") and (is_argument or child.serves("PRD DTV PUT"))
