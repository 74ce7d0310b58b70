"""Measurements of speed and accuracy. `docs/speed.md` has the commands and the results."""
