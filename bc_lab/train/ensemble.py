"""The default network: one member for each fold, all trained along a falling penalty."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bc_core.model import Model, cross_entropy, sigmoid
from bc_core.shuffling import Pile
from bc_core.threads import in_order
from bc_lab.model.terms import Encoder
from bc_lab.prepare.dataset import Rows
from bc_lab.train.folds import recalibrated
from bc_lab.train.member import BATCH, BLOCK, MOMENTUM, Member
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Descent, Validation

STEPS0, STEPS1, STEPSP = 100, 0.7, 0.7
STAGES, FALL = 5, 0.45
L2A, L2P = 1.1, 0.15
PAIRS = True
STOP = 1.005


def piled(rows: Rows, encoder: Encoder) -> Pile:
    """With columns to spare, so that tables of about the same width share one compiled loop."""
    terms = len(encoder.terms)
    step = max(32, 2 ** (terms.bit_length() - 3))
    pile = Pile.empty(len(rows.y), math.ceil(terms / step) * step)
    pile.Y[: len(rows.y), 0] = rows.y

    def fill(start: int) -> None:
        matrix = encoder.matrix(rows.values[start : start + BLOCK])
        pile.X[start : start + len(matrix), :terms] = matrix

    list(in_order(fill, range(0, len(rows.y), BLOCK)))
    return pile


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


def train_ensemble(
    rows: Rows,
    encoder: Encoder,
    used: np.ndarray,
    fold: np.ndarray,
    settings: Settings,
    advance: Callable[[float], None],
) -> tuple[Descent, Validation]:
    """`used` is (folds, terms): whether each member may see each term."""
    y, pile, terms = rows.y, piled(rows, encoder), len(encoder.terms)
    members = [Member.for_fold(k, fold, pile, own, settings) for k, own in enumerate(used)]
    steps = STEPS0 + STEPS1 * len(y) ** STEPSP
    needed = math.ceil(steps * BATCH / (0.8 * len(y)))
    epochs = min(needed, settings.epochs // STAGES)

    stages: list[Stage] = []
    tried: list[Validation] = []
    for k in range(STAGES):
        advance(k / STAGES)
        l2, logits = (
            L2A * math.sqrt(len(y) * y.var()) * (len(y) / 500) ** -L2P * FALL**k,
            np.empty(len(y)),
        )
        run = partial(Member.run_stage, l2=l2, epochs=epochs)
        for member, own in zip(members, in_order(run, members), strict=True):
            logits[member.held] = own.ravel()
        stages.append(Stage(l2, [m.model(epochs * (k + 1), terms) for m in members], logits))
        tried.append(averaged(stages[-1:], y, fold))
        best = best_of(tried)
        if tried[-1].score(len(y)) > STOP * best.score(len(y)) and not best.is_flat:
            break
    if PAIRS:
        best = best_of(tried + [averaged(list(pair), y, fold) for pair in pairwise(stages)])

    end = epochs * sum(stage.l2 >= best.l2 for stage in stages)
    snapshots = {
        at: [m.model(at, terms) for m in members] for at in members[0].snapshots if at < end
    }
    snapshots[end] = best.models
    rate = members[0].learning_rate(epochs)
    return Descent(snapshots, best.l2, rate, MOMENTUM, epochs == needed), best
