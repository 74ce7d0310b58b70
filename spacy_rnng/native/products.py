"""Matrix products in 16-bit integers: twice as fast as float32, and right to about 1 in 5,000.

Each row of x and each column of W is scaled to a length just under 2¹⁵ and rounded. No sum can
then pass 2³⁰ by much (Cauchy-Schwarz), and nothing needs calibrating. The sums are exact and a
row's scale is its own, so a result does not depend on the batch.
"""

from __future__ import annotations

import threading

import numpy as np
from numpy.typing import NDArray

from .library import Struct, call

Vectors = NDArray[np.float32]

#: As in products.h and vectors.h.
PANEL, _SCRATCH, CHUNK = 16, 1 << 17, 60
#: The scratch memory must hold five rounded rows.
MAX_INPUTS = _SCRATCH // 5 - 1

_local = threading.local()


class Product(Struct):
    """y = xW + b, for W of shape (inputs, outputs)."""

    def __init__(self, weight: Vectors, bias: Vectors | None = None) -> None:
        self.inputs, self.outputs = weight.shape
        if self.inputs > MAX_INPUTS:
            raise ValueError(f"A product takes at most {MAX_INPUTS} inputs, not {self.inputs}.")
        columns = self.outputs + -self.outputs % PANEL
        scales, padded = np.zeros((2, columns), dtype=np.float32)
        padded[: self.outputs] = 0 if bias is None else bias
        panels = aligned_zeros(columns * (self.inputs + self.inputs % 2), np.int16)
        super().__init__(
            inputs=self.inputs, outputs=self.outputs, panels=panels, scales=scales, bias=padded
        )
        call("pack", self, contiguous(weight.T), scratch())

    def __call__(self, x: Vectors) -> Vectors:
        return self.write(x, np.empty((len(x), self.outputs), dtype=np.float32))

    def write(self, x: Vectors, y: Vectors) -> Vectors:
        if x.shape != (len(y), self.inputs) or (y.shape[1], y.dtype) != (self.outputs, np.float32):
            raise ValueError(f"Cannot multiply {x.shape} by {self.inputs, self.outputs}.")
        call("multiply", self, len(x), contiguous(x), y, scratch())
        return y


def contiguous(vectors: np.ndarray) -> Vectors:
    return np.ascontiguousarray(vectors, dtype=np.float32)


def spread(size: int) -> int:
    """A row of at least this size. An odd number of cache lines spreads rows over the cache."""
    return (-(-size // 16) | 1) * 16


def aligned_zeros(size: int, dtype: type[np.generic]) -> np.ndarray:
    """They start on a cache line."""
    width = np.dtype(dtype).itemsize
    memory = np.zeros(size * width + 64, dtype=np.uint8)
    return memory[-memory.ctypes.data % 64 :][: size * width].view(dtype)


def work_rows(size: int) -> Vectors:
    """Three blocks of `CHUNK` rows that C writes before it reads them, and one row of zeros."""
    rows = np.empty((3 * CHUNK + 1, size), dtype=np.float32)
    rows[-1] = 0
    return rows


def scratch() -> NDArray[np.int16]:
    """This thread's memory for rounded rows."""
    if not hasattr(_local, "scratch"):
        _local.scratch = aligned_zeros(_SCRATCH, np.int16)
    return _local.scratch
