"""How long a workload's matrix products would take at this machine's best rate."""

from __future__ import annotations

import timeit
from collections import Counter
from collections.abc import Callable
from unittest.mock import patch

import torch
from torch import Tensor

from spacy_rnng.nn.engine import affine, products
from spacy_rnng.nn.engine.products import Matrix


def best_rate(dtype: torch.dtype) -> float:
    """Operations per second in the fastest of many 1024 × 512 × 1024 products."""
    matrix = Matrix(torch.randn(512, 1024).to(dtype))
    inputs = torch.randn(1024, 512).to(dtype)
    return 2 * 1024 * 512 * 1024 / min(timeit.repeat(lambda: matrix(inputs), number=1, repeat=100))


def product_seconds(run: Callable[[], int]) -> tuple[int, float]:
    """What `run` returns, and the ideal time of its affine layers. Padding is not counted."""
    operations: Counter[torch.dtype] = Counter()

    def counted(multiply: Callable[..., Tensor]) -> Callable[..., Tensor]:
        def wrapper(matrix: Matrix, *arguments: object) -> Tensor:
            result = multiply(matrix, *arguments)
            operations[result.dtype] += 2 * len(result) * matrix.weight.numel()
            return result

        return wrapper

    def outer_sum(lefts: list[Tensor], rights: list[Tensor]) -> tuple[Tensor, Tensor]:
        d_weight, d_bias = products.outer_sum(lefts, rights)
        operations[d_weight.dtype] += 2 * sum(map(len, lefts)) * d_weight.numel()
        return d_weight, d_bias

    with (
        patch.object(Matrix, "__call__", counted(Matrix.__call__)),
        patch.object(affine, "outer_sum", outer_sum),
    ):
        words = run()
    return words, sum(count / best_rate(dtype) for dtype, count in operations.items())
