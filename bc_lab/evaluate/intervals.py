"""95% intervals. Rows that are alike count as one piece of evidence, however they move together.

`alike` is (rows, ways), with a number that such rows share. The least sure way decides.
"""

import functools
import math

import numpy as np
import pandas as pd

from bc_lab.model.scores import Interval
from bc_lab.prepare.split import renumbered

Z = 1.959964
LEAST_FOR_AN_INTERVAL = 4  # groups
NODES, WEIGHTS = np.polynomial.legendre.leggauss(100)


def two_sided_p(t: float, degrees: float) -> float:
    """Of Student's t: its density, integrated over x = t + (1 + t) u / (1 - u) for 0 < u < 1."""
    if degrees > 1e6:
        return math.erfc(abs(t) / math.sqrt(2))
    t, u = abs(t), (NODES + 1) / 2
    x, dx = t + (1 + t) * u / (1 - u), (1 + t) / (1 - u) ** 2
    height = math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2)
    density = np.exp(height - (degrees + 1) / 2 * np.log1p(x**2 / degrees))
    return min(1.0, float(WEIGHTS @ (density * dx)) / math.sqrt(degrees * math.pi))


@functools.lru_cache(1024)
def student(degrees: float, p: float = 0.05) -> float:
    """The t that has this `two_sided_p`."""
    low, high = 0.5, 1e6
    while high > low * (1 + 1e-8):
        t = math.sqrt(low * high)
        low, high = (t, high) if two_sided_p(t, degrees) > p else (low, t)
    return high


def group_count(alike: np.ndarray) -> int:
    return min(len(pd.unique(way)) for way in alike.T)


def margin(values: np.ndarray, alike: np.ndarray, p: float = 0.05) -> float:
    """How far the interval of the values' mean reaches to each side."""

    def reach(groups: np.ndarray) -> float:
        totals = np.bincount(renumbered(groups), values - values.mean())
        if (count := len(totals)) < LEAST_FOR_AN_INTERVAL:
            return math.inf
        return student(count - 1, p) * math.sqrt(count / (count - 1) * (totals @ totals))

    return max(map(reach, alike.T)) / len(values)


def around(estimate: float, reach: float) -> Interval | None:
    return None if reach == math.inf else (estimate - reach, estimate + reach)


def wilson_interval(share: float, n: float) -> Interval:
    centre = share + Z**2 / (2 * n)
    reach = Z * math.sqrt(share * (1 - share) / n + (Z / (2 * n)) ** 2)
    low, high = ((centre + side * reach) / (1 + Z**2 / n) for side in (-1, 1))
    return low if share > 0 else 0, high if share < 1 else 1  # exactly, whatever the rounding


def share_interval(hits: np.ndarray, alike: np.ndarray) -> Interval:
    """Wilson's, for as many independent rows as would be equally sure."""
    share, count = float(hits.mean()), group_count(alike)
    if count == len(hits) or not 1e-12 < (reach := margin(hits.astype(float), alike)) < math.inf:
        return wilson_interval(share, count)
    return wilson_interval(share, min(share * (1 - share) * (Z / reach) ** 2, len(hits)))


def loss_interval(losses: np.ndarray, alike: np.ndarray, mistake: float) -> Interval | None:
    """On a logarithmic scale, since a few rows carry most of the loss.

    A test may hold none of those, so the upper end allows for one more group with a `mistake`.
    """
    mean, reach = float(losses.mean()), margin(losses, alike)
    if reach == math.inf or not mean:
        return None
    unseen = mistake / len(pd.unique(alike[:, 0]))
    high = mean + unseen + math.hypot(reach, Z * unseen)
    return mean * math.exp(-reach / mean), max(high, mean * math.exp(reach / mean))


def auc_interval(logits: np.ndarray, y: np.ndarray, alike: np.ndarray) -> Interval | None:
    """DeLong's, on the scale of log-odds."""
    rarer = min(group_count(alike[y == k]) for k in (0, 1))
    if rarer < 2:
        return None
    right = np.empty(len(y))  # the share of the other class that each row is ranked rightly against
    for k, sign in ((1, 1), (0, -1)):
        others, own = np.sort(sign * logits[y != k]), sign * logits[y == k]
        below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        right[y == k] = below / (2 * len(others))
    auc = float(right[y == 1].mean())
    reach = margin((right - auc) / (np.bincount(y) / len(y))[y], alike)
    if reach == math.inf:
        return None
    if auc in (0, 1):  # no spread to go by
        return wilson_interval(auc, rarer)
    # The rarer class sets the degrees of freedom.
    reach *= student(rarer - 1) / student(group_count(alike) - 1)
    factor = math.exp(min(reach / (auc * (1 - auc)), 50))
    return auc / (auc + (1 - auc) * factor), auc / (auc + (1 - auc) / factor)


def bootstrap_interval(values: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    means = [rng.choice(values, len(values)).mean() for _ in range(2_000)]
    return np.quantile(means, [0.025, 0.975])
