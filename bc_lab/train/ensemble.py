"""The default network: one member for each fold, all trained along a falling penalty."""

import math
from collections.abc import Callable
from functools import partial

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

STEPS = 12  # in a stage, times the square root of the rows
STEP_ROWS = 20_000  # more rows add no steps, until one pass over them takes more
STAGES = 7  # at most
FIRST_L2, L2_POWER = 5.2, 0.25  # times the label's standard deviation × rows ** L2_POWER
FALL = 0.55  # of the penalty, from one stage to the next
GIVING_UP = 1.005  # times the best stage's cost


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


def calibrated(
    l2: float, models: list[Model], logits: np.ndarray, y: np.ndarray, fold: np.ndarray
) -> Validation:
    """The members at the end of a stage, with their out-of-fold logits."""
    slope, shift = best_line(logits, y)
    logits = slope * logits + shift
    costs = np.bincount(fold, cross_entropy(logits, y)) / np.bincount(fold)
    return Validation(
        l2, [recalibrated(model, slope, shift) for model in models], fold, logits, costs
    )


def train_ensemble(
    rows: Rows,
    encoder: Encoder,
    fold: np.ndarray,
    settings: Settings,
    advance: Callable[[float], None],
) -> tuple[Descent, Validation]:
    y, pile, terms = rows.y, piled(rows, encoder), len(encoder.terms)
    members = [Member.for_fold(k, fold, pile, terms, settings) for k in range(fold.max() + 1)]
    steps = STEPS * math.sqrt(min(len(y), STEP_ROWS))
    needed = max(
        1, round(steps * BATCH / np.mean([len(member.batches.rows) for member in members]))
    )
    epochs = min(needed, settings.epochs // STAGES)

    tried: dict[int, Validation] = {}  # by the epochs done
    for k in range(STAGES):
        advance(k / STAGES)
        l2, logits = FIRST_L2 * y.std() * len(y) ** L2_POWER * FALL**k, np.empty(len(y))
        run, done = partial(Member.run_stage, l2=l2, epochs=epochs), epochs * (k + 1)
        for member, own in zip(members, in_order(run, members), strict=True):
            logits[member.held] = own.ravel()
        tried[done] = calibrated(
            l2, [member.model(done, terms) for member in members], logits, y, fold
        )
        # A stage with a dead member is the last resort.
        end = min(tried, key=lambda at: (tried[at].least_spread < 0.01, tried[at].score(len(y))))
        best = tried[end]
        if tried[done].score(len(y)) > GIVING_UP * best.score(len(y)) and not best.is_flat:
            break

    earlier = (at for at in members[0].snapshots if at < end)
    snapshots = {at: [member.model(at, terms) for member in members] for at in earlier}
    rate = members[0].learning_rate(epochs)
    return Descent(snapshots | {end: best.models}, best.l2, rate, MOMENTUM, epochs == needed), best
