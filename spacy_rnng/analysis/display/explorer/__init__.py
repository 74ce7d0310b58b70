"""The page of `spacy rnng serve`. `static/` runs in the browser, and `api.py` answers it."""
