"""Batches side by side. Much of a search is bookkeeping, which torch's threads cannot share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Lock
from typing import TypeVar

import numpy as np
import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


_STARTING = Lock()


def thread_count() -> int:
    with _STARTING:
        return torch.get_num_threads()


def matmul(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right` in the caller's torch threads.

    NumPy's BLAS would start threads of its own, which go on spinning and starve the other batch.
    """
    return (torch.from_numpy(left) @ torch.from_numpy(right)).numpy()


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> list[Result]:
    """`map`, in `count` Python threads that divide the caller's torch threads among them."""
    threads = thread_count()
    if count == 1 or min(threads, len(items)) < count:
        return list(map(function, items))
    ready = Barrier(count)

    def start(_: int) -> None:
        torch.get_num_threads()  # A thread takes the process's default on its first call.
        torch.set_num_threads(threads // count)
        ready.wait()

    pool = ThreadPoolExecutor(count)
    try:
        with _STARTING:
            list(pool.map(start, range(count)))
            # Setting a thread's number has also changed that default.
            torch.set_num_threads(threads)
        return list(pool.map(function, items))
    finally:
        ready.abort()
        pool.shutdown(cancel_futures=True)
