"""A word with its dependents, and what the rules ask about it.

Each answer is worked out once, so a word with hundreds of dependents costs no more than they do.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from .words import ROOT, Word

SUBJECTS = ("nsubj", "csubj")
AUXILIARIES = ("aux", "cop")
NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
#: Words with these relations stand bare in their head's phrase.
FUNCTION_WORDS = frozenset({"aux", "cop", "mark", "case", "cc", "det", "clf", "fixed", "goeswith"})
_NOT_CLAUSES = FUNCTION_WORDS | {"compound", "flat", "amod"}
_IN_NAMES = frozenset({"compound", "flat", "amod", "nummod", "nmod", "appos", "clf"})
_SUBORDINATE = ("acl", "ccomp", "xcomp", "advcl", "csubj")
#: Features that the converter adds from punctuation, before it sets that aside. Two are on a
#: clause's head, and two on the word after a comma or a similar mark, or after an opening bracket.
QUESTION, QUOTED = "Clause=Question", "Clause=Quoted"
AFTER_PAUSE, AFTER_BRACKET = "After=Pause", "After=Bracket"
_WH_FEATURES = frozenset({"PronType=Rel", "PronType=Int"})
_NONFINITE = frozenset(
    f"VerbForm={form}" for form in ("Inf", "Ger", "Part", "Conv", "Sup", "Vnoun")
)


class Node:
    """A word of a sentence without crossing arcs. `link` makes them."""

    def __init__(self, sentence: Sequence[Word], place: int) -> None:
        self._sentence = sentence
        self.place, self.word = place, sentence[place]
        self.tag, self.features = self.word.tag, self.word.features
        self.relation, _, self.subtype = self.word.relation.partition(":")
        #: The root is its own parent.
        self.parent = self
        #: The dependents on each side, the nearest first.
        self.left: list[Node] = []
        self.right: list[Node] = []
        #: The range of words that it and all below it cover.
        self.start, self.end = place, place + 1
        #: The word that bears the relation of the whole coordination, which may be this one.
        self.first_conjunct = self
        #: Whether it and all below it are modifiers with no article, adposition or case ending.
        self.is_bare = self.relation in _IN_NAMES and not _is_inflected(self.word)
        self.by_relation: dict[str, list[Node]] = {}

    @property
    def role(self) -> str:
        """Its relation, or that of the coordination in which it is a later conjunct."""
        return self.first_conjunct.relation

    @property
    def is_root(self) -> bool:
        return self.parent is self

    @property
    def precedes_parent(self) -> bool:
        return self.place < self.parent.place

    @property
    def touches_parent(self) -> bool:
        """Whether no other dependent stands between it and its head."""
        return self.end == self.parent.place or self.start == self.parent.place + 1

    @property
    def is_set_off(self) -> bool:
        """Whether a comma or a similar mark stands on the side of it that faces its head."""
        following = self._sentence[self.end if self.precedes_parent else self.start]
        return AFTER_PAUSE in following.features

    @property
    def is_in_brackets(self) -> bool:
        return AFTER_BRACKET in self._sentence[self.start].features

    @cached_property
    def dependents(self) -> list[Node]:
        """In the order of the sentence."""
        return self.left[::-1] + self.right

    def has(self, *relations: str) -> bool:
        """Whether it has a dependent with one of these relations."""
        return not self.by_relation.keys().isdisjoint(relations)

    def having(self, *relations: str) -> list[Node]:
        """Return its dependents with these relations."""
        return [node for relation in relations for node in self.by_relation.get(relation, ())]

    def has_between(self, one: int, other: int, *relations: str) -> bool:
        """Whether a dependent with one of these relations stands between the two places."""
        low, high = sorted((one, other))
        for nodes in filter(None, map(self.by_relation.get, relations)):
            following = bisect_right(nodes, low, key=lambda node: node.place)
            if following < len(nodes) and nodes[following].place < high:
                return True
        return False

    @cached_property
    def subject(self) -> Node | None:
        """The first subject, or an expletive such as *there* that stands for one."""
        subjects = (n for n in self.dependents if n.relation in SUBJECTS or n.is_expletive_subject)
        return next(subjects, None)

    @property
    def is_expletive_subject(self) -> bool:
        """A reflexive such as Spanish *se* is an `expl` too, but no subject."""
        if self.relation != "expl" or self.subtype not in ("", "subj"):
            return False
        return self.features.isdisjoint({"Reflex=Yes", "Case=Acc", "Case=Dat"})

    @property
    def follows_subject(self) -> bool:
        return self.parent.subject is not None and self.parent.subject.place < self.place

    @cached_property
    def is_verb(self) -> bool:
        """Whether it heads a VP itself. A participle inside a noun phrase does not."""
        if self.role in _NOT_CLAUSES or (self.has("cop") and self.tag != "VERB"):
            return False
        return self.tag in ("VERB", "AUX") or self.has("obj")

    @cached_property
    def is_clause(self) -> bool:
        """Whether it is a verb, or another kind of word that is the predicate of a clause."""
        # Korean and Japanese adjectives need neither a subject nor a copula.
        has_clause = any(node.precedes_parent for node in self.having("advcl", "ccomp"))
        is_predicate = self.is_verb or self.has(*AUXILIARIES, *SUBJECTS)
        is_predicate |= has_clause and self.tag == "ADJ" and self.role in ("root", "advcl", "ccomp")
        return is_predicate and self.role not in FUNCTION_WORDS

    @cached_property
    def is_finite(self) -> bool:
        """Verbs count as finite unless their features say otherwise."""
        verbs = [node for node in (self, *self.having(*AUXILIARIES)) if node.tag in ("VERB", "AUX")]
        return any(verb.features.isdisjoint(_NONFINITE) for verb in verbs)

    @property
    def is_infinitive_marker(self) -> bool:
        """English *to*, German *zu*, Swedish *att*."""
        is_marker = self.relation == "mark" and self.tag == "PART"
        return is_marker and self.precedes_parent and not self.dependents

    @property
    def is_negation(self) -> bool:
        return self.relation == "advmod" and (self.tag == "PART" or "Polarity=Neg" in self.features)

    @cached_property
    def has_subordinator(self) -> bool:
        return any(node.is_subordinator for node in self.having("mark", "case"))

    @cached_property
    def is_subordinator(self) -> bool:
        """Whether it is a `mark` or `case` at a clause's edge, such as *that* or *because*.

        Treebanks also have `mark` for Japanese か after a main clause, and for て before an
        auxiliary.
        """
        head = self.parent
        if self.relation not in ("mark", "case") or head.role in ("root", "parataxis"):
            return False
        if self.precedes_parent:
            is_preposition = self.relation == "case" and not (head.is_verb or head.subject)
            return not (self.is_infinitive_marker or self.follows_subject or is_preposition)
        is_last = not head.has_between(self.place, head.end, *AUXILIARIES, "obj", "obl", "xcomp")
        has_verb = any(node.tag in ("VERB", "AUX") for node in self.dependents)
        return is_last and (not has_verb or head.role == "advcl")

    @cached_property
    def fronted_wh(self) -> Node | None:
        """The phrase such as *who* or *in which town* that opens this clause."""
        openers = ("cc", "discourse", "vocative", "case", "mark", "reparandum")
        first = next((node for node in reversed(self.left) if node.relation not in openers), None)
        if first is None or first.is_clause or not self.is_clause:
            return None
        if self.role not in _SUBORDINATE and not self.is_question:
            return None
        # Where a subordinate clause comes before its head, wh-words mostly stay in place.
        if self.first_conjunct.precedes_parent and self.role not in ("advcl", "csubj"):
            return None
        if self.role == "acl" and first.may_be_relative:
            is_opened = self.has("mark") or self.parent.features & _WH_FEATURES
            return first if first.is_wh or not is_opened else None
        is_demonstrative = self.is_question and "PronType=Dem" in first.features
        return first if first.is_wh and not is_demonstrative else None

    @cached_property
    def is_wh(self) -> bool:
        """Whether it is a relative or interrogative word, or has one as in *which town*."""
        words = (self, *self.having("det", "nmod", "advmod", "amod"))
        return any(node.features & _WH_FEATURES for node in words)

    @property
    def may_be_relative(self) -> bool:
        """Whether it is a pronoun whose features, if it has any, allow a relative one."""
        kinds = {name for name in self.features if name.startswith(("PronType=", "Person="))}
        return self.tag in ("PRON", "SCONJ") and (not kinds or bool(kinds & _WH_FEATURES))

    def marks(self, *names: str) -> bool:
        """Whether it has a value for one of these features, such as `Case`."""
        return any(feature.partition("=")[0] in names for feature in self.features)

    @property
    def is_question(self) -> bool:
        return QUESTION in self.features or QUESTION in self.first_conjunct.features


def link(words: Sequence[Word]) -> list[Node]:
    """Return the nodes of a sentence without crossing arcs, each before all that are below it."""
    nodes = [Node(words, place) for place in range(len(words))]
    for node in reversed(nodes):
        if node.place < node.word.head:
            nodes[node.word.head].left.append(node)
    for node in nodes:
        if ROOT < node.word.head < node.place:
            nodes[node.word.head].right.append(node)
    ordered = [node for node in nodes if node.word.head == ROOT]
    for head in ordered:
        head.right = [each for node in head.right for each in (*_take_conjunctions(node), node)]
        for node in head.dependents:
            node.parent = head
            head.by_relation.setdefault(node.relation, []).append(node)
            if node.relation == "conj":
                node.first_conjunct = head.first_conjunct
        ordered += head.dependents
    for node in reversed(ordered):
        head = node.parent
        head.start, head.end = min(head.start, node.start), max(head.end, node.end)
        head.is_bare &= node.is_bare and node.relation != "appos"
    return ordered


def _is_inflected(word: Word) -> bool:
    """Whether it is a noun's modifier that shows by its form what it is, as a genitive does."""
    if word.relation == "nmod:poss":
        return True
    cases = (name for name in word.features if name.startswith("Case=") and name != "Case=Nom")
    return word.relation.startswith("nmod") and any(cases)


def _take_conjunctions(node: Node) -> list[Node]:
    """UD hangs *and* on the conjunct after it. In a phrase it stands between the conjuncts."""
    taken = []
    while node.relation == "conj" and node.left and node.left[-1].relation == "cc":
        taken.append(node.left.pop())
    return taken
