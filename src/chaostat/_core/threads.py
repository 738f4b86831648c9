"""Running independent pieces of work on all cores, with progress for long jobs."""

import functools
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from chaostat._core.options import whole_number

MOST_WORKERS = 1024
_SHORT_SERIES = 4000
_local = threading.local()


def worker_count(workers: int | None) -> int:
    """Resolve `workers`. Work started from inside `run_all` stays on its own thread."""
    if workers is not None:
        workers = whole_number("workers", workers, most=MOST_WORKERS)
    if getattr(_local, "busy", False):
        return 1
    if workers is not None:
        return workers
    return os.process_cpu_count() or 1


def run_all[Item, Outcome](
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    workers: int | None = None,
    label: str | None = None,
) -> list[Outcome]:
    """Return `task(item)` for each item, in order.

    An error or Ctrl-C stops the work between items, so keep each one short. With a `label`, work
    that lasts shows a progress bar on a terminal.
    """
    helpers = min(worker_count(workers), len(items)) - 1
    if len(items) == 1:
        return [task(items[0])]
    outcomes: list[Any] = [None] * len(items)
    turns = itertools.count()
    stopped = False

    def work() -> None:
        nonlocal stopped
        was_busy, _local.busy = getattr(_local, "busy", False), True
        try:
            while not stopped and (turn := next(turns)) < len(items):
                outcomes[turn] = task(items[turn])
                advance()
        finally:
            stopped, _local.busy = True, was_busy

    with progress(label, len(items)) as advance:
        futures = [_pool().submit(work) for _ in range(helpers)]
        try:
            work()
        finally:
            started = [future for future in futures if not future.cancel()]
            wait(started)
    for future in started:
        future.result()
    return outcomes


def workers_for(length: int, workers: int | None) -> int | None:
    """Work on a short series is mostly Python's, where threads only get in each other's way."""
    return workers if length > _SHORT_SERIES else 1


def spans(length: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(length)` into (start, stop) pieces, alike for any worker count."""
    return [(start, min(start + size, length)) for start in range(0, length, size)]


@contextmanager
def progress(label: str | None, total: int) -> Iterator[Callable[[], object]]:
    """Yield a function that advances a bar, shown on a terminal once a second has passed."""
    wanted = label is not None and not getattr(_local, "busy", False)
    if not wanted or sys.stderr is None or not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc=label, delay=1.0, leave=False) as bar:
        yield bar.update


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_WORKERS, thread_name_prefix="chaostat")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # Threads do not survive a fork.
