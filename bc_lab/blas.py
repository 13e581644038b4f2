"""Keep NumPy's matrix products to one thread each while the lab's own threads fill the cores."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

controller = functools.cache(ThreadpoolController)
LOCK = threading.Lock()
limits: list[Any] = []  # one for each caller inside. Only the oldest remembers the original


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with LOCK:
        limits.append(controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with LOCK:
            limits.pop().restore_original_limits()
