"""The generative RNNG: p(words, tree)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.derivations import SHIFT, Derivations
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
        buffer = None
        if self.controller.settings.buffer:
            dropout = self.controller.dropout
            rows = np.insert(np.arange(len(words)), derivations.word_starts, len(words))
            inputs = torch.cat([words, self.no_word]).index_select(0, as_index(rows, words))
            chains = Chains.of(derivations.word_ends - derivations.word_starts + 1)
            buffer = self.from_buffer(dropout(self.buffer(dropout(inputs), chains)))
        return Activations(
            self.controller, derivations, words=words, buffer=buffer, known_length=False
        )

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
        lexical = []
        for block in blocks(generating):
            generated = Tokens._make(column[nodes.word[block] - 1] for column in tokens)
            summaries = self.controller.dropout(activations.summaries[nodes.previous[block]])
            lexical.append(self.word_model.log_probabilities(summaries, generated))
        return actions.index_add(0, as_index(generating, actions), torch.cat(lexical))

    def loss(self, trees: Sequence[Tree]) -> Tensor:
        """−Σ log p(words, tree)."""
        derivations, _ = self.controller.system.replay(trees)
        words = [word for tree in trees for word in tree.words]
        return -self.score(derivations, words).sum()
