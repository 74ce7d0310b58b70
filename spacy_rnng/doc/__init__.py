"""Trees on a spaCy Doc: all that writes and reads them. No torch."""
