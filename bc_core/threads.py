"""Work on every core, for jobs that spend their time outside Python."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(USABLE or 1, 16)
THREADS = CORES + 1  # so that five folds share two cores evenly


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """`map` on threads. It takes up only a few jobs ahead, so memory stays flat."""
    threads = ThreadPoolExecutor(THREADS)
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(threads.submit(work, job))
            if len(running) > THREADS + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
