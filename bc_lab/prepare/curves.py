"""The default network's terms: several curves for each number, from the training rows alone."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.features import Category, Feature
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.encoding import NOTHING_VARIES
from bc_lab.prepare.split import take_rows
from bc_utils import sample_rows

USUAL_TERMS, USUAL_CELLS = 2_000, 150_000_000  # a larger table gets fewer curves for each number
KNOT_ROWS, KNOT_CELLS = 100_000, 10_000_000
RAMPS_A, RAMPS_P, RAMPS_MOST = 1.3, 0.25, 24
SPAN, RANK = 2, False
MOST_STEPS = 8
CUTS = 255
CLEAR_STEP = 36  # χ², which is six standard errors
FLAG_SCALE, RAMP_P = 0.7, 0.5


def ramp(j: int, low: float, high: float) -> Term:
    return Term("curve", (j,), x=(float(low), float(high)), y=(0.0, 1.0))


def usual_ends(x: np.ndarray) -> np.ndarray:
    """Five standard deviations to each side, as the middle 98% give them: outliers have no say."""
    inner = x.clip(np.quantile(x, 0.01, method="higher"), np.quantile(x, 0.99, method="lower"))
    ends = np.clip(inner.mean() + np.array([-5, 5]) * inner.std(), x.min(), x.max())
    return ends if np.ptp(inner) and np.ptp(ends) else np.array([x.min(), x.max()])


def clear_steps(rows: np.ndarray, ones: np.ndarray) -> Iterator[int]:
    """From counts for each value in order: before which the rate jumps, the clearest first."""
    rows, ones = np.append(0, rows.cumsum()), np.append(0, ones.cumsum())

    def clearest(start: int, end: int) -> tuple[float, int, int, int]:
        left, left_ones = (each[start + 1 : end + 1] - each[start] for each in (rows, ones))
        rate = left_ones[-1] / max(left[-1], 1)
        variance = left * (1 - left / max(left[-1], 1)) * rate * (1 - rate)
        chi2 = (left_ones - left * rate) ** 2 / (variance + 1)
        return chi2.max(), start, start + 1 + int(chi2.argmax()), end

    spans = [clearest(0, len(rows) - 1)]
    while (best := max(spans))[0] > CLEAR_STEP:
        _, start, cut, end = best
        yield cut
        spans.remove(best)
        spans += [clearest(start, cut), clearest(cut, end)]


def knots(counts: np.ndarray, intervals: int) -> np.ndarray:
    """Positions among a number's values. One common value cannot take them all."""
    weights = np.sqrt(counts).cumsum()
    return np.unique(np.searchsorted(weights, np.linspace(0, weights[-1], intervals + 1)))


def number_terms(
    j: int, x: np.ndarray, y: np.ndarray, fold: np.ndarray, ramps: int
) -> dict[Term, np.ndarray]:
    """The number itself without its outliers, ramps between its quantiles, and any clear steps."""
    known, folds = ~np.isnan(x), np.arange(fold.max() + 1)
    terms = []
    values, where, counts = np.unique(x[known], return_inverse=True, return_counts=True)
    if len(values) > 1:
        terms.append(ramp(j, *usual_ends(x[known])))
    if len(values) > 2 and ramps > 1:
        at = knots(counts, ramps)
        corners = np.pad(values[at], SPAN - 1, mode="edge")
        if RANK:
            ranks = (counts.cumsum() - counts / 2) / counts.sum()
            terms.append(
                Term("curve", (j,), x=tuple(values[at].tolist()), y=tuple(ranks[at].tolist()))
            )
        terms += [ramp(j, low, high) for low, high in zip(corners, corners[SPAN:], strict=False)]
    if not known.all():
        terms.append(Term("missing", (j,)))
    found = dict.fromkeys(terms, folds >= 0)
    if len(values) > 2 and ramps > 1:
        starts = (
            np.union1d(0, knots(counts, CUTS)) if len(values) > CUTS else np.arange(len(values))
        )
        cells = fold[known] * len(starts) + np.searchsorted(starts, where, "right") - 1
        rows, ones = (
            np.bincount(cells, w, len(folds) * len(starts)).reshape(len(folds), -1)
            for w in (None, y[known])
        )
        for k in folds:
            for cut in islice(
                clear_steps(rows.sum(0) - rows[k], ones.sum(0) - ones[k]), min(MOST_STEPS, ramps)
            ):
                step = ramp(j, values[starts[cut] - 1], values[starts[cut]])
                found[step] = found.get(step, False) | (folds == k)
    return found


def scaled(term: Term, column: np.ndarray, is_first: bool) -> Term:
    """A number and its rank are standardised. Its ramps go half way, which favours broad ones."""
    spread, scale = float(column.std()), FLAG_SCALE  # of a 0/1 term
    if term.kind == "curve" and spread:
        if len(term.x) > 2 or (is_first and (column % 1).any()):
            scale = spread
        else:  # the first is a ramp here only for a number with two values
            scale = (spread if is_first else 2 * spread) ** RAMP_P
    return replace(term, centre=float(column.mean()), scale=scale)


def rich_encoder(
    features: list[Feature], values: np.ndarray, y: np.ndarray, fold: np.ndarray
) -> tuple[Encoder, np.ndarray]:
    levels = {j: len(f.levels) for j, f in enumerate(features) if isinstance(f, Category)}
    room = min(USUAL_TERMS, USUAL_CELLS // len(y)) - sum(levels.values())
    ramps = min(
        round(RAMPS_A * len(y) ** RAMPS_P),
        RAMPS_MOST,
        room // max(1, len(features) - len(levels)) - 1,
    )
    rows = sample_rows(len(y), min(KNOT_ROWS, KNOT_CELLS // len(features)))
    sample, everyone = take_rows(values, rows), np.ones(fold.max() + 1, bool)

    def learn(j: int) -> list[tuple[Term, np.ndarray]]:
        if j in levels:  # one term tells two levels apart
            terms = {
                Term("level", (j,), k): everyone
                for k in range(0 if levels[j] > 2 else 1, levels[j])
            }
        else:
            terms = number_terms(j, sample[:, j], y[rows], fold[rows], ramps)
        columns = Encoder(features, list(terms)).columns(sample)
        return [
            (scaled(term, x, not k), used)
            for k, ((term, used), x) in enumerate(zip(terms.items(), columns, strict=True))
        ]

    found = [pair for own in in_order(learn, range(len(features))) for pair in own]
    if not found:
        raise InputError(NOTHING_VARIES)
    return Encoder(features, [term for term, _ in found]), np.transpose([used for _, used in found])
