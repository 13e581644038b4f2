import json
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import bc_lab
from bc_lab import cli
from bc_lab.evaluate import metrics
from bc_lab.show.view import View, most_important

QUICK = {"l2": 1, "epochs": 400}
RNG = np.random.default_rng


def noisy_line(rows=400, features=2, seed=0):
    rng = RNG(seed)
    X = rng.normal(size=(rows, features))
    return X, (X[:, 0] - X[:, -1] / 2 + rng.logistic(size=rows) / 2 > 0.3).astype(int)


def coefficients(fit):
    logistic = fit.results["models"]["logistic"]
    return [logistic["intercept"], *logistic["coefficients"].values()]


def scores(fit, kind="network"):
    return fit.results["models"][kind]["test"]


def test_coefficients_are_the_exact_optimum_in_the_tables_units():
    X, y = noisy_line()
    kind = RNG(1).choice(["a", "b", "c"], len(y))
    frame = pd.DataFrame({"pay": 5e4 + 9e3 * X[:, 0], "kind": kind, "dose": X[:, 1] / 50, "y": y})
    fit = bc_lab.fit(frame, l2=0, test_fraction=0, epochs=2000)
    expected = oracle.newton(np.c_[frame.pay, kind == "b", kind == "c", frame.dose], y)
    assert coefficients(fit) == pytest.approx(expected, rel=2e-3)
    logistic = fit.results["models"]["logistic"]
    assert list(logistic["coefficients"]) == ["pay", "kind=b", "kind=c", "dose"]
    assert logistic["converged"] and logistic["test"] is None


@pytest.mark.parametrize(("scale", "l2"), [(True, 0), (False, 2)])
def test_polynomial_coefficients(scale, l2):
    X, y = noisy_line()
    a, b = (X / 2 + [1, -0.5]).T
    fit = bc_lab.fit(np.c_[a, b], y, degree=2, scale=scale, l2=l2, test_fraction=0, epochs=4000)
    expected = oracle.newton(np.c_[a, b, a * a, a * b, b * b], y, l2)
    assert coefficients(fit) == pytest.approx(expected, rel=5e-3, abs=2e-3)


@pytest.mark.parametrize("scale", [True, False])
def test_timestamps_are_learned_like_small_numbers(scale):
    X, y = noisy_line()
    near, far = (bc_lab.fit(X * 20 + [at, 0], y, scale=scale, **QUICK) for at in (0, 1.7e9))
    for kind in near.models:
        assert scores(far, kind)["cost"] == pytest.approx(scores(near, kind)["cost"], abs=0.02)


def test_many_correlated_features_do_not_diverge():
    X, y = noisy_line()
    copies = np.repeat(X, 150, axis=1) + RNG(1).normal(0, 0.01, (400, 300))
    fit, plain = bc_lab.fit(copies, y, l2=20, epochs=1000), bc_lab.fit(X, y, **QUICK)
    for kind in fit.models:
        assert scores(fit, kind)["cost"] < scores(plain, "logistic")["cost"] + 0.05


def test_cross_validation_prevents_the_overfitting_that_is_reported_without_it():
    X, y = noisy_line(features=12)
    tuned, bare = bc_lab.fit(X, y), bc_lab.fit(X, y, l2=0, epochs=2000)
    assert scores(tuned)["cost"] < 1.15 * scores(tuned, "logistic")["cost"]
    assert scores(bare)["cost"] > 2 * scores(tuned)["cost"]
    assert "overfits" in " ".join(bare.models["network"].warnings)


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"epochs": 3}, "has not converged"),
        ({"learning_rate": 1e-6}, "has not converged"),
        ({"learning_rate": 10}, "is dead"),
        ({"l2": 1e5}, "no better than the baseline"),
    ],
)
def test_a_poor_fit_says_so(options, sentence):
    fit = bc_lab.fit(bc_lab.shape("circle", 400), **QUICK | options)
    assert sentence in " ".join(fit.models["network"].warnings)


@given(st.lists(st.integers(-3, 3), min_size=4, max_size=40))
def test_auc_is_the_chance_of_ranking_a_pair_right(logits):
    z, y = np.array(logits, float), np.arange(len(logits)) % 2
    pairs = np.sign(z[y == 1, None] - z[y == 0]) / 2 + 0.5
    result = metrics.scores(z, y)
    assert result["auc"] == pytest.approx(pairs.mean())
    assert result["confusion"][1][0] == np.sum((y == 1) & (z <= 0))


def test_the_slice_shows_the_features_that_matter():
    X = RNG(0).normal(size=(400, 5))
    fit = bc_lab.fit(X, X[:, 2] * X[:, 4] > 0, **QUICK)
    view = View(fit.data, fit.network.encoder, most_important(fit.data, list(fit.models.values())))
    assert view.axes == [2, 4]
    assert f"column_1 = {np.median(fit.data.parts['train'].values[:, 0]):.4g}" in view.caption


@pytest.mark.parametrize("features", [1, 2])
def test_regions_and_points_agree_in_colour(features):
    X = RNG(0).uniform(0.01, 0.25, (400, features))
    bc_lab.fit(X, np.where(X[:, 0] > 0.13, 100, 99), output="out", test_fraction=0, **QUICK)
    image = np.asarray(Image.open("out/decision_boundary.png").convert("RGB")).astype(int)
    panel = image[150:, : image.shape[1] * 4 // 10]
    middles = [
        np.median(np.argwhere(mask)[:, 1])
        for mask in (
            (panel == (255, 0, 0)).all(axis=2),  # points of class 99
            panel[..., 0] > panel[..., 2] + 100,  # and its region
            (panel == (0, 0, 255)).all(axis=2),
            panel[..., 2] > panel[..., 0] + 100,
        )
    ]
    assert max(middles[:2]) + 100 < min(middles[2:])


def test_the_command_writes_repeatable_files_and_shows_names_as_typed(capsys):
    X, y = noisy_line(features=3)
    names = ["cost $ per $ unit", "[red]x[/]", "a\x1b[2Jb"]
    frame = pd.DataFrame(X, columns=names).assign(y=np.where(y, "_yes", "$n$"))
    frame.to_csv("odd.csv", index=False)
    options = ["fit", "odd.csv", "--l2", "1", "--epochs", "400", "--format", "svg", "--axes", "1,2"]
    cli.main(options)
    cli.main([*options, "--output", "again"])
    files = {path.name: path.read_bytes() for path in Path("output/odd").iterdir()}
    assert files == {path.name: path.read_bytes() for path in Path("again").iterdir()}

    out, err = capsys.readouterr()
    assert "[red]x[/]" in out and "baseline" in out and "\x1b" not in out and not err
    svg = files["decision_boundary.svg"].decode()
    assert ET.fromstring(svg) is not None
    assert all(text in svg for text in (*names[:2], "_yes (test)", "$n$ (train)"))
    assert "Oblique" not in svg  # the font of formulas
    results = json.loads(files["results.json"])
    assert results["rows"] == {"train": 300, "test": 100, "dropped": 0}
    assert (results["label"], results["features"], results["ignored"]) == ("y", names, {})


def test_a_separate_test_table():
    (X, y), (T, t) = noisy_line(300), noisy_line(50, seed=1)
    fit = bc_lab.fit(X, y, test=(T, t), **QUICK)
    assert fit.results["rows"] == {"train": 300, "test": 50, "dropped": 0}
    p = fit.network.predict_proba(T)
    assert scores(fit)["cost"] == pytest.approx(-np.log(np.where(t, p, 1 - p)).mean())


@pytest.mark.parametrize(
    "classes", [(0, 1), (False, True), (-1.5, 2.5), ("no", "yes"), ("01", "02")]
)
def test_a_truth_table_is_learned_and_predicted_in_its_own_values(classes):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [classes[k] for k in (0, 1, 1, 0)]
    predicted = bc_lab.fit(X, y, test_fraction=0).network.predict(X).tolist()
    assert list(map(repr, predicted)) == list(map(repr, y))
