"""When training pauses to record its cost, and at which epoch it diverged."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from bc_core.batch import work
from bc_core.errors import divergence

SMOOTH = 1 / 6  # a pace at which learning curves look smooth

# Trains from the start. After each run of so many epochs, it yields the weights and the cost.
Descend = Callable[[Iterable[int]], Iterator[tuple[Any, float]]]


def plan_runs(num_epochs: int, pace: float, samples: int, start: Any) -> Iterator[int]:
    """Runs are short while the cost moves fast, and end where the article logs it."""
    parameters = sum(np.size(value) for pair in start for value in pair)
    longest = 1 + 4 * 10**9 // work(samples, parameters)  # Ctrl-C waits for under half a second
    done = 0
    yield 0
    while done < num_epochs:
        epochs = min(1 + int(pace * done), 1000 - (done - 1) % 1000, longest, num_epochs - done)
        done += epochs
        yield epochs


def is_finite(weights: Any, cost: float) -> bool:
    return bool(np.isfinite(cost)) and all(np.isfinite(v).all() for pair in weights for v in pair)


def checkpoints(
    descend: Descend, runs: Iterable[int], learning_rate: float
) -> Iterator[tuple[Any, int, dict[int, float]]]:
    """After each run: the weights, the epochs done, and {epochs done: cost} so far."""
    history: dict[int, float] = {}
    runs, lengths = itertools.tee(runs)
    for done, (weights, cost) in zip(itertools.accumulate(lengths), descend(runs), strict=True):
        if not is_finite(weights, cost):
            break
        history[done] = float(cost)
        yield weights, done, history
    else:
        return
    raise divergence(first_bad_epoch(descend, list(history), done), learning_rate)


def first_bad_epoch(descend: Descend, good: list[int], bad: int) -> int:
    """Training repeats exactly, so go through it again, and through its last run epoch by epoch."""
    stops = [*good, *range(max(good, default=-1) + 1, bad)]
    states = zip(stops, descend(np.diff([0, *stops]).tolist()), strict=True)
    return next((done for done, state in states if not is_finite(*state)), bad)
