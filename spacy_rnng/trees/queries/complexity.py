"""Measures of the syntactic complexity of a sentence or a text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..assembling import without_markup
from ..labels import base_label, is_penn
from ..linked import link
from ..parses import Parse
from ..tree import Tree, are_penn
from ..words import is_punctuation
from .l2sca import count_structures, with_indices
from .roles.clauses import is_clause

#: The sentence nodes of the Penn Treebank, then of its Chinese and historical kin, and of the
#: German, Dutch and French treebanks. Frazier 1985 gives these 1.5 where any other phrase has 1.
_SENTENCES = {"S", "SINV", "SQ", "SBAR", "SBARQ", "IP", "CP", "CS", "SIMPX", "R_SIMPX"}
_SENTENCES |= {"SMAIN", "SSUB", "SV1", "SENT", "Ssub", "Srel", "Sint"}
_SENTENCE_SCORE = 1.5
#: Tags that settle what a word's characters leave open, as in `~` and the possessive `'`.
_IS_WORD = {"NFP": False, "PU": False, "PUN": False, "PUNCT": False, "POS": True}


class Complexity(NamedTuple):
    """The measures of some words, without their punctuation. `docs/complexity.md` defines each."""

    words: int
    depth: int
    #: `None` unless the labels and tags are those of the English Penn Treebank.
    clauses: int | None
    mean_yngve: float
    max_yngve: int
    mean_frazier: float
    max_frazier: float


def measure(tree: Tree) -> Complexity:
    """Return the measures of one tree, with its clauses counted as if it were Penn's."""
    is_word = [
        _IS_WORD.get(tag, not is_punctuation(word, tag)) for tag, word in zip(tree.tags, tree.words)
    ]
    # For each phrase: how many are above it, and the Yngve and Frazier scores down to it.
    above = {0: (0, 0, 0.0)}
    scores = []
    for number, children in enumerate(tree.children()):
        with_words = [child for child in children if any(is_word[slice(*tree.range_of(child))])]
        if not with_words:
            continue
        depth, yngve, frazier = above[number]
        if number or not tree.has_wrapper:
            is_sentence = base_label(tree.phrases[number].label) in _SENTENCES
            depth, frazier = depth + 1, frazier + (_SENTENCE_SCORE if is_sentence else 1)
        for place, child in enumerate(with_words):
            score = depth, yngve + len(with_words) - 1 - place, 0.0 if place else frazier
            if child.is_word:
                scores.append(score)
            else:
                above[child.number] = score
    depths, yngves, fraziers = zip(*scores or [above[0]])
    counts = len(scores), max(depths), sum(map(is_clause, link(tree).phrases()))
    return Complexity(*counts, fmean(yngves), max(yngves), fmean(fraziers), max(fraziers))


def combine(sentences: Sequence[Complexity]) -> Complexity:
    """Return the measures of a text from those of its sentences. Means are over all its words."""
    if len(sentences) < 2:
        return sentences[0] if sentences else Complexity(0, 0, 0, 0.0, 0, 0.0, 0.0)
    words, depths, counts, yngves, max_yngves, fraziers, max_fraziers = zip(*sentences)
    yngve, frazier = (fmean(means, words) if any(words) else 0.0 for means in (yngves, fraziers))
    return Complexity(
        sum(words), max(depths), sum(counts), yngve, max(max_yngves), frazier, max(max_fraziers)
    )


def measure_text(trees: Sequence[Tree]) -> Complexity:
    """Return the measures of the trees together, in any language."""
    whole = combine(list(map(measure, trees)))
    return whole if are_penn(trees) else whole._replace(clauses=None)


def describe_text(parses: Iterable[Parse]) -> dict[str, float | None]:
    """Return L2SCA's columns, which are `None` unless the trees are Penn's, and then ours.

    Sentences that were too long to parse are only counted.
    """
    counts: Counter[str] = Counter()
    labels: Counter[str] = Counter()
    tags: Counter[str] = Counter()
    sentences, unparsed = [], 0
    for parse in parses:
        if parse.is_fallback:
            unparsed += 1
        else:
            counts.update(count_structures(without_markup(parse)))
            labels.update(phrase.label for phrase in parse.tree.phrases)
            tags.update(parse.tree.tags)
            sentences.append(measure(parse.tree))
    whole, l2sca = combine(sentences), with_indices(counts)
    return {
        **(l2sca if is_penn(labels.elements(), tags.elements()) else dict.fromkeys(l2sca)),
        "mean_depth": fmean([sentence.depth for sentence in sentences] or [0]),
        "max_depth": whole.depth,
        "mean_yngve": whole.mean_yngve,
        "max_yngve": whole.max_yngve,
        "mean_frazier": whole.mean_frazier,
        "max_frazier": whole.max_frazier,
        "unparsed": unparsed,
    }
