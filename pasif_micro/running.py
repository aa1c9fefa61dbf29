"""Cores and progress bars."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any

_OWN_GROUPS, _GROUP_TREE = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available_cores() -> int:
    """The cores that this process may run on, or fewer if it has a quota of CPU time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas()])


def _quotas() -> Iterator[int]:
    """In cores, of the process's control groups and all above them, as Slurm and systemd nest
    them. A container sees its own group as the root."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers:
            root, files = _GROUP_TREE, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, files = _GROUP_TREE / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError):
                quota, period = " ".join((root / folder / f).read_text() for f in files).split()
                if quota.isdecimal():  # "max" and -1 are no limit
                    yield math.ceil(int(quota) / int(period))


def in_order[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[Result]:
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


@cache
def _bar_class() -> Any:
    from tqdm import tqdm

    bar: Any = type("Bar", (tqdm,), {})
    bar.set_lock(RLock())  # its own lock is for processes, and starts a second Python to guard it
    return bar


def progress(label: str, unit: str, total: int | None = None, initial: int = 0) -> Any:
    """A bar on standard error, shown only when that is a terminal."""
    return _bar_class()(
        desc=label,
        unit=unit,
        total=total,
        initial=initial,
        unit_scale=True,
        disable=None,
        leave=False,
    )
