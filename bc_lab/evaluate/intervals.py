"""95% intervals. Rows of one group count as one piece of evidence, however they move together."""

import math

import numpy as np
import pandas as pd

from bc_lab.evaluate.results import Interval
from bc_lab.prepare.split import renumbered

Z = 1.959964
LEAST_FOR_AN_INTERVAL = 5  # groups


def student(degrees: int) -> float:
    """The 97.5% point of Student's t, by its series in 1 / degrees."""
    first, second = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
    third = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + first / degrees + second / degrees**2 + third / degrees**3


def margin(values: np.ndarray, groups: np.ndarray) -> float:
    """How far the interval of the values' mean reaches to each side."""
    totals = np.bincount(renumbered(groups), values - values.mean())
    if (count := len(totals)) < LEAST_FOR_AN_INTERVAL:
        return math.inf
    return student(count - 1) * math.sqrt(count / (count - 1) * (totals @ totals)) / len(values)


def wilson_interval(share: float, n: float) -> Interval:
    centre = share + Z**2 / (2 * n)
    reach = Z * math.sqrt(share * (1 - share) / n + (Z / (2 * n)) ** 2)
    return max(0, (centre - reach) / (1 + Z**2 / n)), min(1, (centre + reach) / (1 + Z**2 / n))


def share_interval(hits: np.ndarray, groups: np.ndarray) -> Interval | None:
    """Wilson's, for as many independent rows as would be equally sure."""
    share, reach = float(hits.mean()), margin(hits.astype(float), groups)
    if reach == math.inf:
        return None
    if (count := len(pd.unique(groups))) == len(hits) or reach < 1e-12:
        return wilson_interval(share, count)
    return wilson_interval(share, min(share * (1 - share) * (Z / reach) ** 2, len(hits)))


def cost_interval(costs: np.ndarray, groups: np.ndarray) -> Interval | None:
    """On a logarithmic scale, since a few rows carry most of the cost."""
    mean, reach = float(costs.mean()), margin(costs, groups)
    if reach == math.inf or not mean:
        return None
    return mean * math.exp(-reach / mean), mean * math.exp(reach / mean)


def auc_interval(logits: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Interval | None:
    """DeLong's, on the scale of log-odds."""
    rarer = min(len(pd.unique(groups[y == k])) for k in (0, 1))
    if rarer < 2:
        return None
    right = np.empty(len(y))  # the share of the other class that each row is ranked rightly against
    for k, sign in ((1, 1), (0, -1)):
        others, own = np.sort(sign * logits[y != k]), sign * logits[y == k]
        below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        right[y == k] = below / (2 * len(others))
    auc = float(right[y == 1].mean())
    reach = margin((right - auc) / (np.bincount(y) / len(y))[y], groups)
    if reach == math.inf:
        return None
    if auc in (0, 1):  # no spread to go by
        return wilson_interval(auc, rarer)
    # The rarer class sets the degrees of freedom.
    reach *= student(rarer - 1) / student(len(pd.unique(groups)) - 1)
    factor = math.exp(min(reach / (auc * (1 - auc)), 50))
    return auc / (auc + (1 - auc) * factor), auc / (auc + (1 - auc) / factor)


def bootstrap_interval(values: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    means = [rng.choice(values, len(values)).mean() for _ in range(2_000)]
    return np.quantile(means, [0.025, 0.975])
