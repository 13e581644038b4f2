"""What both commands need around their work: checked options, whole files and clean exits."""

import argparse
import gc
import multiprocessing
import numbers
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn


class InputError(ValueError):
    """Something the user can mend. The message says what, where and how."""


@dataclass(frozen=True)
class Range:
    """The values a setting may take, as an option or as a function's argument."""

    kind: type[int] | type[float]
    low: float
    high: float

    def __str__(self) -> str:
        if self.kind is int:
            return f"a whole number from {self.low:,} to {self.high:,}"
        return f"a number from {self.low:g} to {self.high:g}"

    def check(self, name: str, value: Any) -> None:
        kind = numbers.Integral if self.kind is int else numbers.Real
        if not (isinstance(value, kind) and self.low <= float(value) <= self.high):
            raise InputError(f"{name} must be {self}, not {value!r}")

    def parse(self, text: str) -> Any:
        """An argparse `type`."""
        try:
            value = self.kind(text)
            self.check("", value)
        except (ValueError, OverflowError):
            raise argparse.ArgumentTypeError(f"must be {self}, not {text!r}") from None
        return value


class Parser(argparse.ArgumentParser):
    """Reports a bad option in one line, without the whole usage."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {printable(message)} (see {self.prog} --help)\n")


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise steer a terminal or break an SVG."""
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)


def check_writable(paths: Iterable[Path], inputs: Collection[Path] = ()) -> None:
    """Fail now, before the long work, if these files cannot be written. Creates nothing."""
    for path in paths:
        if path.is_char_device() or path.is_fifo():
            continue
        if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
            raise InputError(f"writing {path} would overwrite the input. Choose another --output")
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Choose another --output")
        try:
            nearest = next(folder for folder in path.absolute().parents if os.path.lexists(folder))
            tempfile.NamedTemporaryFile(dir=nearest).close()
        except OSError as error:
            raise InputError(
                f"cannot write to {path.parent}: {error.strerror}. Choose another --output"
            ) from None


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name first, so that a failure keeps the earlier set."""
    drafts = {}
    try:
        for path, content in files.items():
            if path.is_char_device() or path.is_fifo():  # such as /dev/null, never to be replaced
                path.write_bytes(content)
                continue
            path = Path(os.path.realpath(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            draft.write_bytes(content)
            if path.exists():
                draft.chmod(path.stat().st_mode)  # a private file stays private
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def follow_parent() -> None:
    """Make a worker process leave Ctrl-C to its parent, and end whenever the parent does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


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
        main()
        sys.stdout.flush()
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
