"""What matters to a model: what shuffling a feature costs, and how it moves the probability."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bc_core.model import Model, cross_entropy, sigmoid
from bc_lab.evaluate.intervals import around, margin, share_interval
from bc_lab.model.classifier import merged
from bc_lab.model.features import Category, Feature
from bc_lab.model.scores import Interval
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.dataset import Dataset, Rows
from bc_lab.prepare.split import sample_keeping_rare
from bc_lab.train.trained import Trained

MOST_PLACES = 12  # of one feature's effect
LEAST_RISE = 0.0005  # less is not worth naming, however sure


class WhatIf:
    """A model's logits on some rows, with one feature changed at a time.

    Only that feature's terms go through the first layer again, so wide tables stay quick.
    """

    def __init__(self, encoder: Encoder, members: list[Model], values: np.ndarray) -> None:
        self.encoder, self.values = encoder, np.array(values, order="F")
        self.X = encoder.matrix(self.values)
        (self.W, b), *later = (network := merged(members)).weights
        self.Z = self.X @ self.W.astype(float) + b
        self.rest = replace(network, weights=[(np.eye(len(b)), 0 * b), *later])
        self.terms: list[dict[int, Term]] = [{} for _ in encoder.features]
        for k, term in enumerate(encoder.terms):
            for j in term.of:
                self.terms[j][k] = term

    def logits(self, j: int, column: np.ndarray | float) -> np.ndarray:
        original, used = self.values[:, j].copy(), list(self.terms[j])
        self.values[:, j] = column
        changed = replace(self.encoder, terms=list(self.terms[j].values())).matrix(self.values)
        self.values[:, j] = original
        shift = changed - self.X[:, used].astype(float)
        return self.rest.logits(self.Z + shift @ self.W[used]).ravel()


class Judge(NamedTuple):
    """Members of a model, and rows that they have not seen, if there are any."""

    encoder: Encoder
    members: list[Model]
    rows: Rows
    held: np.ndarray  # positions among those rows


def judges_of(trained: Trained) -> list[Judge]:
    model, data = trained.classifier, trained.data
    if "test" not in data.parts and trained.validation:
        return [Judge(model.encoder, own, data.train, at) for own, at in trained.validation.judges]
    rows = data.parts.get("test", data.train)
    return [Judge(model.encoder, model.members, rows, np.arange(len(rows.y)))]


def shuffled(judge: Judge, most: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """For a sample of the rows: their rises in cost (features, rows), weights and likeness."""
    part, held = judge.rows, judge.held
    picks, weights = sample_keeping_rare(part.y[held], most)
    repeats = max(1, most // len(picks) // 2)  # few rows are shuffled several times
    rows = np.tile(held[picks], repeats)
    donors = held[rng.permutation(max(len(rows), len(held)))[: len(rows)] % len(held)]
    what_if = WhatIf(judge.encoder, judge.members, part.values[rows])
    before = cross_entropy(what_if.logits(0, part.values[rows, 0]), part.y[rows])
    rises = [
        cross_entropy(what_if.logits(j, part.values[donors, j]), part.y[rows]) - before
        for j in range(part.values.shape[1])
    ]
    return (
        np.reshape(rises, (len(rises), repeats, -1)).mean(axis=1),
        weights,
        part.alike[held[picks]],
    )


class Rise(NamedTuple):
    feature: str
    mean: float
    interval: Interval | None
    is_clear: bool  # above zero, even allowing for the number of features


def importance(judges: list[Judge]) -> list[Rise]:
    """How much the cost rises when each feature is shuffled, the largest first."""
    features, rng = judges[0].encoder.features, np.random.default_rng(0)
    most = max(int(np.clip(40_000 / len(features), 200, 4_000)) // len(judges), 100)
    rises, weights, alike = zip(*(shuffled(judge, most, rng) for judge in judges), strict=True)
    weight, groups, found = np.concatenate(weights), np.concatenate(alike), []
    for feature, own in zip(features, np.hstack(rises), strict=True):
        mean = float(np.average(own, weights=weight))
        pulls = (own - mean) * weight / weight.mean()
        least = max(margin(pulls, groups, p=min(0.05, 0.1 / len(features))), LEAST_RISE)
        found.append(Rise(feature.name, mean, around(mean, margin(pulls, groups)), mean > least))
    return sorted(found, key=lambda rise: -rise.mean)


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
