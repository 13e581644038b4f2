"""The data in each figure's artists, against what the saved models predict for the table's rows."""

import csv
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, RNG, draw_labels, fit

from bc_core.model import sigmoid
from bc_lab.show.style import distinct


@pytest.fixture(scope="module")
def case():
    """Lopsided in every way, so that nothing survives being swapped."""
    rng = RNG(0)
    frame = pd.DataFrame({"a": rng.normal(size=240), "b": rng.normal(size=240)})
    frame["y"] = np.where(draw_labels(3 * frame.a - frame.b - 2, rng), "sick", "healthy")
    fitted = fit(frame, test_fraction=0.4, **QUICK)
    test = frame.loc[fitted.data.parts["test"].places]
    p = {kind: model.classifier.predict_proba(test) for kind, model in fitted.models.items()}
    axes = {ax.get_title(): ax for ax in fitted.figure("diagnostics").axes}
    return SimpleNamespace(
        frame=frame, fit=fitted, test=test, y=(test.y == "sick").values, p=p, axes=axes
    )


def line(ax, label):
    [found] = [
        each for each in ax.lines if each.get_label().startswith(label) and len(each.get_xdata())
    ]
    return found.get_xydata()


def points(ax, label):
    [found] = [each for each in ax.collections if each.get_label() == label]
    return found.get_offsets().data


@pytest.mark.parametrize("kind", ["logistic", "network"])
def test_roc_and_precision_recall(case, kind):
    flagged = case.p[kind] >= np.sort(case.p[kind])[::-1, None]
    recall, false_rate = flagged[:, case.y].mean(axis=1), flagged[:, ~case.y].mean(axis=1)
    np.testing.assert_allclose(
        line(case.axes["ROC, test rows"], kind)[1:], np.c_[false_rate, recall]
    )
    precision = flagged[:, case.y].sum(axis=1) / flagged.sum(axis=1)
    np.testing.assert_allclose(
        line(case.axes["Precision, test rows"], kind), np.c_[recall, precision]
    )


def test_calibration_of_a_model_that_is_too_timid():
    X = RNG(0).normal(size=(20_000, 1))
    fitted = fit(X, draw_labels(3 * X[:, 0], RNG(1)), l2=5000, epochs=300)
    [ax] = [
        ax for ax in fitted.figure("diagnostics").axes if ax.get_title() == "Calibration, test rows"
    ]
    predicted, observed = line(ax, "logistic").T
    slope = fitted.results["models"]["logistic"]["coefficients"]["column_1"]
    np.testing.assert_allclose(
        observed, sigmoid(np.log(predicted / (1 - predicted)) * 3 / slope), atol=0.1
    )


def test_confusion_has_true_classes_down_and_predicted_across(case):
    ax, flagged = case.axes["Network: cut at 0.5"], case.p["network"] > 0.5
    expected = {(x, y): str(np.sum((flagged == x) & (case.y == y))) for x in (0, 1) for y in (0, 1)}
    assert expected[0, 1] != expected[1, 0]
    assert {text.get_position(): text.get_text() for text in ax.texts} == expected
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("predicted", "true")
    assert [label.get_text() for label in ax.get_yticklabels()] == ["healthy", "sick"]


def test_each_learning_curve_ends_at_its_own_rows_cost(case):
    for part, rows in (("test", case.test), ("train", case.frame.drop(case.test.index))):
        p = case.fit.network.predict_proba(rows)
        cost = -np.log(np.where(rows.y == "sick", p, 1 - p)).mean()
        assert line(case.axes["Network: learning"], part)[-1, 1] == pytest.approx(cost)


def test_each_class_fills_its_own_histogram(case):
    for patch, rows in zip(case.axes["Network: by class"].patches, (~case.y, case.y), strict=True):
        counts, _ = np.histogram(case.p["network"][rows], 20, (0, 1))
        np.testing.assert_allclose(patch.get_data().values, counts / rows.sum())


def test_only_mistakes_are_ringed_and_only_while_they_are_few(case):
    ax = case.fit.figure("decision_boundary").axes[1]
    wrong = case.frame[case.fit.network.predict(case.frame) != case.frame.y]
    assert sorted(points(ax, "mistake").tolist()) == sorted(wrong[["a", "b"]].values.tolist())
    noise = fit(RNG(0).random((400, 2)), RNG(1).random(400) < 0.5, **QUICK)
    assert "mistake" not in [
        each.get_label() for each in noise.figure("decision_boundary").axes[0].collections
    ]


def test_class_names_in_the_report_and_the_test_rows_file(case, capsys):
    fitted = fit(case.frame, test_fraction=0.4, output="out", verbose=True, **QUICK)
    sick = (case.frame.y == "sick").sum()
    sentence = f"Class 1 is sick ({sick} rows), class 0 is healthy ({240 - sick} rows)."
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert sentence in capsys.readouterr().out
    assert f"class 1: sick ({sick}); class 0: healthy ({240 - sick})" in page
    assert "share of class sick that is found" in page and "odds of y = sick" in page
    assert (fitted.results["positive"], fitted.results["negative"]) == ("sick", "healthy")
    figure = fitted.figure("decision_boundary")
    assert figure.axes[-1].get_title() == "probability of y = sick"
    [legend] = figure.subfigs[-1].legends
    entries = dict(
        zip((text.get_text() for text in legend.texts), legend.legend_handles, strict=True)
    )
    assert tuple(entries["sick (train)"].get_facecolor()[0]) == (0, 0, 1, 1)

    rows = pd.DataFrame(csv.DictReader(Path("out/test_predictions.csv").read_text().splitlines()))
    assert (rows.line.astype(int).tolist(), rows.label.tolist()) == (
        list(case.test.index),
        list(case.test.y),
    )
    for kind, p in case.p.items():
        np.testing.assert_allclose(rows[kind].astype(float), p)


def test_effects_rank_the_features_and_show_curves_beside_observed_shares(case):
    ranking, first, _ = case.fit.figure("effects").axes
    assert [label.get_text() for label in ranking.get_yticklabels()] == ["a", "b"]
    rises = case.fit.results["models"]["network"]["importance"]
    assert [bar.get_width() for bar in ranking.containers[1]] == [rises["a"], rises["b"]]
    for x, p in line(first, "network"):
        assert p == pytest.approx(
            case.fit.network.predict_proba(case.frame.assign(a=x)).mean(), abs=1e-6
        )
    eighths = case.frame.assign(y=case.frame.y == "sick").groupby(
        pd.qcut(case.frame.a, 8), observed=True
    )
    np.testing.assert_allclose(line(first, "observed"), eighths.agg({"a": "median", "y": "mean"}))


def test_the_plane_shows_the_features_that_matter():
    X = RNG(0).normal(size=(400, 5))
    ax = fit(X, X[:, 2] * X[:, 4] > 0, **QUICK).figure("decision_boundary").axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("column_3", "column_5")


def test_the_shading_follows_the_rows_that_are_there_and_fades_where_none_are():
    rng = RNG(0)
    plan = rng.choice(["long", "short"], 4000)
    months = rng.uniform(0, np.where(plan == "long", 30, 60))
    price = (plan == "short") * 2 + rng.normal(size=4000) / 2  # what really matters
    y = draw_labels(2 * price - months / 20 - 2, rng)
    frame = pd.DataFrame({"months": months, "plan": plan, "price": price, "y": y})
    fitted = fit(frame, axes="months,plan", **QUICK)
    x, levels, shading = fitted.plane.panel(fitted.models["network"]).shading
    for level, name in enumerate(["long", "short"]):
        for month in (5, 25):
            near = (plan == name) & (np.abs(months - month) < 4)
            place = np.abs(levels - level).argmin(), np.abs(x - month).argmin()
            assert shading[place] == pytest.approx(y[near].mean(), abs=0.06)
    veil = fitted.figure("decision_boundary").axes[1].images[0].get_array()[..., 3]
    late = np.abs(x - 50).argmin()
    assert (veil[20, late], veil[-20, late]) == (1, 0)


def test_shortened_names_stay_distinct():
    names = [f"Payment by {way} every month (automatic)" for way in ("card", "cash", "cheque")]
    short = distinct([*names, "x" * 50 + "1" + "x" * 50, "x" * 101, "Other"], 16)
    assert len(set(short)) == 6 and max(map(len, short)) <= 20
    assert all(way in name for way, name in zip(("card", "cash", "cheque"), short, strict=False))


def test_local_averages_are_called_so_and_have_no_boundary(case):
    X = RNG(0).normal(size=(400, 3))
    averaged = fit(X, X[:, 0] > 0, **QUICK).figure("decision_boundary")
    for figure, lines in ((averaged, 0), (case.fit.figure("decision_boundary"), 1)):
        contours = [each for each in figure.axes[0].collections if hasattr(each, "filled")]
        assert sum(not each.filled for each in contours) == lines
        assert ("local averages" in figure.subfigs[0].get_suptitle()) == (not lines)


def test_effect_curves_use_the_range_of_the_rates():
    X = RNG(0).normal(size=(4000, 1))
    ax = fit(X, draw_labels(X[:, 0] / 5 + 2, RNG(1)), **QUICK).figure("effects").axes[1]
    assert 0.7 < ax.get_ylim()[0] < line(ax, "observed")[:, 1].min()
