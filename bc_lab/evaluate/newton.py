"""The textbook's logistic regression: no penalty, by Newton's method."""

from collections.abc import Iterator

import numpy as np

from bc_core.model import cross_entropy, sigmoid

CERTAIN = 1e-6  # a row that is fitted this closely no longer moves the weights
MOST_STEPS = 50


def blocks(X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows in float64 with a 1 in front, a cache-sized block at a time."""
    size = max(256, 100_000 // (X.shape[1] + 1))
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        block = np.ones((len(X[rows]), X.shape[1] + 1), order="F")
        block[:, 1:] = X[rows]
        yield rows, block


def logits_of(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.concatenate([A @ w for _, A in blocks(X)])


def information(X: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """The curvature of the summed cost, in the intercept and the weights."""
    small = np.exp(-np.abs(logits))
    spreads = np.sqrt(small) / (1 + small)  # √(p (1 - p))
    weighted = (A * spreads[rows, None] for rows, A in blocks(X))
    return sum((B.T @ B for B in weighted), np.zeros(()))  # NumPy halves the work for this form


def whitening(curvature: np.ndarray) -> np.ndarray:
    """P, for which P' curvature P is the identity, and P P' the inverse."""
    sizes, directions = np.linalg.eigh(curvature)
    return directions / np.sqrt(np.maximum(sizes, max(1e-15 * sizes.max(), 1e-300)))


def fit_unpenalised(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The intercept and weights, and the logits. Separated rows end up fitted for CERTAIN."""
    w, logits = np.zeros(X.shape[1] + 1), np.zeros(len(X))
    if len(X) > 50_000 and np.ptp(y[::16]):  # a sample takes the first steps
        rough, rough_logits = fit_unpenalised(X[::16], y[::16])
        if np.abs(rough_logits).max() < -np.log(CERTAIN):
            w, logits = rough, logits_of(X, rough)
    for _ in range(MOST_STEPS):
        P, residuals = whitening(information(X, logits)), y - sigmoid(logits)
        step = P @ P.T @ sum(residuals[rows] @ A for rows, A in blocks(X))
        change, before = logits_of(X, step), cross_entropy(logits, y).sum()
        while (costs := cross_entropy(logits + change, y)).sum() > before + 1e-9 * len(y):
            step, change = step / 2, change / 2  # a whole step can overshoot
        w, logits = w + step, logits + change
        if np.abs(change[costs > CERTAIN / 10]).max(initial=0) < 1e-3:
            break
    return w, logits
