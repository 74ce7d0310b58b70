"""Reading batches ahead of their steps, so that a GPU need not wait for its trees."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from torch.utils.data import DataLoader

from ..errors import InputError
from ..trees.arrays import Ints

Read = TypeVar("Read")
#: So many keep up with the largest batches that a GPU takes.
_MOST_READERS = 14


def spare_cores() -> int:
    """Return how many processes to read with. They must be forks, which suit Linux alone."""
    if not hasattr(os, "sched_getaffinity"):
        return 0
    return min(len(os.sched_getaffinity(0)) - 1, _MOST_READERS)


def read_ahead(
    read: Callable[[Ints], Read], batches: Sequence[Ints], readers: int
) -> Iterator[Read]:
    """Yield each batch's `read`, in order, from so many forked `readers` or from this process."""
    if not readers:
        yield from map(read, batches)
        return

    def attempt(batch: Any) -> Read | InputError:
        try:
            return read(batch)
        except InputError as error:  # torch would put a traceback into its message.
            return error

    dataset: Any = batches
    loader = DataLoader(
        dataset,
        batch_size=None,
        num_workers=readers,
        collate_fn=attempt,
        multiprocessing_context="fork",
        # A fork cannot free the GPU's arrays, which its parent's garbage may hold.
        worker_init_fn=lambda _: gc.freeze(),
    )
    for result in loader:
        if isinstance(result, InputError):
            raise result
        yield result
