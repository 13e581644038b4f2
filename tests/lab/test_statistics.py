"""Scores, intervals and odds ratios against closed forms, SciPy and simulation."""

import math
from dataclasses import replace

import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import EXAMPLE, RNG, draw_labels, given_model, noisy_line, prepare
from scipy import optimize, stats

from bc_core.model import cross_entropy, sigmoid
from bc_lab.evaluate import assess, intervals, scores
from bc_lab.evaluate.effects import direction, effects
from bc_lab.evaluate.importance import importance, judges_of
from bc_lab.evaluate.odds import odds_ratios
from bc_lab.evaluate.results import Level, Obstacle
from bc_lab.evaluate.scores import Predicted
from benchmarks import simulations


def predicted(z, y, groups=None, threshold=0.5):
    groups = np.arange(len(y)) if groups is None else groups
    return Predicted(np.asarray(z, float), np.asarray(y), groups[:, None], threshold)


def odds_of(frame, **options):
    return odds_ratios(prepare(frame, test_fraction=0, **options), 1)


@pytest.mark.parametrize("degrees", [1, 3, 19, 400, 100_000])
def test_students_t(degrees):
    for t in (0, 0.4, 2, 3.55, 9):
        assert intervals.two_sided_p(t, degrees) == pytest.approx(
            2 * stats.t.sf(t, degrees), rel=1e-4
        )
    assert intervals.student(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-5)


def test_a_margin_is_the_t_interval_of_the_groups_means_in_the_least_sure_way():
    values, groups = RNG(0).normal(size=60) + np.arange(60) // 10, np.arange(60) // 10
    expected = stats.t.ppf(0.975, 5) * stats.sem(values.reshape(6, 10).mean(axis=1))
    assert intervals.margin(values, np.c_[np.arange(60), groups]) == pytest.approx(expected)
    assert intervals.margin(values, groups[:, None] // 2) == math.inf


def test_every_rate_follows_the_threshold():
    rows = predicted(np.log([9, 4, 1.5, 0.5, 0.4, 0.3, 0.2, 0.1]), [1, 1, 0, 1, 1, 0, 0, 0])
    low = replace(rows, threshold=0.27)
    assert [scores.held_out_scores(each, 0.5).accuracy for each in (rows, low)] == [5 / 8, 7 / 8]
    found = scores.cut(low, 0.27)
    assert (found.sensitivity, found.specificity, found.precision) == (1, 3 / 4, 4 / 5)
    for name, hits, of in (("sensitivity", 4, 4), ("specificity", 3, 4), ("precision", 4, 5)):
        wilson = stats.binomtest(hits, of).proportion_ci(method="wilson")
        assert found.intervals[name] == pytest.approx(tuple(wilson), abs=1e-6)
    assert scores.held_out_scores(low, 0.5).intervals.accuracy == intervals.wilson_interval(
        7 / 8, 8
    )


def test_the_aucs_interval_is_delongs_with_the_rarer_class_degrees():
    y = (np.arange(400) < 5).astype(int)
    z = RNG(0).normal(size=400) + y
    wins = z[:5, None] > z[5:]
    auc = wins.mean()
    error = math.sqrt(wins.mean(axis=1).var() / 5 + wins.mean(axis=0).var() / 395)
    reach = stats.t.ppf(0.975, 4) * error / (auc * (1 - auc))
    expected = sigmoid(math.log(auc / (1 - auc)) + np.array([-reach, reach]))
    assert intervals.auc_interval(z, y, np.arange(400)[:, None]) == pytest.approx(
        expected, abs=1e-3
    )


def test_brier_and_calibration():
    z = RNG(0).normal(0, 2, 3000)
    y = draw_labels(0.6 * z + 0.5, RNG(1))
    found = scores.held_out_scores(predicted(z, y), 0.3)
    assert found.brier == pytest.approx(np.mean((1 / (1 + np.exp(-z)) - y) ** 2))
    assert found.calibration_slope == pytest.approx(oracle.newton(z[:, None], y)[1], abs=1e-5)
    shift = optimize.brentq(lambda a: sigmoid(z + a).mean() - y.mean(), -5, 5)
    assert found.calibration_intercept == pytest.approx(shift, abs=1e-6)
    assert found.base_rate_cost == pytest.approx(-np.log(np.where(y, 0.3, 0.7)).mean())


@pytest.mark.parametrize(
    ("groups", "size", "offset", "spread"),
    [(150, 1, 0, 1.5), (1000, 1, -4, 1.5), (60, 6, 0, 1.5), (250, 1, 0, 12)],
    ids=["small", "rare", "grouped", "nearly perfect"],
)
def test_intervals_cover_the_truth_about_95_times_in_100(groups, size, offset, spread):
    rng = RNG(0)

    def draw(count):
        z = rng.normal(offset, spread, count)
        rows = z, draw_labels(z, rng), np.arange(count)
        return scores.held_out_scores(predicted(*(np.repeat(each, size) for each in rows)), 0.5)

    truth, found = draw(200_000 // size), [draw(groups).intervals for _ in range(500)]
    for measure in found[0].__struct_fields__:
        low, high = np.transpose([ends for each in found if (ends := getattr(each, measure))])
        covered = np.mean((low <= getattr(truth, measure)) & (getattr(truth, measure) <= high))
        least = 0.88 if measure.startswith("calibration") else 0.92
        assert least < covered < 0.995, measure


def test_gains_count_the_top_rows_and_share_out_ties():
    y = np.r_[[1, 0] * 10, np.arange(80) < 10].astype(int)
    _, tenth, _, _, half = scores.gains(predicted(np.r_[np.arange(20, 0, -1), np.zeros(80)], y))
    assert (tenth.found, tenth.precision) == pytest.approx((5 / 20, 5 / 10))
    assert tenth.threshold == sigmoid(np.array(11.0))
    assert tenth.interval == pytest.approx(intervals.wilson_interval(5 / 20, 20))
    assert half.found == pytest.approx((10 + 10 * 30 / 80) / 20)


def test_the_balanced_cut_is_from_the_folds_and_each_round_brings_its_own():
    X, y = noisy_line()
    trained = given_model(prepare(X, y, test_fraction=0.25), [2, -1], folds_shift=3)
    folds, rows = trained.validation.logits, trained.data.train
    flagged = sigmoid(folds) > assess.with_threshold(trained, "balanced").classifier.threshold
    assert flagged[rows.y == 1].mean() == pytest.approx(1 - flagged[rows.y == 0].mean(), abs=0.01)
    rounds = [assess.with_threshold(trained, cut) for cut in (0, 1)]
    assert assess.Tested(trained, rounds).judged().flagged.tolist() == [True] * 100 + [False] * 100


def test_importance_weighs_a_rare_class_as_it_occurs():
    X = RNG(0).normal(size=(80_000, 2))
    y = draw_labels(z := 2 * X[:, 0] - 5, RNG(1))
    rises = importance(judges_of(given_model(prepare(X, y, test_fraction=0.5), [2, 0], -5)))
    expected = cross_entropy(z[::-1], y).mean() - cross_entropy(z, y).mean()
    assert rises[0].interval[0] < expected < rises[0].interval[1] < 1.3 * expected
    assert [rise.is_clear for rise in rises] == [True, False]


def test_a_model_that_uses_noise_seldom_says_that_it_matters():
    def run(seed):
        X, y = noisy_line(400, 12, seed)
        trained = given_model(prepare(X, y, test_fraction=0.5), [2, *[0.3] * 10, -1], -0.6)
        return {rise.feature for rise in importance(judges_of(trained)) if rise.is_clear}

    found = list(map(run, range(40)))
    assert all("column_1" in each for each in found)
    assert sum(bool(each - {"column_1", "column_12"}) for each in found) <= 4


def test_the_bars_of_an_effect_allow_for_groups():
    rng, missed = RNG(0), []
    for _ in range(6):
        X, y = rng.normal(size=(60, 6)).repeat(20, axis=0), rng.integers(2, size=60).repeat(20)
        data = prepare(X, y, test_fraction=0)
        for effect in effects(data, {"a": given_model(data, [0] * 6)}, list(data.sample.columns)):
            missed += list((effect.observed[1] > 0.5) | (effect.observed[2] < 0.5))
    assert len(missed) == 360 and np.mean(missed) < 0.08


@pytest.mark.parametrize(
    ("p", "shape"),
    [
        ([1, 2, 4, 3.9], "rises"),
        ([4, 2, 1, 1.2], "falls"),
        ([1, 4, 3, 2], "peaks"),
        ([3, 1, 2, 4], "dips"),
    ],
)
def test_directions(p, shape):
    data = prepare(np.arange(40)[:, None] % 4 * 2.5, np.arange(40) // 20)
    [effect] = effects(data, {"a": given_model(data, [1])}, ["column_1"])
    found = direction(effect._replace(predicted={"a": np.array(p)}), "a")
    assert (found.shape, float(found.highest)) == (shape, 2.5 * np.argmax(p))


def test_odds_ratios_use_the_complete_rows_and_report_all_that_a_paper_needs():
    rng = RNG(0)
    age = rng.normal(50, 10, 1500)
    coffee, y = age / 20 + rng.normal(0, 0.3, 1500), draw_labels((age - 50) / 7, rng)
    frame = pd.DataFrame({"age": np.where(rng.random(1500) < 0.3, np.nan, age), "coffee": coffee})
    frame["town"] = rng.choice(["Ely", "Rye", ""], 1500, p=[0.5, 0.45, 0.05])
    frame["ticked"], frame["rare"] = (
        rng.choice(["x", ""], 1500),
        np.where(age > 55, coffee**2, np.nan),
    )
    ratios, fit, _ = odds_of(frame.assign(y=y))
    rows = (frame.age.notna() & (frame.town != "")).to_numpy()
    X = np.c_[age, coffee, frame.town == "Rye", frame.ticked == ""][rows]
    w = oracle.newton(X, y[rows])
    A = np.c_[np.ones(len(X)), X]
    errors = np.sqrt(np.diag(np.linalg.inv(A.T * (sigmoid(A @ w) * sigmoid(-A @ w)) @ A)))
    found = [(each.coefficient, each.standard_error) for each in (fit.intercept, *ratios.values())]
    np.testing.assert_allclose(found, np.c_[w, errors], rtol=1e-4)
    assert (fit.rows, fit.incomplete, fit.left_out) == (rows.sum(), (~rows).sum(), ["rare"])
    alone = oracle.newton(X[:, 1:2], y[rows])[1]
    assert ratios["coffee"].unadjusted.estimate == pytest.approx(math.exp(alone), rel=1e-4)
    assert ratios["coffee"].p > 0.05 > ratios["coffee"].unadjusted.p
    assert fit.categories["town"][1] == Level("Rye", X[:, 2].sum(), X[:, 2] @ y[rows])


def test_many_rows_give_the_same_optimum():
    X, y = noisy_line(60_000)
    found = [ratio.coefficient for ratio in odds_ratios(prepare(X, y), 1).ratios.values()]
    assert found == pytest.approx(oracle.newton(X, y)[1:], rel=1e-5)


def test_a_grouped_p_value_is_from_students_t():
    rng, site = RNG(0), np.arange(600) // 30
    x = rng.normal(size=600)
    frame = pd.DataFrame(
        {"site": site, "x": x, "y": draw_labels(x / 3 + rng.normal(size=20)[site], rng)}
    )
    found = odds_of(frame, group="site").ratios["x"]
    t = found.coefficient / found.standard_error
    assert found.p == pytest.approx(2 * stats.t.sf(t, 19), rel=1e-4)
    assert math.log(found.high) / found.standard_error == pytest.approx(t + 2.093, abs=1e-3)


@pytest.mark.parametrize(("sites", "exposed"), [(40, 1), (20, 3), (20, 10)])
def test_few_exposed_sites_give_no_false_certainty(sites, exposed):
    rng, site, found = RNG(0), np.arange(30 * sites) // 30, []
    for _ in range(100):
        y = draw_labels(rng.normal(size=sites)[site], rng)
        frame = pd.DataFrame({"site": site, "exposed": 1 * (site < exposed), "y": y})
        found.append(odds_of(frame, group="site").ratios["exposed"].p)
    assert sum(p is not None and p < 0.05 for p in found) <= 10
    assert all(p is None for p in found) if exposed == 1 else exposed == 3 or all(found)


def test_a_term_that_few_groups_carry_counts_only_those():
    rng, site = RNG(0), np.arange(1200) // 30
    frame = pd.DataFrame({"site": site, "exposed": 1 * (site < 6), "y": rng.integers(2, size=1200)})
    found = odds_of(frame, group="site").ratios["exposed"]
    shares = np.repeat([1 / 6**2, 1 / 34**2], [6, 34])
    degrees = round(shares.sum() ** 2 / (shares @ shares)) - 1
    expected = 2 * stats.t.sf(abs(found.coefficient) / found.standard_error, degrees)
    assert degrees == 7 and found.p == pytest.approx(expected, rel=1e-4)


def test_a_few_equal_rows_keep_the_ordinary_intervals():
    X, y = noisy_line(189, 4)
    X[:6], y[:6] = X[6:12], y[6:12]
    data = prepare(X, y)
    assert data.sample.dependence.repeats == 6 and odds_ratios(data, 1).fit.groups is None


def test_rare_categories_are_pooled_and_cost_no_interval():
    rng = RNG(0)
    x, job = (
        rng.normal(size=500),
        np.minimum(rng.geometric(0.04, 500) * (rng.random(500) < 0.6), 80),
    )
    ratios, fit, _ = odds_of(
        pd.DataFrame({"x": x, "job": [f"job {k}" for k in job], "y": draw_labels(x - 2, rng)})
    )
    assert fit.obstacle is None and ratios["x"].low > 1 and 2 < len(ratios) <= fit.rarer / 5
    assert fit.categories["job"][-1].name == "(other)"
    assert sum(level.rows for level in fit.categories["job"]) == 500


def test_too_few_groups_give_no_interval():
    X, y = noisy_line()
    odds = odds_of(pd.DataFrame({"x": X[:, 0], "farm": np.arange(400) % 12, "y": y}), group="farm")
    assert odds.fit.obstacle is Obstacle.TOO_FEW_GROUPS and odds.ratios["x"].p is None


def test_bands_appear_where_the_line_fails_and_nowhere_else():
    ratios = odds_of(EXAMPLE).ratios
    assert [term for term, ratio in ratios.items() if ratio.bands] == ["temperature", "water_ml"]
    dose, y = np.repeat([1, 2, 3], 100), np.concatenate([np.arange(100) < n for n in (20, 70, 25)])
    bands = odds_of(pd.DataFrame({"dose": dose, "y": y})).ratios["dose"].bands
    assert [(band.name, band.rows, band.events) for band in bands] == [
        ("1", 100, 20),
        ("2", 100, 70),
        ("3", 100, 25),
    ]
    assert [band.estimate for band in bands] == pytest.approx(
        [1, 70 / 30 * 4, 25 / 75 * 4], rel=1e-4
    )
    straight = (odds_ratios(prepare(*noisy_line(seed=seed)), 1).ratios for seed in range(40))
    assert sum(bool(ratio.bands) for each in straight for ratio in each.values()) <= 1


def test_a_share_is_compared_by_a_step_that_occurs():
    x = RNG(0).random(300)
    assert odds_of(pd.DataFrame({"x": x, "y": draw_labels(x, RNG(1))})).ratios["x"].per == 0.1


@pytest.mark.parametrize("kind", simulations.KINDS)
def test_intervals_hold_for_each_kind_of_table(kind):
    """The quick form of benchmarks/simulations.py, with the true model, untrained."""
    (draw, rows), rng, covered = simulations.KINDS[kind], RNG(0), []
    new = simulations.table(simulations.independent, 50_000, 1, rng)
    truth = scores.scores(predicted(new.to_numpy()[:, :5] @ simulations.WEIGHTS - 0.5, new.y), 0.5)
    for _ in range(60):
        data = prepare(simulations.table(draw, rows, 1, rng), test_fraction=0.25)
        trained = given_model(data, simulations.WEIGHTS, -0.5)
        ends = scores.held_out_scores(assess.predicted(trained, "test"), 0.5).intervals
        ratio = odds_ratios(data, 1).ratios["x1"]
        pairs = (
            (ends.auc, truth.auc),
            (ends.cost, truth.cost),
            ((ratio.low or 0, ratio.high or 9), math.exp(0.5)),
        )
        covered += [ends[0] <= true <= ends[1] for ends, true in pairs if ends]
    assert len(covered) > 150 and np.mean(covered) >= 0.9
