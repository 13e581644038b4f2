"""Small shuffled batches, picked from the whole table inside the compiled loop."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from bc_core.batch import Loss, Tensor, aligned_zeros
from bc_core.lazy import tf

STEPS_IN_A_CALL = 256


class Pile(NamedTuple):
    """Samples as rows, with room to spare. Several trainings can share one, without copies."""

    X: np.ndarray
    Y: np.ndarray

    @classmethod
    def empty(cls, samples: int, features: int) -> "Pile":
        """XLA compiles once for each shape, so keep the shapes few. Unused rows take no memory."""
        rows = max(2**14, 2 ** (samples - 1).bit_length())
        return cls(aligned_zeros(rows, features), aligned_zeros(rows, 1))


class BatchMean:
    """The mean over the batch whose turn it is."""

    lanes = 1

    def __init__(self) -> None:
        self.order = tf.placeholder(tf.int32, (STEPS_IN_A_CALL, None), name="order")
        self.step: Tensor = 0

    def __call__(self, L: Loss, parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
        rows = self.order[self.step]
        X, Y = (tf.gather(tf.ensure_shape(each, (None, None)), rows) for each in (X, Y))
        return tf.reduce_mean(L(parameters, X, Y))


class Batches(NamedTuple):
    pile: Pile
    rows: np.ndarray  # those to train on
    size: int
    seed: list[int]
    mean: type[BatchMean] = BatchMean

    def steps(self, epochs: int) -> int:
        """An epoch is one pass over the rows. A batch may run on into the next pass."""
        return -(-epochs * len(self.rows) // self.size)

    def orders(self, runs: Iterable[int]) -> Iterator[Iterator[np.ndarray]]:
        """For each run of so many epochs, its batches' rows as (steps, size), a call at a time."""
        rng, waiting, done = np.random.default_rng(self.seed), self.rows[:0], 0

        def calls(steps: int) -> Iterator[np.ndarray]:
            nonlocal waiting
            for start in range(0, max(steps, 1), STEPS_IN_A_CALL):
                count = min(STEPS_IN_A_CALL, steps - start) * self.size
                if (passes := -((len(waiting) - count) // len(self.rows))) > 0:
                    fresh = rng.permuted(np.tile(self.rows, (passes, 1)), axis=1)
                    waiting = np.append(waiting, fresh)
                order, waiting = waiting[:count], waiting[count:]
                yield order.reshape(-1, self.size)

        for epochs in runs:
            yield calls(self.steps(done + epochs) - self.steps(done))
            done += epochs
