"""The parts of a label such as `NP-SBJ-1`: a category, function tags and indices."""

import re
from functools import lru_cache

ROOT_WRAPPERS = frozenset({"", "ROOT", "TOP", "S1"})
PUNCTUATION_TAGS = frozenset({",", ":", ".", "``", "''"})

_SUFFIX = re.compile(r"(?<=.)[-=].*")
_INDEX = re.compile(r"(?<=.)[-=]\d+(?=[-=]|$)")


@lru_cache(maxsize=4096)
def base_label(label: str) -> str:
    """`NP-SBJ-1` gives `NP`. Names that start with a hyphen, like `-LRB-`, stay whole."""
    return label if label.startswith("-") else _SUFFIX.sub("", label)


@lru_cache(maxsize=4096)
def without_indices(label: str) -> str:
    """`NP-SBJ-1` and `NP-SBJ=2` give `NP-SBJ`."""
    return _INDEX.sub("", label)
