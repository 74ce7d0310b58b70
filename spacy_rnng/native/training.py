"""A weight's gradient and the LSTM's cell in C, for training."""

from __future__ import annotations

from ctypes import c_int64

import numpy as np

from .library import FLOATS, declare
from .products import QUADS, Vectors, contiguous, scratch

_add_outer_products = declare("add_outer_products", None, *[c_int64] * 3, *[FLOATS] * 3, QUADS)
_cells = declare("cells", None, c_int64, c_int64, *[FLOATS] * 5)
_cells_backwards = declare("cells_backwards", None, c_int64, c_int64, *[FLOATS] * 7)


def add_outer_products(x: Vectors, y: Vectors, sums: Vectors) -> None:
    """Add xᵀy to `sums` (inputs, outputs) in 8 bits, for x (rows, inputs) and y (rows, outputs)."""
    if len(x) != len(y) or sums.shape != (x.shape[1], y.shape[1]):
        raise ValueError(f"Cannot add the products of {x.shape} and {y.shape} to {sums.shape}.")
    _add_outer_products(len(x), *sums.shape, contiguous(x), contiguous(y), sums, scratch())


def cells(from_x: Vectors, from_h: Vectors, c_before: Vectors) -> tuple[Vectors, Vectors]:
    """Return h and c, (rows, width), from the two parts of the gates' sums, (rows, 4 · width)."""
    h, c = (np.empty(c_before.shape, np.float32) for _ in "hc")
    _cells(*c.shape, *_checked([from_x, from_h], [c_before]), h, c)
    return h, c


def cells_backwards(
    from_x: Vectors, from_h: Vectors, c_before: Vectors, d_h: Vectors, d_c: Vectors
) -> tuple[Vectors, Vectors]:
    """Return the gradient of either part of the sums, and that of `c_before`."""
    d_sums, d_before = np.empty(from_x.shape, np.float32), np.empty(c_before.shape, np.float32)
    _cells_backwards(
        *d_c.shape, *_checked([from_x, from_h], [c_before, d_h, d_c]), d_sums, d_before
    )
    return d_sums, d_before


def _checked(sums: list[Vectors], states: list[Vectors]) -> list[Vectors]:
    rows, width = states[0].shape
    shapes = [array.shape for array in sums + states]
    if shapes != [(rows, 4 * width)] * len(sums) + [(rows, width)] * len(states):
        raise ValueError(f"The shapes {shapes} are not those of a cell.")
    return list(map(contiguous, sums + states))
