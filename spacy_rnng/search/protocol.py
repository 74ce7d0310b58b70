"""All that a search may ask of a model. The arrays are NumPy's, whatever the model computes with.

A search owns the `Derivations` of a batch, and takes an action by adding a node to them. A model
follows along with a *pass*, which holds the state of each node. Words count through the batch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..trees.arrays import Bools, Floats, Ints
from ..trees.transitions.derivations import Derivations
from ..trees.transitions.system import TransitionSystem
from ..trees.tree import Tree

Scores = NDArray[np.floating]


class Pass(Protocol):
    """What greedy search and the proposal need."""

    @property
    def system(self) -> TransitionSystem: ...

    @property
    def derivations(self) -> Derivations: ...

    def update(self) -> None:
        """Compute the state after each action that has been taken since the last call."""

    def next_actions(self, at: Ints) -> Scores:
        """The logits of the actions at the nodes `at`: (nodes, actions), −∞ where illegal."""


class WordPass(Pass, Protocol):
    """A pass in which SHIFT also generates its word: what rescoring and the beam need.

    Nothing that it gives for a node may depend on a later word or on the sentence's length.
    """

    def score_words(self, at: Ints, words: Ints) -> Scores:
        """The log probability of each of the batch's `words`, if SHIFT is chosen at its node."""

    def unigram(self) -> Floats:
        """A guess at each word's log probability that knows no tree."""

    def is_unknown(self) -> Bools:
        """Whether each word is outside the vocabulary."""

    def keep(self, first: int, nodes: Ints) -> None:
        """Drop the states from `first` on but those of `nodes`, just before `Derivations.keep`."""

    def attention(self, reduces: Ints) -> list[list[float]]:
        """The weights that each REDUCE gave its children, if the model `has_attention`."""


class WritingPass(WordPass, Protocol):
    """What generation needs as well."""

    def draw_words(self, at: Ints, choose: Callable[[Scores], Ints]) -> list[str]:
        """A word for each node. `choose` draws a column from each row of logits that it gets."""

    def write_words(self, places: Ints, words: Sequence[str]) -> None:
        """Replace some of the batch's words, which no node has pushed yet."""

    def likeliest_words(self, at: Ints, log_weights: Floats, count: int) -> list[tuple[str, float]]:
        """The words with the most probability, summed over the nodes by their weights."""


class PhrasePass(WritingPass, Protocol):
    """What the studies of a model's phrases need as well."""

    def phrase_vectors(self, reduces: Ints) -> NDArray[np.float32]:
        """What each REDUCE pushed."""

    def gates(self, reduces: Ints) -> list[float]:
        """The label's share in each, if the model `has_attention`."""


class DiscriminativeModel(Protocol):
    """q(tree | words). `vectors` are whatever its encoder made of the batch's words."""

    @property
    def system(self) -> TransitionSystem: ...

    def begin(self, derivations: Derivations, vectors: Any, *, branches: bool = True) -> Pass:
        """Without `branches`, the search promises to follow one path for each sentence."""

    def predict_tags(self, vectors: Any) -> list[str]: ...

    def annotate(
        self, trees: Sequence[Tree], vectors: Any, *, functions: bool, traces: bool
    ) -> Sequence[Tree]:
        """The finished trees with function tags and empty nodes, as far as it knows those."""


class GenerativeModel(Protocol):
    """p(words, tree)."""

    @property
    def system(self) -> TransitionSystem: ...

    @property
    def has_attention(self) -> bool: ...

    @property
    def phrase_width(self) -> int:
        """The size of a phrase's vector, or 0 if it composes none."""

    @property
    def shares_prefixes(self) -> bool:
        """Whether sentences that begin alike may continue from the same nodes."""

    def begin(self, derivations: Derivations, words: Sequence[str]) -> PhrasePass:
        """A pass that is up to date with `derivations`."""
