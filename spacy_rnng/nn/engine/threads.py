"""Batches side by side. Much of a search is bookkeeping, which torch's threads cannot share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from ctypes import c_ulong, py_object, pythonapi
from threading import Barrier, Lock, get_ident, local
from typing import TypeVar

import numpy as np
import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


_STARTING = Lock()
_WAIT_SECONDS = 0.2
_helpers = local()


def thread_count() -> int:
    """Return the number of torch threads that the calling thread may use."""
    with _STARTING:
        return torch.get_num_threads()


def matmul(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return `left @ right`, computed in the caller's torch threads.

    NumPy's BLAS would start threads too, which go on spinning and starve the other batch.
    """
    return (torch.from_numpy(left) @ torch.from_numpy(right)).numpy()


def share_out(function: Callable[..., object], count: int, *arguments: Iterable) -> None:
    """Call `function` as `map` would, in `count` threads. It is for short calls into C.

    New threads for each call would cost what they gain, so the caller works too and keeps helpers.
    """
    calls = iter(list(zip(*arguments)))

    def work() -> None:
        for call in calls:
            function(*call)

    # A forked process has its parent's pools, but not their threads.
    if count > 1 and getattr(_helpers, "process", None) != os.getpid():
        _helpers.process, _helpers.pool = os.getpid(), ThreadPoolExecutor(os.cpu_count())
    others = [_helpers.pool.submit(work) for _ in range(count - 1)]
    work()
    for future in others:
        future.result()


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> list[Result]:
    """Return `function` of each item, from `count` threads that divide the caller's torch threads.

    Python gives Ctrl-C to the main thread alone, so it is passed on to the calls under way.
    """
    threads = thread_count()
    if count == 1 or min(threads, len(items)) < count:
        return list(map(function, items))
    ready, busy = Barrier(count), set[int]()

    def start(_: int) -> None:
        torch.get_num_threads()  # A thread takes the process's default on its first call.
        torch.set_num_threads(threads // count)
        ready.wait()

    def run(item: Item) -> Result:
        try:
            busy.add(get_ident())
            if ready.broken:
                raise KeyboardInterrupt
            return function(item)
        finally:
            with stopping:  # No interrupt may reach a thread that is back in the pool's code.
                busy.discard(get_ident())

    pool, stopping = ThreadPoolExecutor(count), Lock()
    try:
        with _STARTING:
            list(pool.map(start, range(count)))
            # Setting a thread's number has also changed that default.
            torch.set_num_threads(threads)
        return [_result(future) for future in [pool.submit(run, item) for item in items]]
    finally:
        ready.abort()
        with stopping:
            for thread in list(busy):
                pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(KeyboardInterrupt))
        pool.shutdown(cancel_futures=True)


def _result(future: Future[Result]) -> Result:
    """Wait in short spells: a signal that comes just before a wait is seen only after it."""
    while not wait([future], timeout=_WAIT_SECONDS).done:
        pass
    return future.result()
