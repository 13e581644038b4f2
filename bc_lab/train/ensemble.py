"""The default network: one member for each fold, all trained along a falling penalty."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bc_core.batch import one_lane
from bc_core.lazy import tf
from bc_core.model import Model, Weights, cross_entropy, initial_weights, sigmoid
from bc_core.threads import in_order
from bc_core.training import squared_weights, train
from bc_lab.model.terms import Encoder
from bc_lab.prepare.dataset import Rows
from bc_lab.prepare.split import fold_of_rows, take_rows
from bc_lab.train.folds import recalibrated
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Descent, Validation

LEARNING_RATE, MOMENTUM = 0.025, 0.9
STAGES, EPOCHS = 5, 150  # the penalty is halved after each stage of so many epochs
REVIVAL = 0.4  # of its first weights, added to a member at each stage, so that dead units live
CHUNK = 10_000  # rows. A member goes through a larger table one such sample at a time
LEAST_EPOCHS = 4  # on a chunk


@dataclass(frozen=True)
class FadingAdam:
    """Its rate falls to nothing over the last 30% of the epochs, so that the weights settle."""

    epochs: int

    def __call__(self, learning_rate: Any) -> Any:
        left = tf.get_variable("epochs_left", initializer=self.epochs + 1.0)

        def rate() -> Any:
            return learning_rate * tf.minimum(1.0, left.assign_sub(1) / (0.3 * self.epochs))

        return tf.train.AdamOptimizer(rate, beta1=MOMENTUM, beta2=MOMENTUM)


def sparse_penalty(parameters: Any) -> Any:
    """The length of each term's weights, which drops useless terms whole. Then some plain L2."""
    (first, _), *rest = parameters
    lengths = tf.sqrt(tf.reduce_sum(tf.square(first), axis=1) + 5e-4)
    power = 0.85  # under 1, so that the terms that stay are shrunk less
    return tf.reduce_sum(lengths**power) / power + 0.4 * squared_weights(rest)


@dataclass(frozen=True, eq=False)
class Chunk:
    rows: np.ndarray  # positions among the training rows
    X: np.ndarray


def make_chunks(rows: Rows, encoder: Encoder, seed: int) -> list[Chunk]:
    count = math.ceil(len(rows.y) / CHUNK)
    chunk_of = fold_of_rows(rows.y, np.arange(len(rows.y)), count, seed + 1)  # apart from the folds

    def make(c: int) -> Chunk:
        own = np.flatnonzero(chunk_of == c)
        return Chunk(own, encoder.matrix(take_rows(rows.values, own)))

    return list(in_order(make, range(count)))


@dataclass(eq=False)
class Member:
    held: np.ndarray  # for each training row, whether it is in this member's fold
    chunks: list[Chunk]  # in the order in which it goes through them
    first: Weights
    snapshots: dict[int, Model]  # by epoch

    def run_stage(self, y: np.ndarray, l2: float, epochs: int, settings: Settings) -> Model:
        done, weights = max(self.snapshots, default=0), self.first
        if self.snapshots:
            pairs = zip(self.snapshots[done].weights, self.first, strict=True)
            weights = [(W + REVIVAL * first, b) for (W, b), (first, _) in pairs]

        def keep(model: Model) -> None:  # for the learning curves
            if not done and (len(self.chunks) == 1 or not model.epochs):
                self.snapshots.setdefault(model.epochs, model)

        visited = []
        for chunk in self.chunks:
            own = np.flatnonzero(~self.held[chunk.rows])
            model = train(
                take_rows(chunk.X, own), y[chunk.rows[own]], start=weights, num_epochs=epochs,
                hidden=settings.hidden, activation=settings.activation,
                optimizer=FadingAdam(epochs), learning_rate=LEARNING_RATE,
                penalty=sparse_penalty, l2=l2 / len(self.chunks),
                pace=1000 if self.snapshots else 2, watch=keep, warn=False,
            )  # fmt: skip
            visited.append(weights := model.weights)
        late = visited[len(visited) // 2 :]  # their mean has less of the chunks' noise
        weights = [
            tuple(np.mean(each, axis=0) for each in zip(*layer, strict=True))
            for layer in zip(*late, strict=True)
        ]
        self.snapshots[done + epochs] = model = replace(model, weights=weights)
        return model


def best_line(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope and shift that suit these logits best, drawn towards 1 and 0."""
    A = np.array([logits, np.ones(len(y))])
    line = unchanged = np.array([1.0, 0.0])
    prior = np.diag([10, 1])
    for _ in range(5):  # Newton's steps, kept short, since whole ones can diverge
        p = sigmoid(line @ A)
        gradient = A @ (p - y) + prior @ (line - unchanged)
        line = line - np.linalg.solve(A * (p * (1 - p)) @ A.T + prior, gradient).clip(-0.25, 0.25)
    # Few rows cannot tell a weak signal from none, so they must not shrink it away.
    least_spread = min(0.35, 5.5 / np.sqrt(len(y)))
    slope = max(line[0], min(least_spread / max(logits.std(), 1e-9), 3))
    return np.array([slope, line[1] + (line[0] - slope) * logits.mean()])


class Stage(NamedTuple):
    """The members at the end of one stage."""

    l2: float
    models: list[Model]
    logits: np.ndarray  # out of fold


def averaged(stages: list[Stage], y: np.ndarray, fold: np.ndarray) -> Validation:
    """All the members of these stages, calibrated together."""
    logits = np.mean([stage.logits for stage in stages], axis=0)
    slope, shift = best_line(logits, y)
    logits = slope * logits + shift
    models = [recalibrated(model, slope, shift) for stage in stages for model in stage.models]
    costs = np.bincount(fold, cross_entropy(logits, y)) / np.bincount(fold)
    return Validation(stages[-1].l2, models, fold, logits, costs)


def best_of(tried: list[Validation]) -> Validation:
    """One with a dead member is the last resort."""
    return min(tried, key=lambda each: (each.least_spread < 0.01, each.score(len(each.fold))))


def first_members(
    sizes: tuple[int, ...], y: np.ndarray, fold: np.ndarray, chunks: list[Chunk], seed: int
) -> list[Member]:
    """Each from its own weights, and near the base rate."""
    members, folds = [], int(fold.max()) + 1
    for k in range(folds):
        *first, (W, _) = initial_weights(sizes, seed * folds + k)
        weights = [*first, (W, np.log([y.mean() / (1 - y.mean())]))]
        # A member remembers its last chunks best, so they must not be the same for all.
        start = k * len(chunks) // folds
        members.append(Member(fold == k, chunks[start:] + chunks[:start], weights, {}))
    return members


def train_ensemble(
    rows: Rows,
    encoder: Encoder,
    fold: np.ndarray,
    settings: Settings,
    advance: Callable[[float], None],
) -> tuple[Descent, Validation]:
    y, chunks = rows.y, make_chunks(rows, encoder, settings.seed)
    sizes = (len(encoder.terms), *settings.hidden, 1)
    members = first_members(sizes, y, fold, chunks, settings.seed)
    needed = max(int(EPOCHS / len(chunks) ** 1.25), LEAST_EPOCHS)
    epochs = min(needed, settings.epochs // STAGES)

    @one_lane()
    def run(l2: float, logits: np.ndarray, member: Member) -> Model:
        model = member.run_stage(y, l2, epochs, settings)
        for chunk in chunks:
            if len(held := np.flatnonzero(member.held[chunk.rows])):
                logits[chunk.rows[held]] = model.logits(take_rows(chunk.X, held)).ravel()
        return model

    stages: list[Stage] = []
    tried: list[Validation] = []
    for k in range(STAGES):
        advance(k / STAGES)
        # It starts about as high as chance alone pulls on a term.
        l2, logits = 1.1 * math.sqrt(len(y) * y.var()) / 2**k, np.empty(len(y))
        stages.append(Stage(l2, list(in_order(partial(run, l2, logits), members)), logits))
        tried.append(averaged(stages[-1:], y, fold))
        best = best_of(tried)
        if tried[-1].score(len(y)) > 1.005 * best.score(len(y)) and not best.is_flat:
            break
    if len(chunks) == 1:  # in a larger table, twice the members are not worth their time
        best = best_of(tried + [averaged(list(pair), y, fold) for pair in pairwise(stages)])

    end = epochs * sum(stage.l2 >= best.l2 for stage in stages)
    # Members with more rows pause more often.
    shared = [at for at in members[0].snapshots if all(at in m.snapshots for m in members)]
    snapshots = {at: [m.snapshots[at] for m in members] for at in shared if at < end}
    snapshots[end] = best.models
    return Descent(snapshots, best.l2, LEARNING_RATE, MOMENTUM, epochs == needed), best
