"""The default network's terms: several curves for each number. None has seen a label."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.features import Category, Feature
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.encoding import NOTHING_VARIES
from bc_lab.prepare.split import take_rows
from bc_utils import sample_rows

RAMPS, MOST_RAMPS = 1.3, 14  # for a number: this times the fourth root of the rows
MOST_SPIKES = 12
SPIKE, SPIKE_ROWS = 4, 20  # times as common as its neighbours, and on so many rows
FLAG_SCALE, RAMP_POWER = 0.7, 0.75
USUAL_TERMS, USUAL_CELLS = 2_000, 150_000_000  # a larger table gets fewer terms for each number
KNOT_ROWS, KNOT_CELLS = 100_000, 10_000_000


def ramp(j: int, low: float, high: float) -> Term:
    return Term("curve", (j,), x=(float(low), float(high)), y=(0.0, 1.0))


def usual_ends(x: np.ndarray) -> np.ndarray:
    """Five standard deviations to each side, as the middle 98% give them: outliers have no say."""
    inner = x.clip(np.quantile(x, 0.01, method="higher"), np.quantile(x, 0.99, method="lower"))
    ends = np.clip(inner.mean() + np.array([-5, 5]) * inner.std(), x.min(), x.max())
    return ends if np.ptp(inner) and np.ptp(ends) else np.array([x.min(), x.max()])


def quantile_curves(j: int, values: np.ndarray, counts: np.ndarray, intervals: int) -> list[Term]:
    """The number's rank, and ramps that each span two intervals, so that they overlap."""
    weights = np.sqrt(counts).cumsum()  # so that one common value cannot take every knot
    at = np.unique(np.searchsorted(weights, np.linspace(0, weights[-1], intervals + 1)))
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    rank = Term("curve", (j,), x=tuple(values[at].tolist()), y=tuple(ranks[at].tolist()))
    knots = np.pad(values[at], 1, mode="edge")
    return [rank, *(ramp(j, low, high) for low, high in zip(knots, knots[2:], strict=False))]


def spike_steps(j: int, values: np.ndarray, counts: np.ndarray) -> list[Term]:
    """A step on each side of a very common value, such as 0 or a cap, which may mean more."""
    steps = []
    for k in np.argsort(-counts, kind="stable")[:MOST_SPIKES]:
        if counts[k] >= max(SPIKE_ROWS, SPIKE * np.median(counts[max(k - 3, 0) : k + 4])):
            steps += [ramp(j, *pair) for pair in pairwise(values[max(k - 1, 0) : k + 2])]
    return steps


def number_terms(j: int, x: np.ndarray, intervals: int, most: int) -> list[Term]:
    """The number itself without its outliers, and then as many curves as there is room for."""
    known = x[~np.isnan(x)]
    values, counts = np.unique(known, return_counts=True)
    curves = [ramp(j, *usual_ends(known))] if len(values) > 1 else []
    if len(values) > 2 and (intervals := min(intervals, most - 3)) > 0:
        curves += quantile_curves(j, values, counts, intervals)
        curves += spike_steps(j, values, counts) if len(values) > intervals else []
    flags = [Term("missing", (j,))] if len(known) < len(x) else []
    return [*dict.fromkeys(curves)][:most] + flags


def scaled(term: Term, column: np.ndarray, is_first: bool) -> Term:
    """A number and its rank are standardised. Its ramps go part way, which favours broad ones."""
    spread, scale = float(column.std()), FLAG_SCALE
    if term.kind == "curve" and spread:
        if len(term.x) > 2 or (is_first and (column % 1).any()):
            scale = spread
        else:  # the first is a ramp here only for a number with two values
            scale = (spread if is_first else 2 * spread) ** RAMP_POWER
    return replace(term, centre=float(column.mean()), scale=scale)


def rich_encoder(features: list[Feature], values: np.ndarray) -> Encoder:
    levels = {j: len(f.levels) for j, f in enumerate(features) if isinstance(f, Category)}
    room = min(USUAL_TERMS, USUAL_CELLS // len(values)) - sum(levels.values())
    most = max(1, room // max(1, len(features) - len(levels)))  # curves for each number
    intervals = min(round(RAMPS * len(values) ** 0.25), MOST_RAMPS)
    sample = take_rows(
        values, sample_rows(len(values), min(KNOT_ROWS, KNOT_CELLS // len(features)))
    )

    def learn(j: int) -> list[Term]:
        if j in levels:  # one term tells two levels apart
            terms = [Term("level", (j,), k) for k in range(0 if levels[j] > 2 else 1, levels[j])]
        else:
            terms = number_terms(j, sample[:, j], intervals, most)
        columns = Encoder(features, terms).columns(sample)
        return [scaled(term, x, term is terms[0]) for term, x in zip(terms, columns, strict=True)]

    terms = [term for own in in_order(learn, range(len(features))) for term in own]
    if not terms:
        raise InputError(NOTHING_VARIES)
    return Encoder(features, terms)
