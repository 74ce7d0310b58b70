"""Scoring parsed trees against gold ones."""

from .brackets import BracketScorer

__all__ = ["BracketScorer"]
