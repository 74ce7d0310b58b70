"""Where the first release had these names."""

from ..io.sources import Source, find_sources, read_lines

__all__ = ["Source", "find_sources", "read_lines"]
