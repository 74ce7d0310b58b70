"""Marks, conjunctions and negations, under Penn's tags and those of Universal Dependencies."""

from __future__ import annotations

from ..linked import PUNCTUATION, Node

MARKS = f"{PUNCTUATION} LS PUNCT"
CONJUNCTIONS = "CC CCONJ CONJP"

# No tag sets a negation apart from other adverbs, so these are the words themselves.
# fmt: off
_NEGATIONS = frozenset({
    "not", "n't", "nt", "never", "no longer", "not even", "not yet", "never again",
    "nicht", "nie", "niemals", "nicht mehr", "noch nicht", "gar nicht", "niet", "nooit",
    "niet meer", "nog niet", "inte", "ej", "aldrig", "ikke", "jamais", "nunca", "não", "non", "не",
    "ei", "eivät", "emme", "değil", "tidak", "tak", "bukan", "belum", "không", "chưa", "不", "没",
    "沒", "没有", "沒有", "未", "ない", "なかっ", "なく", "ず", "ん", "안", "못", "לא", "ไม่", "لا",
    "لم", "لن", "नहीं",
})
# fmt: on
#: French *pas* and Spanish *no* stand bare in their clause. Dutch *pas* (only just) has an ADVP.
_BARE_NEGATIONS = "pas no"
_ONLY = "only just merely nur alleen bara seulement solo sólo só apenas только hanya"


def said(node: Node) -> str:
    """Return a word, or the words that are a phrase's children, in lower case."""
    return " ".join(child.word for child in node.children or [node])


def is_negation(node: Node) -> bool:
    """Whether it is a word such as *not* or *never*, other than in *not only*."""
    if node.is_a("ADV PART") and node.says(_BARE_NEGATIONS):
        return not is_not_only(node)
    is_adverb = node.is_a("RB ADVP ADV PART AUX")
    return is_adverb and said(node) in _NEGATIONS and not is_not_only(node)


def is_not_only(node: Node) -> bool:
    """Whether it is the *not* of *not only*, which denies nothing."""
    is_not = node.word in _NEGATIONS or node.says(_BARE_NEGATIONS)
    return is_not and said(node.sibling(1)) in _ONLY.split()


def words_of(root: Node) -> list[Node]:
    """Return the words below a phrase, from left to right."""
    children = (child for phrase in root.phrases() for child in phrase.children)
    words = (child for child in children if child.has_words and not child.children)
    return sorted(words, key=lambda word: word.start)
