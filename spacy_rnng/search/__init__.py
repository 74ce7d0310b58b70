"""Searches for trees, over batches of sentences. No spaCy."""
