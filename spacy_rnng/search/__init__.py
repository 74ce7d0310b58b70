"""Searches for trees, over one batched parser state. No spaCy."""
