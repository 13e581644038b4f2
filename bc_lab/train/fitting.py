"""From a table to both trained models and their scores."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from bc_core.checks import InputError
from bc_core.model import cross_entropy
from bc_lab.evaluate import metrics
from bc_lab.model.classifier import Classifier
from bc_lab.model.features import Encoder
from bc_lab.prepare.dataset import Dataset, prepare
from bc_lab.train.descent import Descent, Settings, tune_and_train

NAMES = {"logistic": "logistic regression", "network": "network"}


@dataclass(frozen=True, eq=False)
class Trained:
    """One model, how it got there, and how it does on each part of the data."""

    kind: str
    classifier: Classifier
    descent: Descent
    logits: dict[str, np.ndarray]
    scores: dict[str, dict[str, Any]]
    fault: str | None
    warnings: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    data: Dataset
    settings: Settings
    models: dict[str, Trained]

    @property
    def logistic(self) -> Classifier:
        return self.models["logistic"].classifier

    @property
    def network(self) -> Classifier:
        return self.models["network"].classifier

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        data = self.data
        models = {
            kind: {
                "l2": model.descent.l2,
                "learning_rate": model.descent.learning_rate,
                "momentum": model.descent.momentum,
                "epochs": model.classifier.model.epochs,
                "converged": model.descent.converged,
                "train": model.scores["train"],
                "test": model.scores.get("test"),
                "warnings": model.warnings,
            }
            for kind, model in self.models.items()
        }
        [(W, b)] = self.logistic.model.weights
        intercept, coefficients = self.logistic.encoder.original_units(W[:, 0], b[0])
        models["logistic"] |= {"intercept": intercept, "coefficients": coefficients}
        rows = {part: len(rows.y) for part, rows in data.parts.items()}
        return {
            "label": data.label.name,
            "positive": data.label.classes[1],
            "negative": data.label.classes[0],
            "rows": {"train": rows["train"], "test": rows.get("test", 0), "dropped": data.dropped},
            "features": [feature.name for feature in data.features],
            "ignored": data.ignored,
            "notes": data.notes,
            "settings": asdict(self.settings)
            | {"hidden": list(self.settings.hidden), "test_fraction": data.test_fraction},
            "baseline": {part: baseline(data, part) for part in data.parts},
            "models": models,
        }


def baseline(data: Dataset, part: str) -> float:
    """The accuracy of always answering with the commoner class in training."""
    return float(np.mean(data.parts[part].y == np.bincount(data.parts["train"].y).argmax()))


def set_up(data: Any, y: Any, options: dict[str, Any]) -> tuple[Dataset, Settings]:
    """Sort keyword options into those for training and those for the table."""
    training = {field.name for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in options.items() if name in training})
    rest = {name: value for name, value in options.items() if name not in training}
    if not len(settings.hidden):
        raise InputError("the network needs a hidden layer. Logistic regression is trained anyway")
    return prepare(data, y, scale=settings.scale, seed=settings.seed, **rest), settings


def learn_encoder(data: Dataset, settings: Settings) -> Encoder:
    encoder = Encoder.learn(
        data.features, data.parts["train"].values, settings.degree, settings.scale
    )
    settings.check_size(len(encoder.terms))
    return encoder


def train_model(kind: str, data: Dataset, encoder: Encoder, settings: Settings) -> Trained:
    matrices = {part: encoder.matrix(rows.values) for part, rows in data.parts.items()}
    own = replace(settings, hidden=()) if kind == "logistic" else settings
    descent = tune_and_train(matrices["train"], data.parts["train"].y, own, f"the {NAMES[kind]}")
    model = descent.snapshots[-1]
    logits = {part: model.logits(X).ravel() for part, X in matrices.items()}
    scores = {part: metrics.scores(logits[part], rows.y) for part, rows in data.parts.items()}

    findings = []
    if fault := model.fault(matrices["train"]):
        findings.append(f"{fault}. Try a lower --learning-rate or --l2, or another --seed")
    if not descent.converged:
        advice = "Raise --epochs or --l2" + ", or leave out --no-scale" * (not settings.scale)
        advice += ", or change --learning-rate" * bool(settings.learning_rate)
        findings.append(f"has not converged after {model.epochs:,} epochs. {advice}")
    if "test" in scores:
        costs = cross_entropy(logits["test"], data.parts["test"].y)
        train, test = scores["train"]["cost"], scores["test"]["cost"]
        if test - train > max(0.1, 0.25 * train, costs.std() / np.sqrt(len(costs))):
            findings.append(
                f"overfits: its cost is {test:.3f} on the test rows and {train:.3f} in training. "
                "More rows or a larger --l2 may help"
            )
    part = list(scores)[-1]
    if scores[part]["accuracy"] <= baseline(data, part):
        findings.append(
            f"does no better than the baseline: {scores[part]['accuracy']:.1%} of {part} rows "
            f"right, against {baseline(data, part):.1%} by always answering the commoner class"
        )
    warnings = [f"The {NAMES[kind]} {finding}." for finding in findings]
    classifier = Classifier(data.heading.names, data.label, encoder, model)
    return Trained(kind, classifier, descent, logits, scores, fault, warnings)


def fit_both(data: Dataset, settings: Settings) -> Fit:
    encoder = learn_encoder(data, settings)
    return Fit(data, settings, {kind: train_model(kind, data, encoder, settings) for kind in NAMES})
