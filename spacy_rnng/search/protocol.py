"""All that a search may ask of a model. The arrays are NumPy's, whatever the model computes with.

A search owns the `Derivations` of a batch, and takes an action by adding a node to them. A model
follows along with a *pass*, which holds the state of each node. Words count through the batch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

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


@runtime_checkable
class ProposingPass(Pass, Protocol):
    """A pass that may run the loop of `sampling/proposal.py` by itself, which is faster."""

    def propose(
        self, groups: tuple[np.ndarray, ...], flattening: float, regret: float, kept_share: float
    ) -> tuple[list[np.ndarray], Floats] | None:
        """From the first groups to the trees and each node's log q, or `None` if it cannot."""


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


@runtime_checkable
class ForeseeingPass(WordPass, Protocol):
    """A pass that can sum over the actions before a word without trying them."""

    def foresee(self, at: Ints, words: Ints) -> Floats:
        """At nodes that have just read a word: the log probability that `words` come next.

        −1 stands for the sentence's end.
        """


class WritingPass(WordPass, Protocol):
    """What generation needs as well."""

    def draw_words(self, at: Ints, choose: Callable[..., Ints]) -> list[str]:
        """A word for each node. `choose(logits)` draws a column from each node's row of logits.

        `choose(logits, rows)` does that for some of the nodes.
        """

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

    def begin(self, derivations: Derivations, vectors: Any) -> Pass: ...

    @property
    def scores_phrases(self) -> bool: ...

    def score_phrases(
        self, derivations: Derivations, vectors: Any, labels: Ints, starts: Ints, ends: Ints
    ) -> Floats:
        """A second opinion: the log odds that each is a phrase of the tree."""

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
        """A pass that is up to date with `derivations`. It can write if this is an opening."""

    def openings(self, prefix: Sequence[str]) -> Sequence[tuple[float, GenerativeModel]]:
        """A model for each way to write on after `prefix`, with that way's log probability."""

    def log_frequencies(self, words: Sequence[str]) -> Floats:
        """Each word's log probability with no context at all."""

    def per_million(self, words: Sequence[str]) -> Floats:
        """How often each was seen in training, in any case. An unknown word counts once."""


class States(Protocol):
    """What a pretrained language model has made of a sentence."""

    @property
    def log_probability(self) -> Floats:
        """Of each word by that model alone, and then a 0."""


@runtime_checkable
class ReadingModel(Protocol):
    """A generative model that can first read each sentence as it was typed, in its passage."""

    def read(
        self, passages: Sequence[Sequence[tuple[Sequence[str], Sequence[bool] | None]]]
    ) -> Sequence[Sequence[States]]:
        """A sentence is its words, and whether a space came before each."""

    def given(self, states: Sequence[Any]) -> GenerativeModel:
        """The model for a batch of the sentences that have these states."""
