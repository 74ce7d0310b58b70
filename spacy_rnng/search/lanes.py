"""Two batches at a time. Much of a search is bookkeeping that torch's own threads cannot share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Lock
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Each lane holds a batch in memory, and all wait for one interpreter.
LANES = 2

_STARTING = Lock()


def map_in_lanes(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`map`, in Python threads that divide the caller's torch threads among them."""
    with _STARTING:
        threads = torch.get_num_threads()
    if min(threads, len(items)) < LANES:
        return list(map(function, items))
    ready = Barrier(LANES)

    def start(_: int) -> None:
        torch.get_num_threads()  # A thread takes the process's default on its first call.
        torch.set_num_threads(threads // LANES)
        ready.wait()

    pool = ThreadPoolExecutor(LANES)
    try:
        with _STARTING:
            list(pool.map(start, range(LANES)))
            # Setting a thread's number has also changed that default.
            torch.set_num_threads(threads)
        return list(pool.map(function, items))
    finally:
        ready.abort()
        pool.shutdown(cancel_futures=True)
