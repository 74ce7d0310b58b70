"""How a language model alone would go on with a sentence: to its end, or by one word.

The model knows nothing of sentences. One ends where it writes a line break or a special piece, or
a space after text that the caller takes for a whole sentence.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ...trees.arrays import Bools, Floats
from .causal import LETTER, SPACE, Reader, Text
from .writer import CANDIDATES, MOST_PIECES, Writer

#: So many texts are continued together, which bounds the memory of their next pieces' scores.
_BATCH = 128


class Continuations:
    """What may follow `prefix`, whose last word is taken to be whole.

    is_whole: says whether a text is a whole sentence.
    """

    def __init__(
        self, reader: Reader, writer: Writer, prefix: Text, is_whole: Callable[[str], bool]
    ) -> None:
        self._reader, self._writer, self._is_whole = reader, writer, is_whole
        self._prefix = [reader.start, *reader.cut(prefix, is_first=True)[0]]
        self._prefix_text = self._text([])

    def draw(self, *, count: int, seed: int, temperature: float, max_words: int) -> list[str]:
        """Return the rest of `count` sentences. A larger `count` only adds sentences.

        max_words: drawing stops once a sentence has more words than this between its spaces.
        """
        found: list[str] = []
        for first in range(0, count, _BATCH):
            numbers = range(first, min(count, first + _BATCH))
            generators = [np.random.default_rng([seed, number]) for number in numbers]
            found += self._draw_batch(generators, temperature, max_words)
        return found

    def likeliest(self, count: int) -> list[tuple[str | None, float]]:
        """Return the likeliest next words of one piece, with their probabilities.

        The word `None` is the sentence's end.
        """
        writer, shares = self._writer, np.exp(self._first_scores())
        ends = self._ends(self._prefix_text)
        totals: defaultdict[str | None, float] = defaultdict(float, {None: shares[ends].sum()})
        shares *= writer.is_writable & ~ends
        pieces = np.argsort(-shares)[: CANDIDATES * count].tolist()
        for batch in (pieces[first : first + _BATCH] for first in range(0, len(pieces), _BATCH)):
            _, scores = writer.after([[*self._prefix, piece] for piece in batch])
            for piece, goes_on in zip(batch, np.exp(scores) @ (self._reader.joins == LETTER)):
                word = writer.text([piece])
                totals[word] += shares[piece] * (1 - goes_on * _is_open(word))
        ranked = sorted(totals.items(), key=lambda pair: -pair[1])[:count]
        return [(word, float(share)) for word, share in ranked if share > 0]

    def _draw_batch(
        self, generators: list[np.random.Generator], temperature: float, max_words: int
    ) -> list[str]:
        added: list[list[int]] = [[] for _ in generators]
        texts = [self._prefix_text] * len(generators)
        scores = dict.fromkeys(range(len(generators)), self._first_scores())
        for _ in range(MOST_PIECES * max_words):
            going = []
            for row, logits in scores.items():
                odds = np.exp((logits - logits.max()) / temperature)
                piece = generators[row].choice(len(odds), p=odds / odds.sum())
                if not self._ends(texts[row])[piece]:
                    added[row].append(piece)
                    texts[row], line_break, _ = self._text(added[row]).partition("\n")
                    going += [row] * (not line_break and len(texts[row].split()) <= max_words)
            if not going:
                break
            _, following = self._writer.after([self._prefix + added[row] for row in going])
            scores = dict(zip(going, following))
        return [text[len(self._prefix_text) :] for text in texts]

    def _first_scores(self) -> Floats:
        """Return each piece's log probability, given that it begins a word or ends the sentence."""
        (scores,) = self._writer.after([self._prefix])[1]
        if not self._prefix_text:
            scores[self._writer.is_blank] = -np.inf
        if _is_open(self._prefix_text):
            scores[(self._reader.joins == LETTER) & ~self._writer.is_break] = -np.inf
        return scores - np.logaddexp.reduce(scores)

    def _ends(self, text: str) -> Bools:
        """Return whether each piece of the vocabulary would end the sentence `text`."""
        return self._writer.is_break | (self._reader.joins == SPACE) & self._is_whole(text)

    def _text(self, added: list[int]) -> str:
        pieces = [*self._prefix[1:], *added]
        return self._reader.tokenizer.decode(pieces, clean_up_tokenization_spaces=False)


def _is_open(text: str) -> bool:
    """Whether a letter would continue its last word. In Chinese or Japanese it may begin one."""
    return text[-1:].isalnum() and unicodedata.east_asian_width(text[-1]) != "W"
