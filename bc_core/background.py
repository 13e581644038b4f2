"""Make files in a second process, so that drawing overlaps TensorFlow's import and training."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from bc_core.checks import InputError
from bc_core.files import write_files

Maker = Callable[[], bytes]


def write_now(path: Path, make: Maker) -> None:
    write_files({path: make()})


WRITER = ContextVar[Callable[[Path, Maker], None]]("writer", default=write_now)


def write(path: Path, make: Maker) -> None:
    """Write what `make` returns: at once, unless this is inside `together`."""
    WRITER.get()(path, make)


@contextmanager
def together() -> Iterator[list[Path]]:
    """Hand each `write` to the second process, and write all the files at the end, or none.

    Yields a list of their paths. Each `make` must be fit to pickle.
    """
    paths: list[Path] = []
    contents: list[Future[bytes]] = []
    process = ProcessPoolExecutor(1, initializer=follow_parent)

    def write_later(path: Path, make: Maker) -> None:
        paths.append(path)
        contents.append(process.submit(make))

    token = WRITER.set(write_later)
    try:
        yield paths
        write_files({path: made.result() for path, made in zip(paths, contents, strict=True)})
    except BrokenExecutor:
        raise InputError("the drawing process was stopped. Free some memory and rerun") from None
    finally:
        WRITER.reset(token)
        process.shutdown(cancel_futures=True)


def follow_parent() -> None:
    """Make a worker process leave Ctrl-C to its parent, and end whenever the parent does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
