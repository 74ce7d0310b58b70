"""The generative RNNG: p(words, tree)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Floats, Ints
from ..trees.dependencies.conversion import Rules
from ..trees.dependencies.head_children import head_children
from ..trees.transitions.derivations import SHIFT, Derivations
from ..trees.transitions.system import TransitionSystem
from ..trees.tree import Tree
from .activations import Activations
from .controller import Controller, Settings
from .engine.affine import Affine
from .engine.levels import Chains
from .engine.modes import inference
from .engine.table import as_index
from .lstm import StackLSTM
from .passes import GenerativePass
from .summary import Buffer
from .words.lexicon import Lexicon, Tokens
from .words.word_model import WordModel


class Joint(nn.Module):
    """What every model of p(words, tree) has."""

    controller: Controller

    @property
    def lexicon(self) -> Lexicon:
        raise NotImplementedError

    @property
    def system(self) -> TransitionSystem:
        return self.controller.system

    @property
    def has_attention(self) -> bool:
        return self.controller.has_attention

    @property
    def phrase_width(self) -> int:
        return self.controller.settings.width * self.controller.settings.stack

    def log_frequencies(self, words: Sequence[str]) -> Floats:
        return self.lexicon.unigram(self.lexicon.encode(words))

    def per_million(self, words: Sequence[str]) -> Floats:
        lexicon, rows = self.lexicon, self.lexicon.encode(words).words
        counts = np.where(rows < lexicon.class_count, 1, lexicon.counts[rows])
        return counts * 1e6 / lexicon.counts.sum()

    def guidance(
        self, activations: Activations, trees: Sequence[Tree], ends: Ints, rules: Rules | None
    ) -> Tensor | float:
        """−Σ log of the attention on each phrase's head child by these rules."""
        if not (rules and self.has_attention and activations.stacks):
            return 0.0
        heads = np.concatenate([head_children(tree, rules) for tree in trees])
        reduces = self.system.reduces(activations.derivations, ends).values
        return -activations.stacks.attention_on(reduces, heads).float().clamp(min=1e-20).log().sum()


class Generative(Joint):
    """SHIFT is GEN here: it also pays for its word. The buffer holds the words so far.

    Nothing that it computes at a node depends on a later word or on the sentence's length.
    """

    def __init__(self, system: TransitionSystem, settings: Settings, lexicon: Lexicon) -> None:
        super().__init__()
        width = settings.width
        self.controller = Controller(system, settings)
        self.word_model = WordModel(lexicon, width=width, summary_width=settings.summary_width)
        if settings.buffer:
            self.no_word = nn.Parameter(torch.zeros(1, width))
            self.buffer = StackLSTM(width, width, layers=settings.layers)
            self.from_buffer = Affine(width, settings.summary_width)

    @property
    def lexicon(self) -> Lexicon:
        return self.word_model.lexicon

    @property
    def shares_prefixes(self) -> bool:
        # A composition of a phrase's ends finds its first word through the word before.
        return not (self.phrase_width and self.controller.settings.composition == "ends")

    @inference
    def begin(self, derivations: Derivations, words: Sequence[str]) -> GenerativePass:
        """A pass for a search. `words` are the whole batch's."""
        tokens = self.lexicon.encode(words)
        read = partial(self._read_buffer, derivations) if self.controller.settings.buffer else None
        return GenerativePass(self.controller, derivations, self.word_model, tokens, read)

    def openings(self, prefix: Sequence[str]) -> list[tuple[float, Self]]:
        return [(0.0, self)]

    def loss(self, trees: Sequence[Tree], guided_heads: Rules | None = None) -> Tensor:
        """−Σ log p(words, tree), which is over all actions and the word of each GEN.

        `guided_heads` adds the `guidance` by those rules.
        """
        derivations, ends = self.system.replay(trees)
        tokens = self.lexicon.encode([word for tree in trees for word in tree.words])
        activations = self._activations(derivations, tokens)
        shifts = derivations[np.flatnonzero(derivations.nodes.action == SHIFT)]
        u = self.controller.dropout(activations.u(shifts.previous))
        words = self.word_model.log_probabilities(u, tokens.pick(shifts.word - 1))
        loss = -activations.taken_actions().sum() - words.sum()
        return loss + self.guidance(activations, trees, ends, guided_heads)

    def _activations(self, derivations: Derivations, tokens: Tokens) -> Activations:
        words = self.word_model.embed(tokens)
        buffer = self._read_buffer(derivations, words) if self.controller.settings.buffer else None
        return Activations(
            self.controller, derivations, words=words, buffer=buffer, known_length=False
        )

    def _read_buffer(self, derivations: Derivations, words: Tensor) -> Buffer:
        dropout = self.controller.dropout
        rows = np.insert(np.arange(len(words)), derivations.word_starts, len(words))
        inputs = torch.cat([words, self.no_word]).index_select(0, as_index(rows, words))
        chains = Chains.of(derivations.word_ends - derivations.word_starts + 1)
        states = self.buffer.begin(len(inputs)).read(dropout(inputs), chains)
        return Buffer(dropout(states), self.from_buffer)
