"""Where the first release had these names."""

from .reading.splits import read_split

__all__ = ["read_split"]
