"""Odds ratios from the unpenalised logistic fit on all labelled rows."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bc_core.errors import InputError
from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate.intervals import Z, student
from bc_lab.model.features import Number
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.encoding import plain_encoder
from bc_lab.prepare.split import take_rows
from bc_lab.read.table import counted
from bc_lab.train.unpenalised import CERTAIN, blocks, fit_unpenalised, information, whitening

MOST_TERMS, MOST_CELLS = 500, 100_000_000
ROWS_FOR_A_TERM = 5  # of the rarer class; with fewer, intervals miss too often
LEAST_GROUPS = 20
REPEATS, INFINITE = "repeats other terms", "no finite estimate"


class Odds(NamedTuple):
    ratios: dict[str, dict[str, Any]]  # as in results.json
    note: str  # what the table is, or why there is none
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


def entry(weight: float, error: float, reach: float, per: float) -> dict[str, Any]:
    if abs(weight) + reach * error > 700:
        return blank("too large for one unit: rescale it")
    found = blank(None) | {"estimate": math.exp(weight), "per": per}
    if error:
        found["low"], found["high"] = (math.exp(weight + side * reach * error) for side in (-1, 1))
        found["p"] = math.erfc(abs(weight) / error * (Z / reach) / math.sqrt(2))
    return found


def blank(note: str | None) -> dict[str, Any]:
    return {"estimate": None, "low": None, "high": None, "p": None, "per": 1.0, "note": note}


def odds_ratios(data: Dataset, degree: int) -> Odds:
    features, (values, y, groups, _) = data.everything
    unscaled = [replace(f, centre=0.0, scale=1.0) if isinstance(f, Number) else f for f in features]
    try:
        encoder = plain_encoder(unscaled, values, degree, scale=True)
        if why := why_no_fit(encoder, y):
            return Odds({}, f"No odds ratios: {why}", {})
        X = encoder.matrix(values)
    except InputError as error:
        return Odds({}, f"No odds ratios: {error}.", {})

    related = correlations(X)
    kept = np.flatnonzero(independent_columns(related))
    if not len(kept):
        return Odds({}, "No odds ratios: no term varies.", {})
    X = X if len(kept) == X.shape[1] else X[:, kept]
    w, logits = fit_unpenalised(X, y)
    unsure = np.flatnonzero(cross_entropy(logits, y) > CERTAIN)
    infinite = (
        undetermined_columns(take_rows(X, unsure)) if len(unsure) < len(y) else np.zeros(len(kept))
    )
    fitted = replace(encoder, terms=[encoder.terms[k] for k in kept])
    errors, reach, caveat = uncertainty(fitted, X, y, logits, groups)

    entries = [blank(REPEATS) for _ in encoder.terms]
    for k, term in enumerate(fitted.terms):
        per = usual_step(term, values[:, term.of[0]])
        found = entry(w[k + 1] / term.scale, errors[k] / term.scale, reach, per)
        entries[kept[k]] = blank(INFINITE) if infinite[k] else found
    ratios = {
        name: found | {"feature": features[term.of[0]].name}
        for name, term, found in zip(encoder.names, encoder.terms, entries, strict=True)
    }
    note = f"From an unpenalised logistic fit on all {len(y):,} labelled rows, not the saved model."
    overlaps = overlapping(fitted, related[np.ix_(kept, kept)]) if degree == 1 else {}
    return Odds(ratios, f"{note} {caveat}".strip(), overlaps)


def too_few_rows(encoder: Encoder, y: np.ndarray) -> str:
    terms = Counter(encoder.features[term.of[0]].name for term in encoder.terms)
    [(largest, count)] = terms.most_common(1)
    cure = (
        f"--ignore {largest}, which has {count}"
        if count > terms.total() / 2 > 5
        else "more rows or fewer --features"
    )
    rows = counted(int(np.bincount(y).min()), "row")
    return f"the rarer class has {rows} for {counted(terms.total(), 'term')}. Try {cure}."


def why_no_fit(encoder: Encoder, y: np.ndarray) -> str | None:
    terms = len(encoder.terms)
    if terms > np.bincount(y).min():
        return too_few_rows(encoder, y)
    if terms > MOST_TERMS or terms * len(y) > MOST_CELLS:
        return f"{terms:,} terms × {len(y):,} rows are too many. Try fewer --features."
    return None


def uncertainty(
    encoder: Encoder, X: np.ndarray, y: np.ndarray, logits: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, float, str]:
    """Standard errors, or zeros if none can be trusted; how many make 95%; and what to know."""
    terms, count = X.shape[1], int(groups.max()) + 1
    if np.bincount(y).min() < ROWS_FOR_A_TERM * terms:
        return np.zeros(terms), Z, f"No intervals, and rough estimates: {too_few_rows(encoder, y)}"
    if count >= 0.98 * len(y):  # so few copies move no interval by more than 1%
        return standard_errors(X, y, logits, None), Z, ""
    if count < max(LEAST_GROUPS, 2 * terms):
        return np.zeros(terms), Z, f"No intervals: {counted(count, 'group')} of rows are too few."
    caveat = f"The intervals allow for the {count:,} groups of rows."
    return standard_errors(X, y, logits, groups), student(count - 1), caveat


def overlapping(encoder: Encoder, related: np.ndarray) -> dict[str, float]:
    """The numbers of which the other terms explain over nine tenths, with that share."""
    shares = 1 - 1 / np.diag(np.linalg.inv(related))
    numbers = zip(encoder.terms, encoder.names, shares.tolist(), strict=True)
    return {name: share for term, name, share in numbers if term.kind == "product" and share > 0.9}
