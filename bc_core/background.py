"""Draw in other processes, so that drawing overlaps TensorFlow's import and training."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from bc_core.errors import InputError
from bc_core.files import write_files

POOL = ContextVar[Executor | None]("pool", default=None)
PENDING = ContextVar[dict[Path, Future[bytes]] | None]("pending", default=None)


def start(job: Callable[[], Any]) -> Future[Any]:
    """Run a job that is fit to pickle: here and now, unless this is inside `processes`."""
    if pool := POOL.get():
        return pool.submit(job)
    done: Future[Any] = Future()
    done.set_result(job())
    return done


@contextmanager
def processes(count: int) -> Iterator[None]:
    """They come to life at the first `start`, which must precede TensorFlow and any thread.

    There are none where it is too late for that, as in a notebook, or under a debugger.
    """
    if "tensorflow" in sys.modules or threading.active_count() > 1 or sys.gettrace():
        yield
        return
    pool = ProcessPoolExecutor(count, initializer=follow_parent)
    token = POOL.set(pool)
    try:
        yield
    except BrokenExecutor:
        raise InputError("the drawing process was stopped. Free some memory and rerun") from None
    finally:
        POOL.reset(token)
        pool.shutdown(cancel_futures=True)


def write(path: Path, make: Callable[[], bytes]) -> None:
    """Write what `make` returns: at once, unless this is inside `together`."""
    if (pending := PENDING.get()) is None:
        write_files({path: make()})
    else:
        pending[path] = start(make)


@contextmanager
def together() -> Iterator[dict[Path, Future[bytes]]]:
    """Hand each `write` to a second process, and write all the files at the end, or none."""
    token = PENDING.set(pending := dict[Path, Future[bytes]]())
    try:
        with processes(1):
            yield pending
            write_files({path: made.result() for path, made in pending.items()})
    finally:
        PENDING.reset(token)


def follow_parent() -> None:
    """Make a worker process leave Ctrl-C to its parent, and end whenever the parent does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
