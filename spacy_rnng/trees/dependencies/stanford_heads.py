"""The heads of Stanford dependencies (de Marneffe et al. 2006), which prefer content words.

A verb heads its auxiliaries and its complementiser, a predicate its copula, a noun its
possessive ending, and the first conjunct the rest.
"""

from __future__ import annotations

from ..linked import ADVERBIAL, PUNCTUATION, Node
from .collins import COLLINS, LEFT, RIGHT, Table, search

VERBS = "VB VBD VBG VBN VBP VBZ"
NOUNS = "NN NNS NNP NNPS"
ADJECTIVES = "JJ JJR JJS"
CONJUNCTIONS = "CC CONJP"
BE = "be am is are was were been being 's 're 'm s r m ai art"
GET = "get gets got gotten getting"
AUXILIARIES = (
    f"{BE} {GET} have has had having 've 'd ve d do does did "
    "will wo would shall should may might must can ca could 'll ll to na"
)
LINKING_VERBS = (
    "become becomes became becoming remain remains remained remaining seem seems seemed seeming"
)
TIMES = (
    "morning afternoon evening night today tonight yesterday tomorrow time "
    "day days week weeks month months year years quarter season lifetime "
    "spring summer fall autumn winter "
    "monday tuesday wednesday thursday friday saturday sunday "
    "january february march april may june july august september october november december"
)
_DAYS = "today tonight yesterday tomorrow"

_NOUN_PHRASE = [
    (RIGHT, "NN|NNP|NNPS|NNS|NX|NML|JJR|WP"),
    (LEFT, "NP PRP"),
    (RIGHT, "$|ADJP|FW CD JJ|JJS|QP|DT|WDT|PRN|RB|RBR|ADVP"),
    (LEFT, "VP|S|SBAR"),
    (RIGHT, ""),
]

STANFORD: Table = {
    **COLLINS,
    "ADJP": [
        (LEFT, "$"),
        (RIGHT, "NNS|NN|NNP|JJ|VBN|VBG"),
        (LEFT, "ADJP"),
        (RIGHT, "JJR|JJS|DT|RB|RBR|CD|IN|VBD"),
        (LEFT, "QP ADVP NP"),
    ],
    "ADVP": [(LEFT, "ADVP IN"), (RIGHT, "RB|RBR|RBS|JJ|JJR|JJS RP|DT|NN|CD|NP|VBN|NNP|CC|FW")],
    "CONJP": [(RIGHT, "CC VB JJ RB IN")],
    "FRAG": [(LEFT, "IN"), (RIGHT, "RB"), (LEFT, "NP ADJP ADVP FRAG S SBAR VP")],
    "NML": _NOUN_PHRASE,
    "NP": _NOUN_PHRASE,
    "NX": _NOUN_PHRASE,
    "PP": [(RIGHT, "IN TO VBG VBN RP FW JJ SYM"), (LEFT, "PP")],
    "PRN": [(LEFT, "VP SQ S SINV SBAR NP ADJP PP ADVP INTJ")],
    "QP": [(RIGHT, "$ NNS NN CD JJ PDT DT IN RB QP JJR JJS")],
    "S": [(LEFT, "VP S FRAG SBAR ADJP UCP TO"), (RIGHT, "NP")],
    "SBAR": [(LEFT, "S SQ SINV SBAR FRAG VP WHNP WHPP WHADVP WHADJP IN DT")],
    "SBARQ": [(LEFT, "SQ S SINV SBARQ FRAG WHNP")],
    "SQ": [(LEFT, "VP SQ ADJP VB VBZ VBD VBP MD")],
    "UCP": [(LEFT, "")],
    "VP": [(LEFT, "VBD VBN MD VBZ VB VBG VBP VP TO ADJP NN NNS JJ NP NNP")],
    "WHADJP": [(LEFT, "ADJP JJ JJR"), (RIGHT, "RB")],
    "WHADVP": [(RIGHT, "WRB|WHADVP|RB|JJ")],
    "WHNP": [
        (RIGHT, "NN|NNP|NNPS|NNS|NX|NML|JJR|WP"),
        (LEFT, "WHNP NP"),
        (RIGHT, "$|ADJP|PRN|FW CD JJ|JJS|RB|QP"),
        (LEFT, "WHPP WHADJP WP$ WDT"),
    ],
    "XS": [(RIGHT, "")],
}


def is_auxiliary(node: Node) -> bool:
    """Whether it is a modal, *to*, or a verb that can be an auxiliary."""
    return node.is_a("MD TO") or (node.is_a(VERBS) and node.says(AUXILIARIES))


def is_time(node: Node) -> bool:
    """Whether it is a noun phrase of time: by its function tag, or without tags by its noun."""
    if not node.is_a("NP"):
        return False
    if node.has_functions:
        return node.serves("TMP") or (not node.functions and node.says(_DAYS))
    return node.leaf.is_a(NOUNS) and node.says(TIMES)


def stanford_head(phrase: Node) -> Node:
    """Return the head child. The phrase's children must have their heads already."""
    head = _predicate(phrase) if phrase.is_a("VP SQ SINV") else None
    if phrase.is_a("S") and not phrase.has("VP"):
        head = next(iter(phrase.tagged("PRD")), None)
    return _first_conjunct(head or search(phrase, STANFORD))


def _predicate(phrase: Node) -> Node | None:
    """What an auxiliary or a copula yields to."""
    if phrase.has("VP") and any(map(is_auxiliary, phrase.children)):
        return phrase.all("VP")[0]
    copulas = [verb for verb in phrase.all(VERBS) if verb.says(BE)]
    if not copulas or _is_existential(phrase):
        return None
    found = phrase.all("ADJP NP UCP WHADJP")
    found = [node for node in found if node.serves("PRD") or not node.serves(ADVERBIAL)]
    if phrase.is_a("SQ"):
        # The first noun phrase after the verb is its subject.
        return found[-1] if len(found) > 1 else None
    if phrase.is_a("SINV"):
        return next((node for node in found if node.is_a("ADJP")), None)
    return min(found, key=lambda node: not node.is_a("ADJP"), default=None)


def _is_existential(phrase: Node) -> bool:
    while phrase.is_a("VP") and phrase.parent is not phrase:
        phrase = phrase.parent
    return any(subject.has("EX") for subject in phrase.all("NP"))


def _first_conjunct(head: Node) -> Node:
    """From a later conjunct, step back over conjunctions and then over commas."""
    before = head.parent.children[: head.place]
    joined = False
    for node in reversed(before):
        if node.is_a(CONJUNCTIONS) or (node.is_a(", :") and head.precedes(CONJUNCTIONS)):
            joined = True
        elif joined and node.is_a(PUNCTUATION):
            continue
        elif joined and _is_conjunct(node, head):
            head, joined = node, False
        else:
            break
    return head


def _is_conjunct(node: Node, later: Node) -> bool:
    if node.is_a("INTJ UH PRN"):
        return False
    return node.label == later.label or node.sibling(1).is_a(CONJUNCTIONS) or not node.children
