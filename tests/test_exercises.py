"""Each edit that docs/reproduction.md sets is made in a copy of the script, which then runs."""

import importlib.util
import re
import sys
from functools import reduce
from pathlib import Path

import numpy as np
import oracle
import pytest

import bc_utils
from bc_core.model import glorot_uniform, initial_weights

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


def test_every_exercise_is_tested():
    assert all(f'edited("{name}")' in Path(__file__).read_text(encoding="utf-8") for name in EDITS)


def test_adams_first_step_is_its_learning_rate(edited):
    bc = edited("Another optimizer")
    after = bc.logistic_regression_2D(X, Y, X, Y, 0.01, 1, "plot").model.weights
    assert np.abs(flat(after) - flat(initial_weights((2, 1), 0))) == pytest.approx(0.01, rel=1e-3)
    J_train, _ = bc.nn_binary_classification_2D(X, Y, X, Y, 0.01, 500, "plot")
    assert J_train < 0.05  # where plain descent has hardly left 0.59


def test_another_activation_serves_training_and_prediction(edited, monkeypatch):
    bc = edited("Another activation")
    leaky = (lambda z: np.where(z > 0, z, z / 10), lambda a: np.where(a > 0, 1, 0.1))
    monkeypatch.setitem(oracle.ACTIVATIONS, "leaky", leaky)
    costs = bc.nn_binary_classification_2D(X, Y, X, Y, 0.1, 1000, "plot")
    expected = oracle.descend(initial_weights((2, 10, 10, 1), 0), X, Y, 0.1, 1000, "leaky")
    np.testing.assert_allclose(flat(costs.model.weights), flat(expected), atol=2e-3)
    p = costs.model.predict_proba(X)
    assert -np.log(np.where(Y, p, 1 - p)).mean() == pytest.approx(costs[0], abs=1e-5)
    trained = bc.train(X, Y, num_epochs=100, warn=False)  # which keeps its own ReLU
    expected = oracle.descend(initial_weights((2, 10, 10, 1), 0), X, Y, 0.1, 100)
    np.testing.assert_allclose(flat(trained.weights), flat(expected), atol=1e-4)


@pytest.mark.filterwarnings("ignore:The model predicts one class")
def test_a_third_layer_is_trained_and_predicts(edited):
    costs = edited("A third hidden layer").nn_binary_classification_2D(X, Y, X, Y, 0.1, 300, "p")
    draw = glorot_uniform(0)
    first, second, last, new = (
        (draw((m, n)), np.zeros(n)) for m, n in [(2, 10), (10, 10), (10, 1), (10, 10)]
    )
    *hidden, (W, b) = oracle.descend([first, second, new, last], X, Y, 0.1, 300)
    A = reduce(lambda A, layer: np.maximum(A @ layer[0] + layer[1], 0), hidden, X)
    np.testing.assert_allclose(
        costs.model.predict_proba(X), 1 / (1 + np.exp(-A @ W - b)), atol=1e-4
    )


def test_small_batches_take_ten_steps_an_epoch(edited):
    costs = edited("Small batches").logistic_regression_2D(X, Y, X, Y, 0.1, 20, "plot")
    expected = initial_weights((2, 1), 0)
    for rows in np.split(np.arange(300), 10) * 20:
        expected = oracle.descend(expected, X[rows], Y[rows], 0.1, 1)
    np.testing.assert_allclose(flat(costs.model.weights), flat(expected), atol=1e-5)


def test_squared_error_is_what_is_minimised_and_reported(edited):
    bc = edited("Squared error as the cost")
    costs = bc.logistic_regression_2D(X, Y, X[:50], Y[:50], 0.1, 1, "plot")
    errors = (costs.model.predict_proba(X) - Y) ** 2
    assert costs == pytest.approx((errors.mean(), errors[:50].mean()), abs=1e-6)
    assert costs.model.cost(X, Y) == pytest.approx(errors.mean(), abs=1e-6)
    [(W, _)] = initial_weights((2, 1), 0)
    p = 1 / (1 + np.exp(-X @ W))
    gradient = X.T @ (2 * (p - Y) * p * (1 - p)) / len(X)
    np.testing.assert_allclose(costs.model.weights[0][0], W - 0.1 * gradient, atol=1e-6)


def test_a_gradient_can_be_printed(edited, capfd):
    bc = edited("Print a gradient")
    bc.logistic_regression_2D(X, Y, X, Y, 0.1, 200, "plot")
    printed = re.findall(r"dJ/dW \[(\S+) (\S+)\]", capfd.readouterr().err)
    [(W, _)] = initial_weights((2, 1), 0)
    gradient = X.T @ (1 / (1 + np.exp(-X @ W)) - Y) / len(X)
    assert len(printed) == 200
    assert list(map(float, printed[0])) == pytest.approx(gradient.ravel(), abs=1e-6)
