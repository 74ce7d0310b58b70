"""Recurrent Neural Network Grammars as a spaCy component.

spaCy imports this package in every process, so nothing heavy is imported here.
"""

from .errors import InputError, NonConstituentException

__version__ = "0.1.0"
__all__ = ["InputError", "NonConstituentException", "register_extensions"]


def register_extensions() -> None:
    """Make the `._` extensions available, which is all it takes to read stored Docs."""
    from .pipeline import extensions

    extensions.register()
