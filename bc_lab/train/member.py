"""One member of the default network: its start, its penalty and dropout, and its training."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bc_core.batch import Loss, Tensor, aligned_zeros
from bc_core.engine import run_batches
from bc_core.lazy import tf
from bc_core.model import Model, Weights, forward, initial_weights
from bc_core.shuffling import STEPS_IN_A_CALL, Batches, BatchMean, Pile
from bc_core.training import Design, build_graph, squared_weights
from bc_lab.model.terms import Encoder
from bc_lab.train.folds import FOLDS
from bc_lab.train.settings import Settings

BATCH = 128
RATE, RATE_POWER = 1.3, 0.75  # a longer stage takes smaller steps: RATE / steps ** RATE_POWER
MOMENTUM, SQUARES_DECAY = 0.9, 0.99  # Adam's
FADE = 0.5  # of a stage, over which the rate falls to nothing
SPARSITY = 0.82  # the power of a term's length. Under 1, it spares the terms that stay
ROUNDING = 2e-4  # keeps a length's gradient finite at zero
LATER_L2 = 0.4
DROPOUT, MOST_DROPOUT = 0.7, 0.08  # a feature's chance to be hidden: this times terms / rows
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


class MeanWithDropout(BatchMean):
    """Each step multiplies its batch by other rows of one table of masks, which is quick."""

    def __init__(self) -> None:
        super().__init__()
        self.masks = tf.placeholder(tf.float32, (None, None), name="masks")

    def __call__(self, L: Loss, parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
        def masked(parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
            return L(parameters, X * tf.slice(self.masks, [self.step, 0], tf.shape(X)), Y)

        return super().__call__(masked, parameters, X, Y)


def dropout_masks(encoder: Encoder, rows: int, width: int, seed: int) -> np.ndarray:
    """A 0 puts all of a feature's terms at their average, so that others must stand in for it."""
    owners = [term.of[0] for term in encoder.terms]
    chance = min(DROPOUT * len(owners) / rows, MOST_DROPOUT)
    masks = aligned_zeros(STEPS_IN_A_CALL + BATCH, width)
    stays = np.random.default_rng([seed, 5]).random((len(masks), len(encoder.features))) >= chance
    masks[:, : len(owners)] = stays[:, owners] / (1 - chance)
    return masks


class Stage(NamedTuple):
    epochs: int
    learning_rate: float
    is_whole: bool  # or cut short by the user's limit on epochs

    @classmethod
    def lasting(cls, steps: float, rows: float, most_epochs: int) -> "Stage":
        """About so many steps, in whole passes over the rows."""
        passes = max(1, round(steps * BATCH / rows))
        rate = RATE / max(steps, passes * rows / BATCH, 100) ** RATE_POWER
        return cls(min(passes, most_epochs), rate, passes <= most_epochs)


@dataclass(eq=False)
class Member:
    batches: Batches
    held: np.ndarray  # the rows of its fold
    design: Design
    first: Weights
    masks: np.ndarray
    snapshots: dict[int, Weights] = field(default_factory=dict)  # by epoch

    @classmethod
    def for_fold(
        cls, k: int, fold: np.ndarray, pile: Pile, encoder: Encoder, settings: Settings
    ) -> "Member":
        """From its own weights, and near the base rate."""
        own, width, seed = np.flatnonzero(fold != k), pile.X.shape[1], settings.seed * FOLDS + k
        terms = len(encoder.terms)
        (W, b), *middle, (last, _) = initial_weights((terms, *settings.hidden, 1), seed % 2**64)
        padded, ones = np.pad(W, ((0, width - terms), (0, 0))), pile.Y[own].sum()
        first = [(padded, b), *middle, (last, np.log([(ones + 1) / (len(own) - ones + 1)]))]
        sizes = (width, *settings.hidden, 1)
        design = Design(sizes, settings.activation, 0, sparse_penalty, fading_adam, by_rows=True)
        batches = Batches(pile, own, BATCH, [seed], MeanWithDropout)
        masks = dropout_masks(encoder, len(own), width, seed)
        return cls(batches, np.flatnonzero(fold == k), design, first, masks)

    def descend(self, start: Weights, done: int, rows: np.ndarray, stage: Stage, l2: float) -> None:
        batches = self.batches._replace(rows=rows, seed=[*self.batches.seed, 4, done])
        feed = {
            "learning_rate:0": stage.learning_rate,
            "l2:0": l2 / len(rows),
            "stage:0": batches.steps(stage.epochs),
            "masks:0": self.masks,
        }
        # The first stage pauses for the learning curves.
        stops = [stage.epochs] if done else sorted({0, *(stage.epochs // 3**k for k in range(5))})
        runs = run_batches(build_graph, self.design, feed, start, np.diff([0, *stops]), batches)
        for stop, (weights, _) in zip(stops, runs, strict=True):
            self.snapshots[done + stop] = weights

    def try_penalty(self, stage: Stage, l2: float) -> np.ndarray:
        """One more stage without its fold. Returns the logits of that."""
        done, start = max(self.snapshots, default=0), self.first
        if done:  # adding its first weights revives dead units
            pairs = zip(self.snapshots[done], self.first, strict=True)
            start = [(W + first, b) for (W, b), (first, _) in pairs]
        self.descend(start, done, self.batches.rows, stage, l2)
        blocks = np.array_split(self.held, math.ceil(len(self.held) / BLOCK))
        X, weights = self.batches.pile.X, self.snapshots[done + stage.epochs]
        return np.vstack(
            [forward(weights, X[at], self.design.activation, np, by_rows=True)[-1] for at in blocks]
        )

    def finish(self, stage: Stage, l2: float, after: int) -> None:
        """Go back to that epoch, and on from it with all the rows."""
        self.snapshots = {at: weights for at, weights in self.snapshots.items() if at <= after}
        rows = np.arange(len(self.batches.rows) + len(self.held))
        self.descend(self.snapshots[after], after, rows, stage, l2)

    def model(self, epochs: int, terms: int) -> Model:
        (W, b), *later = self.snapshots[epochs]
        return Model(self.design.activation, [(W[:terms], b), *later])
