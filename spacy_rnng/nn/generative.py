"""The generative RNNG: p(words, tree)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Floats, Ints
from ..trees.dependencies.head_children import Guide, head_children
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

#: A weight that has underflowed counts as this, so that its log is finite.
_LEAST_ATTENTION = 1e-20


class Heads(NamedTuple):
    """The REDUCE nodes of some phrases, and the place of each one's head child."""

    reduces: Ints
    children: Ints


class Lesson(NamedTuple):
    """Trees as a generative model learns from them. Making one takes no weights and no device."""

    derivations: Derivations
    tokens: Tokens
    heads: Heads | None


class Joint(nn.Module):
    """What every model of p(words, tree) has."""

    controller: Controller

    @property
    def lexicon(self) -> Lexicon:
        """The model's vocabulary."""
        raise NotImplementedError

    @property
    def system(self) -> TransitionSystem:
        """The model's transition system."""
        return self.controller.system

    @property
    def has_attention(self) -> bool:
        """Whether it composes phrases by gated attention."""
        return self.controller.has_attention

    @property
    def phrase_width(self) -> int:
        """The size of a phrase's vector, or 0 if the model has no stack."""
        return self.controller.settings.width * self.controller.settings.stack

    def log_frequencies(self, words: Sequence[str]) -> Floats:
        """Return each word's log probability by its frequency and spelling alone: (words,)."""
        return self.lexicon.unigram(self.lexicon.encode(words))

    def per_million(self, words: Sequence[str]) -> Floats:
        """Return each word's frequency in training, in any case. An unknown word counts once."""
        lexicon, rows = self.lexicon, self.lexicon.encode(words).words
        counts = np.where(rows < lexicon.class_count, 1, lexicon.counts[rows])
        return counts * 1e6 / lexicon.counts.sum()

    def replay(
        self, trees: Sequence[Tree], rules: Guide | None
    ) -> tuple[Derivations, Heads | None]:
        """Return the trees' derivations, and the heads by any `rules` if it has attention."""
        derivations, ends = self.system.replay(trees)
        if not (rules and self.has_attention):
            return derivations, None
        children = np.concatenate([head_children(tree, rules) for tree in trees])
        return derivations, Heads(self.system.reduces(derivations, ends).values, children)

    def guidance(self, activations: Activations, heads: Heads | None) -> Tensor | float:
        """Return −Σ log of the attention on each head child, or 0 without `heads`."""
        if heads is None or activations.stacks is None:
            return 0.0
        return -activations.stacks.attention_on(*heads).clamp(min=_LEAST_ATTENTION).log().sum()


class Generative(Joint):
    """An RNNG in which SHIFT is GEN, and so also pays for its word.

        log p(words, tree) = Σ log p(action | u) + Σ log p(word | u), the second sum over the GENs

    Its buffer, if it has one, is an LSTM over the words so far. Nothing that it computes at a node
    depends on a later word or on the sentence's length.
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
        """The vocabulary of the word model."""
        return self.word_model.lexicon

    @property
    def shares_prefixes(self) -> bool:
        """Whether sentences that begin alike may continue from the same nodes."""
        # A composition of a phrase's ends finds its first word through the word before.
        return not (self.phrase_width and self.controller.settings.composition == "ends")

    @inference
    def begin(self, derivations: Derivations, words: Sequence[str]) -> GenerativePass:
        """Return a pass over `derivations`, for a search. `words` are the whole batch's."""
        tokens = self.lexicon.encode(words)
        read = partial(self._read_buffer, derivations) if self.controller.settings.buffer else None
        return GenerativePass(self.controller, derivations, self.word_model, tokens, read)

    def openings(self, prefix: Sequence[str]) -> list[tuple[float, Self]]:
        """Return the ways to write on after `prefix`. There is one, which is this model."""
        return [(0.0, self)]

    def lesson(self, trees: Sequence[Tree], guided_heads: Guide | None) -> Lesson:
        """Return what `loss` needs of the trees."""
        derivations, heads = self.replay(trees, guided_heads)
        tokens = self.lexicon.encode([word for tree in trees for word in tree.words])
        return Lesson(derivations, tokens, heads)

    def loss(self, trees: Sequence[Tree] | Lesson, guided_heads: Guide | None = None) -> Tensor:
        """Return −Σ log p(words, tree), plus the `guidance` by any `guided_heads`."""
        lesson = trees if isinstance(trees, Lesson) else self.lesson(trees, guided_heads)
        derivations, tokens, heads = lesson
        items = self.word_model.embed(tokens)
        buffer = self._read_buffer(derivations, items) if self.controller.settings.buffer else None
        activations = Activations(
            self.controller, derivations, words=items, buffer=buffer, known_length=False
        )
        shifts = derivations[np.flatnonzero(derivations.nodes.action == SHIFT)]
        u = self.controller.dropout(activations.u(shifts.previous))
        words = self.word_model.log_probabilities(u, tokens.pick(shifts.word - 1))
        loss = -activations.taken_actions().sum() - words.sum()
        return loss + self.guidance(activations, heads)

    def _read_buffer(self, derivations: Derivations, words: Tensor) -> Buffer:
        """Return the LSTM's state at each position, from the words' items: (words, width)."""
        dropout = self.controller.dropout
        rows = np.insert(np.arange(len(words)), derivations.word_starts, len(words))
        inputs = torch.cat([words, self.no_word]).index_select(0, as_index(rows, words))
        chains = Chains.of(derivations.word_ends - derivations.word_starts + 1)
        states = self.buffer.begin(len(inputs)).read(dropout(inputs), chains)
        return Buffer(dropout(states), self.from_buffer)
