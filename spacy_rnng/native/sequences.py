"""A BiLSTM layer in C."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..trees.arrays import Ints
from .library import call
from .products import Product, Vectors, scratch, work_rows


def read_both_ways(
    lstms: Sequence[tuple[Product, Product]], inputs: Vectors, rows: Ints, lengths: Sequence[int]
) -> Vectors:
    """`lstms` has the products for x and for h', rightwards and then leftwards.

    `rows` holds each word's row in `inputs`.
    """
    if sum(lengths) != len(rows) or rows.max() >= len(inputs):
        raise ValueError(f"The vectors do not fit {sum(lengths)} words.")
    rows = rows.astype(np.int64)
    width, sizes = lstms[0][1].inputs, np.array(lengths, dtype=np.int64)
    states = np.zeros((len(rows), 2 * width), dtype=np.float32)
    work = work_rows(4 * width)
    for backwards, (for_x, for_h) in enumerate(lstms):
        sums = for_x(inputs)
        sentences = len(sizes), sizes, backwards
        call("read_sentences", for_h, sums, rows, *sentences, states, work, scratch())
    return states
