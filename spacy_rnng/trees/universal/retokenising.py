"""A UD sentence's tree over the tokens that another tokenizer finds in its text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from ..labels import UNIVERSAL_PUNCTUATION
from ..tree import Tree
from ..variation import cut_words
from ..words import is_punctuation
from .phrases import to_phrases
from .words import Word, join, text_of


def retokenised(words: Sequence[Word], tokenize: Callable[[str], Sequence[str]]) -> Tree:
    """Return the sentence's tree over the tokens of its text. `tokenize` may drop whitespace.

    Words that share a token are joined before phrases are built, so that no phrase ends inside
    a token. The tokens of one word then lie side by side in its place, and a mark among them is
    tagged as one.
    """
    tokens = [token for token in tokenize(text_of(words)) if token.strip()]
    token_ends = {end: number for number, end in enumerate(_ends(tokens), 1)}
    # The numbers of words and of tokens before each place where both have a boundary.
    shared = [(0, 0)] + [
        (number, token_ends[end])
        for number, end in enumerate(_ends([word.text for word in words]), 1)
        if end in token_ends
    ]
    groups = [(range(a, b), tokens[c:d]) for (a, c), (b, d) in pairwise(shared)]
    joined = join(words, [(places, "".join(parts)) for places, parts in groups])
    tree = cut_words(to_phrases(joined).tree, [parts for _, parts in groups])
    is_part = (len(parts) > 1 for _, parts in groups for _ in parts)
    tags = (
        UNIVERSAL_PUNCTUATION if is_cut and is_punctuation(word, "") else tag
        for is_cut, word, tag in zip(is_part, tree.words, tree.tags)
    )
    return replace(tree, tags=tuple(tags))


def _ends(texts: Sequence[str]) -> list[int]:
    """Return where each text ends, counted in characters other than whitespace."""
    return list(accumulate(len("".join(text.split())) for text in texts))
