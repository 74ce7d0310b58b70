"""From what is typed to sentences within the page's limits, and from each to its parse."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ....doc.records import StoredSentence, read_k_best, read_sentences
from ....doc.texts import make_doc
from ....errors import InputError
from ....pipeline.loading import find_parser, pipe_with
from ....search.protocol import ReadingModel
from ....trees.parses import Parse

#: The text is in the page's address, and this much of any script fits in its 64 KiB.
MAX_CHARACTERS = 5000
MAX_SENTENCES, MAX_TOKENS = 100, 100
_ADVICE = "For more, use the command “spacy rnng parse”."


class Sentence(NamedTuple):
    """A sentence's words, and whether a space follows each."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]

    @property
    def text(self) -> str:
        return "".join(word + " " * space for word, space in zip(self.words, self.spaces))


class Placed(NamedTuple):
    """A sentence among those that its model reads together."""

    passage: tuple[Sentence, ...]
    number: int

    @property
    def sentence(self) -> Sentence:
        return self.passage[self.number]


def too_much_text() -> InputError:
    """Return the error for a text of more than `MAX_CHARACTERS`."""
    return InputError(
        f"The text is too long: this page takes {MAX_CHARACTERS:,} characters at a time. {_ADVICE}"
    )


@lru_cache(maxsize=32)
def split(nlp: Language, text: str, is_tokenized: bool = False) -> list[Placed]:
    """Return the text's sentences, as the pipeline finds them.

    is_tokenized: each line is a sentence with spaces between its words, as from a treebank.
    """
    if len(text) > MAX_CHARACTERS:
        raise too_much_text()
    if not text.strip():
        raise InputError("There is nothing to parse. Type a sentence.")
    passages = list(_tokenized(text) if is_tokenized else _passages(nlp, text))
    if not _reads_context(nlp):
        passages = [(sentence,) for passage in passages for sentence in passage]
    found = [Placed(passage, number) for passage in passages for number in range(len(passage))]
    if len(found) > MAX_SENTENCES:
        raise InputError(
            f"The text has {len(found):,} sentences, and this page takes {MAX_SENTENCES} "
            f"at a time. {_ADVICE}"
        )
    return found


def _tokenized(text: str) -> Iterator[tuple[Sentence]]:
    for line in filter(str.strip, text.splitlines()):
        words = tuple(word for word in line.split(" ") if word.strip())
        yield (Sentence(words, (True,) * (len(words) - 1) + (False,)),)


def _passages(nlp: Language, text: str) -> Iterator[tuple[Sentence, ...]]:
    """Yield each paragraph of prose, and each line of a list, as its sentences.

    An example in a list must not be read after the others, which would prime its words.
    """
    # A greedy parse finds the sentences at little cost.
    doc = next(pipe_with(nlp, [make_doc(nlp, text)], inference="greedy", language_model=""))
    whole = doc.text
    stored = read_sentences(doc.user_data, whole)
    blank_lines = [found.start() for found in re.finditer(r"\n\s*\n", whole)]
    for _, group in groupby(stored, lambda sentence: bisect(blank_lines, sentence.offset)):
        paragraph = list(group)
        if any("\n" in sentence.text for sentence in paragraph):
            yield tuple(map(_sentence, paragraph))
            continue
        for _, line in groupby(paragraph, lambda sentence: whole.count("\n", 0, sentence.offset)):
            yield tuple(map(_sentence, line))


def _sentence(stored: StoredSentence) -> Sentence:
    gaps = zip(stored.record["word_ends"], stored.record["word_starts"][1:])
    return Sentence(stored.tree().words, (*(end < start for end, start in gaps), False))


def _reads_context(nlp: Language) -> bool:
    parser = find_parser(nlp)[1]
    settings = parser.search_settings
    can_read = bool(settings.language_model) or isinstance(parser.networks()[1], ReadingModel)
    return can_read and settings.context == "doc"


def parse(nlp: Language, placed: Placed, inference: str) -> Parse:
    """Parse a sentence, after those before it in its passage."""
    length = len(placed.sentence.words)
    if length > MAX_TOKENS:
        raise InputError(
            f"This sentence has {length:,} tokens, and this page takes {MAX_TOKENS} in one "
            f"sentence. {_ADVICE}"
        )
    found = _parse_passage(nlp, placed.passage, inference)[placed.number]
    if found.is_fallback:
        raise InputError(f"This sentence has {length} tokens, more than the model's max_length.")
    return found


@lru_cache(maxsize=1024)
def _parse_passage(nlp: Language, passage: tuple[Sentence, ...], inference: str) -> list[Parse]:
    """Each view of each sentence asks again, so the result is cached."""
    doc = next(pipe_with(nlp, [to_doc(nlp, passage)], inference=inference))
    stored = read_sentences(doc.user_data, doc.text)
    if len(stored) != len(passage):
        raise InputError("The pipeline splits this sentence further. Put each part on a line.")
    k_bests = (read_k_best(each.record) if "k_best" in each.record else None for each in stored)
    return [each.parse()._replace(k_best=k_best) for each, k_best in zip(stored, k_bests)]


def to_doc(nlp: Language, passage: Sequence[Sentence]) -> Doc:
    """Return a Doc of the sentences, with their boundaries set and a space after each."""
    words = [word for sentence in passage for word in sentence.words]
    spaces = [space for sentence in passage for space in (*sentence.spaces[:-1], True)]
    starts: list[bool | int | None] = [
        place == 0 for sentence in passage for place in range(len(sentence.words))
    ]
    return Doc(nlp.vocab, words, spaces, sent_starts=starts)
