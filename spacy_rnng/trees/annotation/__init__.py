"""Function tags and empty nodes: their notation, and the arrays from which they are predicted."""
