"""How a feature moves a model's probability, beside the share of class 1 that is observed."""

from typing import NamedTuple

import numpy as np

from bc_core.model import sigmoid
from bc_lab.evaluate.importance import WhatIf
from bc_lab.evaluate.intervals import share_interval
from bc_lab.evaluate.results import Direction, Shape
from bc_lab.model.features import Category, Feature
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.split import sample_keeping_rare
from bc_lab.train.trained import Trained

MOST_PLACES = 12  # at which one feature's effect is taken
TURN = 0.3  # of an effect's whole range. A curve that comes back by less still rises or falls


class Effect(NamedTuple):
    """One feature, at a few of its values."""

    feature: Feature
    steps: np.ndarray  # numbers, or positions of categories. NaN stands for a gap
    observed: np.ndarray  # (3, steps): the share of class 1 in the rows there, and its interval
    predicted: dict[str, np.ndarray]  # each model's mean probability, were every row there


def bins(feature: Feature, values: np.ndarray) -> list[np.ndarray]:
    """Which rows lie at each step: the commonest categories, or ranges of a number and its gaps."""
    gaps = np.isnan(values)
    distinct, counts = np.unique(values[~gaps], return_counts=True)
    if isinstance(feature, Category):
        return [values == level for level in np.sort(distinct[np.argsort(-counts)[:MOST_PLACES]])]
    if len(distinct) > MOST_PLACES:
        shares = np.linspace(0, 1, int(np.clip(len(values) // 30, 4, 10)) + 1)[1:-1]
        if len(values) >= 2_000:  # a rare class often lives in a tail
            shares = np.array([0.02, *shares, 0.98])
        distinct = np.unique(np.quantile(values[~gaps], shares, method="lower"))
    which = np.searchsorted(distinct, values)
    found = [(which == k) & ~gaps for k in range(len(distinct) + 1)] + [gaps]
    return [rows for rows in found if rows.any()]


def effects(data: Dataset, models: dict[str, Trained], names: list[str]) -> list[Effect]:
    values = np.vstack([part.values for part in data.parts.values()])
    y = np.concatenate([part.y for part in data.parts.values()])
    # A test table numbers its groups, and each part its blocks of time, from 0.
    alike = np.vstack([2 * part.alike + k for k, part in enumerate(data.parts.values())])
    rows, weights = sample_keeping_rare(y, 600)
    what_ifs = {
        kind: WhatIf(m.classifier.encoder, m.classifier.members, values[rows])
        for kind, m in models.items()
    }
    found = []
    for j in map([feature.name for feature in data.features].index, names):
        column = np.ascontiguousarray(values[:, j])
        groups = bins(data.features[j], column)
        steps = np.array([np.median(column[at]) for at in groups])
        observed = [(y[at].mean(), *share_interval(y[at], alike[at])) for at in groups]
        predicted = {
            kind: np.array([np.average(sigmoid(each.logits(j, x)), weights=weights) for x in steps])
            for kind, each in what_ifs.items()
        }
        found.append(Effect(data.features[j], steps, np.array(observed).T, predicted))
    return found


def direction(effect: Effect, kind: str) -> Direction:
    feature, known = effect.feature, ~np.isnan(effect.steps)
    p, steps = effect.predicted[kind], effect.steps
    shape = Shape.CATEGORIES
    # A number counts as categories if it has two values, or if being missing is what matters.
    if not isinstance(feature, Category) and known.sum() > 2 and 2 * np.ptp(p[known]) > np.ptp(p):
        p, steps = p[known], steps[known]
        peak, dip = p.max() - max(p[0], p[-1]), min(p[0], p[-1]) - p.min()
        shape = Shape.RISES if p[-1] > p[0] else Shape.FALLS
        if max(peak, dip) > TURN * np.ptp(p):
            shape = Shape.PEAKS if peak > dip else Shape.DIPS
    highest, lowest = (
        "a gap" if np.isnan(x) else feature.show(x) for x in steps[[p.argmax(), p.argmin()]]
    )
    return Direction(feature.name, shape, highest, lowest)
