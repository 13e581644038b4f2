"""A mean over all the samples, taken in blocks that fit the processor's cache.

The blocks lie in one or two lanes, and each lane keeps a core busy. Their gradients add up to
that of the full batch. There are never more lanes, so results do not depend on the core count.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from bc_core.lazy import tf

Tensor = Any
Loss = Callable[[Any, Tensor, Tensor], Tensor]  # parameters, X, Y -> each sample's cost

CACHE_LINE = 16  # float32 numbers, or 64 bytes
SHORTEST_BLOCK, USUAL_BLOCK = 112, 1008  # samples
SPLIT_PAST = 64_000  # numbers in a block's X
MOST_LANES = ContextVar("lanes", default=2)


@contextmanager
def one_lane() -> Iterator[None]:
    """For a caller that trains several models at once, and so keeps the cores busy itself."""
    token = MOST_LANES.set(1)
    try:
        yield
    finally:
        MOST_LANES.reset(token)


def work(samples: int, parameters: int) -> int:
    """An epoch takes 0.1 to 0.2 ns for each unit of this."""
    return (samples + 50) * (parameters + 15)


class Layout(NamedTuple):
    lanes: int
    blocks: int  # in all lanes
    size: int  # samples in a block

    @classmethod
    def plan(cls, samples: int, parameters: list[np.ndarray]) -> "Layout":
        # XLA compiles once for each shape, so keep the shapes few: 16 for each doubling.
        samples = round_up(samples, max(16, 2 ** (samples.bit_length() - 5)))
        count = sum(each.size for each in parameters)
        lanes = MOST_LANES.get() if work(samples, count) > 1_500_000 and samples > 512 else 1
        # About how many numbers a sample becomes on its way through the parameters.
        height = len(parameters[0]) + sum(each.size for each in parameters if each.ndim == 1)
        if lanes == 1 and samples * height <= 400_000:
            return cls(1, 1, odd_lines(samples))
        # XLA splits a larger block among threads, which pays only if it is far larger.
        most = USUAL_BLOCK if height >= 8 else 32_768
        unsplit = odd_lines(SPLIT_PAST // len(parameters[0]) - 2 * CACHE_LINE)
        if SHORTEST_BLOCK <= unsplit < USUAL_BLOCK:
            most = unsplit
        blocks = round_up(math.ceil(samples / most), lanes)
        return cls(lanes, blocks, odd_lines(math.ceil(samples / blocks)))

    def lay_out(self, table: np.ndarray) -> np.ndarray:
        """(height, samples) -> (blocks, height, size), padded with zeros."""
        laid = aligned_zeros(self.blocks, len(table), self.size)
        full, rest = divmod(table.shape[1], self.size)
        end = full * self.size
        laid[:full] = table[:, :end].reshape(len(table), full, self.size).swapaxes(0, 1)
        laid[full : full + 1, :, :rest] = table[:, end:]
        return laid


def round_up(number: int, step: int) -> int:
    return math.ceil(number / step) * step


def odd_lines(length: int, step: int = 2 * CACHE_LINE) -> int:
    """Rounded up to an odd number of cache lines. Rows of an even number evict each other."""
    return round_up(length - CACHE_LINE, step) + CACHE_LINE


def aligned_zeros(*shape: int) -> np.ndarray:
    """TensorFlow reads a fed array in place only if it starts at a multiple of 64 bytes."""
    memory = np.zeros(math.prod(shape) + CACHE_LINE, np.float32)
    skipped = (-memory.ctypes.data % 64) // memory.itemsize
    return memory[skipped : skipped + math.prod(shape)].reshape(shape)


def whole_mean(L: Loss, parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
    """What `BlockMean` computes, in one piece."""
    return tf.reduce_mean(L(parameters, X, Y))


class BlockMean:
    """`whole_mean` for an X and a Y that `Layout.lay_out` has cut into blocks."""

    def __init__(self, lanes: int, looped: bool) -> None:
        self.lanes, self.looped = lanes, looped
        self.step: Tensor = 0  # every step sees all the blocks
        # Each sample's share of the mean, laid out like Y: 1 / n, or 0 for padding.
        self.shares = tf.placeholder(tf.float32, (None, 1, None), name="shares")

    def __call__(self, L: Loss, parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
        def cost(values: list[Tensor], X: Tensor, Y: Tensor, shares: Tensor) -> list[Tensor]:
            return [tf.reduce_sum(L(tf.nest.pack_sequence_as(parameters, values), X, Y) * shares)]

        def gradients(values: list[Tensor], *block: Tensor) -> list[Tensor]:
            return tf.gradients(cost(values, *block), values, unconnected_gradients="zero")

        # Left to itself, TensorFlow would keep every block's results for the way back.
        @tf.custom_gradient
        def mean(*values: Tensor) -> Any:
            def backward(upstream: Tensor) -> list[Tensor]:
                shapes = [value.shape for value in values]
                return [upstream * g for g in self.add_up(gradients, shapes, values, X, Y)]

            return self.add_up(cost, [()], values, X, Y)[0], backward

        return mean(*map(tf.convert_to_tensor, tf.nest.flatten(parameters)))

    def add_up(
        self, terms: Callable[..., Any], shapes: list[Any], values: Any, X: Tensor, Y: Tensor
    ) -> list[Tensor]:
        """The sums over all blocks of `terms`, a list of tensors with these shapes."""

        def lane_sums(values: list[Tensor], X: Tensor, Y: Tensor, shares: Tensor) -> list[Tensor]:
            def block(k: Tensor) -> list[Tensor]:
                return terms(values, *(tf.ensure_shape(a[k], (None, None)) for a in (X, Y, shares)))

            def add_block(k: Tensor, sums: list[Tensor]) -> Any:
                return k + 1, list(map(tf.add, sums, block(k)))

            if not self.looped:  # quicker to compile
                return block(0)
            zeros = [tf.zeros(shape) for shape in shapes]
            return tf.while_loop(lambda k, _: k < tf.shape(X)[0], add_block, (0, zeros))[1]

        if self.lanes == 1:
            return lane_sums(list(values), X, Y, self.shares)
        # XLA would run two lanes in turn. So it compiles each alone, and TensorFlow runs the loop.
        compiled = tf.function(lane_sums, jit_compile=True, autograph=False)
        parts = (tf.split(tf.ensure_shape(a, (None,) * 3), self.lanes) for a in (X, Y, self.shares))
        sums = [compiled(list(values), *lane) for lane in zip(*parts, strict=True)]
        return list(map(tf.add_n, zip(*sums, strict=True)))
