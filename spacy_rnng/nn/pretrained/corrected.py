"""A generative RNNG whose buffer is a frozen causal language model.

After each word it draws the next word's category c, or else the sentence's end, then the actions
that lead there, and then the word. With h the language model's state and ℓ its log probabilities
of the categories:

    u = ReLU(W [stack; h; ℓ] + b)
    p(end | u) = σ(e · u)
    p(c | u) = (1 − p(end | u)) softmax(ℓ + F u + G ℓ)
    r(action | c, u) = softmax(R u + B_c)
    p(word | c) = p_LM(word | c)

The actions sum to one whatever c is. So the grammar changes a word's probability only through the
correction F u, and F and G start at zero, where the language model's own is left. Were the actions
drawn first, as in the plain RNNG, each would pay again for what the language model already knows.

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
from ...trees.transitions.derivations import SHIFT, START, Derivations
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
#: F u fits a treebank's noise too. Outside training it counts for this share, the best on MASC dev.
_TRUST = 0.5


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
        self.ending = Affine(settings.summary_width, 1)
        self.leanings = nn.Parameter(torch.zeros(CATEGORIES + 1, system.action_count))
        for layer in (
            self.from_state,
            self.from_buffer,
            self.correction,
            self.division,
            self.ending,
        ):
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
        nodes, causes = derivations.nodes, np.full(len(own.join), CATEGORIES)
        causes[rows], positions = own.category[rows], nodes.word + nodes.sentence
        firsts = np.flatnonzero(np.isin(nodes.action, (START, SHIFT)))
        u = self.controller.dropout(activations.u(firsts))
        expected = self.expectation(u, self.prior(own.categories[positions[firsts]]))
        loss = functional.nll_loss(
            expected, as_index(causes[positions[firsts]], u), reduction="sum"
        )

        made = derivations[derivations.steps[0].stop :]
        cause = causes[positions[made.previous]]
        barred = np.zeros((len(cause), self.system.action_count), dtype=bool)
        barred[:, self.system.last_action] = self.system.would_end(derivations, made.previous)
        barred[cause == CATEGORIES] = np.arange(self.system.action_count) == SHIFT
        logits = activations.action_logits(made.previous)
        logits = logits + self.affinities.index_select(0, as_index(cause, logits))
        logits = logits.masked_fill(as_index(barred, logits), -torch.inf)
        loss = loss + functional.cross_entropy(
            logits, as_index(made.action, logits), reduction="sum"
        )
        loss = loss - within_category(own)[rows].sum()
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

    @property
    def affinities(self) -> Tensor:
        """B. Adam's steps have a fixed size, so a scaled table learns faster than the layers."""
        return 40 * self.leanings

    def expectation(self, u: Tensor, prior: Tensor) -> Tensor:
        """log p(c | u) for each category, and then log p(end | u)."""
        ending = 4 * self.ending(u) - 3
        logits = prior + self.correction(u) * (1 if self.training else _TRUST)
        categories = logits.log_softmax(1) + functional.logsigmoid(-ending)
        return torch.cat([categories, functional.logsigmoid(ending)], 1)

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
