"""What both commands need around their work: short errors and clean exits."""

import argparse
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn

from bc_core.checks import InputError


class Parser(argparse.ArgumentParser):
    """Reports a bad option in one line, without the whole usage."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {printable(message)} (see {self.prog} --help)\n")


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise steer a terminal or break an SVG."""
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)


def run(main: Callable[[], None]) -> NoReturn:
    """Run `main` as the whole process: short errors, no tracebacks, a prompt exit."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(100_000)  # TensorFlow's import makes many objects and no garbage
    status = 1
    try:
        with warnings.catch_warnings(record=True) as caught:  # an error stands alone
            main()
        sys.stdout.flush()
        for warning in caught:
            print(f"Warning: {printable(str(warning.message))}", file=sys.stderr)
        status = 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        pass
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
