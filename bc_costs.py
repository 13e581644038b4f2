"""The numbers of "Cost Function for Binary Classification", as true means over the samples.

Each cost takes one value or an array of them, and returns the same shape.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

OUTPUTS = np.arange(1, 1000) / 1000  # the values of h that the tutorial plots
WEIGHTS = np.arange(-1000, 1001) / 10  # and those of w

SAMPLES = np.arange(-200, 200) / 100  # x, for the model sigmoid(w x)
LABELS = SAMPLES > 0

Cost = Callable[[ArrayLike], np.ndarray]


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1 / (1 + e^-z), which neither overflows nor rounds small values to zero."""
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


def cross_entropy(z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each sample's cost, from its logit z. Finite however large z is."""
    return np.logaddexp(0, np.where(y, -z, z))


def cross_entropy_shares(h: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """What the y = 0 and the y = 1 samples add to the cost when every output is h."""
    ones = np.mean(np.arange(-100, 100) > 0)
    return -(1 - ones) * np.log1p(np.negative(h)), -ones * np.log(h)


def mean_square_error(w: ArrayLike) -> np.ndarray:
    return np.mean((sigmoid(np.multiply.outer(w, SAMPLES)) - LABELS) ** 2, axis=-1)


def mean_cross_entropy(w: ArrayLike) -> np.ndarray:
    return np.mean(cross_entropy(np.multiply.outer(w, SAMPLES), LABELS), axis=-1)


def gradient(cost: Cost, w: ArrayLike, step: float = 0.01) -> np.ndarray:
    """The tutorial's central difference."""
    return (cost(np.add(w, step)) - cost(np.subtract(w, step))) / (2 * step)


def descend(cost: Cost, w: float = 0.6, learning_rate: float = 0.1, steps: int = 10) -> np.ndarray:
    """w at the start and after each step."""
    path = [w]
    for _ in range(steps):
        path.append(path[-1] - learning_rate * float(gradient(cost, path[-1])))
    return np.array(path)
