"""Odds ratios as a journal takes them: unpenalised, on the complete rows."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from bc_core.errors import InputError
from bc_lab.evaluate.bands import as_bands, line_fails
from bc_lab.evaluate.regression import Regression
from bc_lab.evaluate.results import Band, Estimate, Level, NoEstimate, Obstacle, OddsFit, OddsRatio
from bc_lab.model.features import Category, Feature, Number
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.dataset import Dataset, Rows
from bc_lab.prepare.encoding import OTHER, plain_encoder
from bc_lab.prepare.split import renumbered, unlike_blocks

MOST_RATIOS, MOST_ODDS_CELLS = 500, 100_000_000
ROWS_FOR_A_TERM = 5  # of the rarer class; with fewer, intervals miss too often
LEAST_FOR_A_SANDWICH = 20  # groups, and two for each term
DEPENDENT = 1.15  # rows in a row's group, on average. Fewer widen no interval by over 7%
RARE_ROWS = 5  # a category with fewer is always pooled
RARE_SHARE = 0.05  # and one with less, where the terms would be too many for intervals
OVERLAP = 0.9


class Odds(NamedTuple):
    ratios: dict[str, OddsRatio]
    fit: OddsFit
    overlaps: dict[str, float]


@dataclass(frozen=True, eq=False)
class Design:
    """What one fit is made from."""

    features: list[Feature]
    values: np.ndarray
    y: np.ndarray
    groupings: list[np.ndarray]

    def changed(self, changes: dict[int, tuple[Category, np.ndarray]]) -> "Design":
        if not changes:
            return self
        features, values = list(self.features), self.values.copy(order="F")
        for j, (feature, column) in changes.items():
            features[j], values[:, j] = feature, column
        return replace(self, features=features, values=values)

    def encoder(self, degree: int = 1) -> Encoder:
        unscaled: list[Feature] = [
            structs.replace(f, centre=0.0, scale=1.0) if isinstance(f, Number) else f
            for f in self.features
        ]
        return plain_encoder(unscaled, self.values, degree, scale=True)

    def fit(self, encoder: Encoder) -> Regression:
        return Regression(encoder.terms, encoder.matrix(self.values), self.y, self.groupings)

    def levels(self, j: int) -> list[Level]:
        codes = self.values[:, j].astype(int)
        counts = zip(np.bincount(codes).tolist(), np.bincount(codes, self.y).tolist(), strict=True)
        return [Level(self.features[j].show(k), n, int(ones)) for k, (n, ones) in enumerate(counts)]


def gaps_of(feature: Feature, column: np.ndarray) -> np.ndarray:
    """Ticked or blank is no gap."""
    if isinstance(feature, Category) and "" in feature.levels and len(feature.levels) > 2:
        return column == feature.levels.index("")
    return np.isnan(column)


def complete_rows(features: list[Feature], values: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The features that leave at least half of the rows complete, and those rows."""
    gaps = [gaps_of(feature, column) for feature, column in zip(features, values.T, strict=True)]
    used, complete = [], np.ones(len(values), bool)
    for j in sorted(range(len(features)), key=lambda j: gaps[j].sum()):
        if 2 * (complete & ~gaps[j]).sum() >= len(values):
            used.append(j)
            complete &= ~gaps[j]
    return sorted(used), np.flatnonzero(complete)


def dependent_groupings(rows: Rows) -> list[np.ndarray]:
    groups = renumbered(rows.groups)
    found = [groups] if np.square(np.bincount(groups)).sum() > DEPENDENT * len(groups) else []
    if rows.times is not None:
        found.append(unlike_blocks(rows.times, rows.y, LEAST_FOR_A_SANDWICH))
    return found


def reordered(
    feature: Category, column: np.ndarray, order: list[int]
) -> tuple[Category, np.ndarray]:
    """With these levels, in this order, and any others that have rows pooled."""
    place = np.full(len(feature.levels), len(order), float)
    place[order] = range(len(order))
    column, levels = place[column.astype(int)], [feature.levels[k] for k in order]
    return Category(feature.name, [*levels, OTHER] if len(order) in column else levels), column


def with_rare_pooled(design: Design, most_terms: int, given: dict[str, str]) -> Design:
    categories = {j: f for j, f in enumerate(design.features) if isinstance(f, Category)}
    counts = {j: np.bincount(design.values[:, j].astype(int)) for j in categories}

    def kept(j: int, least: float) -> list[int]:
        """The reference first."""
        feature, own = categories[j], counts[j]
        present = [k for k in np.flatnonzero(own).tolist() if k != feature.fill]
        common = [k for k in present if own[k] >= least or (k == 0 and feature.name in given)]
        is_pointless = len(common) + 1 >= np.count_nonzero(own)  # a pool of one
        order = present if is_pointless else common or [int(own.argmax())]
        first = order[0] if order[:1] == [0] else max(order, key=own.__getitem__, default=0)
        return [first, *(k for k in order if k != first)]

    least = float(RARE_ROWS)
    numbers = len(design.features) - len(categories)
    while least < RARE_SHARE * len(design.y):
        sizes = (min(len(kept(j, least)), int(np.count_nonzero(counts[j])) - 1) for j in categories)
        if numbers + sum(sizes) <= most_terms:
            break
        least *= 1.2
    return design.changed(
        {j: reordered(f, design.values[:, j], kept(j, least)) for j, f in categories.items()}
    )


def usual_step(term: Term, column: np.ndarray) -> float:
    """From one value to the other, or a power of ten where one unit is far too small or large."""
    low, high = column.min(), column.max()
    if term.kind == "product" and len(term.of) == 1:
        if not ((low < column) & (column < high)).any():
            return float(f"{high - low:.12g}") or 1.0
        if high - low <= 1:  # one unit would span the whole column
            return 10.0 ** np.floor(np.log10(term.scale))
    return 1.0 if 0.1 <= term.scale < 50 else 10.0 ** np.floor(np.log10(term.scale))


def banded(design: Design, fit: Regression, with_intervals: bool) -> dict[int, list[Band]]:
    """For each number whose straight line fails, its bands' odds ratios, from a second fit."""
    kept = {fit.terms[k].of[0] for k in fit.kept}
    ordered, changes, rarer = {}, {}, np.bincount(design.y).min()
    for j, feature in enumerate(design.features):
        if isinstance(feature, Number) and j in kept and line_fails(fit, design.values[:, j]):
            bands, column = as_bands(feature, design.values[:, j])
            order = list(range(len(bands.levels)))
            first = next((k for k in order if np.ptp(design.y[column == k])), 0)  # of both classes
            order.insert(0, order.pop(first))
            ordered[j], changes[j] = order, reordered(bands, column, order)
    if not changes:
        return {}
    second = design.changed(changes)
    encoder = second.encoder()
    if len(encoder.terms) > min(MOST_RATIOS, MOST_ODDS_CELLS // len(design.y), rarer):
        return {}
    estimates = second.fit(encoder).estimates(with_intervals)[1:]
    found = {}
    for j, order in ordered.items():
        own = (e for term, e in zip(encoder.terms, estimates, strict=True) if term.of == (j,))
        ratios = [Estimate(estimate=1.0, note=NoEstimate.REFERENCE), *own]
        rows = [
            Band(**structs.asdict(ratio), **structs.asdict(level))
            for ratio, level in zip(ratios, second.levels(j), strict=True)
        ]
        found[j] = [rows[k] for k in np.argsort(order)]
    return found


def unadjusted(design: Design, encoder: Encoder, with_intervals: bool) -> dict[Term, Estimate]:
    """Each feature's terms, fitted alone on the same rows."""
    found: dict[Term, Estimate] = {}
    for j in range(len(design.features)):
        if terms := [term for term in encoder.terms if term.of == (j,)]:
            alone = design.fit(Encoder(encoder.features, terms)).estimates(with_intervals)
            found |= dict(zip(terms, alone[1:], strict=True))
    return found


def odds_ratios(data: Dataset, degree: int) -> Odds:
    features, rows = data.everything.features, data.everything.train
    used, complete = complete_rows(features, rows.values)
    rows = rows.take(complete) if len(complete) < len(rows.y) else rows
    values = rows.values[:, used] if len(used) < len(features) else rows.values
    design = Design([features[j] for j in used], values, rows.y, dependent_groupings(rows))
    fit = OddsFit(
        rows=len(rows.y),
        events=int(rows.y.sum()),
        incomplete=len(data.sample.y) - len(rows.y),
        left_out=[feature.name for j, feature in enumerate(features) if j not in used],
        groups=min((int(groups.max()) + 1 for groups in design.groupings), default=None),
    )
    by_rows = fit.rarer // ROWS_FOR_A_TERM
    by_groups = len(rows.y)
    if len(design.groupings) > (rows.times is not None):
        count = int(design.groupings[0].max()) + 1
        by_groups = count // 2 if count >= LEAST_FOR_A_SANDWICH else 0
    by_size = min(MOST_RATIOS, MOST_ODDS_CELLS // len(rows.y))
    most = min(by_rows, by_groups or by_size, by_size)
    design = with_rare_pooled(design, most, data.sample.references)
    if not any(np.ptp(column) for column in design.values.T):
        return Odds({}, structs.replace(fit, obstacle=Obstacle.NOTHING_VARIES), {})
    try:
        encoder = design.encoder(degree)
        fit.terms = dict(Counter(design.features[term.of[0]].name for term in encoder.terms))
        if len(encoder.terms) > min(fit.rarer, by_size):
            fit.obstacle = Obstacle.TOO_FEW_ROWS if fit.rarer < by_size else Obstacle.TOO_LARGE
            return Odds({}, fit, {})
        regression = design.fit(encoder)
    except InputError:  # a product of high degree
        return Odds({}, structs.replace(fit, obstacle=Obstacle.TOO_LARGE), {})
    if len(regression.kept) > min(by_rows, by_groups):
        few_rows = len(regression.kept) > by_rows
        fit.obstacle = Obstacle.TOO_FEW_ROWS if few_rows else Obstacle.TOO_FEW_GROUPS
    return tabulate(design, encoder, regression, fit, degree)


def tabulate(
    design: Design, encoder: Encoder, regression: Regression, fit: OddsFit, degree: int
) -> Odds:
    with_intervals, names = not fit.obstacle, encoder.names
    intercept, *estimates = regression.estimates(with_intervals)
    alone = unadjusted(design, encoder, fit.obstacle is not Obstacle.TOO_FEW_GROUPS)
    bands = banded(design, regression, with_intervals) if degree == 1 else {}
    ratios = {
        name: OddsRatio(
            **structs.asdict(found),
            feature=design.features[term.of[0]].name,
            per=float(usual_step(term, design.values[:, term.of[0]])),
            level=term.level,
            unadjusted=alone.get(term),
            bands=bands.get(term.of[0]),
        )
        for name, term, found in zip(names, encoder.terms, estimates, strict=True)
    }
    categories = {
        feature.name: design.levels(j)
        for j, feature in enumerate(design.features)
        if isinstance(feature, Category)
    }
    overlaps = {
        names[k]: share
        for k, share in zip(regression.kept, regression.overlaps().tolist(), strict=True)
        if degree == 1 and encoder.terms[k].kind == "product" and share > OVERLAP
    }
    return Odds(ratios, structs.replace(fit, intercept=intercept, categories=categories), overlaps)
