"""Where the first release had these names."""

from .reading.treebank import read_sources, read_treebank

__all__ = ["read_sources", "read_treebank"]
