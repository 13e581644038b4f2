"""How good predictions are."""

from typing import Any, NamedTuple

import numpy as np

from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate.intervals import auc_interval, cost_interval, share_interval
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.settings import Trained

PART_NAMES = {"train": "training", "test": "test", "out_of_fold": "out-of-fold"}


class Predicted(NamedTuple):
    logits: np.ndarray
    y: np.ndarray
    groups: np.ndarray

    @property
    def costs(self) -> np.ndarray:
        return cross_entropy(self.logits, self.y)


def predictions(data: Dataset, trained: Trained) -> dict[str, Predicted]:
    """For "train", and for "out_of_fold" and "test" if there are any. The last is the fairest."""
    parts = {part: Predicted(trained.logits[part], r.y, r.groups) for part, r in data.parts.items()}
    found = {"train": parts.pop("train")}
    if trained.validation:
        found["out_of_fold"] = found["train"]._replace(logits=trained.validation.logits)
    return found | parts


def cuts(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As the cut falls: the lowest logit let in, hits and false alarms. Tied rows make one step."""
    order = np.argsort(-logits)
    ends = np.append(np.flatnonzero(np.diff(logits[order])), len(y) - 1)
    hits = np.cumsum(y[order])[ends]
    return logits[order][ends], hits, ends + 1 - hits


def roc_curve(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates."""
    _, hits, false_alarms = cuts(logits, y)
    return np.append(0, false_alarms / false_alarms[-1]), np.append(0, hits / hits[-1])


def balanced_threshold(logits: np.ndarray, y: np.ndarray) -> float:
    """The probability at which sensitivity and specificity are closest."""
    levels, hits, false_alarms = cuts(logits, y)
    if len(levels) < 2 or not hits[-1] or not false_alarms[-1]:
        return 0.5
    k = np.abs(hits / hits[-1] - (1 - false_alarms / false_alarms[-1]))[:-1].argmin()
    return float(sigmoid(levels[k : k + 2].mean()))


def confusion(logits: np.ndarray, y: np.ndarray, threshold: float) -> np.ndarray:
    """A row for each true class."""
    return np.bincount(2 * y + (sigmoid(logits) > threshold), minlength=4).reshape(2, 2)


def rates(rows: Predicted, threshold: float) -> dict[str, float | None]:
    (rejections, false_alarms), (misses, hits) = confusion(rows.logits, rows.y, threshold).tolist()

    def share(part: int, rest: int) -> float | None:
        return part / (part + rest) if part + rest else None

    return {
        "threshold": threshold,
        "sensitivity": share(hits, misses),
        "specificity": share(rejections, false_alarms),
        "precision": share(hits, false_alarms),
    }


def scores(rows: Predicted, threshold: float = 0.5) -> dict[str, Any]:
    logits, y, _ = rows
    counts = confusion(logits, y, threshold)
    auc = None
    if np.ptp(y):
        false_rate, true_rate = roc_curve(logits, y)
        auc = float(np.trapezoid(true_rate, false_rate))
    return {
        "cost": float(rows.costs.mean()),
        "accuracy": float(counts.trace() / len(y)),
        "auc": auc,
        "confusion": counts.tolist(),
    }


def intervals(rows: Predicted, threshold: float) -> dict[str, list[float] | None]:
    logits, y, groups = rows
    found = {
        "cost": cost_interval(rows.costs, groups),
        "accuracy": share_interval((sigmoid(logits) > threshold) == y, groups),
        "auc": auc_interval(logits, y, groups),
    }
    return {measure: list(interval) if interval else None for measure, interval in found.items()}


def base_rate_scores(y: np.ndarray, training: np.ndarray) -> tuple[float, float]:
    """The accuracy and cost of giving every row the share of class 1 in training."""
    rate, own = training.mean(), y.mean()
    cost = -own * np.log(rate) - (1 - own) * np.log1p(-rate)
    return float(own if rate > 0.5 else 1 - own), float(cost)
