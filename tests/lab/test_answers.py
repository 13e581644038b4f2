"""Which model, how sure, odds ratios, what matters, where to cut, and what to beware of."""

import math

import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import QUICK, RNG, draw_labels, fit, noisy_line, prepare, scores
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

import bc_lab
from bc_core.model import sigmoid
from bc_lab.evaluate import findings, suspects
from bc_lab.evaluate import scores as scoring
from bc_lab.evaluate.odds import odds_ratios
from bc_lab.evaluate.results import Obstacle, SeenTestRows
from bc_lab.evaluate.scores import Predicted
from bc_lab.show.findings import on_suspects


def auc_by_pairs(z, y):
    return np.mean(np.sign(z[y == 1, None] - z[y == 0]) / 2 + 0.5)


@given(st.lists(st.integers(-3, 3), min_size=4, max_size=40))
def test_auc_is_the_chance_of_ranking_a_pair_right(logits):
    z, y = np.array(logits, float), np.arange(len(logits)) % 2
    result = scoring.scores(Predicted(z, y, np.arange(len(y))[:, None]), 0.5)
    assert result.auc == pytest.approx(auc_by_pairs(z, y))
    assert result.confusion[1][0] == np.sum((y == 1) & (z <= 0))


def test_the_odds_ratio_of_a_two_by_two_table_is_woolfs():
    counts = [60, 25, 30, 45]
    frame = pd.DataFrame(
        {
            "smokes": np.repeat(["no", "no", "yes", "yes"], counts),
            "y": np.repeat([0, 1, 0, 1], counts),
        }
    )
    found = asdict(odds_ratios(prepare(frame), 1).ratios["smokes=yes"])
    log_ratio, error = math.log(60 * 45 / (25 * 30)), math.sqrt(sum(1 / n for n in counts))
    expected = np.exp(log_ratio + np.array([0, -1.96, 1.96]) * error)
    assert [found["estimate"], found["low"], found["high"]] == pytest.approx(expected, rel=1e-4)
    assert found["p"] == pytest.approx(math.erfc(log_ratio / error / 2**0.5), rel=1e-3)


@pytest.mark.parametrize("grouped", [False, True])
def test_odds_ratios_match_newtons_method_on_all_rows(grouped):
    rng = RNG(0)
    farm = np.arange(600) // 6
    X = (
        rng.normal(size=(600, 3)) @ [[1, 0.9, 0], [0, 0.4, 0], [0, 0, 1]]
        + rng.normal(size=(100, 1))[farm]
    )
    y = draw_labels(X[:, 0] - 1 + rng.normal(size=100)[farm], rng)
    X = X * [1, 5000, 0.1] + [0, 1e6, 0]
    frame = pd.DataFrame(X).add_prefix("x").assign(farm=farm, y=y)
    ratios = odds_ratios(prepare(frame, **{"group" if grouped else "ignore": "farm"}), 1).ratios
    A = np.c_[np.ones(600), X - X.mean(axis=0)]
    w = oracle.newton(A[:, 1:], y)
    p = sigmoid(A @ w)
    covariance = np.linalg.inv(A.T * (p * (1 - p)) @ A)
    if grouped:
        sums = pd.DataFrame(A * (y - p)[:, None]).groupby(farm).sum().values
        covariance = covariance @ sums.T @ sums @ covariance * 100 / 99
    reach = (1.9842 if grouped else 1.96) * np.sqrt(np.diag(covariance))
    found = np.log([[ratio.estimate, ratio.high] for ratio in ratios.values()])
    np.testing.assert_allclose(found, np.c_[w, w + reach][1:], rtol=3e-4)


def test_terms_without_an_estimate_are_named_and_the_others_keep_theirs():
    rng = RNG(0)
    x, day = rng.normal(size=300), rng.choice(["mon", "sat", "sun"], 300)
    chip = rng.random(300) < 0.1
    y = draw_labels(x, rng) | chip
    frame = pd.DataFrame({"x": x, "day": day, "weekend": 1 * (day != "mon"), "chip": chip, "y": y})
    results = fit(frame, l2=0, test_fraction=0, epochs=500).results
    ratios, logistic = results["odds_ratios"], results["models"]["logistic"]
    assert {term: r["note"] for term, r in ratios.items() if r["estimate"] is None} == {
        "weekend": "repeats other terms",
        "chip=True": "no finite estimate",
    }
    rest = oracle.newton(np.c_[x, day == "sat", day == "sun"][~chip], y[~chip])
    assert math.log(ratios["x"]["estimate"]) == pytest.approx(rest[1], rel=1e-3)
    assert not logistic["converged"] and "no finite estimate: chip=True" in logistic["warnings"][0]


def test_complete_separation_has_no_finite_estimate():
    dose = np.arange(40) / 2 + 0.25
    assert (
        odds_ratios(prepare(dose[:, None], dose > 10), 1).ratios["column_1"].note
        == "no finite estimate"
    )


def test_too_few_rows_for_the_terms_give_no_interval():
    odds = odds_ratios(prepare(*noisy_line(120, 15)), 1)
    assert all(r.estimate and r.low is r.p is None for r in odds.ratios.values())
    assert (
        odds.fit.obstacle is Obstacle.TOO_FEW_ROWS
        and not odds_ratios(prepare(*noisy_line(30, 20)), 1).ratios
    )


def test_a_number_that_others_determine_is_named():
    X, y = noisy_line(features=3)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 0] + X[:, 1] / 10, "c": X[:, 2], "y": y})
    share = frame.a.corr(frame.b) ** 2
    assert odds_ratios(prepare(frame), 1).overlaps == pytest.approx(
        {"a": share, "b": share}, abs=1e-3
    )


def test_the_network_is_recommended_only_when_clearly_better():
    def choice(rows, logistic, network):
        z = RNG(0).normal(0, 2, rows)
        y, groups = draw_labels(z, RNG(1)), np.arange(rows)[:, None]
        both = (Predicted(confidence * z, y, groups) for confidence in (logistic, network))
        return findings.recommend(*both)

    assert (choice(400, 0.25, 1), choice(400, 1, 0.25)) == ("network", "logistic")
    assert choice(100_000, 0.9, 1) == "logistic"  # surely better, but by under 1%
    assert choice(15, 0.5, 1) == "logistic"  # better by more, but not surely


def test_the_test_rows_have_no_say_in_the_choice_or_the_threshold():
    X = RNG(0).normal(size=(400, 2))
    y = X[:, 0] * X[:, 1] > 0.2
    tests = (X + 0.01, y), (X / 2, ~y)
    found = [fit(X, y, test=t, threshold="balanced", **QUICK).results for t in tests]
    assert [results["recommended"] for results in found] == ["network", "network"]
    assert found[0]["models"]["network"]["threshold"] == found[1]["models"]["network"]["threshold"]
    assert found[1]["verdict"][0].startswith("Rely on neither")


def test_without_test_rows_the_scores_are_out_of_fold(capsys):
    X, y = noisy_line(features=12)
    results = fit(X, y, test_fraction=0, l2=0.01, epochs=1000, verbose=True).results
    network = results["models"]["network"]
    assert network["train"]["accuracy"] > 0.97 > 0.85 > network["out_of_fold"]["accuracy"]
    out = capsys.readouterr().out
    assert "400 out-of-fold rows" in out and f"{network['out_of_fold']['cost']:.3f}" in out


def test_a_rare_class_that_is_ranked_well_is_blamed_on_the_cut():
    X = RNG(0).normal(size=(3000, 2))
    fitted = fit(X, draw_labels(-4.2 + 1.3 * X[:, 0], RNG(1)), test_fraction=0.25)
    assert not any(model["warnings"] for model in fitted.results["models"].values())
    assert "With the cut at 0.5" in fitted.results["verdict"][-1]
    trained, cut = (
        fitted.models["logistic"],
        fitted.results["models"]["logistic"]["cuts"]["balanced"],
    )
    y, flagged = fitted.data.parts["train"].y, sigmoid(trained.validation.logits) > cut["threshold"]
    assert flagged[y == 1].mean() == pytest.approx(1 - flagged[y == 0].mean(), abs=0.02)
    y, flagged = fitted.data.parts["test"].y, sigmoid(trained.logits["test"]) > cut["threshold"]
    expected = [flagged[y == 1].mean(), 1 - flagged[y == 0].mean(), y[flagged].mean()]
    assert [cut["sensitivity"], cut["specificity"], cut["precision"]] == pytest.approx(expected)


def test_noise_is_called_noise():
    with pytest.warns(UserWarning, match="no better than the baseline"):
        results = bc_lab.fit(RNG(0).normal(size=(400, 4)), RNG(1).random(400) < 0.3).results
    assert results["verdict"][0].startswith("Rely on neither")


@pytest.mark.parametrize("options", [{"test_fraction": 0.5}, {"test_fraction": 0}, {"degree": 2}])
def test_importance_is_the_rise_in_cost_from_shuffling(options):
    X, y = noisy_line(3000, features=3)
    fitted = fit(X, y, **QUICK | options)
    T, t = noisy_line(50_000, features=3, seed=1)

    for kind, trained in fitted.models.items():
        costs = []
        for j in (None, 0, 1, 2):
            logits = trained.classifier.logits(np.where(np.arange(3) == j, T[::-1], T))
            costs.append(np.logaddexp(0, np.where(t, -logits, logits)).mean())
        found = fitted.results["models"][kind]["importance"]
        assert list(found) == ["column_1", "column_3", "column_2"]
        assert list(found.values()) == pytest.approx(
            np.subtract(costs, costs[0])[[1, 3, 2]], rel=0.2, abs=0.01
        )


def test_importance_is_measured_on_rows_that_were_not_memorised():
    rises = fit(*noisy_line(features=12), l2=0.01, epochs=1000).results["models"]["network"][
        "importance"
    ]
    assert min(rises.values()) < 0.05


@pytest.mark.parametrize(
    ("leak", "words"),
    [
        (lambda y, x: np.where(y, "yes", "no"), "by its values"),
        (lambda y, x: 5 * y + x, "by a cut at 3"),
        (lambda y, x: np.where(y, np.nan, x), "by being blank"),
        (lambda y, x: y * (x < 0.6) * (1 + x), "where it is not 0: every such row is 1"),
        (
            lambda y, x: np.where((y == 0) & (x < 0.3), x, np.nan),
            "where it is filled in: every such row is 0",
        ),
    ],
)
def test_a_column_that_gives_the_label_away_is_named(leak, words):
    X, y = noisy_line()
    frame = pd.DataFrame(X).add_prefix("x").assign(refunded=leak(y, RNG(1).random(400)), y=y)
    [warning] = on_suspects(suspects.find_suspects(prepare(frame)))
    assert warning.startswith("refunded") and words in warning


def test_a_warning_about_the_table_comes_first(capsys):
    X, y = noisy_line()
    frame = pd.DataFrame(X).add_prefix("x").assign(refunded=5 * y + X[:, 0] / 9, y=y)
    with pytest.warns(UserWarning, match="^refunded"):
        assert len(bc_lab.fit(frame, l2=1).results["warnings"]) == 1
    fit(frame, verbose=True, **QUICK)
    assert capsys.readouterr().out.startswith("Warning: refunded")


def test_an_honest_table_has_no_warning():
    X, y = noisy_line()
    frame = pd.DataFrame(np.exp(X)).assign(town=RNG(1).integers(150, size=400).astype(str), y=y)
    assert not suspects.find_suspects(prepare(frame, categorical="town"))


def test_a_test_table_of_copies_is_named():
    X, y = noisy_line()
    [warning] = suspects.find_suspects(prepare(X, y, test=(X[:50], y[:50])))
    assert warning == SeenTestRows(copies=50, rows=50)


def test_outlying_cells_are_named_and_the_default_network_is_not_misled():
    X, y = noisy_line()
    X[[7, 90], 0] = 999_999_999
    fitted, clean = (fit(*table, test_fraction=0.25) for table in ((X, y), noisy_line()))
    assert "999,999,999 on row 7, 999,999,999 on row 90" in fitted.results["warnings"][0]
    assert fitted.results["recommended"] == "network"
    assert scores(fitted)["accuracy"] > scores(clean)["accuracy"] - 0.04


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 2), (0, 500), (0.1, 0.3)])
def test_a_number_with_two_values_is_compared_from_one_to_the_other(low, high):
    counts = [900, 300, 4, 8]
    flag, y = np.repeat([low, low, high, high], counts), np.repeat([0, 1, 0, 1], counts)
    [found] = odds_ratios(prepare(flag[:, None], y), 1).ratios.values()
    assert found.per == pytest.approx(high - low)
    assert found.estimate**found.per == pytest.approx(900 * 8 / (300 * 4), rel=1e-3)
