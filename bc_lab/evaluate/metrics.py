"""How good predictions are."""

from typing import Any

import numpy as np

from bc_core.model import cross_entropy, sigmoid


def roc_curve(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates as the threshold falls. Tied rows make one step."""
    order = np.argsort(-logits)
    ends = np.append(np.flatnonzero(np.diff(logits[order])), len(y) - 1)
    hits = np.append(0, np.cumsum(y[order])[ends])
    false_alarms = np.append(0, ends + 1) - hits
    return false_alarms / false_alarms[-1], hits / hits[-1]


def scores(logits: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    confusion = np.bincount(2 * y + (sigmoid(logits) > 0.5), minlength=4).reshape(2, 2)
    return {
        "cost": float(cross_entropy(logits, y).mean()),
        "accuracy": float(confusion.trace() / len(y)),
        "auc": float(np.trapezoid(*roc_curve(logits, y)[::-1])) if np.ptp(y) else None,
        "confusion": confusion.tolist(),  # a row for each true class
    }
