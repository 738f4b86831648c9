"""Messages on standard error: one line each, and never a traceback for bad input."""

import atexit
import contextlib
import gc
import os
import shlex
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import click

from chaostat._core.text import plain

INTERRUPTED = 130


class Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["chaostat.arguments"] = tuple(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _orderly_run():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # Click ends quietly, as a pipe into `head` should.
        except Exception as error:
            if not is_expected(error):
                raise
            raise click.ClickException(plain(describe(error))) from error


def typed_command() -> str:
    return shlex.join(["chaostat", *click.get_current_context().meta["chaostat.arguments"]])


def is_expected(error: Exception) -> bool:
    """Tell the user's problems from our own faults, whose traceback is wanted."""
    return isinstance(error, OSError | MemoryError) or type(error).__module__.startswith("chaostat")


def describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Take a shorter stretch with --start and --stop."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def say(message: str) -> None:
    click.echo(plain(message), err=True)


@contextlib.contextmanager
def announcing_compilation() -> Iterator[None]:
    """Say once that kernels are being compiled. Loading them from the cache says nothing."""
    from numba.core import event

    first = threading.Lock()

    class Announcer(event.Listener):
        def on_start(self, _: Any) -> None:
            if first.acquire(blocking=False):
                say("Compiling for this machine. This first run may take up to a minute.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


@contextlib.contextmanager
def _orderly_run() -> Iterator[None]:
    # Starting BLAS's threads takes longer than a small job, and ours do the parallel work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    with contextlib.ExitStack() as stack:
        # Imports make many lasting objects. Searching those for garbage is a fifth of a short run.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        stack.enter_context(warnings.catch_warnings())
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        if threading.current_thread() is threading.main_thread():
            # A cluster's time limit ends a job as Ctrl-C does, so drafts are cleared away.
            previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, previous)
        yield
