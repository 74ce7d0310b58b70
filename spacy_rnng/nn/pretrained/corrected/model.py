"""A generative RNNG whose buffer is a frozen causal language model.

It serves the pipelines and stopped runs that hold one. New ones use `language_model.py`: on gold
trees the language model has nearly always foreseen the word, so this model never learns what a
disfavoured analysis predicts, and its beam cannot find its way back from a garden path.

After each word it draws the next word's category c, or else the sentence's end, then the actions
that lead there, and then the word. With h the language model's state and ℓ its log probabilities
of the categories:

    u = ReLU(W [stack; h; ℓ] + b)
    p(end | u) = σ(e · u + e₀)
    p(c | u) = (1 − p(end | u)) softmax(ℓ + F u + G ℓ)
    r(action | c, u) = softmax(R u + B_c)
    p(word | c) = p_LM(word | c)

The actions sum to one whatever c is. So the grammar changes a word's probability only through the
correction F u, and with F and G at zero the language model's is left. Were the actions
drawn first, as in the plain RNNG, each would pay again for what the language model already knows.

A word's item on the stack is its embedding plus a projection of the state after it.

The constants below set the scales at which the weights were trained, so stored weights need them.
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

from ....errors import InputError
from ....trees.arrays import Ints
from ....trees.dependencies.head_children import Guide
from ....trees.transitions.derivations import SHIFT, START, Derivations
from ....trees.transitions.system import TransitionSystem
from ....trees.tree import Tree
from ...activations import Activations
from ...controller import Controller, Settings
from ...engine.affine import Affine
from ...engine.fixed import fix_linear_layers
from ...engine.table import as_index
from ...generative import Joint
from ...summary import Buffer
from ...words.lexicon import CASES, Lexicon
from ...words.word_model import WordModel
from ..base import Base
from ..causal import INSIDE, Text
from ..writer import Writer
from .states import CATEGORIES, HIDDEN_BOUND, StateReader, WordStates

#: F u fits a treebank's noise too. Outside training it counts for this share, the best on MASC dev.
_TRUST = 0.5
#: Adam's steps have a fixed size, so B and e, stored divided by these, learn faster than the rest.
_ACTION_BIAS_SCALE, _ENDING_SCALE = 40, 4
#: Training starts from p(end) = σ(−3), which is a sentence of about 20 words.
_ENDING_OFFSET = -3
#: As a feature, ℓ stops here: the grammar does not tell less likely categories apart,
_LOWEST_LOG = -12
#: and it is mapped onto [0, this], so that its hundreds of inputs do not drown the others.
_LOG_FEATURE_RANGE = 0.25
#: In place of the next word's category after a sentence's last word.
END = CATEGORIES


class Corrected(Joint):
    """The weights of these equations.

    In them F is `correction`, e is `ending`, G is `division` with the diagonal `gain`, and B is
    `leanings`, which the code reads as `action_biases`.

    name: the language model, on the hub or in a folder. `stored` is what a saved network knows of
        it.
    embedded: so many of the `lexicon`'s commonest words have an embedding. The rest take their
        class's.
    depth: the share of the language model's layers that lie under h.
    window: the most pieces that it reads at a time.
    """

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
        #: Each piece's category, by the syntax of the words that it begins.
        self.categories: Tensor
        self.register_buffer("categories", torch.zeros(pieces, dtype=torch.uint8))
        rows = min(len(lexicon.counts), lexicon.class_count + embedded)
        self.words = nn.Parameter(torch.randn(rows, settings.width) * 0.05)
        self.cases = nn.Parameter(torch.randn(CASES, settings.width) * 0.05)
        self.from_state = Affine(hidden, settings.width)
        self.from_buffer = Affine(hidden + 2 * CATEGORIES + INSIDE + 1, settings.summary_width)
        self.correction = Affine(settings.summary_width, CATEGORIES)
        # G is a matrix and a diagonal. Stored weights and checkpoints fix their names, and B's.
        self.division = Affine(2 * CATEGORIES, CATEGORIES, bias=False)
        self.gain = nn.Parameter(torch.zeros(CATEGORIES))
        self.ending = Affine(settings.summary_width, 1)
        self.leanings = nn.Parameter(torch.zeros(CATEGORIES + 1, system.action_count))

    @property
    def lexicon(self) -> Lexicon:
        """The vocabulary of the words on the stack."""
        return self._lexicon

    @cached_property
    def reader(self) -> StateReader:
        """The language model, with its pieces in their categories."""
        if not self.categories.any():
            raise InputError(
                "spacy_rnng.OverLanguageModel.v1 loads saved pipelines and resumes stopped runs, "
                "but trains no new model. Set language_model on any pipeline, which needs no "
                "training. To fine-tune en_lm, fine-tune en_sm."
            )
        return StateReader(self.base, self.categories.long().cpu().numpy(), **self._reading)

    @cached_property
    def writer(self) -> Writer:
        """The language model as generation needs it."""
        return Writer(self.reader.plain)

    def read(
        self, passages: Sequence[Sequence[tuple[Sequence[str], Sequence[bool] | None]]]
    ) -> list[list[WordStates]]:
        """Return the states of each passage's sentences, given the sentences before them.

        passages: lists of sentences, each as its words and whether a space came before each.
        """
        return self.reader.read([[Text(*sentence) for sentence in passage] for passage in passages])

    def read_alone(self, words: Sequence[str], lengths: Sequence[int]) -> list[WordStates]:
        """Return the states of sentences of these `lengths`, each read with no context.

        words: the sentences' words, end to end.
        """
        sentences = (words[start:end] for start, end in pairwise([0, *accumulate(lengths)]))
        return [passage[0] for passage in self.read([[(sentence, None)] for sentence in sentences])]

    def loss(
        self,
        trees: Sequence[Tree],
        guided_heads: Guide | None = None,
        states: Sequence[WordStates] | None = None,
    ) -> Tensor:
        """Return −Σ log p(words, tree) over the trees, plus the `guidance` by any `guided_heads`.

        states: those of each tree's sentence, which save reading it again.
        """
        derivations, heads = self.replay(trees, guided_heads)
        words = [word for tree in trees for word in tree.words]
        lengths = [len(tree.words) for tree in trees]
        read, rows = (
            WordStates.concatenate(states or self.read_alone(words, lengths)),
            word_rows(derivations),
        )
        activations = Activations(
            self.controller,
            derivations,
            words=self.items(words, read.hidden[rows + 1]),
            buffer=self.buffer(read),
            known_length=False,
        )
        nodes, next_category = derivations.nodes, np.full(len(read.join), END)
        next_category[rows], positions = read.category[rows], nodes.word + nodes.sentence

        # p(c | u), at the start and after each word.
        firsts = np.flatnonzero(np.isin(nodes.action, (START, SHIFT)))
        u = self.controller.dropout(activations.u(firsts))
        expected = self.expectation(u, self.prior(read.categories[positions[firsts]]))
        wanted = as_index(next_category[positions[firsts]], u)
        loss = functional.nll_loss(expected, wanted, reduction="sum")

        # r(action | c, u). A category bars the sentence's end, and the end bars a word.
        made = derivations[derivations.steps[0].stop :]
        category = next_category[positions[made.previous]]
        barred = np.zeros((len(category), self.system.action_count), dtype=bool)
        barred[:, self.system.last_action] = self.system.would_end(derivations, made.previous)
        barred[category == END] = np.arange(self.system.action_count) == SHIFT
        logits = activations.action_logits(made.previous)
        logits = logits + self.action_biases.index_select(0, as_index(category, logits))
        logits = logits.masked_fill(as_index(barred, logits), -torch.inf)
        loss = loss + functional.cross_entropy(
            logits, as_index(made.action, logits), reduction="sum"
        )
        loss = loss - read.within_category[rows].sum()
        return loss + self.guidance(activations, heads)

    def items(self, words: Sequence[str], hidden: np.ndarray) -> Tensor:
        """Return the words' stack items: (words, width).

        hidden: (words, the language model's width) its state after each word.
        """
        tokens = self.lexicon.encode(words)
        rows = np.where(tokens.words < len(self.words), tokens.words, tokens.classes)
        embeddings = self.words.index_select(0, as_index(rows, self.words))
        embeddings = embeddings + self.cases.index_select(0, as_index(tokens.cases, embeddings))
        return WordModel.SCALE * embeddings + self.from_state(self._input(hidden))

    def buffer(self, states: WordStates) -> Buffer:
        """Return the buffer for each row of `states`: h, ℓ and how the next word joins."""
        join = self._tensor(np.eye(INSIDE + 1)[states.join])
        inputs = [self._input(states.hidden), self._features(states.categories), join]
        return Buffer(torch.cat(inputs, 1), self.from_buffer)

    @property
    def action_biases(self) -> Tensor:
        """B, of shape (categories + 1, actions). The last row is for the sentence's end."""
        return _ACTION_BIAS_SCALE * self.leanings

    def expectation(self, u: Tensor, prior: Tensor) -> Tensor:
        """Return log p(c | u) for each category, then log p(end | u): (nodes, categories + 1).

        u: (nodes, summary width) the summaries of nodes that have just read a word.
        prior: (nodes, categories) what the method `prior` gives at their positions.
        """
        ending = _ENDING_SCALE * self.ending(u) + _ENDING_OFFSET
        logits = prior + self.correction(u) * (1 if self.training else _TRUST)
        categories = logits.log_softmax(1) + functional.logsigmoid(-ending)
        return torch.cat([categories, functional.logsigmoid(ending)], 1)

    def prior(self, categories: np.ndarray) -> Tensor:
        """Return ℓ + G ℓ, which all hypotheses share, for ℓ of shape (rows, categories)."""
        log = self._tensor(categories)
        diagonal = self.gain * log.clamp(min=_LOWEST_LOG)
        return log + diagonal + self.division(self._features(categories))

    def _features(self, categories: np.ndarray) -> Tensor:
        """Return ℓ in two bounded forms: (rows, 2 · categories).

        The first tells the likely categories apart, and the second the unlikely ones.
        """
        log = self._tensor(categories).clamp(min=_LOWEST_LOG)
        square_root = (log / 2).exp()
        return torch.cat([square_root, _LOG_FEATURE_RANGE * (1 - log / _LOWEST_LOG)], 1)

    def _input(self, hidden: np.ndarray) -> Tensor:
        """Return the language model's states within ±1, after dropout."""
        return self.controller.dropout(self._tensor(hidden)) / HIDDEN_BOUND

    def _tensor(self, array: np.ndarray) -> Tensor:
        return as_index(array, self.words).to(self.words.dtype)


def word_rows(derivations: Derivations) -> Ints:
    """Return the row of the batch's `WordStates` that comes before each word: (words,)."""
    lengths = derivations.word_ends - derivations.word_starts
    return np.arange(lengths.sum()) + np.repeat(np.arange(len(lengths)), lengths)
