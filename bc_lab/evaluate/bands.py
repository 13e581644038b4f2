"""Numbers whose odds follow no straight line, cut into bands."""

import math

import numpy as np

from bc_core.model import sigmoid
from bc_lab.evaluate.regression import Regression
from bc_lab.model.features import Category, Number
from bc_utils import sample_rows

BANDS = 5
FEW_TO_BAND = 7  # values. So few are each a band
LEAST_GAIN = 0.002  # in the mean cost. On many rows, any slight bend is beyond chance
TESTED_ROWS = 20_000


def band_numbers(x: np.ndarray) -> np.ndarray:
    """Each row's band, from 0."""
    sample = x[sample_rows(len(x), TESTED_ROWS)]
    if len(tops := np.unique(sample)) > FEW_TO_BAND:
        tops = np.unique(np.quantile(sample, np.linspace(0, 1, BANDS + 1)[1:], method="lower"))
    return np.searchsorted(tops[:-1], x)


def line_fails(fit: Regression, x: np.ndarray) -> bool:
    """Rao's test at about p = 0.001: would terms for the bands add to the straight line?"""
    rows = sample_rows(len(x), TESTED_ROWS)
    band, p = band_numbers(x[rows]), sigmoid(fit.logits[rows])
    if (count := band.max()) < 2:
        return False
    A = np.column_stack([np.ones(len(rows)), fit.X[rows]])
    B, variances = np.eye(count + 1)[band, 1:], (p * (1 - p))[:, None]
    B -= A @ fit.covariance @ (A.T @ (variances * B)) * (len(x) / len(rows))  # what the fit lacks
    pulls = B * (fit.y[rows] - p)[:, None]
    chi2 = pulls.sum(axis=0) @ np.linalg.pinv(B.T @ (variances * B), 1e-6) @ pulls.sum(axis=0)
    pulls -= pulls.mean(axis=0)
    spreads = [  # rows that are alike make it larger by chance
        sum(np.square(np.bincount(groups[rows], pull)).sum() for pull in pulls.T)
        for groups in (np.arange(len(x)), *fit.groupings)
    ]
    by_chance = (count + 3 * math.sqrt(2 * count) + 6) * max(spreads) / (spreads[0] or 1)
    return bool(chi2 > max(by_chance, 2 * LEAST_GAIN * len(rows)))


def as_bands(number: Number, x: np.ndarray) -> tuple[Category, np.ndarray]:
    """The bands as categories, from the lowest up, and each row's."""
    band, names = band_numbers(x), []
    for k in range(band.max() + 1):
        own = x[band == k]
        low, high = (
            f"{end:,.0f}" if abs(end) >= 1e5 else f"{end:,.6g}" for end in (own.min(), own.max())
        )
        names.append(low if low == high else f"{low} to {high}")
    return Category(number.name, names), band.astype(float)
