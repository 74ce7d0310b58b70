"""Words: their vocabulary, spelling, vectors and probabilities."""
