"""Tregex-style patterns, such as `NP < PP`, through nltk's tgrep."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ...errors import InputError
from ..interchange import to_nltk
from ..tree import Child, Tree


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Callable[[Any], bool]:
    from nltk import tgrep
    from pyparsing import ParseBaseException

    try:
        with warnings.catch_warnings(action="ignore"):  # nltk uses pyparsing's older names.
            return tgrep.tgrep_compile(pattern)
    except (tgrep.TgrepException, ParseBaseException, re.error, ValueError) as error:
        raise _unreadable(pattern, error) from None


def match(pattern: str, tree: Tree) -> list[Child]:
    """The phrases and the tagged words that the pattern's first node matches, in pre-order."""
    from nltk.tgrep import TgrepException

    matches, nodes = compile_pattern(pattern), to_nltk(tree, parented=True)
    try:
        return [
            own
            for own in filter(None, tree.walk())
            if matches((nodes.words if own.is_word else nodes.phrases)[own.number])
        ]
    except TgrepException as error:
        raise _unreadable(pattern, error) from None
    except RecursionError:
        raise InputError("A tree is nested too deeply to match patterns in it.") from None


def _unreadable(pattern: str, error: Exception) -> InputError:
    return InputError(
        f"Cannot read the pattern {pattern!r}: {error}. "
        'A label with punctuation needs double quotes, as in "PRP$".'
    )
