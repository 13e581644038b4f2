"""What matters to a model: what shuffling a feature costs, and how it moves the probability."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bc_core.model import Model, cross_entropy, sigmoid
from bc_lab.evaluate.intervals import wilson_interval
from bc_lab.model.classifier import merged
from bc_lab.model.features import Category, Feature
from bc_lab.model.terms import Encoder, Term
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.split import sample_keeping_rare
from bc_lab.train.trained import Trained

MOST_PLACES = 12  # of one feature's effect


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


def importance(data: Dataset, trained: Trained) -> dict[str, float]:
    """How much the cost rises when a feature is shuffled, on rows that the model has not seen."""
    part = data.parts.get("test") or data.parts["train"]
    judges = [(trained.classifier.members, np.arange(len(part.y)))]
    if "test" not in data.parts and trained.validation:
        judges = trained.validation.judges
    most = int(np.clip(40_000 / len(data.features), 200, 4_000)) // len(judges)
    rng, rises, total = np.random.default_rng(0), np.zeros(len(data.features)), 0.0
    for members, held in judges:
        picks, weights = sample_keeping_rare(part.y[held], most)
        repeats = max(1, most // len(picks) // 2)  # few rows are shuffled several times
        rows, weights = np.tile(held[picks], repeats), np.tile(weights, repeats) / repeats
        donors = held[rng.permutation(max(len(rows), len(held)))[: len(rows)] % len(held)]
        what_if = WhatIf(trained.classifier.encoder, members, part.values[rows])
        before = cross_entropy(what_if.logits(0, part.values[rows, 0]), part.y[rows])
        for j in range(len(rises)):
            after = cross_entropy(what_if.logits(j, part.values[donors, j]), part.y[rows])
            rises[j] += weights @ (after - before)
        total += weights.sum()
    order = np.argsort(-rises, kind="stable")
    return {data.features[j].name: float(rises[j] / total) for j in order}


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
        observed = [(y[at].mean(), *wilson_interval(y[at].mean(), at.sum())) for at in groups]
        predicted = {
            kind: np.array([np.average(sigmoid(each.logits(j, x)), weights=weights) for x in steps])
            for kind, each in what_ifs.items()
        }
        found.append(Effect(data.features[j], steps, np.array(observed).T, predicted))
    return found
