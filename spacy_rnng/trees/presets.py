"""Where the first release had these names."""

from .reading.presets import PRESETS, Preset

__all__ = ["PRESETS", "Preset"]
