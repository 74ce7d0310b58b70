"""One training corpus out of the UD treebanks of many languages."""

from __future__ import annotations

import csv
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

import spacy

from ..doc.universal import doc_sentences
from ..errors import InputError
from ..io.sources import read_lines
from ..pipeline.corpus import read_doc_bin
from ..pipeline.loading import SPACED_LANGUAGES
from ..trees.reading.formats.conllu import conllu_sentences
from ..trees.reading.report import Report
from ..trees.tree import Tree
from ..trees.universal.phrases import to_phrases
from ..trees.universal.retokenising import retokenised
from ..trees.universal.sentences import whole_sentences
from ..trees.universal.turkish import harmonise_turkish
from ..trees.universal.words import Word

#: Each language holds out about so many sentences, in runs of neighbours, but at most one in ten.
_DEV_SENTENCES, _RUN, _LEAST_STRIDE = 120, 5, 10
#: A longer sentence is mostly a list, and costs as much as a batch.
LONGEST_SENTENCE = 120
#: The share of a language's trees that have the tokens of `spacy.blank`. It is the same for words
#: and characters in Chinese, since either may be what a user has.
_RETOKENISED = 0.4
#: The tokenizer for each language whose own needs a package. For Japanese and Thai there is none:
#: those packages cut words much as the treebanks do.
_TOKENIZERS = dict.fromkeys(SPACED_LANGUAGES, "xx") | {"ja": None, "th": None}

Sentences = list[list[Word]]


class Treebank(NamedTuple):
    """A row of the table of treebanks."""

    folder: str
    language: str
    repository: str
    commit: str
    licence: str
    #: Globs within its folder, with spaces between.
    files: str


class Language(NamedTuple):
    """A language's sentences, and how many were left out of `train`."""

    train: Sentences
    dev: Sentences
    repeated: int
    too_long: int

    @property
    def words(self) -> int:
        """The number of words in `train`."""
        return sum(map(len, self.train))


def read_table(path: Path) -> list[Treebank]:
    """Return the rows of a table of treebanks, with tabs between its columns."""
    rows = list(csv.DictReader(read_lines(path, encoding="utf-8"), delimiter="\t"))
    if not rows or not all(row.get(name) for row in rows for name in Treebank._fields):
        raise InputError(f"Each row of {path} needs the columns {', '.join(Treebank._fields)}.")
    return [Treebank(*(row[name].strip() for name in Treebank._fields)) for row in rows]


def read_sentences(treebank: Treebank, source: Path, report: Report) -> Sentences:
    """Return the sentences of the treebank's files, which are in its folder within `source`."""
    sentences: Sentences = []
    for pattern in treebank.files.split():
        files = sorted((source / treebank.folder).glob(pattern))
        if not files:
            raise InputError(f"{source / treebank.folder} has no file {pattern}.")
        for file in files:
            if file.suffix == ".spacy":
                found = doc_sentences(read_doc_bin(file), str(file))
            else:
                found = conllu_sentences(read_lines(file, encoding="utf-8"), str(file))
            sentences += whole_sentences(found, report)
    return list(map(harmonise_turkish, sentences)) if treebank.language == "tr" else sentences


def divide(treebanks: Sequence[Sentences]) -> Language:
    """Hold dev sentences out of each of a language's treebanks, and drop repeated sentences.

    The places that are held out depend only on a treebank's size. Two editions of one treebank,
    such as in traditional and simplified characters, thus hold out the same sentences.
    """
    dev: dict[str, list[Word]] = {}
    rest: Sentences = []
    for sentences in treebanks:
        stride = max(_LEAST_STRIDE, len(sentences) * len(treebanks) // _DEV_SENTENCES)
        for number, words in enumerate(sentences):
            if number // _RUN % stride == stride // 2:
                dev.setdefault(_letters(words), words)
            else:
                rest.append(words)
    distinct = {key: words for words in rest if (key := _letters(words)) not in dev}
    train = [words for words in distinct.values() if len(words) <= LONGEST_SENTENCE]
    repeated = sum(map(len, treebanks)) - len(dev) - len(distinct)
    return Language(train, list(dev.values()), repeated, len(distinct) - len(train))


def shares(sizes: Sequence[int]) -> list[int]:
    """Return the words to draw for each language: as many in all, but by their square roots."""
    roots = [math.sqrt(size) for size in sizes]
    return [round(sum(sizes) * root / sum(roots)) for root in roots]


def draw(sentences: Sentences, words: int, language: str) -> Iterator[Tree]:
    """Yield trees for so many of the treebanks' words. None comes twice before all have come."""
    random, tokenize = Random(language), tokenizer(language)
    for sentence in cycle(random.sample(sentences, len(sentences))):
        if words <= 0:
            return
        words -= len(sentence)
        if tokenize and random.random() < _RETOKENISED:
            yield retokenised(sentence, tokenize)
        else:
            yield to_phrases(sentence).tree


def tokenizer(language: str) -> Callable[[str], list[str]] | None:
    """Return the function that cuts raw text in the language, if there is one without a package."""
    if (name := _TOKENIZERS.get(language, language)) is None:
        return None
    try:
        nlp = spacy.blank(name)
    except ImportError as error:
        raise InputError(f"spaCy has no tokenizer for {language!r}: {error}") from None
    return lambda text: [token.text for token in nlp.make_doc(text)]


def _letters(words: Sequence[Word]) -> str:
    """Return what two copies of a sentence share, however they are cut or capitalised."""
    return "".join("".join(word.text for word in words).casefold().split())
