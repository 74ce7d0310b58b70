"""The networks, in PyTorch. No spaCy."""
