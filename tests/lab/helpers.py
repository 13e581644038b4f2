"""What the lab's tests share."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import bc_lab
from bc_core.model import Model
from bc_lab.model.classifier import Classifier
from bc_lab.options import FitOptions
from bc_lab.prepare import dataset
from bc_lab.prepare.encoding import plain_encoder
from bc_lab.train.trained import Descent, Trained, Validation

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/germination.csv"
SAVED = ROOT / "tests/saved_models/format_1.json"  # never to be rewritten
QUICK = {"l2": 1, "epochs": 400}
RNG = np.random.default_rng


def write(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def columns(**data):
    return pd.DataFrame(data).to_csv(index=False)


def prepare(data, y=None, **keywords):
    options = FitOptions(data, y, **keywords)
    return dataset.prepare(data, y, options, options)


def load(content, **options):
    return prepare(write(content), **{"test_fraction": 0} | options)


def names(data):
    return [feature.name for feature in data.features]


def fit(*arguments, **options):
    """Its warnings are in its results too."""
    with warnings.catch_warnings(action="ignore"):
        return bc_lab.fit(*arguments, **options)


def given_model(data, weights, intercept=0, folds_shift=0):
    """Logistic regression with these coefficients, in the table's units. Nothing is trained."""
    encoder = plain_encoder(data.features, data.train.values, 1, True)
    W = np.array(weights, float)[: len(encoder.terms)]
    for k, term in enumerate(encoder.terms):
        if term.kind == "product":
            intercept += W[k] * data.features[term.of[0]].centre
            W[k] *= data.features[term.of[0]].scale
        intercept += W[k] * term.centre
        W[k] *= term.scale
    members = [Model("relu", [(W[:, None], np.array([intercept]))])]
    model = Classifier(data.sample.heading.names, data.label, encoder, members)
    logits = {part: model.logits(rows.values) for part, rows in data.parts.items()}
    fold = np.arange(len(data.train.y)) % 5
    folds = Validation(1, members * 5, fold, logits["train"] + folds_shift, np.zeros(5))
    return Trained(
        "logistic", data, model, Descent({1: members}, 1, 1, 0, True), folds, logits, None
    )


def scores(fitted, kind="network"):
    return fitted.results["models"][kind]["test"]


def draw_labels(logits, rng):
    return (logits + rng.logistic(size=len(logits)) > 0).astype(int)


def noisy_line(rows=400, features=2, seed=0):
    rng = RNG(seed)
    X = rng.normal(size=(rows, features))
    return X, (X[:, 0] - X[:, -1] / 2 + rng.logistic(size=rows) / 2 > 0.3).astype(int)
