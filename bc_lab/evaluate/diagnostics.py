"""The curves and counts that diagnostics.png shows."""

from typing import NamedTuple

import numpy as np

from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate import scores
from bc_lab.evaluate.assess import Tested
from bc_lab.evaluate.intervals import share_interval
from bc_lab.model.average import Average
from bc_lab.prepare.split import sample_keeping_rare
from bc_lab.train.trained import Trained

Curve = tuple[np.ndarray, np.ndarray]


class Diagnostics(NamedTuple):
    """Of one model, on the rows that it is judged on."""

    learning: dict[str, dict[int, float]]  # for each part of the data, the cost by epoch
    roc: Curve | None  # None with only one class
    precision_recall: Curve | None  # recall, precision
    auc: float | None
    base_rate: float
    calibration: np.ndarray  # (4, bins): mean probability, observed share, and its interval
    confusion: np.ndarray
    edges: np.ndarray  # of the probabilities' bins
    shares: np.ndarray  # (2, bins): of each class's own rows, so that a rare one shows
    threshold: float


def learning_curves(trained: Trained) -> dict[str, dict[int, float]]:
    """Large parts are sampled."""
    curves: dict[str, dict[int, float]] = {}
    for part, own in trained.data.parts.items():
        values, y = own.values, own.y
        rows, weights = sample_keeping_rare(y, 5_000)
        X = trained.classifier.encoder.matrix(values[rows])
        curves[part] = {}
        for epochs, members in trained.descent.snapshots.items():
            costs = cross_entropy(Average(members).logits(X), y[rows])
            curves[part][epochs] = float(np.average(costs, weights=weights))
    return curves


def thinned(x: np.ndarray, y: np.ndarray) -> Curve:
    """At most about 2,000 points, dense at the start, where a rare class is found."""
    spread = np.concatenate([np.linspace(1, len(x), 1_000), np.geomspace(1, len(x), 1_000)])
    picks = np.unique(spread.round().astype(int)) - 1
    return x[picks], y[picks]


def calibration_bins(rows: scores.Predicted) -> np.ndarray:
    """Each bin holds as much of p (1 - p), and so as much evidence. A rare class gets its share."""
    p, y, order = rows.p, rows.y, np.argsort(rows.p)
    evidence = np.cumsum((p * (1 - p))[order] + 1e-12)
    count = int(np.clip(evidence[-1] / 4, 3, 10))
    edges = np.linspace(0, evidence[-1], count + 1)[1:-1]
    parts = np.split(order, np.searchsorted(evidence, edges))
    bins = [
        (p[at].mean(), y[at].mean(), *share_interval(y[at], rows.alike[at]))
        for at in parts
        if len(at)
    ]
    return np.array(bins).T


def diagnose(tested: Tested) -> Diagnostics:
    rows, threshold = tested.judged(), tested.saved.classifier.threshold
    logits, y = rows.logits, rows.y
    roc = precision_recall = None
    if np.ptp(y):
        roc = thinned(*scores.roc_curve(logits, y))
        _, hits, false_alarms = scores.falling_cut(logits, y)
        precision_recall = thinned(hits / hits[-1], hits / (hits + false_alarms))
    p, edges = sigmoid(logits), np.linspace(0, 1, 21)
    counts = np.array([np.histogram(p[y == k], edges)[0] for k in (0, 1)])
    summary = scores.scores(rows, tested.saved.data.train.y.mean())
    return Diagnostics(
        learning_curves((tested.rounds or [tested.saved])[0]),
        roc,
        precision_recall,
        summary.auc,
        float(y.mean()),
        calibration_bins(rows),
        np.array(summary.confusion),
        edges,
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        threshold,
    )
