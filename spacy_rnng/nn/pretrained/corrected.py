"""A generative RNNG whose buffer is a frozen causal language model.

With h the language model's state and ℓ its log probabilities of the next word's category:

    u = ReLU(W [stack; h; ℓ] + b)
    p(category | u) = softmax(ℓ + F u + G ℓ)
    p(word | u) = p(category | u) · p_LM(word | category)

F and G start at zero, where the words are exactly as likely as the language model says. A
hypothesis that has opened a VP has already paid for expecting a verb: G can divide that out.
A word's item on the stack is its embedding plus a projection of the state after it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...trees.arrays import Floats, Ints
from ...trees.dependencies.conversion import Rules
from ...trees.transitions.derivations import SHIFT, Derivations
from ...trees.transitions.system import TransitionSystem
from ...trees.tree import Tree
from ..activations import Activations
from ..controller import Controller, Settings
from ..engine.affine import Affine
from ..engine.fixed import fix_linear_layers
from ..engine.table import as_index
from ..generative import Joint
from ..summary import Buffer
from ..words.lexicon import CASES, Lexicon
from .base import Base
from .categories import categorise
from .causal import INSIDE, Reader, Text, WordStates

#: The most categories that `categorise` is expected to make. The rest share the last.
CATEGORIES = 256


class Corrected(Joint):
    """Only the commonest `embedded` rows of the `lexicon` have an embedding of their own."""

    def __init__(
        self,
        system: TransitionSystem,
        settings: Settings,
        lexicon: Lexicon,
        name: str,
        stored: Mapping[str, Any],
        *,
        embedded: int,
        depth: float,
        window: int,
    ) -> None:
        super().__init__()
        self.controller, self._lexicon = Controller(system, settings), lexicon
        self.base = Base(name, stored, causal=True)
        fix_linear_layers(self.base.model)
        self._reading: dict[str, Any] = {"depth": depth, "window": window}
        pieces, hidden = self.base.model.get_input_embeddings().weight.shape
        self.categories: Tensor
        self.register_buffer("categories", torch.zeros(pieces, dtype=torch.uint8))
        rows = min(len(lexicon.counts), lexicon.class_count + embedded)
        self.words = nn.Parameter(torch.randn(rows, settings.width) * 0.05)
        self.cases = nn.Parameter(torch.randn(CASES, settings.width) * 0.05)
        self.from_state = Affine(hidden, settings.width)
        self.from_buffer = Affine(hidden + 2 * CATEGORIES + INSIDE + 1, settings.summary_width)
        self.correction = Affine(settings.summary_width, CATEGORIES)
        self.division = Affine(2 * CATEGORIES, CATEGORIES, bias=False)
        self.gain = nn.Parameter(torch.zeros(CATEGORIES))
        for layer in (self.from_state, self.from_buffer, self.correction, self.division):
            nn.init.zeros_(layer.weight)

    @property
    def lexicon(self) -> Lexicon:
        return self._lexicon

    def categorise(self, tagged: Mapping[tuple[str, str], int]) -> None:
        """Once, before training."""
        found = categorise(
            tagged, self.base.tokenizer, self.base.model.get_input_embeddings().weight
        )
        self.categories.copy_(found.clamp(max=CATEGORIES - 1))
        self.__dict__.pop("reader", None)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.base, self.categories.long(), CATEGORIES, **self._reading)

    def read(
        self, passages: Sequence[Sequence[tuple[Sequence[str], Sequence[bool] | None]]]
    ) -> list[list[WordStates]]:
        return self.reader.read([[Text(*own) for own in passage] for passage in passages])

    def read_alone(self, words: Sequence[str], lengths: Sequence[int]) -> list[WordStates]:
        sentences = (words[start:end] for start, end in pairwise([0, *accumulate(lengths)]))
        return [own[0] for own in self.read([[(sentence, None)] for sentence in sentences])]

    def loss(
        self,
        trees: Sequence[Tree],
        guided_heads: Rules | None = None,
        states: Sequence[WordStates] | None = None,
    ) -> Tensor:
        """As that of `Generative`. `states` save reading the trees' sentences again."""
        derivations, ends = self.system.replay(trees)
        words = [word for tree in trees for word in tree.words]
        own = WordStates.concatenate(
            states or self.read_alone(words, [len(t.words) for t in trees])
        )
        rows = word_rows(derivations)
        activations = Activations(
            self.controller,
            derivations,
            words=self.items(words, own.hidden[rows + 1]),
            buffer=self.buffer(own),
            known_length=False,
        )
        shifts = derivations[np.flatnonzero(derivations.nodes.action == SHIFT)]
        at = rows[shifts.word - 1]
        u = self.controller.dropout(activations.u(shifts.previous))
        logits = self.correction(u) + self.prior(own.categories[at])
        chosen = functional.cross_entropy(logits, as_index(own.category[at], u), reduction="sum")
        loss = chosen - within_category(own)[at].sum() - activations.taken_actions().sum()
        return loss + self.guidance(activations, trees, ends, guided_heads)

    def items(self, words: Sequence[str], hidden: np.ndarray) -> Tensor:
        """From the words, and the language model's state after each."""
        tokens = self.lexicon.encode(words)
        rows = np.where(tokens.words < len(self.words), tokens.words, tokens.classes)
        own = self.words.index_select(0, as_index(rows, self.words))
        own = own + self.cases.index_select(0, as_index(tokens.cases, own))
        return 4 * own + self.from_state(self.controller.dropout(self._tensor(hidden)) / 4)

    def buffer(self, states: WordStates) -> Buffer:
        join = self._tensor(np.eye(INSIDE + 1)[states.join])
        hidden = self.controller.dropout(self._tensor(states.hidden)) / 4
        return Buffer(
            torch.cat([hidden, self._features(states.categories), join], 1), self.from_buffer
        )

    def prior(self, categories: np.ndarray) -> Tensor:
        """ℓ + G ℓ, which all hypotheses share."""
        own = self._tensor(categories)
        return own + self.gain * own.clamp(min=-12) + self.division(self._features(categories))

    def _features(self, categories: np.ndarray) -> Tensor:
        """ℓ in two bounded forms, which tell the likely categories apart and the unlikely ones."""
        log = self._tensor(categories).clamp(min=-12)
        return torch.cat([(log / 2).exp(), log / 48 + 0.25], 1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return as_index(array, self.words).to(self.words.dtype)


def word_rows(derivations: Derivations) -> Ints:
    """The row of the batch's `WordStates` before each word."""
    lengths = derivations.word_ends - derivations.word_starts
    return np.arange(lengths.sum()) + np.repeat(np.arange(len(lengths)), lengths)


def within_category(states: WordStates) -> Floats:
    """log p_LM(word | category)."""
    return states.log_probability - states.categories[np.arange(len(states.join)), states.category]
