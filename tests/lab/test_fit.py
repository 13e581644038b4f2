import inspect
import json
import warnings
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import EXAMPLE, QUICK, RNG, ROOT, draw_labels, fit, noisy_line, prepare, scores
from PIL import Image

import bc_lab
from bc_lab import InputError, cli
from bc_lab.train import plain
from bc_lab.train.trained import Validation


def coefficients(fitted):
    logistic = fitted.results["models"]["logistic"]
    return [logistic["intercept"], *logistic["coefficients"].values()]


def test_coefficients_are_the_exact_optimum_in_the_tables_units():
    X, y = noisy_line()
    kind = RNG(1).choice(["a", "b", "c"], len(y))
    frame = pd.DataFrame({"pay": 5e4 + 9e3 * X[:, 0], "kind": kind, "dose": X[:, 1] / 50, "y": y})
    fitted = fit(frame, l2=0, test_fraction=0, epochs=2000)
    expected = oracle.newton(np.c_[frame.pay, kind == "b", kind == "c", frame.dose], y)
    assert coefficients(fitted) == pytest.approx(expected, rel=2e-3)
    logistic = fitted.results["models"]["logistic"]
    assert list(logistic["coefficients"]) == ["pay", "kind=b", "kind=c", "dose"]
    assert logistic["converged"] and logistic["test"] is None


@pytest.mark.parametrize(("scale", "l2"), [(True, 0), (False, 2)])
def test_polynomial_coefficients(scale, l2):
    X, y = noisy_line()
    a, b = (X / 2 + [1, -0.5]).T
    fitted = fit(np.c_[a, b], y, degree=2, scale=scale, l2=l2, test_fraction=0, epochs=4000)
    expected = oracle.newton(np.c_[a, b, a * a, a * b, b * b], y, l2)
    assert coefficients(fitted) == pytest.approx(expected, rel=5e-3, abs=2e-3)


@pytest.mark.parametrize("scale", [True, False])
def test_timestamps_are_learned_like_small_numbers(scale):
    X, y = noisy_line()
    near, far = (fit(X * 20 + [at, 0], y, scale=scale, **QUICK) for at in (0, 1.7e9))
    for kind in near.models:
        assert scores(far, kind)["cost"] == pytest.approx(scores(near, kind)["cost"], abs=0.02)


def test_many_correlated_features_do_not_diverge():
    X, y = noisy_line()
    copies = np.repeat(X, 150, axis=1) + RNG(1).normal(0, 0.01, (400, 300))
    fitted, few = fit(copies, y, l2=20, epochs=1000), fit(X, y, **QUICK)
    for kind in fitted.models:
        assert scores(fitted, kind)["cost"] < scores(few, "logistic")["cost"] + 0.05


def test_cross_validation_prevents_the_overfitting_that_is_reported_without_it():
    X, y = noisy_line(features=12)
    tuned, bare = fit(X, y, plain=True), fit(X, y, l2=0, epochs=2000)
    assert scores(tuned)["cost"] < 1.15 * scores(tuned, "logistic")["cost"]
    assert scores(bare)["cost"] > 2 * scores(tuned)["cost"]
    assert "overfits" in " ".join(bare.results["models"]["network"]["warnings"])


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
    fitted = fit(bc_lab.shape("circle", 400), **QUICK | options)
    assert sentence in " ".join(fitted.results["models"]["network"]["warnings"])


@pytest.mark.parametrize("features", [1, 2])
def test_regions_and_points_agree_in_colour(features):
    X = RNG(0).uniform(0.01, 0.25, (400, features))
    fit(X, np.where(X[:, 0] > 0.13, 100, 99), output="out", test_fraction=0, **QUICK)
    image = np.asarray(Image.open("out/decision_boundary.png").convert("RGB")).astype(int)
    panel = image[90:, : image.shape[1] // 3]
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
    fitted = fit(X, y, test=(T, t), **QUICK)
    assert fitted.results["rows"] == {"train": 300, "test": 50, "dropped": 0}
    p = fitted.network.predict_proba(T)
    assert scores(fitted)["cost"] == pytest.approx(-np.log(np.where(t, p, 1 - p)).mean())


@pytest.mark.parametrize(
    "classes", [(0, 1), (False, True), (-1.5, 2.5), ("no", "yes"), ("01", "02")]
)
def test_a_truth_table_is_learned_and_predicted_in_its_own_values(classes):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [classes[k] for k in (0, 1, 1, 0)]
    predicted = fit(X, y, test_fraction=0).network.predict(X).tolist()
    assert list(map(repr, predicted)) == list(map(repr, y))


def validation(l2, costs, spread=1.0):
    return Validation(l2, [None] * 3, np.arange(6) % 3, spread * np.arange(6.0), np.array(costs))


def test_the_plain_network_gets_the_strongest_l2_that_is_as_good_and_not_flat():
    best, close, worse = [0.4, 0.5, 0.6], [0.43, 0.48, 0.61], [0.45, 0.56, 0.64]
    found = [
        validation(50, worse),
        validation(20, close),
        validation(10, best),
        validation(5, close),
    ]
    assert plain.strongest_as_good(found).l2 == 20
    assert plain.strongest_as_good([validation(20, close, spread=0), *found[2:]]).l2 == 10


def test_l2_follows_the_table():
    X, y = noisy_line(features=30)
    noisy, clean = (
        fit(*data, plain=True).results["models"] for data in ((X, y), (X[:, :2], X[:, 0] > X[:, 1]))
    )
    for kind in noisy:
        assert noisy[kind]["l2"] >= 2 and clean[kind]["l2"] <= 1


def test_the_limit_on_terms():
    X, y = noisy_line(features=100)
    with pytest.raises(InputError, match="5,150 terms × 300 rows is past the limit"):
        fit(X, y, degree=2, l2=1, epochs=0)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_keeps_its_coefficient(seed):
    X = RNG(0).normal(size=(60_000, 3))
    y = draw_labels(-8 + 2 * X[:, 0], RNG(1))
    model = bc_lab.Estimator("logistic", seed=seed).fit(X, y)
    low, high = np.log(np.divide(*model.predict_proba([[0, 0, 0], [1, 0, 0]]).T[::-1]))
    assert high - low == pytest.approx(oracle.newton(X, y)[1], rel=0.07)


@pytest.mark.parametrize("function", [bc_lab.fit, bc_lab.sweep, bc_lab.predict])
def test_keywords_are_explicit(function):
    parameters = inspect.signature(function).parameters
    assert {"header", "decimal", "encoding", "sheet"} <= parameters.keys()
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())


def test_the_forms_that_python_callers_use():
    quick = {"l2": 1, "epochs": 5}
    frame = pd.read_csv(EXAMPLE).assign(tags=[[1, 2]] * 400)
    assert "tags" in fit(frame, ignore="tags", **quick).results["ignored"]
    assert fit(frame, ignore=[2, "tags"], **quick).results["features"] == ["water_ml", "soil"]
    options = {"header": True, "encoding": "utf-8", "decimal": ".", "ignore": 2, "features": None}
    fit(EXAMPLE, hidden=np.array([8, 8]), output="out", **options, **quick)
    assert json.loads(Path("out/results.json").read_text())["settings"]["hidden"] == [8, 8]
    assert fit("moons", epochs=5).results["settings"]["plain"]
    with pytest.raises(TypeError, match=r"fit\(\) got an unexpected keyword argument 'num_epochs'"):
        bc_lab.fit(frame, num_epochs=5)


def test_fits_on_threads_leave_the_callers_state_alone():
    def state():
        return dict(matplotlib.rcParams), warnings.showwarning, warnings._showwarnmsg_impl

    before = state()
    list(
        ThreadPoolExecutor(2).map(lambda out: bc_lab.fit(*noisy_line(), output=out, **QUICK), "ab")
    )
    assert state() == before
    assert Path("a/report.html").read_bytes() == Path("b/report.html").read_bytes()


def test_a_wide_frame_with_separate_labels_raises_no_warning_of_pandas(recwarn):
    X, y = noisy_line(40, 150)
    frame = pd.concat([pd.Series(x, name=f"x{j}") for j, x in enumerate(X.T)], axis=1)
    assert len(prepare(frame, y).features) == 150
    assert not recwarn.list


@pytest.mark.parametrize("name", ["fit", "sweep", "predict", "check", "study", "Estimator"])
def test_help_explains_every_keyword(name):
    function = getattr(bc_lab, name)
    assert all(
        f"    {each}: " in function.__doc__ for each in inspect.signature(function).parameters
    )


def test_every_flag_is_a_keyword_and_is_documented():
    manual = (ROOT / "docs/lab.md").read_text(encoding="utf-8")
    for name, command in cli.parser()._actions[-1].choices.items():
        keywords = {*inspect.signature(getattr(bc_lab, name)).parameters}
        for action in command._actions[1:]:
            assert action.dest in keywords | {"samples", "noise", "seed", "output"}
            assert all(flag in manual for flag in action.option_strings)
