"""What both commands need around their work: short errors and clean exits."""

import argparse
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from bc_core.errors import InputError

OWN_STDERR: list[Any] = []  # the copy of standard error that `run` makes


class Parser(argparse.ArgumentParser):
    """Reports a bad option in one line, without the whole usage."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {printable(message)} (see {self.prog} --help)\n")


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise steer a terminal or break an SVG."""
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)


class Output(io.FileIO):
    """Once a reader such as `head` has seen enough, the rest is dropped and the work goes on."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


@contextmanager
def native_output_muted() -> Iterator[None]:
    """Silence what C libraries print. Only inside `run`, where Python's own errors go round it."""
    if not OWN_STDERR:
        yield
        return
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(OWN_STDERR[0].fileno(), 2)


def open_streams() -> None:
    if sys.stderr is None:  # or print() would send its lines to standard output
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    if sys.stdout is None:
        raise InputError("standard output is closed. Send it to a file, or to /dev/null")
    sys.stderr = os.fdopen(
        os.dup(sys.stderr.fileno()), "w", 1, sys.stderr.encoding, "backslashreplace"
    )
    OWN_STDERR.append(sys.stderr)
    # Always buffered, since only then is a write that fails half way an error.
    buffer = io.BufferedWriter(Output(sys.stdout.fileno(), "w", closefd=False))
    sys.stdout = io.TextIOWrapper(buffer, sys.stdout.encoding, "replace", line_buffering=True)


def run(main: Callable[[], None]) -> NoReturn:
    """Run `main` as the whole process: short errors, no tracebacks, a prompt exit."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    gc.set_threshold(100_000)  # TensorFlow's import makes many objects and no garbage
    status = 1
    try:
        open_streams()
        with warnings.catch_warnings(record=True) as caught:  # an error stands alone
            main()
        sys.stdout.flush()
        for warning in caught:
            print(f"Warning: {printable(str(warning.message))}", file=sys.stderr)
        status = 0
    except BaseException as error:
        if interrupted:  # during an import, Ctrl-C can arrive as any exception
            status = 130
            print("interrupted", file=sys.stderr)
        elif isinstance(error, InputError | OSError | MemoryError):
            print(f"error: {printable(str(error) or 'out of memory')}", file=sys.stderr)
        else:
            raise
    # Every file is closed. A normal exit would wait for threads and take TensorFlow apart.
    os._exit(status)
