"""Keeping linear algebra on one thread, so that its last bits are the same in any process."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_lock = threading.Lock()
_users_limits: list[int] = []
_callers = 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """Where the setting is global, the first caller in sets it and the last one out restores it."""
    global _callers, _users_limits
    with _lock:
        shared, own = _libraries()
        if not _callers:
            _users_limits = _set_limits(shared, [1] * len(shared))
        _callers += 1
    own_limits = _set_limits(own, [1] * len(own))
    try:
        yield
    finally:
        _set_limits(own, own_limits)
        with _lock:
            _callers -= 1
            if not _callers:
                _set_limits(shared, _users_limits)


def _set_limits(libraries: list[Any], limits: list[int]) -> list[int]:
    """Return the limits that held before."""
    before = [library.num_threads for library in libraries]
    for library, old, new in zip(libraries, before, limits, strict=True):
        if new != old:
            # threadpoolctl lets only the thread that last set OpenBLAS's limit set it again.
            release = getattr(library, "clear_controlling_thread", lambda force: None)
            release(force=True)
            library.set_num_threads(new)
            release(force=True)
    return before


@functools.cache
def _libraries() -> tuple[list[Any], list[Any]]:
    """Those with one limit for the process, and those with one for each thread."""
    import scipy.linalg  # noqa: F401  Its own BLAS must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    found = ThreadpoolController().select(user_api="blas").lib_controllers
    own = [
        library
        for library in found
        if library.internal_api == "mkl"
        or (library.internal_api == "openblas" and library.threading_layer == "openmp")
    ]
    return [library for library in found if library not in own], own
