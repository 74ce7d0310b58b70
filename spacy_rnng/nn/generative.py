"""The generative RNNG: p(words, tree)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.derivations import SHIFT, Derivations, Ints
from ..trees.transitions import TransitionSystem
from ..trees.tree import Tree
from .activations import Activations
from .affine import Affine
from .controller import Controller, Settings
from .levels import Chains
from .lexicon import Lexicon, Tokens
from .lstm import StackLSTM
from .table import as_index, blocks
from .word_model import WordModel


class Generative(nn.Module):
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

    def begin(self, derivations: Derivations, tokens: Tokens) -> Activations:
        words = self.word_model.embed(tokens)
        buffer = self._read_buffer(derivations, words) if self.controller.settings.buffer else None
        return Activations(
            self.controller, derivations, words=words, buffer=buffer, known_length=False
        )

    def reread(self, activations: Activations, tokens: Tokens, changed: Ints) -> None:
        """Take in tokens that generation has chosen. No node may have pushed them yet."""
        activations.replace_words(changed, self.word_model.embed(tokens.pick(changed)))
        if self.controller.settings.buffer:
            words = self.word_model.embed(tokens)
            activations.replace_buffer(self._read_buffer(activations.derivations, words))

    def _read_buffer(self, derivations: Derivations, words: Tensor) -> Tensor:
        dropout = self.controller.dropout
        rows = np.insert(np.arange(len(words)), derivations.word_starts, len(words))
        inputs = torch.cat([words, self.no_word]).index_select(0, as_index(rows, words))
        chains = Chains.of(derivations.word_ends - derivations.word_starts + 1)
        return self.from_buffer(dropout(self.buffer(dropout(inputs), chains)))

    def score(self, derivations: Derivations, words: Sequence[str]) -> Tensor:
        """Each node's log probability: of its action, and of any word that it generated.

        A node is scored once, however many trees share it. `words` are the whole batch's.
        """
        tokens = self.word_model.lexicon.encode(words)
        return self.score_nodes(self.begin(derivations, tokens), tokens, slice(None))

    def score_nodes(self, activations: Activations, tokens: Tokens, chosen: slice) -> Tensor:
        nodes = activations.derivations[chosen]
        actions = activations.taken_actions(chosen)
        generating = np.flatnonzero(nodes.action == SHIFT)
        if not len(generating):
            return actions
        # In the vocabulary's order, a block needs few of its bands.
        generating = generating[tokens.words[nodes.word[generating] - 1].argsort(kind="stable")]
        generated = tokens.pick(nodes.word[generating] - 1)
        lexical = self.score_words(activations, nodes.previous[generating], generated)
        return actions.index_add(0, as_index(generating, actions), lexical)

    def score_words(self, activations: Activations, at: Ints, tokens: Tokens) -> Tensor:
        """The log probability of each token, if GEN is chosen at its node."""
        scores = []
        for block in blocks(np.arange(len(at))):
            summaries = self.controller.dropout(activations.summaries[at[block]])
            scores.append(self.word_model.log_probabilities(summaries, tokens.pick(block)))
        return torch.cat(scores)

    def loss(self, trees: Sequence[Tree]) -> Tensor:
        """−Σ log p(words, tree)."""
        derivations, _ = self.controller.system.replay(trees)
        words = [word for tree in trees for word in tree.words]
        return -self.score(derivations, words).sum()
