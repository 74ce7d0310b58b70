"""Choosing between the compiled engine's builds and the reference path."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from spacy_rnng.native.library import VARIABLE, build_name


@contextmanager
def engine(name):
    """`name` is a build's, or "off"."""
    try:
        with patch.dict(os.environ, {VARIABLE: name}):
            build_name.cache_clear()
            yield
    finally:
        build_name.cache_clear()
