"""What both commands need around their work: short errors, and streams that can fail."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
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
def quiet_quick_import() -> Iterator[None]:
    """For TensorFlow's import, if it happens inside `run`."""
    if not OWN_STDERR:
        yield
        return
    stderr = OWN_STDERR[0].fileno()
    # No command uses Keras, which takes up to half of the time unless it seems absent.
    sys.modules.setdefault("keras", None)  # type: ignore[arg-type]
    gc.disable()  # it makes many objects and no garbage
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)  # 2.21 has banners that no setting stops
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        gc.freeze()
        gc.enable()
        if sys.modules["keras"] is None:
            del sys.modules["keras"]


@contextmanager
def command_streams() -> Iterator[None]:
    """Only the process's own streams are touched: not a notebook's, and no terminal's output."""
    with ExitStack() as stack:
        if sys.stderr is None:  # or print() would send its lines to standard output
            stack.enter_context(redirect_stderr(io.StringIO()))
        elif sys.stderr is sys.__stderr__ and sys.stderr:
            if not OWN_STDERR:  # a way round the silence of `quiet_quick_import`
                encoding = sys.stderr.encoding
                OWN_STDERR.append(os.fdopen(os.dup(2), "w", 1, encoding, "backslashreplace"))
            stack.enter_context(redirect_stderr(OWN_STDERR[0]))
        if sys.stdout is sys.__stdout__ and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # which also flushes it
            if not sys.stdout.isatty():
                # Always buffered, since only then is a write that fails half way an error.
                buffer = io.BufferedWriter(Output(sys.stdout.fileno(), "w", closefd=False))
                pipe = io.TextIOWrapper(buffer, sys.stdout.encoding, "replace", line_buffering=True)
                stack.enter_context(redirect_stdout(pipe))
        yield


def run(main: Callable[[], None]) -> int:
    """Run `main` as a command, with short errors in place of tracebacks. Returns its status."""
    with command_streams():
        try:
            if sys.stdout is None:
                raise InputError("standard output is closed. Send it to a file, or to /dev/null")
            with warnings.catch_warnings(record=True) as caught:  # an error stands alone
                main()
            sys.stdout.flush()
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr)
            return 130
        except (InputError, OSError, MemoryError) as error:
            print(f"error: {printable(str(error) or 'out of memory')}", file=sys.stderr)
            return 1
        for warning in caught:
            print(f"Warning: {printable(str(warning.message))}", file=sys.stderr)
        return 0
