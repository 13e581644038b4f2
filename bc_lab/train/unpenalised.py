"""The textbook's logistic regression: no penalty, and run to its exact optimum if it has one."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bc_core.errors import DivergenceError
from bc_core.model import cross_entropy, sigmoid
from bc_core.training import train

CERTAIN = 1e-6  # a row that is fitted this closely no longer moves the weights


def blocks(X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows in float64 with a 1 in front, a cache-sized block at a time."""
    size = max(256, 100_000 // X.shape[1])
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        block = np.ones((len(X[rows]), X.shape[1] + 1), order="F")
        block[:, 1:] = X[rows]
        yield rows, block


def logits_of(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.concatenate([A @ w for _, A in blocks(X)])


def information(X: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """The curvature of the summed cost, in the intercept and the weights."""
    variances = sigmoid(logits) * sigmoid(-logits)
    return sum((A.T * variances[rows] @ A for rows, A in blocks(X)), np.zeros(()))


def whitening(curvature: np.ndarray) -> np.ndarray:
    """P, for which P' curvature P is the identity, and P P' the inverse."""
    sizes, directions = np.linalg.eigh(curvature)
    return directions / np.sqrt(np.maximum(sizes, max(1e-15 * sizes.max(), 1e-300)))


def fit_unpenalised(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The intercept and weights, and the logits. Separated rows end up fitted for CERTAIN.

    Each round is gradient descent in coordinates in which the cost curves equally every way.
    """
    w, logits, rate = np.zeros(X.shape[1] + 1), np.zeros(len(X)), 0.8
    white = np.empty((len(X), len(w)), np.float32, order="F")
    descend = partial(train, hidden=(), num_epochs=12, pace=1000, warn=False)
    for _ in range(50):
        P = whitening(information(X, logits) / len(X))
        for rows, A in blocks(X):
            white[rows] = A @ P
        start = [(np.linalg.solve(P, w)[:, None], np.zeros(1))]
        try:
            [(W, b)] = descend(white, y, start=start, learning_rate=rate).weights
            moved = P @ W.ravel()
            moved[0] += b[0]
        except DivergenceError:
            moved = np.full_like(w, 1e30)
        after = logits_of(X, moved)
        costs = cross_entropy(after, y)
        if costs.mean() > cross_entropy(logits, y).mean() + 1e-9:
            rate /= 3
            continue
        change = np.abs(after - logits)[costs > CERTAIN].max(initial=0)
        w, logits = moved, after
        if change < 2e-3 * rate:
            break
    return w, logits
