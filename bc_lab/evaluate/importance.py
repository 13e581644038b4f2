"""What matters to a model: what it costs to shuffle a feature."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bc_core.model import Model, cross_entropy
from bc_lab.evaluate.intervals import around, margin
from bc_lab.model.average import Average
from bc_lab.model.scores import Interval
from bc_lab.model.terms import Encoder
from bc_lab.prepare.dataset import Rows
from bc_lab.prepare.split import sample_keeping_rare
from bc_lab.train.trained import Trained

LEAST_RISE = 0.0005  # less is not worth naming, however sure


class WhatIf:
    """A model's logits on some rows, with one feature changed at a time.

    Only that feature's terms go through the first layer again, so wide tables stay quick.
    """

    def __init__(self, encoder: Encoder, members: list[Model], values: np.ndarray) -> None:
        self.encoder, self.values = encoder, np.array(values, order="F")
        self.X = encoder.matrix(self.values)
        self.network = Average(members, np.float32)
        self.Z = self.network.first_layer(self.X)
        self.owners = encoder.terms_of_features

    def logits(self, j: int, column: np.ndarray | float) -> np.ndarray:
        original, own = self.values[:, j].copy(), self.owners[j]
        self.values[:, j] = column
        changed = replace(self.encoder, terms=[self.encoder.terms[k] for k in own]).matrix(
            self.values
        )
        self.values[:, j] = original
        shift = self.network.W[:, own] @ (changed - self.X[:, own]).T
        return self.network.finish(self.Z + shift).astype(float)


class Judge(NamedTuple):
    """Members of a model, and rows that they have not seen, if there are any."""

    encoder: Encoder
    members: list[Model]
    rows: Rows
    held: np.ndarray  # positions among those rows


def judges_of(trained: Trained) -> list[Judge]:
    model, data = trained.classifier, trained.data
    if "test" not in data.parts and trained.validation:
        return [
            Judge(model.encoder, [own], data.train, at) for own, at in trained.validation.judges
        ]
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
