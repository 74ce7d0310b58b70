"""The generative model's words: their vectors, and p(token | u)."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...trees.arrays import Ints
from ..engine.affine import Affine, Packing, Reused
from ..engine.levels import Levels
from ..engine.table import as_index
from .lexicon import CASES, Lexicon, Tokens

#: The hidden layer that predicts a word's case.
_CASE_WIDTH = 64


class WordModel(Packing):
    """p(token | u) = p(band | u) p(word | band, u) p(case | word, u) p(spelling | word).

    Words fall into bands of `band_size` by frequency, so that scoring one takes a softmax over its
    band and not over the vocabulary. The first band's words compete with the other bands directly.
    One embedding serves for reading a word and for predicting it.

    In each method, `summaries` are rows of u, (rows, summary width), with one for each token.
    """

    #: Multiplies an embedding that is read. Values that suit a softmax are too small for an LSTM.
    SCALE = 4

    def __init__(
        self, lexicon: Lexicon, *, width: int, summary_width: int, band_size: int = 768
    ) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.band_size = band_size
        # Training starts from the unigram model.
        word_bias, band_bias = self.unigram()
        self.words = nn.Parameter(torch.randn(len(word_bias), width) * 0.05)
        self.bands = nn.Parameter(torch.randn(len(band_bias), width) * 0.05)
        self.classes = nn.Parameter(torch.randn(lexicon.class_count, width) * 0.05)
        self.cases = nn.Parameter(torch.randn(CASES, width) * 0.05)
        self.word_bias = nn.Parameter(word_bias)
        self.band_bias = nn.Parameter(band_bias)
        self.output = Affine(summary_width, width)
        self.case_hidden = Affine(summary_width + width, _CASE_WIDTH)
        self.case_output = Affine(_CASE_WIDTH, CASES)

    def unigram(self) -> tuple[Tensor, Tensor]:
        """Return the log count of each word, and of each band but the first."""
        counts = torch.tensor(self.lexicon.counts, dtype=torch.float32)
        totals = torch.stack([band.sum() for band in counts.split(self.band_size)])
        return counts.log(), totals[1:].log()

    def embed(self, tokens: Tokens) -> Tensor:
        """Return the tokens' stack items, (tokens, width): the sums of word, class and case."""
        words = tokens.words
        if self.training:
            # Rare words are sometimes read as unknown, as they will be in new text.
            rarity = 1 / (1 + self.lexicon.counts[words])
            is_dropped = torch.rand(len(words), device="cpu").numpy() < rarity
            words = np.where(is_dropped, tokens.classes, words)
        word = self.words.index_select(0, as_index(words, self.words))
        class_ = self.classes.index_select(0, as_index(tokens.classes, word))
        case = self.cases.index_select(0, as_index(tokens.cases, word))
        return self.SCALE * (word + class_ + case)

    def log_probabilities(self, summaries: Tensor, tokens: Tokens) -> Tensor:
        """Return log p(token | u) for each token and its row of `summaries`: (tokens,)."""
        cases = self.case_logits(summaries, tokens)
        return (
            self._words(self.output(summaries), tokens.words)
            + _pick(cases, tokens.cases)
            + as_index(tokens.residue, cases).to(cases.dtype)
        )

    def case_logits(self, summaries: Tensor, tokens: Tokens) -> Tensor:
        """Return the logits of p(case | word, u): (tokens, cases), −∞ where a case cannot be."""
        known = self.words.detach().index_select(0, as_index(tokens.words, summaries))
        hidden = self.case_hidden(torch.cat([summaries, self.SCALE * known], 1)).relu()
        cases = self.case_output(hidden)
        return cases.masked_fill(as_index(~tokens.possible_cases, cases), -torch.inf)

    def known_words(self, summaries: Tensor) -> Tensor:
        """Return log p(word | u) for all of `lexicon.words`, in any case: (rows, words)."""
        queries = self.output(summaries)
        logits = functional.linear(queries, self.words, self.word_bias)
        first, *rest = logits.split(self.band_size, 1)
        bands = functional.linear(queries, self.bands, self.band_bias)
        top = torch.cat([first, bands], 1).log_softmax(1)
        first, *shares = top.split([first.shape[1]] + [1] * len(rest), 1)
        rare = (share + band.log_softmax(1) for share, band in zip(shares, rest))
        return torch.cat([first, *rare], 1)[:, self.lexicon.class_count :]

    def _words(self, queries: Tensor, words: Ints) -> Tensor:
        """Return log p(band) + log p(word | band) for `queries`, (tokens, width): (tokens,)."""
        weights, biases = self.words.split(self.band_size), self.word_bias.split(self.band_size)
        bands, places = np.divmod(words, self.band_size)

        def first_band() -> Reused:
            weight = torch.cat([weights[0], self.bands])
            return self.output.reused(weight.t(), torch.cat([biases[0], self.band_bias]))

        first = self.cached(first_band, self.words)(queries)
        scores = _pick(first, np.where(bands == 0, places, len(weights[0]) + bands - 1))
        # A word outside the first band also pays for its place in its band.
        rare = np.flatnonzero(bands)
        if not len(rare):
            return scores
        levels = Levels.by(bands[rare])
        rare = rare[levels.order]
        index = as_index(rare, queries)
        groups = queries.index_select(0, index).split([len(rare[s]) for s in levels.slices])
        within = []
        for group, level in zip(groups, levels.slices):
            band = bands[rare[level.start]]
            logits = functional.linear(group, weights[band], biases[band])
            within.append(_pick(logits, places[rare[level]]))
        return scores.index_add(0, index, torch.cat(within))


def _pick(scores: Tensor, targets: Ints) -> Tensor:
    """Return the log softmax of each row of `scores` at its target."""
    return -functional.cross_entropy(scores, as_index(targets, scores), reduction="none")
