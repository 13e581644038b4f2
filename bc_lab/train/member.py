"""One member of the default network: its start, its penalty, and a stage of its training."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bc_core.engine import run_batches
from bc_core.lazy import tf
from bc_core.model import Model, Weights, forward, initial_weights
from bc_core.shuffling import Batches, Pile
from bc_core.training import Design, build_graph, squared_weights
from bc_lab.train.folds import FOLDS
from bc_lab.train.settings import Settings

BATCH = 128
RATE, RATE_POWER = 1.3, 0.75  # a longer stage takes smaller steps: RATE / steps ** RATE_POWER
MOMENTUM, SQUARES_DECAY = 0.9, 0.99  # Adam's
FADE = 0.5  # of a stage, over which the rate falls to nothing
REVIVAL = 1.0  # of its first weights, added to a member at each stage, so that dead units live
SPARSITY = 0.82  # the power of a term's length. Under 1, it spares the terms that stay
ROUNDING = 2e-4  # keeps a length's gradient finite at zero
LATER_L2 = 0.4
BLOCK = 8192  # rows at a time, outside the engine


def fading_adam(learning_rate: Any) -> Any:
    """Its rate falls to nothing over the end of a stage, so that the weights settle."""
    steps = tf.placeholder(tf.float32, (), name="stage")
    done = tf.get_variable("done", initializer=-1.0)

    def rate() -> Any:
        return learning_rate * tf.minimum(1.0, (1 - done.assign_add(1) / steps) / FADE)

    return tf.train.AdamOptimizer(rate, beta1=MOMENTUM, beta2=SQUARES_DECAY)


def sparse_penalty(parameters: Any) -> Any:
    """The length of each term's weights, which drops useless terms whole. Then some plain L2."""
    (first, _), *rest = parameters
    lengths = tf.sqrt(tf.reduce_sum(tf.square(first), axis=1) + ROUNDING)
    return tf.reduce_sum(lengths**SPARSITY) / SPARSITY + LATER_L2 * squared_weights(rest)


@dataclass(eq=False)
class Member:
    batches: Batches
    held: np.ndarray  # the rows of its fold
    design: Design
    first: Weights
    snapshots: dict[int, Weights] = field(default_factory=dict)  # by epoch

    @classmethod
    def for_fold(
        cls, k: int, fold: np.ndarray, pile: Pile, terms: int, settings: Settings
    ) -> "Member":
        """From its own weights, and near the base rate."""
        own, width, seed = np.flatnonzero(fold != k), pile.X.shape[1], settings.seed * FOLDS + k
        (W, b), *middle, (last, _) = initial_weights((terms, *settings.hidden, 1), seed % 2**64)
        padded, ones = np.pad(W, ((0, width - terms), (0, 0))), pile.Y[own].sum()
        first = [(padded, b), *middle, (last, np.log([(ones + 1) / (len(own) - ones + 1)]))]
        sizes = (width, *settings.hidden, 1)
        design = Design(sizes, settings.activation, 0, sparse_penalty, fading_adam, by_rows=True)
        return cls(Batches(pile, own, BATCH, [seed]), np.flatnonzero(fold == k), design, first)

    def learning_rate(self, epochs: int) -> float:
        return RATE / max(self.batches.steps(epochs), 100) ** RATE_POWER

    def run_stage(self, l2: float, epochs: int) -> np.ndarray:
        """Returns the logits of its fold."""
        done, start = max(self.snapshots, default=0), self.first
        if done:
            pairs = zip(self.snapshots[done], self.first, strict=True)
            start = [(W + REVIVAL * first, b) for (W, b), (first, _) in pairs]
        batches = self.batches._replace(seed=[*self.batches.seed, 4, done])
        feed = {
            "learning_rate:0": self.learning_rate(epochs),
            "l2:0": l2 / len(batches.rows),
            "stage:0": batches.steps(epochs),
        }
        # The first stage pauses for the learning curves.
        stops = [epochs] if done else sorted({0, *(epochs // 3**k for k in range(5))})
        runs = run_batches(build_graph, self.design, feed, start, np.diff([0, *stops]), batches)
        for stop, (weights, _) in zip(stops, runs, strict=True):
            self.snapshots[done + stop] = weights
        blocks = np.array_split(self.held, math.ceil(len(self.held) / BLOCK))
        X, activation = batches.pile.X, self.design.activation
        return np.vstack(
            [forward(weights, X[at], activation, np, by_rows=True)[-1] for at in blocks]
        )

    def model(self, epochs: int, terms: int) -> Model:
        (W, b), *later = self.snapshots[epochs]
        return Model(self.design.activation, [(W[:terms], b), *later])
