"""The default network's terms: several curves for each number, from the training rows alone."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.features import Category, Feature
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.encoding import MOST_CELLS, NOTHING_VARIES
from bc_lab.prepare.split import take_rows
from bc_utils import sample_rows

USUAL_TERMS = 2_000  # a wider table gets fewer curves for each number
KNOT_ROWS, KNOT_CELLS = 100_000, 10_000_000
INTERVALS, MOST_STEPS = 8, 4
SMOOTH_ROWS = 2_000  # up to here each ramp spans two intervals, so that the ramps overlap
RANK_ROWS = 10_000  # beyond, the ramps alone do as well
CLEAR_STEP = 36  # χ², which is six standard errors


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
        rate = left_ones[-1] / left[-1]
        variance = left * (1 - left / left[-1]) * rate * (1 - rate)
        chi2 = (left_ones - left * rate) ** 2 / (variance + 1)
        return chi2.max(), start, start + 1 + int(chi2.argmax()), end

    spans = [clearest(0, len(rows) - 1)]
    while (best := max(spans))[0] > CLEAR_STEP:
        _, start, cut, end = best
        yield cut
        spans.remove(best)
        spans += [clearest(start, cut), clearest(cut, end)]


def quantile_curves(
    j: int, values: np.ndarray, counts: np.ndarray, rows: int, most: int
) -> list[Term]:
    """The number's rank, and ramps between its quantiles. With little room, only some ramps."""
    intervals, has_room = min(INTERVALS, most), most >= INTERVALS + 2
    if intervals < 2:
        return []
    weights = np.sqrt(counts).cumsum()  # so that one common value cannot take every knot
    at = np.unique(np.searchsorted(weights, np.linspace(0, weights[-1], intervals + 1)))
    span = 2 if has_room and rows <= SMOOTH_ROWS else 1
    knots = np.pad(values[at], span - 1, mode="edge")
    ramps = [ramp(j, low, high) for low, high in zip(knots, knots[span:], strict=False)]
    if not has_room or rows > RANK_ROWS:
        return ramps
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    return [Term("curve", (j,), x=tuple(values[at].tolist()), y=tuple(ranks[at].tolist())), *ramps]


def number_terms(j: int, x: np.ndarray, y: np.ndarray, rows: int, most: int) -> list[Term]:
    """The number itself without its outliers, curves along its quantiles, and any clear steps."""
    known = ~np.isnan(x)
    flags = [] if known.all() else [Term("missing", (j,))]
    values, where, counts = np.unique(x[known], return_inverse=True, return_counts=True)
    if len(values) < 3:
        return [ramp(j, *values), *flags] if len(values) == 2 else flags
    curves = [ramp(j, *usual_ends(x[known])), *quantile_curves(j, values, counts, rows, most - 1)]
    cuts = clear_steps(counts, np.bincount(where, y[known]))
    for cut in islice(cuts, min(MOST_STEPS, most - len(curves))):
        curves.append(ramp(j, values[cut - 1], values[cut]))
    return [*dict.fromkeys(curves), *flags]


def scaled(term: Term, column: np.ndarray, is_first: bool) -> Term:
    """A number and its rank are standardised. Its ramps go half way, which favours broad ones."""
    spread, scale = float(column.std()), 0.7  # of a 0/1 term
    if term.kind == "curve" and spread:
        if len(term.x) > 2 or (is_first and (column % 1).any()):
            scale = spread
        else:  # the first is a ramp here only for a number with two values
            scale = (spread if is_first else 2 * spread) ** 0.5
    return replace(term, centre=float(column.mean()), scale=scale)


def rich_encoder(features: list[Feature], values: np.ndarray, y: np.ndarray) -> Encoder:
    levels = {j: len(f.levels) for j, f in enumerate(features) if isinstance(f, Category)}
    room = min(USUAL_TERMS, MOST_CELLS // len(y)) - sum(levels.values())
    most = max(1, room // max(1, len(features) - len(levels)))  # curves for each number
    rows = sample_rows(len(y), min(KNOT_ROWS, KNOT_CELLS // len(features)))
    sample = take_rows(values, rows)

    def learn(j: int) -> list[Term]:
        if j in levels:  # one term tells two levels apart
            terms = [Term("level", (j,), k) for k in range(0 if levels[j] > 2 else 1, levels[j])]
        else:
            terms = number_terms(j, sample[:, j], y[rows], len(y), most)
        columns = Encoder(features, terms).columns(sample)
        return [scaled(term, x, term is terms[0]) for term, x in zip(terms, columns, strict=True)]

    terms = [term for own in in_order(learn, range(len(features))) for term in own]
    if not terms:
        raise InputError(NOTHING_VARIES)
    return Encoder(features, terms)
