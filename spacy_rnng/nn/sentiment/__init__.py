"""The recursive network for sentiment."""
