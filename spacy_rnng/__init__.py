"""Recurrent Neural Network Grammars as a spaCy component.

spaCy imports this package in every process, so nothing heavy is imported here.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, NonConstituentException

if TYPE_CHECKING:
    from .analysis.clusters import phrase_clusters
    from .analysis.comparison import compare
    from .analysis.generation import generate, next_words
    from .analysis.heads import head_statistics
    from .analysis.phrases import phrase_vectors
    from .analysis.surprisal import surprisal

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "NonConstituentException",
    "compare",
    "generate",
    "head_statistics",
    "next_words",
    "phrase_clusters",
    "phrase_vectors",
    "register_extensions",
    "surprisal",
]

_ANALYSES = {
    "compare": "comparison",
    "generate": "generation",
    "head_statistics": "heads",
    "next_words": "generation",
    "phrase_clusters": "clusters",
    "phrase_vectors": "phrases",
    "surprisal": "surprisal",
}


def __getattr__(name: str) -> Any:
    if name not in _ANALYSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".analysis.{_ANALYSES[name]}", __name__), name)


def register_extensions() -> None:
    """Make the `._` extensions available, which is all it takes to read stored Docs."""
    from .pipeline import extensions
    from .pipeline.sentiment import extensions as sentiment

    extensions.register()
    sentiment.register()
