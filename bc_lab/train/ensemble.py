"""The default network: one member for each fold, tried along a falling penalty."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from bc_core.batch import odd_lines
from bc_core.model import Model, cross_entropy, sigmoid
from bc_core.shuffling import Pile
from bc_core.threads import in_order
from bc_lab.model.terms import Encoder
from bc_lab.prepare.dataset import Rows
from bc_lab.train.folds import recalibrated
from bc_lab.train.member import BLOCK, MOMENTUM, Member, Stage
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Descent, Validation

STEPS = 8  # in a stage, times the square root of the rows
STEP_ROWS = 20_000  # more rows add no steps, until one pass over them takes more
STAGES = 7  # at most
FIRST_L2 = 24  # times the label's standard deviation
FALL = 0.55  # of the penalty, from one stage to the next
LAST_STAGE, LAST_EPOCHS = 2, 16  # on all rows: so many times as long, and at most so many passes


def piled(rows: Rows, encoder: Encoder) -> Pile:
    """With columns to spare, so that tables of about the same width share one compiled loop."""
    terms = len(encoder.terms)
    pile = Pile.empty(len(rows.y), odd_lines(terms, max(32, 2 ** (terms.bit_length() - 4))))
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


class Tried(NamedTuple):
    """The members at the end of a stage."""

    epochs: int
    line: np.ndarray
    validation: Validation


def judged(
    epochs: int, l2: float, models: list[Model], logits: np.ndarray, y: np.ndarray, fold: np.ndarray
) -> Tried:
    slope, shift = line = best_line(logits, y)
    logits, models = slope * logits + shift, [recalibrated(model, *line) for model in models]
    costs = np.bincount(fold, cross_entropy(logits, y)) / np.bincount(fold)
    return Tried(epochs, line, Validation(l2, models, fold, logits, costs))


def train_ensemble(
    rows: Rows,
    encoder: Encoder,
    fold: np.ndarray,
    settings: Settings,
    advance: Callable[[float], None],
) -> tuple[Descent, Validation]:
    y, pile, terms = rows.y, piled(rows, encoder), len(encoder.terms)
    members = [Member.for_fold(k, fold, pile, encoder, settings) for k in range(fold.max() + 1)]
    steps, most = STEPS * math.sqrt(min(len(y), STEP_ROWS)), settings.epochs // (STAGES + 1)
    stage = Stage.lasting(steps, len(y) * (1 - 1 / len(members)), most)

    def models(epochs: int) -> list[Model]:
        return [member.model(epochs, terms) for member in members]

    def rank(each: Tried) -> tuple[bool, float]:
        """A stage with a dead member is the last resort."""
        return each.validation.least_spread < 0.01, each.validation.score(len(y))

    tried = []
    for k in range(STAGES):
        advance(k / (STAGES + 1))
        l2, logits, done = FIRST_L2 * y.std() * FALL**k, np.empty(len(y)), stage.epochs * (k + 1)
        run = partial(Member.try_penalty, stage=stage, l2=l2)
        for member, own in zip(members, in_order(run, members), strict=True):
            logits[member.held] = own.ravel()
        tried.append(judged(done, l2, models(done), logits, y, fold))
        best = min(tried, key=rank)
        if best is not tried[-1] and not best.validation.is_flat:
            break

    advance(STAGES / (STAGES + 1))
    l2, last = best.validation.l2, Stage.lasting(LAST_STAGE * steps, len(y), min(most, LAST_EPOCHS))
    list(in_order(partial(Member.finish, stage=last, l2=l2, after=best.epochs), members))
    snapshots, end = {at: models(at) for at in members[0].snapshots}, best.epochs + last.epochs
    snapshots[end] = [recalibrated(model, *best.line) for model in snapshots[end]]
    return Descent(snapshots, l2, stage.learning_rate, MOMENTUM, stage.is_whole), best.validation
