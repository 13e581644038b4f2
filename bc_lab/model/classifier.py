"""A trained model with all it needs to predict from a table."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bc_core.files import write_files
from bc_core.model import Model, sigmoid
from bc_lab.model import storage
from bc_lab.model.features import Surprise, read_values
from bc_lab.model.label import Label
from bc_lab.model.terms import Encoder
from bc_lab.read.reader import Expected, as_table
from bc_lab.read.table import Table


@dataclass(frozen=True, eq=False)
class Classifier:
    columns: list[str]  # of the training table, for files without a header
    label: Label
    encoder: Encoder
    members: list[Model]  # whose logits are averaged
    threshold: float = 0.5  # class 1 is predicted above it
    record: storage.Record | None = None

    def __repr__(self) -> str:
        return f"<model of {self.label.name} from {len(self.encoder.features)} features>"

    @property
    def expected(self) -> Expected:
        label, needed = self.label, [feature.name for feature in self.encoder.features]
        classes = () if label.cut or label.positive else (*label.classes, *label.missing)
        return Expected(self.columns, label.name, needed, classes)

    def predict_proba(self, data: Any) -> np.ndarray:
        """Each row's probability of class 1. Warns of cells unlike those seen in training."""
        probabilities, surprises = self.apply(as_table(data, expected=self.expected))
        for surprise in surprises:
            warnings.warn(str(surprise), stacklevel=2)
        return probabilities

    def predict(self, data: Any) -> np.ndarray:
        """Each row's class, under its original name."""
        return self.label.typed(self.predict_proba(data) > self.threshold)

    def apply(self, table: Table) -> tuple[np.ndarray, list[Surprise]]:
        values, surprises = read_values(self.encoder.features, table)
        return sigmoid(self.logits(values)), surprises

    def logits(self, values: np.ndarray) -> np.ndarray:
        network, size = merged(self.members), max(256, 2_000_000 // len(self.encoder.terms))
        batches = (values[start : start + size] for start in range(0, len(values), size))
        return np.concatenate([network.logits(self.encoder.matrix(v)).ravel() for v in batches])

    def to_json(self) -> bytes:
        saved = storage.Saved(
            format_version=storage.FORMAT_VERSION,
            columns=self.columns,
            label=self.label,
            threshold=self.threshold,
            features=self.encoder.features,
            terms=self.encoder.terms,
            activation=self.members[0].activation,
            members=[
                [storage.Layer(W.tolist(), b.tolist()) for W, b in m.weights] for m in self.members
            ],
            record=self.record,
        )
        return storage.json_bytes(saved)

    def save(self, path: str | Path) -> None:
        write_files({Path(path): self.to_json()})


def merged(members: list[Model]) -> Model:
    """The one wide network that gives their mean logit, and is quicker than each in turn."""
    if len(members) == 1:
        return members[0]
    weights, count = list[tuple[np.ndarray, np.ndarray]](), len(members)
    for layers in zip(*(member.weights for member in members), strict=True):
        W, b = (np.hstack(parts, dtype=float) for parts in zip(*layers, strict=True))
        if weights:  # past the inputs, each member reads only its own units
            W = np.tile(W, (count, 1)) * np.kron(np.eye(count), np.ones(layers[0][0].shape))
        weights.append((W, b))
    W, b = weights.pop()
    return replace(
        members[0], weights=[*weights, (W.mean(axis=1, keepdims=True), b.mean(keepdims=True))]
    )


def mean_logits(members: list[Model], X: np.ndarray) -> np.ndarray:
    return merged(members).logits(X).ravel()


def load(path: str | Path) -> Classifier:
    """Open a logistic.json or network.json of this or any earlier release."""
    saved = storage.read(path)
    members = [
        Model(saved.activation, [(np.array(layer.W), np.array(layer.b)) for layer in layers])
        for layers in saved.members
    ]
    encoder = Encoder(saved.features, saved.terms)
    return Classifier(saved.columns, saved.label, encoder, members, saved.threshold, saved.record)
