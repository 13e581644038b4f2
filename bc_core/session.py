"""A tf.Session that runs repeated steps as one compiled loop."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from bc_core.lazy import tf
from bc_core.repeating import Repeater, repeater

LEAST_STEPS = 10  # fewer are quicker one by one
MOST_OWED = 1000  # so that a progress bar stays near the truth
LONGEST_CALL = 0.25  # seconds, since Ctrl-C cannot stop a compiled loop


OPERATION = tf.Operation  # looked up once, since it is needed at every step

Step = tuple[Any, dict[Any, tuple[np.dtype, tuple[int, ...], bytes]]]


def as_step(fetches: Any, feed_dict: Mapping[Any, Any] | None) -> Step | None:
    """A call that returns nothing, with a copy of its feed, which may later change in place."""
    if not isinstance(fetches, OPERATION):
        return None
    feed = {}
    for key, value in (feed_dict or {}).items():
        if type(value) is not np.ndarray:
            if isinstance(key, tuple) or not isinstance(value, np.generic | list | int | float):
                return None
            value = np.asarray(value)
        feed[key] = value.dtype, value.shape, value.tobytes()
    return fetches, feed


class Session(tf.Session):
    """Gives a plain session's results, to rounding.

    A `run` that repeats the one before it, and returns nothing, is only counted. Any other call
    first pays the steps that are owed. Those still owed at `close` could change only variables
    that are about to vanish, so they are dropped.
    """

    def __init__(self, target: str = "", graph: Any = None, config: Any = None) -> None:
        self.lock, self.owner = threading.RLock(), threading.get_ident()
        self.may_owe = not target  # other sessions can see a server's variables at any time
        self.step: Step | None = None
        self.owed = 0
        self.steps_in_a_call = LEAST_STEPS
        self.repeaters: dict[tuple, Repeater | None] = {}
        super().__init__(target, graph, config)

    def run(
        self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
    ) -> Any:
        step = as_step(fetches, feed_dict) if options is None and run_metadata is None else None
        with self.lock:
            if step and step == self.step and threading.get_ident() == self.owner:
                self.owed += 1
                if self.owed >= MOST_OWED:
                    self.pay()
                return None
        self.settle()
        result = super().run(fetches, feed_dict, options, run_metadata)  # and any error shows now
        with self.lock:
            if step and self.may_owe and self.repeater_of(step):
                self.step = step
        return result

    def settle(self) -> None:
        """Make ready for a call that may see or change the variables."""
        with self.lock:
            self.pay()
            self.step = None
            if threading.get_ident() != self.owner:  # its steps could fall inside a payment
                self.may_owe = False

    def repeater_of(self, step: Step) -> Repeater | None:
        operation, feed = step
        if any(dtype.kind not in "biuf" for dtype, _, _ in feed.values()):
            return None
        if (key := (operation, *feed)) not in self.repeaters:
            self.repeaters[key] = repeater(operation, list(feed))
        return self.repeaters[key]

    def pay(self) -> None:
        if not (self.step and self.owed):
            return
        operation, feed = self.step
        feed_dict = {
            key: np.frombuffer(content, dtype).reshape(shape)
            for key, (dtype, shape, content) in feed.items()
        }
        compiled = self.repeater_of(self.step) if self.owed >= LEAST_STEPS else None
        while compiled and self.owed:
            steps, began = min(self.owed, self.steps_in_a_call), time.perf_counter()
            try:
                compiled.repeat(super().run, feed_dict, steps)
            except (tf.errors.OpError, ValueError):  # XLA refuses it, and nothing has changed
                compiled = self.repeaters[operation, *feed_dict] = None
            else:
                self.owed -= steps
                pace = steps / (time.perf_counter() - began)
                self.steps_in_a_call = 1 + int(LONGEST_CALL * pace)
        while self.owed:
            self.owed -= 1
            super().run(operation, feed_dict)

    def make_callable(
        self, fetches: Any, feed_list: Sequence[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        call = super().make_callable(fetches, feed_list, accept_options)

        def settled_call(*values: Any, **options: Any) -> Any:
            self.settle()
            return call(*values, **options)

        return settled_call

    def partial_run_setup(self, fetches: Any, feeds: Any = None) -> Any:
        self.settle()
        self.may_owe = False  # it may read a variable at any moment until its last fetch
        return super().partial_run_setup(fetches, feeds)

    def close(self) -> None:
        self.step, self.owed = None, 0
        super().close()
