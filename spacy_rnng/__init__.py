"""Recurrent Neural Network Grammars as a spaCy component.

spaCy imports this package in every process, so nothing heavy is imported here.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, NonConstituentException

if TYPE_CHECKING:
    from .analysis.generation import generate, next_words
    from .analysis.surprisal import surprisal

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "NonConstituentException",
    "generate",
    "next_words",
    "register_extensions",
    "surprisal",
]

_ANALYSES = {"generate": "generation", "next_words": "generation", "surprisal": "surprisal"}


def __getattr__(name: str) -> Any:
    if name not in _ANALYSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".analysis.{_ANALYSES[name]}", __name__), name)


def register_extensions() -> None:
    """Make the `._` extensions available, which is all it takes to read stored Docs."""
    from .pipeline import extensions

    extensions.register()
