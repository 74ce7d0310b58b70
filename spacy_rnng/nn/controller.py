"""The weights that both RNNGs have: from a parser's state to its next action."""

from __future__ import annotations

from dataclasses import dataclass

from torch import nn

from ..errors import InputError
from ..trees.transitions.system import TransitionSystem
from .composition import COMPOSITIONS
from .composition.attention import GatedAttention
from .dropout import Dropout
from .engine.affine import Affine, Packing
from .lstm import StackLSTM


@dataclass(frozen=True)
class Settings:
    """The shape of an RNNG. An ablation switches off `stack`, `buffer` or `history`."""

    #: The size of a stack item and of each LSTM's state, and the size of u.
    width: int
    summary_width: int
    #: Of each LSTM.
    layers: int
    #: A name in `COMPOSITIONS`.
    composition: str
    stack: bool
    buffer: bool
    history: bool
    #: Whether the history reads the bracketed tree, with its words and closing labels. With no
    #: stack and no buffer, that is the model of Choe and Charniak 2016.
    linearised: bool = False
    #: Whether attention also sees each child's place in its phrase, as head rules do.
    places: bool = False

    def __post_init__(self) -> None:
        if self.composition not in COMPOSITIONS:
            choices = ", ".join(COMPOSITIONS)
            raise InputError(f"Unknown composition {self.composition!r}. Choose from: {choices}.")
        if not (self.stack or self.buffer or self.history):
            raise InputError("An RNNG needs at least one of stack, buffer and history.")
        if self.linearised and not self.history:
            raise InputError("linearised changes what the history reads, so it needs history.")
        for name in ("width", "summary_width", "layers"):
            if getattr(self, name) < 1:
                raise InputError(f"An RNNG's {name} must be at least 1.")


class Controller(Packing):
    """The weights of the stack, the history and the next action.

    `summary.py` has the equations, and `Activations` runs them over a batch. The attributes' names
    are those of the stored tensors:

    opened: the item that NT pushes for each label.
    composition: makes the item that REDUCE pushes.
    stack: the LSTM over the items. `from_stack` is its block of W.
    taken: an embedding of each action. A linearised history reads REDUCE from `closed` instead.
    history: the LSTM over those embeddings. `from_history` is its block of W.
    actions: R and r.
    """

    def __init__(self, system: TransitionSystem, settings: Settings) -> None:
        super().__init__()
        self.system = system
        self.settings = settings
        width, labels = settings.width, len(system.labels)
        self.dropout = Dropout()
        self.actions = Affine(settings.summary_width, system.action_count)

        def lstm() -> StackLSTM:
            return StackLSTM(width, width, layers=settings.layers)

        if settings.stack:
            # The last row is the item at the bottom of every stack.
            self.opened = nn.Embedding(labels + 1, width)
            nn.init.normal_(self.opened.weight, std=0.5)
            self.composition = COMPOSITIONS[settings.composition](
                labels, width, settings.summary_width
            )
            if settings.places and isinstance(self.composition, GatedAttention):
                self.composition.add_places()
            self.stack = lstm()
            self.from_stack = Affine(width, settings.summary_width, bits=8)
        if settings.history:
            # The first row stands for the start of a sentence.
            self.taken = nn.Embedding(1 + system.action_count, width)
            if settings.linearised:
                self.closed = nn.Embedding(labels, width)
            self.history = lstm()
            self.from_history = Affine(width, settings.summary_width)

    @property
    def has_attention(self) -> bool:
        """Whether it composes phrases by gated attention."""
        return self.settings.stack and isinstance(self.composition, GatedAttention)
