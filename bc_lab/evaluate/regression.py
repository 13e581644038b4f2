"""One unpenalised logistic fit: each term's odds ratio, with Wald's interval and p-value."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate.intervals import LEAST_FOR_AN_INTERVAL, student, two_sided_p
from bc_lab.evaluate.newton import (
    CERTAIN,
    blocks,
    fit_unpenalised,
    information,
    logits_of,
    whitening,
)
from bc_lab.evaluate.results import Estimate, NoEstimate
from bc_lab.model.terms import Term
from bc_lab.prepare.split import take_rows

EVEN = 0.5  # of the groups. If fewer than that carry a term, only those count


def correlations(X: np.ndarray) -> np.ndarray:
    """With zeros for a constant column."""
    means = np.append(0, X.mean(axis=0, dtype=float))
    centred = ((A - means)[:, 1:] for _, A in blocks(X))
    gram = sum((A.T @ A for A in centred), np.zeros(()))
    sizes = np.where(np.ptp(X, axis=0) > 0, np.sqrt(np.diag(gram)), np.inf)
    return gram / sizes / sizes[:, None]


def independent_columns(related: np.ndarray) -> np.ndarray:
    """The positions of the columns that are no combination of those before them."""
    left, kept = related.copy(), []
    for k in range(len(left)):
        if left[k, k] > 1e-9:
            kept.append(k)
            left -= np.outer(left[k], left[k] / left[k, k])
    return np.array(kept, int)


def estimate(weight: float, error: float | None, degrees: float) -> Estimate:
    reach = student(degrees) * error if error else 0
    if abs(weight) + reach > 700:
        return Estimate(note=NoEstimate.TOO_LARGE, coefficient=weight, standard_error=error)
    found = Estimate(estimate=math.exp(weight), coefficient=weight, standard_error=error)
    if error:
        found.low, found.high = math.exp(weight - reach), math.exp(weight + reach)
        found.p = two_sided_p(weight / error, degrees)
    return found


@dataclass(eq=False)
class Regression:
    terms: list[Term]
    X: np.ndarray  # the terms, centred and scaled. From here on only those `kept`
    y: np.ndarray
    groupings: list[np.ndarray]  # each numbered from 0. None if the rows are independent

    def __post_init__(self) -> None:
        self.related = correlations(self.X)
        self.kept = independent_columns(self.related)
        if len(self.kept) < len(self.terms):
            self.X = self.X[:, self.kept]
        self.w, self.logits = fit_unpenalised(self.X, self.y)

    @cached_property
    def covariance(self) -> np.ndarray:
        P = whitening(information(self.X, self.logits))
        return P @ P.T

    @cached_property
    def is_infinite(self) -> np.ndarray:
        """For the intercept and each weight: whether only perfectly fitted rows would settle it."""
        unsure = np.flatnonzero(cross_entropy(self.logits, self.y) > CERTAIN)
        if len(unsure) in (0, len(self.y)):
            return np.full(len(self.w), not len(unsure))
        sizes, directions = np.linalg.eigh(correlations(take_rows(self.X, unsure)))
        free = np.linalg.norm(directions[:, sizes < 1e-9], axis=1) > 1e-3
        return np.append(False, free)

    def uncertainty(self, contrast: np.ndarray) -> tuple[float | None, float]:
        """The standard error of this combination of the weights, and its degrees of freedom."""
        direction = self.covariance @ contrast
        if not self.groupings:
            return math.sqrt(max(contrast @ direction, 0)), math.inf
        # The sandwich: how far each group pulls it.
        p, lever = sigmoid(self.logits), logits_of(self.X, direction)
        found = []
        for groups in self.groupings:
            pulls = np.bincount(groups, (self.y - p) * lever)
            shares = np.bincount(groups, p * (1 - p) * lever**2)  # of its variance
            effective = shares.sum() ** 2 / (shares @ shares)
            count = len(pulls) if effective >= EVEN * len(pulls) else round(effective)
            if count < LEAST_FOR_AN_INTERVAL:
                return None, math.inf
            found.append((math.sqrt(pulls @ pulls * count / (count - 1)), count - 1))
        return max(found, key=lambda each: each[0] * student(each[1]))

    def estimates(self, with_intervals: bool) -> list[Estimate]:
        """The intercept's, and then each term's, in the table's own units."""
        kept = [self.terms[k] for k in self.kept]
        contrasts = np.diag([1, *(1 / term.scale for term in kept)])
        contrasts[0, 1:] = [-term.centre / term.scale for term in kept]
        found = [Estimate(note=NoEstimate.REPEATS) for _ in range(len(self.terms) + 1)]
        for at, contrast, free in zip(
            [0, *self.kept + 1], contrasts, self.is_infinite, strict=True
        ):
            if free or (not at and self.moves_without_end(contrast)):
                found[at] = Estimate(note=NoEstimate.INFINITE)
            else:
                error, degrees = self.uncertainty(contrast) if with_intervals else (None, math.inf)
                found[at] = estimate(float(contrast @ self.w), error, degrees)
        return found

    def moves_without_end(self, contrast: np.ndarray) -> bool:
        """A separated reference category takes the intercept with it."""
        return bool(self.is_infinite.any() and contrast @ self.covariance @ contrast > 1e4)

    def overlaps(self) -> np.ndarray:
        """For each term that is kept, the share of it that the others explain."""
        return 1 - 1 / np.diag(np.linalg.inv(self.related[np.ix_(self.kept, self.kept)]))
