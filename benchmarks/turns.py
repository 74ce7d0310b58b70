"""Running workloads in turns, each in a process of its own so that its peak memory is its own."""

from __future__ import annotations

import resource
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from multiprocessing import get_context

#: A workload prepares each round and yields the part to time, which returns its count of words.
Rounds = Iterator[Callable[[], int]]
Workload = Callable[[], Rounds]


@dataclass
class Result:
    #: Words per second in each round.
    speeds: list[float] = field(default_factory=list)
    peak_gigabytes: float = 0.0


def take_turns(
    workloads: Mapping[str, Workload], *, rounds: int, warm_up: bool = True
) -> dict[str, Result]:
    """With `warm_up`, one untimed round comes first."""
    results = {name: Result() for name in workloads}
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for name in workloads
        }
        for name, worker in workers.items():
            worker.submit(_start, workloads[name], warm_up).result()
        for _ in range(rounds):
            for name, worker in workers.items():
                results[name].speeds.append(worker.submit(_time_round).result())
        for name, worker in workers.items():
            results[name].peak_gigabytes = worker.submit(_peak_gigabytes).result()
    return results


_rounds: Rounds


def _start(workload: Workload, warm_up: bool) -> None:
    global _rounds
    _rounds = workload()
    first = next(_rounds)
    if warm_up:
        first()


def _time_round() -> float:
    run = next(_rounds)
    started_at = time.perf_counter()
    return run() / (time.perf_counter() - started_at)


def _peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
