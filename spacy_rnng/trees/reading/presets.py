"""What each family of treebanks needs cleaned, beyond what `cleaning` does for all of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ...errors import InputError
from ..labels import EMPTY_TAG, base_label
from ..tree import Tree, unescape
from .mending import balance_pairs, close_list_markers, direct_quotes, retag_to

Leaf = tuple[str, str]
"""A tag and a word."""


@dataclass(frozen=True)
class Preset:
    """The conventions of one family of treebanks.

    clean_leaves: turns the leaves of a tree into as many cleaned ones, `None` for one to drop.
    phrase_labels: if given, a phrase with any other label is replaced by its children.
    repairs: pairs of faulty and mended text, replaced before the brackets are parsed.
    has_markup: whether lines that start with `<` are SGML around the trees.
    is_empty: whether a leaf is an empty element.
    indexes_labels: whether a trace has its index on its label, as in `(NP-1 (-NONE- *))`.
    mends: changes to each cleaned tree, in turn.
    """

    clean_leaves: Callable[[Iterable[Leaf]], Iterable[Leaf | None]]
    phrase_labels: frozenset[str] | None = None
    repairs: tuple[tuple[str, str], ...] = ()
    has_markup: bool = False
    is_empty: Callable[[str, str], bool] = lambda tag, word: tag == EMPTY_TAG
    indexes_labels: bool = False
    mends: tuple[Callable[[Tree], Tree], ...] = ()

    def knows(self, label: str) -> bool:
        """Whether a phrase with this label stays."""
        return bool(label) and (not self.phrase_labels or base_label(label) in self.phrase_labels)


# fmt: off
PENN_PHRASE_LABELS = frozenset({
    "ADJP", "ADVP", "CONJP", "EDITED", "FRAG", "INTJ", "LST", "NAC", "NML", "NP", "NX", "PP",
    "PRN", "PRT", "QP", "RRC", "S", "SBAR", "SBARQ", "SINV", "SQ", "UCP", "VP", "WHADJP",
    "WHADVP", "WHNP", "WHPP", "X",
})
# fmt: on

_MASC_BRACKETS = {"-LRB-": "-LRB-", "-RRB-": "-RRB-", "<bracket>": "-LRB-", "<$$bracket>": "-RRB-"}
_MASC_TAGS = {"-LSB-": "-LRB-", "-RSB-": "-RRB-"}
_MASC_SPELLINGS = (
    ("<bracket>", "["),
    ("<$$bracket>", "]"),
    ("$$", "/"),
    ("RSQUO", "'"),
    ("XTILDE", "~"),
)

_HISTORICAL_EMPTY = re.compile(r"0|\*(\w+\*)?(-\w+)*")
_HISTORICAL_MARKUP = re.compile(r"</?(dash|slash|apostrophe)/?>")
_HISTORICAL_CHARACTERS = {"dash": "-", "slash": "/", "apostrophe": "'"}


def _penn_word(word: str) -> str:
    return unescape(word).replace("\\/", "/").replace("\\*", "*")


def _penn_leaves(leaves: Iterable[Leaf]) -> Iterator[Leaf | None]:
    for tag, word in leaves:
        yield None if tag == EMPTY_TAG else (tag, _penn_word(word))


def _masc_leaves(leaves: Iterable[Leaf]) -> Iterator[Leaf | None]:
    for tag, word in leaves:
        tag = base_label(tag)
        if tag == "CODE":
            tag = _MASC_BRACKETS.get(word, tag)
        if tag in (EMPTY_TAG, "SU", "CODE"):
            yield None
            continue
        tag = _MASC_TAGS.get(tag, tag)
        if tag in PENN_PHRASE_LABELS:
            tag = "XX"
        # Before the slashes are restored, since MASC's backslashes escape nothing.
        word = unescape(word)
        for spelling, character in _MASC_SPELLINGS:
            word = word.replace(spelling, character)
        yield tag, word


def _is_historical_empty(tag: str, word: str) -> bool:
    is_text = tag in ("ID", "CODE") or (word == "0" and base_label(tag) == "NUM")
    return tag == EMPTY_TAG or (not is_text and bool(_HISTORICAL_EMPTY.fullmatch(word)))


def _historical_leaves(leaves: Iterable[Leaf]) -> Iterator[Leaf | None]:
    for tag, word in leaves:
        if tag in ("ID", "CODE") or _is_historical_empty(tag, word):
            yield None
            continue
        word = _without_lemma(_penn_word(word))
        # "$" marks where the annotators split one written word in two.
        word = word.strip("$") or word
        yield tag, _HISTORICAL_MARKUP.sub(lambda match: _HISTORICAL_CHARACTERS[match[1]], word)


def _without_lemma(leaf: str) -> str:
    half = leaf[: len(leaf) // 2]
    if half and leaf == f"{half}-{half}":  # Its own lemma, which may hold hyphens.
        return half
    word, _, lemma = leaf.rpartition("-")
    return word if word and lemma else leaf


_PAIRS = close_list_markers, balance_pairs

PRESETS: dict[str, Preset] = {
    "penn": Preset(_penn_leaves),
    "masc": Preset(
        _masc_leaves,
        phrase_labels=PENN_PHRASE_LABELS,
        repairs=(("(NP-SBJ -NONE- *-1)", "(NP-SBJ (-NONE- *-1))"),),
        mends=(direct_quotes, *_PAIRS, retag_to),
    ),
    "craft": Preset(
        _penn_leaves, phrase_labels=PENN_PHRASE_LABELS, indexes_labels=True, mends=_PAIRS
    ),
    "historical": Preset(_historical_leaves, is_empty=_is_historical_empty),
    "chinese": Preset(_penn_leaves, has_markup=True),
}


def get_preset(name: str) -> Preset:
    """Look a preset up, with an error that lists the choices."""
    if name not in PRESETS:
        raise InputError(f"Unknown preset {name!r}. The presets are: {', '.join(PRESETS)}.")
    return PRESETS[name]
