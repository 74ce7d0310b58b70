"""Where the first release had these names."""

from .models.bundle import FOLDER, LANGUAGE, write

__all__ = ["FOLDER", "LANGUAGE", "write"]
