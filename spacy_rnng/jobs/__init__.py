"""Parsing a corpus in chunks, on several processes or machines."""
