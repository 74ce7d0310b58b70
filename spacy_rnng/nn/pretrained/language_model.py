"""A frozen causal language model beside an RNNG, with nothing to train.

    p(words, tree) = p_LM(words) · p_RNNG(tree | words)

Neither reads the other. Summed over the trees this is p_LM(words), so the language model gives the
words' probabilities, and the RNNG searches as it does alone.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from torch import nn

from ...trees.arrays import Floats
from ..engine.fixed import fix_linear_layers
from .base import Base
from .causal import Reader, Text, WordScores
from .continuations import Continuations
from .writer import Writer

#: The most pieces that any model reads at a time. Their logits, which span the vocabulary, are all
#: in memory together.
WINDOW = 1024
#: The RNNG's share in `blend`: the best for en_lm on MASC dev, read in context.
GRAMMAR_SHARE = 0.02


class LanguageModel(nn.Module):
    """The model `name`, on the hub or in a folder. `stored` is as `Base` takes it.

    It multiplies in float32, and not in the compiled engine's integers. Those have one scale for a
    whole vector, and some models have a unit that is thousands of times as large as the others,
    which are then rounded away.
    """

    def __init__(self, name: str, stored: Mapping[str, Any]) -> None:
        super().__init__()
        self.base = Base(name, stored, causal=True)
        fix_linear_layers(self.base.model, bits=32)
        self.reader = Reader(self.base, window=WINDOW)

    def continuations(self, prefix: Text, is_whole: Callable[[str], bool]) -> Continuations:
        """Return what may follow `prefix`. `is_whole` says whether a text is a whole sentence."""
        return Continuations(self.reader, self._writer, prefix, is_whole)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.reader)


def blend(scores: WordScores, grammar: Floats) -> Floats:
    """Return each word's log probability under a mixture of the two models: (words,).

    After a space, the RNNG chooses the word with probability λ, and otherwise the language model:

        p(word | space) = (1 − λ) p_LM(word | space) + λ p_RNNG(word)

    The RNNG knows nothing of spaces, so the language model alone says where they stand, and chooses
    the words that follow none. What the RNNG gives to those is lost, and so is what it gives to a
    word that the pieces do not spell, so the probabilities sum to a little under one.

    grammar: (words,) each word's log probability under the RNNG.
    """
    after_space = scores.after_space[:-1]
    log_ratio = np.where(scores.is_spelled, grammar - np.nan_to_num(after_space), -np.inf)
    gain = np.logaddexp(np.log1p(-GRAMMAR_SHARE), np.log(GRAMMAR_SHARE) + log_ratio)
    return scores.log_probability[:-1] + np.where(np.isnan(after_space), 0, gain)
