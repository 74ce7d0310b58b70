"""The discriminative RNNG: q(tree | words), the words' tags, and a tree's annotation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError
from ..trees.annotation.gaps import Filling
from ..trees.arrays import Floats, Ints
from ..trees.transitions.derivations import Derivations
from ..trees.transitions.system import TransitionSystem
from ..trees.tree import Tree
from .activations import Activations
from .annotation.annotator import Annotator
from .annotation.heads import HeadAttention
from .controller import Controller, Settings
from .engine.affine import Affine
from .engine.modes import inference
from .engine.table import as_index
from .passes import ActionPass
from .spans import SpanScorer
from .summary import Buffer


class Discriminative(nn.Module):
    """An RNNG over an encoder's vectors. In each method, `vectors` are (words, `inputs`).

    The encoder has read the whole sentence, so the buffer is summarised by the vectors on either
    side of the parser's position.

    tags: the part-of-speech tags that it predicts.
    words: those that the `Annotator` embeds. `functions` and `fillings` are what it predicts.
    span_width: that of the `SpanScorer`, or 0 for none.
    has_heads: whether it learns the treebank's heads, in a `HeadAttention`.
    """

    def __init__(
        self,
        system: TransitionSystem,
        settings: Settings,
        *,
        inputs: int,
        tags: Sequence[str],
        words: Sequence[str] = (),
        functions: Sequence[str] = (),
        fillings: Sequence[Filling] = (),
        span_width: int = 0,
        has_heads: bool = False,
    ) -> None:
        super().__init__()
        self.controller = Controller(system, settings)
        self.tags = tuple(tags)
        self._tag_numbers = {tag: i for i, tag in enumerate(tags)}
        self.word = Affine(inputs, settings.width)
        self.tagger = Affine(inputs, len(tags))
        if settings.buffer or span_width:
            # The vectors that stand before and after a sentence.
            self.edges = nn.Parameter(torch.zeros(2, inputs))
        if settings.buffer:
            self.from_buffer = Affine(2 * inputs, settings.summary_width, bits=8)
        self.annotator = None
        if functions or fillings:
            self.annotator = Annotator(inputs, system.labels, words, functions, fillings)
        self.spans = SpanScorer(2 * inputs, span_width, system.labels) if span_width else None
        self.heads = HeadAttention(inputs, system.labels) if has_heads else None

    @property
    def system(self) -> TransitionSystem:
        """The model's transition system."""
        return self.controller.system

    @property
    def scores_phrases(self) -> bool:
        """Whether it has a span scorer."""
        return self.spans is not None

    @inference
    def begin(self, derivations: Derivations, vectors: Tensor) -> ActionPass:
        """Return a pass over `derivations`, for a search."""
        words, buffer = self.word(vectors), self._read_buffer(derivations, vectors)
        return ActionPass(
            self.controller, derivations, words=words, buffer=buffer, known_length=True
        )

    def _read_buffer(self, derivations: Derivations, vectors: Tensor) -> Buffer | None:
        if not self.controller.settings.buffer:
            return None
        return Buffer(self._fences(derivations, vectors), self.from_buffer)

    def _fences(self, derivations: Derivations, vectors: Tensor) -> Tensor:
        """Return the vectors on either side of each position: (words + sentences, 2 · inputs)."""
        words = np.arange(len(vectors))
        behind = np.insert(words, derivations.word_starts, len(vectors))
        ahead = np.insert(words, derivations.word_ends, len(vectors) + 1)
        sides = as_index(np.column_stack([behind, ahead]).ravel(), vectors)
        around = torch.cat([vectors, self.edges]).index_select(0, sides)
        return around.view(len(behind), -1)

    @inference
    def score_phrases(
        self, derivations: Derivations, vectors: Tensor, labels: Ints, starts: Ints, ends: Ints
    ) -> Floats:
        """Return the log odds that each span is a phrase with its label: (spans,).

        labels: (spans,) the labels' numbers. `starts` and `ends` count words through the batch.
        """
        assert self.spans is not None
        sentences = derivations.word_ends.searchsorted(starts, "right")
        odds = self.spans(self._fences(derivations, vectors), starts + sentences, ends + sentences)
        return odds.cpu().numpy()[np.arange(len(labels)), labels].astype(np.float64)

    @inference
    def predict_tags(self, vectors: Tensor) -> list[str]:
        """Return each word's likeliest tag."""
        return [self.tags[i] for i in self.tagger(vectors).argmax(1).tolist()]

    @inference
    def annotate(
        self, trees: Sequence[Tree], vectors: Tensor, *, functions: bool, traces: bool
    ) -> Sequence[Tree]:
        """Return the trees with function tags and traces, as far as asked for and learned."""
        if self.annotator is None or not (functions or traces):
            return trees
        return self.annotator(trees, vectors, functions=functions, traces=traces)

    @property
    def has_attention(self) -> bool:
        """Whether it has learned a treebank's heads."""
        return self.heads is not None

    @inference
    def attend(self, trees: Sequence[Tree], vectors: Tensor) -> list[list[list[float]]]:
        """Return, for each phrase of each tree, the weight on each of its children."""
        assert self.heads is not None
        return self.heads(trees, vectors)

    def loss(self, trees: Sequence[Tree], vectors: Tensor) -> Tensor:
        """Return −Σ log q of the trees and their tags, plus the losses of all else it learns."""
        try:
            tags = np.array([self._tag_numbers[tag] for tree in trees for tag in tree.tags])
        except KeyError as error:
            raise InputError(f"The model has no tag {error}.") from None
        vectors = self.controller.dropout(vectors)
        derivations, _ = self.system.replay(trees)
        tagging = functional.cross_entropy(
            self.tagger(vectors), as_index(tags, vectors), reduction="sum"
        )
        words, buffer = self.word(vectors), self._read_buffer(derivations, vectors)
        activations = Activations(
            self.controller, derivations, words=words, buffer=buffer, known_length=True
        )
        loss = tagging - activations.taken_actions().sum()
        if self.spans:
            loss = loss + self.spans.loss(trees, self._fences(derivations, vectors))
        if self.heads:
            loss = loss + self.heads.loss(trees, vectors)
        return loss + self.annotator.loss(trees, vectors) if self.annotator else loss
