"""Searches for trees. They know a model only through `protocol.py`."""
