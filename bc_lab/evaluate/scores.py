"""How good predictions are."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import asdict

from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate.intervals import around, auc_interval, loss_interval, margin, share_interval
from bc_lab.evaluate.newton import CERTAIN, fit_unpenalised, information, whitening
from bc_lab.evaluate.results import Cut, Gain
from bc_lab.model.scores import HeldOutScores, Interval, Intervals, Scores

TOPS = (0.05, 0.1, 0.2, 0.3, 0.5)
SURE_MISTAKE = -math.log(0.05)  # the cost of giving the true class 5%


@dataclass(frozen=True, eq=False)
class Predicted:
    logits: np.ndarray
    y: np.ndarray
    alike: np.ndarray  # see intervals.py
    threshold: float | np.ndarray = 0.5

    @cached_property
    def p(self) -> np.ndarray:
        return sigmoid(self.logits)

    @cached_property
    def flagged(self) -> np.ndarray:
        return self.p > self.threshold

    @cached_property
    def costs(self) -> np.ndarray:
        return cross_entropy(self.logits, self.y)


def falling_cut(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As the cut falls: the lowest logit let in, hits and false alarms. Tied rows make one step."""
    order = np.argsort(-logits)
    ends = np.append(np.flatnonzero(np.diff(logits[order])), len(y) - 1)
    hits = np.cumsum(y[order])[ends]
    return logits[order][ends], hits, ends + 1 - hits


def roc_curve(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates."""
    _, hits, false_alarms = falling_cut(logits, y)
    return np.append(0, false_alarms / false_alarms[-1]), np.append(0, hits / hits[-1])


def area_under_roc(logits: np.ndarray, y: np.ndarray) -> float:
    """With probabilities for `y`, the area to expect."""
    false_rate, true_rate = roc_curve(logits, y)
    return float(np.trapezoid(true_rate, false_rate))


def balanced_threshold(logits: np.ndarray, y: np.ndarray) -> float:
    """The probability at which sensitivity and specificity are closest."""
    levels, hits, false_alarms = falling_cut(logits, y)
    if len(levels) < 2 or not hits[-1] or not false_alarms[-1]:
        return 0.5
    k = np.abs(hits / hits[-1] - (1 - false_alarms / false_alarms[-1]))[:-1].argmin()
    return float(sigmoid(levels[k : k + 2].mean()))


def cut(rows: Predicted, threshold: float) -> Cut:
    """`threshold` is the one to report."""
    right = rows.flagged == rows.y
    among = {"sensitivity": rows.y == 1, "specificity": rows.y == 0, "precision": rows.flagged}
    return Cut(
        threshold,
        **{name: float(right[at].mean()) if at.any() else None for name, at in among.items()},
        intervals={
            name: share_interval(right[at], rows.alike[at]) if at.any() else None
            for name, at in among.items()
        },
    )


def gains(rows: Predicted) -> list[Gain]:
    """Rows that tie count in proportion."""
    if not rows.y.any():
        return []
    levels, hits, false_alarms = falling_cut(rows.logits, rows.y)
    taken, ones, found = (hits + false_alarms) / len(rows.y), rows.y == 1, []
    for top in TOPS:
        share = float(np.interp(top, np.append(0, taken), np.append(0, hits)) / hits[-1])
        lowest = levels[np.searchsorted(taken, top - 1e-12)]
        low, high = share_interval(rows.logits[ones] >= lowest, rows.alike[ones])
        interval = (low, high) if low <= share <= high else None
        precision = min(1.0, float(share * ones.mean() / top))
        found.append(Gain(top, share, interval, precision, float(sigmoid(lowest))))
    return found


def scores(rows: Predicted, rate: float) -> Scores:
    """`rate` is the share of class 1 in training."""
    return Scores(
        cost=float(rows.costs.mean()),
        accuracy=float(np.mean(rows.flagged == rows.y)),
        auc=area_under_roc(rows.logits, rows.y) if np.ptp(rows.y) else None,
        confusion=np.bincount(2 * rows.y + rows.flagged, minlength=4).reshape(2, 2).tolist(),
        base_rate_cost=base_rate_cost(rows.y, rate),
        brier=float(np.mean((rows.p - rows.y) ** 2)),
    )


def calibration_slope(rows: Predicted) -> tuple[float | None, Interval | None]:
    """Of the labels on the logits. Under 1, the model is too sure of itself."""
    ones, zeros = (rows.logits[rows.y == k] for k in (1, 0))
    if not (len(ones) and len(zeros) and ones.min() < zeros.max() and zeros.min() < ones.max()):
        return None, None
    w, logits = fit_unpenalised(X := rows.logits[:, None], rows.y)
    P = whitening(information(X, logits))
    of_one, of_logit = (P @ P.T)[1]
    pulls = len(X) * (rows.y - sigmoid(logits)) * (of_one + of_logit * rows.logits)
    return float(w[1]), around(float(w[1]), margin(pulls, rows.alike))


def calibration_intercept(rows: Predicted) -> tuple[float | None, Interval | None]:
    """What the logits need added to give the right share of class 1."""
    if not np.ptp(rows.y):
        return None, None
    shift = 0.0
    for _ in range(100):
        p = sigmoid(rows.logits + shift)
        pulls = (rows.y - p) / max(np.mean(p * (1 - p)), CERTAIN)
        if abs(pulls.mean()) < 1e-8:
            return shift, around(shift, margin(pulls, rows.alike))
        shift += float(np.clip(pulls.mean(), -1, 1))
    return None, None


def held_out_scores(rows: Predicted, rate: float) -> HeldOutScores:
    slope, slope_interval = calibration_slope(rows)
    intercept, intercept_interval = calibration_intercept(rows)
    return HeldOutScores(
        **asdict(scores(rows, rate)),
        calibration_slope=slope,
        calibration_intercept=intercept,
        intervals=Intervals(
            cost=loss_interval(rows.costs, rows.alike, mistake=SURE_MISTAKE),
            accuracy=share_interval(rows.flagged == rows.y, rows.alike),
            auc=auc_interval(rows.logits, rows.y, rows.alike),
            brier=loss_interval((rows.p - rows.y) ** 2, rows.alike, mistake=0.5),
            calibration_slope=slope_interval,
            calibration_intercept=intercept_interval,
        ),
    )


def base_rate_cost(y: np.ndarray, rate: float) -> float:
    """Of giving every row this probability."""
    return float(-y.mean() * np.log(rate) - (1 - y.mean()) * np.log1p(-rate))


def base_rate_accuracy(y: np.ndarray, rate: float) -> float:
    return float(np.mean(y == (rate > 0.5)))
