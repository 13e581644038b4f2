"""Odds ratios from the unpenalised logistic fit on all labelled rows."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate.intervals import Z, student
from bc_lab.evaluate.newton import CERTAIN, blocks, fit_unpenalised, information, whitening
from bc_lab.evaluate.results import NoEstimate, Obstacle, OddsFit, OddsRatio
from bc_lab.model.features import Number
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.encoding import plain_encoder
from bc_lab.prepare.split import take_rows

MOST_RATIOS, MOST_ODDS_CELLS = 500, 100_000_000
ROWS_FOR_A_TERM = 5  # of the rarer class; with fewer, intervals miss too often
LEAST_FOR_A_SANDWICH = 20  # groups


class Odds(NamedTuple):
    ratios: dict[str, OddsRatio]
    fit: OddsFit
    overlaps: dict[str, float]


def correlations(X: np.ndarray) -> np.ndarray:
    """With zeros for a constant column."""
    means = np.append(0, X.mean(axis=0, dtype=float))
    centred = ((A - means)[:, 1:] for _, A in blocks(X))
    gram = sum((A.T @ A for A in centred), np.zeros(()))
    sizes = np.where(np.ptp(X, axis=0) > 0, np.sqrt(np.diag(gram)), np.inf)
    return gram / sizes / sizes[:, None]


def independent_columns(related: np.ndarray) -> np.ndarray:
    """Which columns are no combination of those before them."""
    left = related.copy()
    kept = np.zeros(len(left), bool)
    for k in range(len(left)):
        if left[k, k] > 1e-9:
            kept[k] = True
            left -= np.outer(left[k], left[k] / left[k, k])
    return kept


def undetermined_columns(X: np.ndarray) -> np.ndarray:
    """Which weights these rows leave free to grow without end."""
    if not len(X):
        return np.ones(X.shape[1], bool)
    sizes, directions = np.linalg.eigh(correlations(X))
    return np.linalg.norm(directions[:, sizes < 1e-9], axis=1) > 1e-3


def standard_errors(
    X: np.ndarray, y: np.ndarray, logits: np.ndarray, groups: np.ndarray | None
) -> np.ndarray:
    P = whitening(information(X, logits))
    if groups is None:
        return np.linalg.norm(P, axis=1)[1:]
    # The sandwich: how far each group pulls the weights.
    residuals = y - sigmoid(logits)
    pulls = np.array([np.bincount(groups, residuals * column) for column in (1, *X.T)]).T @ P @ P.T
    return np.linalg.norm(pulls, axis=0)[1:] * math.sqrt(len(pulls) / (len(pulls) - 1))


def usual_step(term: Term, column: np.ndarray) -> float:
    """From one value to the other, or a power of ten where one unit is far too small or large."""
    low, high = np.nanmin(column), np.nanmax(column)
    if (
        term.kind == "product"
        and len(term.of) == 1
        and not ((low < column) & (column < high)).any()
    ):
        return float(f"{high - low:.12g}")
    return 1.0 if 0.1 <= term.scale < 50 else 10.0 ** math.floor(math.log10(term.scale))


def odds_ratio(feature: str, weight: float, error: float, reach: float, per: float) -> OddsRatio:
    if abs(weight) + reach * error > 700:
        return OddsRatio(feature=feature, note=NoEstimate.TOO_LARGE)
    found = OddsRatio(feature=feature, estimate=math.exp(weight), per=per)
    if error:
        found.low, found.high = (math.exp(weight + side * reach * error) for side in (-1, 1))
        found.p = math.erfc(abs(weight) / error * (Z / reach) / math.sqrt(2))
    return found


def term_counts(encoder: Encoder) -> dict[str, int]:
    return dict(Counter(encoder.features[term.of[0]].name for term in encoder.terms))


def odds_ratios(data: Dataset, degree: int) -> Odds:
    features, rows = data.everything
    values, y = rows.values, rows.y
    fit = OddsFit(len(y), int(np.bincount(y).min()), {})
    unscaled = [replace(f, centre=0.0, scale=1.0) if isinstance(f, Number) else f for f in features]
    try:
        encoder = plain_encoder(unscaled, values, degree, scale=True)
        fit.terms, terms = term_counts(encoder), len(encoder.terms)
        if terms > fit.rarer:
            return Odds({}, replace(fit, obstacle=Obstacle.TOO_FEW_ROWS), {})
        if terms > MOST_RATIOS or terms * len(y) > MOST_ODDS_CELLS:
            return Odds({}, replace(fit, obstacle=Obstacle.TOO_LARGE), {})
        X = encoder.matrix(values)
    except InputError:
        return Odds({}, replace(fit, obstacle=Obstacle.TOO_LARGE), {})

    related = correlations(X)
    kept = np.flatnonzero(independent_columns(related))
    if not len(kept):
        return Odds({}, replace(fit, obstacle=Obstacle.NOTHING_VARIES), {})
    X = X if len(kept) == X.shape[1] else X[:, kept]
    w, logits = fit_unpenalised(X, y)
    unsure = np.flatnonzero(cross_entropy(logits, y) > CERTAIN)
    infinite = (
        undetermined_columns(take_rows(X, unsure)) if len(unsure) < len(y) else np.zeros(len(kept))
    )
    fitted = Encoder(encoder.features, [encoder.terms[k] for k in kept])
    fit.terms, count = term_counts(fitted), int(rows.groups.max()) + 1
    fit.groups = count if count < 0.98 * len(y) else None  # fewer copies move no interval by 1%
    errors, reach = np.zeros(len(kept)), student(fit.groups - 1) if count > 1 and fit.groups else Z
    if fit.rarer < ROWS_FOR_A_TERM * len(kept):
        fit.obstacle = Obstacle.TOO_FEW_ROWS
    elif fit.groups and count < max(LEAST_FOR_A_SANDWICH, 2 * len(kept)):
        fit.obstacle = Obstacle.TOO_FEW_GROUPS
    else:
        errors = standard_errors(X, y, logits, rows.groups if fit.groups else None)

    owners = [features[term.of[0]].name for term in encoder.terms]
    ratios = [OddsRatio(feature=owner, note=NoEstimate.REPEATS) for owner in owners]
    for k, (at, term) in enumerate(zip(kept, fitted.terms, strict=True)):
        per = usual_step(term, values[:, term.of[0]])
        ratios[at] = odds_ratio(
            owners[at], w[k + 1] / term.scale, errors[k] / term.scale, reach, per
        )
        if infinite[k]:
            ratios[at] = OddsRatio(feature=owners[at], note=NoEstimate.INFINITE)
    overlaps = overlapping(fitted, related[np.ix_(kept, kept)]) if degree == 1 else {}
    return Odds(dict(zip(encoder.names, ratios, strict=True)), fit, overlaps)


def overlapping(encoder: Encoder, related: np.ndarray) -> dict[str, float]:
    """The numbers of which the other terms explain over nine tenths, with that share."""
    shares = 1 - 1 / np.diag(np.linalg.inv(related))
    numbers = zip(encoder.terms, encoder.names, shares.tolist(), strict=True)
    return {name: share for term, name, share in numbers if term.kind == "product" and share > 0.9}
