"""Finding the build of the C code that suits this processor, and calling it.

setup.py builds it where there is a compiler. Without it, torch and NumPy do the same work.
"""

from __future__ import annotations

import ctypes
import os
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

#: Set this variable to a build's name, or to `off`.
VARIABLE = "SPACY_RNNG_NATIVE"
#: The builds, fastest first, with the features of the processor that each needs.
BUILDS = {
    "avx512": ("AVX512F", "AVX512BW", "AVX512VL", "AVX512DQ", "AVX512VNNI"),
    "avx2": ("AVX2", "FMA3"),
    "plain": (),
}


@cache
def usable_builds() -> dict[str, str]:
    """The file of each build that is installed and that this processor can run."""
    features = import_module("numpy._core._multiarray_umath").__cpu_features__
    specs = {name: find_spec(f"{__package__}._{name}") for name in BUILDS}
    return {
        name: spec.origin
        for name, spec in specs.items()
        if spec and spec.origin and all(map(features.get, BUILDS[name]))
    }


@cache
def build_name() -> str | None:
    """The build in use, or `None` for the reference path."""
    wanted, builds = os.environ.get(VARIABLE), usable_builds()
    return None if wanted == "off" else wanted if wanted in builds else next(iter(builds), None)


def call(name: str, *arguments: Any) -> int:
    """Run a C function, which frees the interpreter meanwhile.

    Its arguments are `int64_t`, and pointers to a `Struct` or to the data of a contiguous array.
    """
    return _function(build_name(), name, len(arguments))(*map(_as_integer, arguments))


class Struct:
    """A C struct whose fields take 8 bytes each: integers, doubles and pointers, in this order.

    It keeps alive what it points to.
    """

    def __init__(self, **fields: Any) -> None:
        self._places = {name: place for place, name in enumerate(fields)}
        self._values: dict[str, Any] = {}
        self._memory = np.zeros(len(fields), dtype=np.int64)
        self.address = _address(self._memory)
        self.update(**fields)

    def update(self, **fields: Any) -> None:
        self._values.update(fields)
        for name, value in fields.items():
            if isinstance(value, float):
                self._memory.view(np.float64)[self._places[name]] = value
            else:
                self._memory[self._places[name]] = _as_integer(value)

    def __getitem__(self, name: str) -> int:
        """An integer field, as the C code has left it."""
        return int(self._memory[self._places[name]])


@cache
def _function(build: str, name: str, arguments: int) -> Any:
    function = ctypes.CDLL(usable_builds()[build])[name]
    function.restype, function.argtypes = ctypes.c_int64, [ctypes.c_int64] * arguments
    return function


def _as_integer(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return _address(value)
    return value.address if isinstance(value, Struct) else int(value or 0)


def _address(array: np.ndarray) -> int:
    if not array.flags.c_contiguous:
        raise ValueError("The compiled engine needs contiguous arrays.")
    return array.ctypes.data
