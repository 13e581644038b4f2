"""Progress bars on a terminal, and nothing in a pipe."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def progress_bars() -> Iterator[Callable[[str, float], None]]:
    """Yields a function of a task's name and the share that is done.

    Afterwards that function raises, which ends any thread that Ctrl-C or an error left training.
    """
    bars: dict[str, Any] = {}
    display, over = None, False

    def advance(task: str, done: float) -> None:
        if over:
            raise CancelledError
        if display:
            if task not in bars:
                bars[task] = display.add_task(task, total=1)
            display.update(bars[task], completed=done)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            display = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
        try:
            yield advance
        finally:
            over = True
