"""What a tree from Universal Dependencies leaves to be understood. It has no traces."""

from __future__ import annotations

from collections.abc import Sequence

from ...labels import UNIVERSAL_TAGS, is_penn
from ...linked import WH_PHRASES, Node
from ...tree import Tree
from ..function_words import MARKS
from .clauses import CLAUSES, is_clause, subject, verbs
from .gaps import add_gap, bind
from .mending import PROMISES


def are_universal(trees: Sequence[Tree]) -> bool:
    """Whether the trees have Penn's phrase labels over the tags of Universal Dependencies."""
    tags = [tag in UNIVERSAL_TAGS for tree in trees for tag in tree.tags]
    labels = (phrase.label for tree in trees for phrase in tree.phrases)
    return 2 * sum(tags) > len(tags) and is_penn(labels, ())


def mend_universal(root: Node) -> None:
    """Give the tree under `root` the gaps and function tags that a Penn tree would have."""
    for phrase in reversed(root.phrases()):
        if verbs(phrase):
            _join_copula(phrase)
    phrases = root.phrases()
    for phrase in phrases:
        if phrase.is_a("SBAR SBARQ") and phrase.has(CLAUSES):
            for moved in phrase.all(WH_PHRASES):
                if moved.is_a("WHNP") and not moved.functions:
                    continue  # The tree does not say whether it is the subject or the object.
                body = phrase.all(CLAUSES)[0]
                gap = add_gap(body, moved.label[2:], 0)
                gap.functions, gap.kind = moved.functions, "*T*"
                bind(gap, moved)
    for phrase in phrases:
        if is_clause(phrase) and (controller := _controller(phrase)):
            gap = add_gap(phrase, "NP", 0)
            gap.functions, gap.antecedent = ("SBJ",), controller
        # An object has its tag, so any other noun phrase is an oblique or a reflexive.
        for noun in phrase.all("NP") if phrase.is_a(f"VP {CLAUSES}") else ():
            noun.functions = noun.functions or ("ADV",)
        phrase.adopt(phrase.children)


def _join_copula(phrase: Node) -> None:
    """The subject may part a copula from its phrase: `(S är (NP-SBJ det) (VP (ADJP-PRD bra)))`."""
    children = []
    for child in phrase.children:
        is_verbless = child.is_a("VP") and not verbs(child) and not child.has("VP")
        children += child.children if is_verbless else [child]
    phrase.adopt(children)


def _controller(clause: Node) -> Node | None:
    """Return the subject of a bare clause that a verb governs: that verb's object or subject."""
    above = clause.parent
    if above is clause or clause.functions or not above.has("VERB"):
        return None
    is_quoted = clause.sibling(-1).is_a(MARKS) or clause.sibling(1).is_a(MARKS)
    if subject(next(iter(clause.all("VP")), clause)) or (is_quoted and above.is_a(CLAUSES)):
        return None
    if not any(verb.says(PROMISES) for verb in verbs(above)):
        if nouns := [noun for noun in above.tagged("OBJ") if noun.place < clause.place]:
            return nouns[-1]
        if above.tagged("OBJ DTV"):
            return None  # German *befahl ihm* and *versprach ihm* have the same tree.
    return subject(above)
