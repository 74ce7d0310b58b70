"""Stopping a command whose input as a whole is plainly not in its model's language.

Input is foreign if much of it is unknown to the model, and it also lacks the model's commonest
words. The second condition lets jargon and nonce words through, since `the` and `of` stand
between them. The first lets lists and headlines through. docs/models.md has the error rates.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import TypeVar

import regex
from spacy.language import Language

from ..errors import InputError
from ..trees.words import normalise, split_case
from .loading import find_parser

Item = TypeVar("Item")

#: How much of a stream is read ahead and judged. It is far more than a preface or a licence.
SAMPLE_CHARACTERS = 100_000
#: An English model knows half the words of French or Spanish, and 90% of biomedical English.
_KNOWN_SHARE = 0.65
#: So many of the model's words count as its commonest.
_COMMON_WORDS = 100
#: Foreign input has the commonest words at under this share of their rate in training.
_COMMON_RATE = 0.25
#: Fewer distinct unknown words than this may be names, terms or a made-up example.
_UNKNOWN_WORDS = 6
#: A model that knows fewer words than this needs proportionally more unknown ones.
_LARGE_VOCABULARY = 20_000
#: A vocabulary omits the words that occurred once. By Zipf's law there are about so many of them
#: for each word that occurred twice.
_SINGLETONS_PER_DOUBLETON = 3

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
#: A character of a script without spaces, or a run of other letters. One letter says nothing.
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]|[\p{{L}}\p{{M}}--{_UNSPACED}]{{2,}}")


def check_language(
    nlp: Language,
    items: Iterable[Item],
    any_language: bool,
    text_of: Callable[[Item], str] = str,
) -> Iterator[Item]:
    """Return all the `items`, having raised `InputError` at once if their text is foreign.

    Only the first `SAMPLE_CHARACTERS` are read ahead, so `items` may be a stream.
    any_language: the command's flag, which turns the check off.
    """
    stream, head, texts, room = iter(items), [], [], SAMPLE_CHARACTERS
    if any_language:
        return stream
    for item in stream:
        head.append(item)
        texts.append(text_of(item)[:room])
        if (room := room - len(texts[-1]) - 1) <= 0:
            break
    vocabulary = find_parser(nlp)[1].word_counts
    words = _count_words(nlp, texts, vocabulary)
    if _is_foreign(words, vocabulary):
        unknown = Counter({word: n for word, n in words.items() if word not in vocabulary})
        examples = ", ".join(word[:20] for word, _ in unknown.most_common(3))
        raise InputError(
            f"The input does not seem to be in the model's language ({nlp.lang}): "
            f"{unknown.total() / words.total():.0%} of its words are unknown to the model, such as "
            f"{examples}. Name its language with --lang, choose another --model, or pass "
            "--any-language to go on."
        )
    return chain(head, stream)


def _count_words(nlp: Language, texts: list[str], vocabulary: Mapping[str, int]) -> Counter[str]:
    """Count the words in lower case. An unknown token counts as the runs of letters in it."""
    words: Counter[str] = Counter()
    for text in texts:
        for token in nlp.tokenizer(text.encode(errors="replace").decode()):
            word = split_case(normalise(token.text))[0]
            if _WORD.search(word) and not (token.like_url or token.like_email):
                words.update([word] if word in vocabulary else _WORD.findall(word))
    return words


def _is_foreign(words: Counter[str], vocabulary: Mapping[str, int]) -> bool:
    trained = Counter({word: n for word, n in vocabulary.items() if _WORD.search(word)})
    if len(trained) < _COMMON_WORDS:
        return False
    enough_unknown = _UNKNOWN_WORDS * max(1, _LARGE_VOCABULARY / len(vocabulary))
    singletons = _SINGLETONS_PER_DOUBLETON * list(vocabulary.values()).count(2)
    common = dict(trained.most_common(_COMMON_WORDS))
    common_rate = sum(common.values()) / (sum(vocabulary.values()) + singletons)
    return (
        len(words.keys() - vocabulary.keys()) >= enough_unknown
        and sum(words[word] for word in words if word in vocabulary) < _KNOWN_SHARE * words.total()
        and sum(words[word] for word in common) < _COMMON_RATE * common_rate * words.total()
    )
