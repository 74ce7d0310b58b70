"""Composition functions, by their names in a config."""

from collections.abc import Callable

from .attention import BiLSTMGatedAttention, GatedAttention
from .bilstm import BiLSTMComposition
from .ends import EndsComposition
from .interface import Composition

COMPOSITIONS: dict[str, Callable[[int, int, int], Composition]] = {
    "attention": GatedAttention,
    "bilstm": BiLSTMComposition,
    "bilstm-attention": BiLSTMGatedAttention,
    "ends": EndsComposition,
}
