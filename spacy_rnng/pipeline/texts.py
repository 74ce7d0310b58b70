"""Where the first release had these names."""

from ..doc.texts import read_docs

__all__ = ["read_docs"]
