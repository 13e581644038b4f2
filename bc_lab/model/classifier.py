"""A trained model with all it needs to predict from a table."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bc_core.files import write_files
from bc_core.model import Model, sigmoid
from bc_lab.model import storage
from bc_lab.model.average import Average, cache_sized
from bc_lab.model.features import read_values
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
    def kind(self) -> str:
        return "network" if self.members[0].weights[1:] else "logistic"

    @property
    def expected(self) -> Expected:
        label, needed = self.label, [feature.name for feature in self.encoder.features]
        classes = () if label.cut or label.positive else (*label.classes, *label.missing)
        return Expected(self.columns, label.name, needed, classes)

    def predict_proba(self, data: Any) -> np.ndarray:
        """Each row's probability of class 1. Warns of cells unlike those seen in training."""
        return sigmoid(self.logits(self.values_of(as_table(data, expected=self.expected))))

    def values_of(self, table: Table) -> np.ndarray:
        values, surprises = read_values(self.encoder.features, table)
        for surprise in surprises:
            warnings.warn(str(surprise), stacklevel=3)
        return values

    def predict(self, data: Any) -> np.ndarray:
        """Each row's class, under its original name."""
        return self.label.typed(self.predict_proba(data) > self.threshold)

    def matrices(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """The terms of one batch of rows after another."""
        return map(
            self.encoder.matrix, cache_sized(values, 256 + 8_000_000 // len(self.encoder.terms))
        )

    def logits(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate(list(map(Average(self.members).logits, self.matrices(values))))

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


def load(path: str | Path) -> Classifier:
    """Open a logistic.json or network.json of this or any earlier release."""
    saved = storage.read(path)
    members = [
        Model(saved.activation, [(np.array(layer.W), np.array(layer.b)) for layer in layers])
        for layers in saved.members
    ]
    encoder = Encoder(saved.features, saved.terms)
    return Classifier(saved.columns, saved.label, encoder, members, saved.threshold, saved.record)


def as_model(model: Classifier | str | Path) -> Classifier:
    return model if isinstance(model, Classifier) else load(model)
