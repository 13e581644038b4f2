"""How good predictions are."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import asdict

from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate.intervals import auc_interval, cost_interval, share_interval
from bc_lab.evaluate.results import Cut, HeldOutScores, Intervals, Scores


@dataclass(frozen=True, eq=False)
class Predicted:
    logits: np.ndarray
    y: np.ndarray
    groups: np.ndarray

    @property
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


def balanced_threshold(rows: Predicted) -> float:
    """The probability at which sensitivity and specificity are closest."""
    levels, hits, false_alarms = falling_cut(rows.logits, rows.y)
    if len(levels) < 2 or not hits[-1] or not false_alarms[-1]:
        return 0.5
    k = np.abs(hits / hits[-1] - (1 - false_alarms / false_alarms[-1]))[:-1].argmin()
    return float(sigmoid(levels[k : k + 2].mean()))


def confusion(rows: Predicted, threshold: float) -> np.ndarray:
    """A row for each true class."""
    return np.bincount(2 * rows.y + (sigmoid(rows.logits) > threshold), minlength=4).reshape(2, 2)


def cut(rows: Predicted, threshold: float) -> Cut:
    (rejections, false_alarms), (misses, hits) = confusion(rows, threshold).tolist()

    def share(part: int, rest: int) -> float | None:
        return part / (part + rest) if part + rest else None

    return Cut(
        threshold,
        sensitivity=share(hits, misses),
        specificity=share(rejections, false_alarms),
        precision=share(hits, false_alarms),
    )


def scores(rows: Predicted, threshold: float, rate: float) -> Scores:
    """`rate` is the share of class 1 in training."""
    counts, auc = confusion(rows, threshold), None
    if np.ptp(rows.y):
        false_rate, true_rate = roc_curve(rows.logits, rows.y)
        auc = float(np.trapezoid(true_rate, false_rate))
    return Scores(
        cost=float(rows.costs.mean()),
        accuracy=float(counts.trace() / counts.sum()),
        auc=auc,
        confusion=counts.tolist(),
        base_rate_cost=base_rate_cost(rows.y, rate),
    )


def held_out_scores(rows: Predicted, threshold: float, rate: float) -> HeldOutScores:
    intervals = Intervals(
        cost=cost_interval(rows.costs, rows.groups),
        accuracy=share_interval((sigmoid(rows.logits) > threshold) == rows.y, rows.groups),
        auc=auc_interval(rows.logits, rows.y, rows.groups),
    )
    return HeldOutScores(**asdict(scores(rows, threshold, rate)), intervals=intervals)


def base_rate_cost(y: np.ndarray, rate: float) -> float:
    """Of giving every row this probability."""
    return float(-y.mean() * np.log(rate) - (1 - y.mean()) * np.log1p(-rate))


def base_rate_accuracy(y: np.ndarray, rate: float) -> float:
    return float(np.mean(y == (rate > 0.5)))
