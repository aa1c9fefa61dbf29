"""Cores and progress bars."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Iterator[Result]:
    """Map over threads, keeping the order of `jobs` and reading only a little ahead."""
    if threads == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def progress(label: str, unit: str, total: int | None = None, initial: int = 0) -> Any:
    """A bar on standard error, shown only when that is a terminal."""
    from tqdm import tqdm

    return tqdm(
        desc=label,
        unit=unit,
        total=total,
        initial=initial,
        unit_scale=True,
        disable=None,
        leave=False,
    )
