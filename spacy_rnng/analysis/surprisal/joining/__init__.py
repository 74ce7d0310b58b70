"""Which rows of words or regions make one passage."""
