"""Runs `nogil` kernels on every core. Numba's own `parallel=True` clashes with the TBB that Embree brings."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

type Progress = Callable[[float], None]
"""Told the share of the work that is done, from 0 to 1."""

CORES = os.process_cpu_count() or 1


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, thread_name_prefix="dollygrip")


def pool() -> ThreadPoolExecutor:
    """This process's threads; a forked child gets its own."""
    return _pool(os.getpid())


def in_chunks(
    work: Callable[..., None], count: int, *arguments: Any, chunk: int, progress: Progress | None = None
) -> None:
    """Calls `work(first, stop, *arguments)` for items 0 to `count`. Ctrl-C waits only for the chunks under way."""
    if count <= chunk:
        work(0, count, *arguments)
        return
    jobs = [pool().submit(work, first, min(first + chunk, count), *arguments) for first in range(0, count, chunk)]
    try:
        for done, job in enumerate(jobs, 1):
            job.result()
            if progress:
                progress(done / len(jobs))
    finally:
        for job in jobs:
            job.cancel()
