"""Cross-validation: train on all but one fold, and predict that one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bc_core.batch import one_lane
from bc_core.model import Model, cross_entropy
from bc_core.threads import in_order
from bc_lab.prepare.dataset import Rows
from bc_lab.prepare.split import blocks_of_time, fold_of_rows, sample_keeping_rare, take_rows
from bc_lab.train.trained import Validation

FOLDS = 5
LEAST_ROWS = 10  # fewer, as in a truth table, cannot stand in for each other

FitFold = Callable[[int, np.ndarray, np.ndarray], Model]  # fold, X, y


def can_validate(groups: np.ndarray) -> bool:
    return len(groups) >= LEAST_ROWS and bool(np.ptp(groups))


def assign_folds(rows: Rows, seed: int) -> np.ndarray | None:
    if not can_validate(rows.groups):
        return None
    if rows.times is not None:
        return blocks_of_time(rows.times, FOLDS)
    return fold_of_rows(rows.y, rows.groups, FOLDS, seed)


def recalibrated(model: Model, slope: float, shift: float) -> Model:
    """Its logits times `slope`, plus `shift`."""
    *first, (W, b) = model.weights
    return replace(model, weights=[*first, (slope * W, slope * b + shift)])


@dataclass(frozen=True, eq=False)
class Folds:
    X: np.ndarray
    y: np.ndarray
    fold: np.ndarray
    most_rows: int  # to train on. L2 acts as a prior, so a sample's choice suits all the rows
    seed: int

    @cached_property
    def samples(self) -> list[tuple[np.ndarray, float]]:
        """For each fold the rows to train on, and how far their log-odds lie below all rows'."""
        found = []
        for k in range(self.fold.max() + 1):
            rows = np.flatnonzero(self.fold != k)
            picks, stands_for = sample_keeping_rare(self.y[rows], self.most_rows, self.seed)
            zeros, ones = (stands_for[self.y[rows[picks]] == c].max(initial=1) for c in (0, 1))
            found.append((rows[picks], float(np.log(ones / zeros))))
        return found

    def validate(self, l2: float, fit: FitFold) -> Validation:
        logits, samples = np.empty(len(self.y)), self.samples

        @one_lane()
        def run(k: int) -> tuple[Model, float]:
            (rows, shift), held = samples[k], np.flatnonzero(self.fold == k)
            model = recalibrated(fit(k, take_rows(self.X, rows), self.y[rows]), 1, shift)
            logits[held] = model.logits(take_rows(self.X, held)).ravel()
            return model, cross_entropy(logits[held], self.y[held]).mean()

        models, costs = zip(*in_order(run, range(len(samples))), strict=True)
        return Validation(l2, list(models), self.fold, logits, np.array(costs))
