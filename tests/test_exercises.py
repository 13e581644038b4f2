"""Each edit that docs/reproduction.md sets is made in a copy of the script, which then runs."""

import importlib.util
import re
import sys
from pathlib import Path

import numpy as np
import oracle
import pytest

import bc_utils

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/reproduction.md").read_text(encoding="utf-8")
EDITS = dict(re.findall(r"(?ms)^#### (.+?)$.*?^```diff\n(.*?)^```", PAGE))
X, Y = bc_utils.load_article_data("non_linear_train")


@pytest.fixture
def edited(monkeypatch):
    def load(exercise):
        lines = EDITS[exercise].splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
        source = (ROOT / "binary_classification.py").read_text(encoding="utf-8")
        assert source.count(old) == 1
        Path("edited.py").write_text(source.replace(old, new), encoding="utf-8")
        spec = importlib.util.spec_from_file_location("edited", "edited.py")
        monkeypatch.setitem(sys.modules, "edited", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module

    return load


def flat(weights):
    return np.concatenate([np.ravel(part) for layer in weights for part in layer])


@pytest.mark.parametrize("compiled", [True, False])
def test_adams_first_step_is_its_learning_rate(edited, compiled):
    bc = edited("Another optimizer")
    options = {"hidden": (), "learning_rate": 0.01, "compiled": compiled, "warn": False}
    for _ in range(2):  # the second training must not inherit Adam's averages
        start, after = (flat(bc.train(X, Y, num_epochs=n, **options).weights) for n in (0, 1))
        assert np.abs(after - start) == pytest.approx(0.01, rel=1e-3)
    J_train, _ = bc.nn_binary_classification_2D(X, Y, X, Y, 0.01, 500, "plot", compiled=compiled)
    assert J_train < 0.05  # where plain descent has hardly left 0.59


def test_another_activation_serves_training_and_prediction(edited, monkeypatch):
    bc = edited("Another activation")
    leaky = (lambda z: np.where(z > 0, z, z / 10), lambda a: np.where(a > 0, 1, 0.1))
    monkeypatch.setitem(oracle.ACTIVATIONS, "leaky", leaky)
    costs = bc.nn_binary_classification_2D(X, Y, X, Y, 0.1, 1000, "plot")
    expected = oracle.descend(bc.initial_weights((2, 10, 10, 1), 0), X, Y, 0.1, 1000, "leaky")
    np.testing.assert_allclose(flat(costs.model.weights), flat(expected), atol=2e-3)
    assert costs.model.cost(X, Y) == pytest.approx(costs[0], abs=1e-5)


def test_squared_error_is_what_is_minimised_and_reported(edited):
    bc = edited("Squared error as the cost")
    costs = bc.logistic_regression_2D(X, Y, X[:50], Y[:50], 0.1, 1, "plot")
    errors = (costs.model.predict_proba(X) - Y) ** 2
    assert costs == pytest.approx((errors.mean(), errors[:50].mean()), abs=1e-6)
    [(W, _)] = bc.initial_weights((2, 1), 0)
    p = 1 / (1 + np.exp(-X @ W))
    gradient = X.T @ (2 * (p - Y) * p * (1 - p)) / len(X)
    np.testing.assert_allclose(costs.model.weights[0][0], W - 0.1 * gradient, atol=1e-6)


def test_a_gradient_can_be_printed(edited, capfd):
    bc = edited("Print a gradient")
    bc.train(X, Y, hidden=(), num_epochs=3, compiled=False, warn=False)
    printed = re.findall(r"dJ/dW_1 \[(\S+) (\S+)\]", capfd.readouterr().err)
    [(W, _)] = bc.initial_weights((2, 1), 0)
    gradient = X.T @ (1 / (1 + np.exp(-X @ W)) - Y) / len(X)
    assert len(printed) == 3
    assert list(map(float, printed[0])) == pytest.approx(gradient.ravel(), abs=1e-6)
    with pytest.raises(bc.InputError, match="--no-compile"):
        bc.train(X, Y, hidden=(), num_epochs=3)
