"""A trained model with all it needs to predict from a table, and its file format."""

import json
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import binary_classification as bc
from bc_core.checks import InputError
from bc_core.files import write_files
from bc_lab.model.features import Encoder, Feature, count_terms, read_values
from bc_lab.prepare.columns import Label
from bc_lab.prepare.dataset import aligned
from bc_lab.read.reader import as_table
from bc_lab.train.descent import DEGREES

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Classifier:
    columns: list[str]  # of the training table, for files without a header
    label: Label
    encoder: Encoder
    model: bc.Model

    def predict_proba(self, data: Any, notes: list[str] | None = None) -> np.ndarray:
        """Each row's probability of class 1. What had to be filled in goes to `notes`, or warns."""
        table, found = aligned(as_table(data), self.columns, self.label.name), list[str]()
        values = read_values(self.encoder.features, table, found if notes is None else notes)
        for note in found:
            warnings.warn(note, stacklevel=2)
        return self.probabilities(values)

    def predict(self, data: Any) -> np.ndarray:
        """Each row's class, under its original name."""
        return self.classes_of(self.predict_proba(data))

    def classes_of(self, probabilities: np.ndarray) -> np.ndarray:
        """Classes named 0 and 1, or False and True, come back as numbers or booleans."""
        classes = names = np.array(self.label.classes, object)
        for typed in (names == "True", pd.to_numeric(names, "coerce")):
            if list(map(str, typed)) == list(names):
                classes = typed
        return classes[(probabilities > 0.5).astype(int)]

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        batches = np.array_split(values, 1 + len(values) * len(self.encoder.terms) // 4_000_000)
        return np.vstack(
            [self.model.predict_proba(self.encoder.matrix(v)) for v in batches]
        ).ravel()

    def to_json(self) -> bytes:
        return json_bytes(
            {
                "format_version": FORMAT_VERSION,
                "columns": self.columns,
                "label": asdict(self.label),
                "encoder": asdict(self.encoder),
                "activation": self.model.activation,
                "layers": [{"W": W.tolist(), "b": b.tolist()} for W, b in self.model.weights],
            }
        )

    def save(self, path: str | Path) -> None:
        write_files({Path(path): self.to_json()})


def json_bytes(content: dict[str, Any]) -> bytes:
    text = json.dumps(
        content, indent=1, ensure_ascii=False, allow_nan=False, default=np.generic.item
    )
    return f"{text}\n".encode(errors="backslashreplace")


def load(path: str | Path) -> Classifier:
    try:
        saved = json.loads(Path(path).read_bytes())
        version = saved["format_version"]
        if version == FORMAT_VERSION:
            return from_json(saved)
        require(version > FORMAT_VERSION, "format_version")
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. Name a logistic.json or network.json"
        ) from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is damaged or is no model ({reason}). "
            "Use a logistic.json or network.json that bc-lab fit wrote"
        ) from None
    raise InputError(
        f"{path} has model format {version}, and this release reads up to {FORMAT_VERSION}. "
        "Upgrade binary-classification"
    )


def require(condition: Any, part: str) -> None:
    if not condition:
        raise ValueError(f"bad {part}")


def from_json(saved: dict[str, Any]) -> Classifier:
    def texts(values: Any) -> bool:
        return isinstance(values, list) and all(isinstance(value, str) for value in values)

    def numbers(values: Any, *shape: int) -> bool:
        array = np.array(values)
        return array.shape == shape and array.dtype.kind in "if" and np.isfinite(array).all()

    name, classes = saved["label"]["name"], saved["label"]["classes"]
    require(texts([name]) and texts(classes) and len(set(classes)) == len(classes) == 2, "label")
    require(texts(saved["columns"]), "columns")

    features = [Feature(**feature) for feature in saved["encoder"]["features"]]
    for f, fields in zip(features, saved["encoder"]["features"], strict=True):
        require(
            fields.keys() == asdict(f).keys() and texts([f.name, f.unit]) and texts(f.levels),
            "feature",
        )
        require(numbers([f.fill, f.centre, f.scale], 3) and f.scale > 0, f"feature {f.name}")
        require(not f.levels or f.fill in range(len(f.levels)), f"feature {f.name}")
    encoder = Encoder(**saved["encoder"] | {"features": features})
    DEGREES.check("degree", encoder.degree)
    inputs = count_terms(features, encoder.degree)
    require(
        numbers([encoder.centres, encoder.scales], 2, inputs) and min(encoder.scales) > 0, "encoder"
    )

    weights = []
    for layer in saved["layers"]:
        outputs = len(layer["b"])
        require(numbers(layer["W"], inputs, outputs) and numbers(layer["b"], outputs), "layer")
        weights.append((np.array(layer["W"], float), np.array(layer["b"], float)))
        inputs = outputs
    require(weights and inputs == 1, "last layer")
    require(saved["activation"] in bc.ACTIVATIONS, "activation")
    model = bc.Model(bc.forward, saved["activation"], weights)
    return Classifier(saved["columns"], Label(name, tuple(classes)), encoder, model)
