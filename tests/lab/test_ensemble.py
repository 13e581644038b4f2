"""The default network: its terms, its penalty, and its average over the folds."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from helpers import RNG, draw_labels, fit, noisy_line, prepare, scores

import bc_lab
from bc_core import pacing
from bc_core.lazy import tf
from bc_core.model import cross_entropy, sigmoid
from bc_core.training import squared_weights, train
from bc_lab.model.classifier import mean_logits
from bc_lab.prepare import curves
from bc_lab.train import ensemble


@pytest.mark.parametrize(
    ("options", "plain"),
    [({}, False), ({"hidden": [4], "activation": "tanh"}, False)]
    + [
        ({name: 1}, True)
        for name in ("plain", "l2", "learning_rate", "degree", "neurons", "animate")
    ]
    + [({"scale": False}, True)],
)
def test_which_options_imply_the_plain_network(options, plain, capsys):
    fitted = fit(*noisy_line(), epochs=20, verbose=True, **options)
    assert (len(fitted.network.members) == 1) == fitted.results["settings"]["plain"] == plain
    average = f"an average of {len(fitted.network.members)} networks"
    assert ("one plain 10-10 network" if plain else average) in capsys.readouterr().out
    assert fitted.results["models"]["network"]["epochs"] <= 20


def test_it_finds_two_skewed_features_among_noise_better_than_the_plain_one():
    Z = RNG(0).normal(size=(3000, 20))
    logits = 3 * (np.abs(Z[:, 0]) > 0.7) + 2 * Z[:, 1] - 1.5
    y = draw_labels(logits, RNG(1))
    default, plain = (fit(np.exp(2 * Z), y, test_fraction=0.6, plain=p) for p in (False, True))
    best = cross_entropy(logits, y)[default.data.parts["test"].places].mean()
    assert scores(default)["cost"] < min(1.15 * best, 0.85 * scores(plain)["cost"])


def test_the_penalty_drops_a_useless_term_whole():
    X, y = noisy_line(features=6)
    options = {"learning_rate": 0.005, "l2": 15, "num_epochs": 1000}
    options["optimizer"] = ensemble.FadingAdam(1000)
    shares = []
    for penalty in (ensemble.sparse_penalty, squared_weights):
        lengths = np.linalg.norm(train(X, y, penalty=penalty, **options).weights[0][0], axis=1)
        shares.append(np.median(lengths[1:5]) / lengths[0])
    assert shares[0] < 0.02 < shares[1]


def test_the_penalty_is_the_one_in_the_method():
    first, second = np.array([[3.0, 4.0], [0.6, -0.8]]), np.array([[2.0], [-1.0]])
    with tf.Graph().as_default(), tf.Session() as session:
        penalty = session.run(ensemble.sparse_penalty([(first, None), (second, None)]))
    assert penalty == pytest.approx((5**0.85 + 1) / 0.85 + (4 + 1) / 5, rel=1e-4)


def test_adam_fades_as_a_numpy_one_does():
    X, y = noisy_line(features=3)
    A, w, mean, square = np.column_stack([X, np.ones(len(y))]), np.zeros(4), 0, 0
    for t in range(1, 21):
        gradient = A.T @ (sigmoid(A @ w) - y) / len(y)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.9 * square + 0.1 * gradient**2
        w -= 0.05 * min(1, (21 - t) / 6) * mean / np.sqrt(square * (1 - 0.9**t))
    options = {"hidden": (), "start": [(np.zeros((3, 1)), np.zeros(1))], "learning_rate": 0.05}
    for _ in range(2):  # the second call must start its count afresh
        model = train(X, y, optimizer=ensemble.FadingAdam(20), num_epochs=20, **options)
        np.testing.assert_allclose(np.append(*model.weights[0]), w, atol=1e-4)


@pytest.mark.parametrize("signal", [0, 1])
def test_each_out_of_fold_logit_is_by_the_members_that_never_saw_the_row(signal):
    X = RNG(0).normal(size=(200, 30))
    y = draw_labels(signal * X[:, :10].sum(axis=1), RNG(1))
    trained = fit(X, y, test_fraction=0).models["network"]
    fold, model = trained.validation.fold, trained.classifier
    logits = np.hstack([member.logits(model.encoder.matrix(X)) for member in model.members])
    by_fold = logits.reshape(200, -1, 5).mean(axis=1)
    np.testing.assert_allclose(trained.validation.logits, by_fold[np.arange(200), fold], atol=1e-5)
    np.testing.assert_allclose(trained.logits["train"], logits.mean(axis=1), atol=1e-5)
    if not signal:
        assert cross_entropy(trained.validation.logits, y).mean() > 0.67  # noise stays noise


def test_two_stages_are_averaged_where_that_fits_better(monkeypatch):
    tried, averaged = [], ensemble.averaged
    monkeypatch.setattr(ensemble, "averaged", lambda *a: tried.append(averaged(*a)) or tried[-1])
    counts = set()
    for seed in range(1, 7):  # ever stronger signals, whose best penalties differ
        X = RNG(seed).normal(size=(400, 6))
        tried.clear()
        fitted = fit(X, draw_labels(seed * X[:, 0] + X[:, 1] * X[:, 2], RNG(9)))
        trained = fitted.models["network"]
        assert trained.validation.costs.mean() == min(each.costs.mean() for each in tried)
        counts.add(len(trained.classifier.members))
        for models, rows in trained.validation.judges:
            own = trained.classifier.encoder.matrix(fitted.data.parts["train"].values[rows])
            np.testing.assert_allclose(
                mean_logits(models, own), trained.validation.logits[rows], atol=1e-4
            )
    assert counts == {5, 10}


def test_the_reported_epochs_are_those_of_the_chosen_penalty():
    fitted = fit(*noisy_line())
    network, y = fitted.results["models"]["network"], fitted.data.parts["train"].y
    halvings = np.log2(1.1 * np.sqrt(len(y) * y.mean() * (1 - y.mean())) / network["l2"])
    assert network["epochs"] == pytest.approx(150 * (1 + halvings))


def test_the_curves_of_a_number_in_a_small_table():
    x = np.arange(81.0) ** 2
    whole, rank, *ramps = curves.number_terms(0, x, np.arange(81) % 2, rows=81, most=99)
    knots = x[::10].tolist()
    assert (whole.x, rank.x) == ((0, 6400), tuple(knots))
    assert rank.y == pytest.approx((np.arange(0, 81, 10) + 0.5) / 81)
    assert [r.x for r in ramps] == list(zip([0, *knots[:-1]], [*knots[1:], 6400], strict=True))
    _, *ramps = curves.number_terms(0, x, np.arange(81) % 2, rows=20_000, most=99)
    assert [r.x for r in ramps] == list(pairwise(knots))


def test_calibration_finds_the_true_line():
    z = RNG(0).normal(size=50_000)
    assert ensemble.best_line(z, draw_labels(1.6 * z - 0.5, RNG(1))) == pytest.approx(
        [1.6, -0.5], abs=0.05
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_weak_signal_is_never_flattened_and_noise_stays_near_the_base_rate(seed):
    rng = RNG(0)
    X = pd.DataFrame(rng.choice(list("abc"), (300, 8))).add_prefix("c")
    logits = 0.9 * (X.c0 == "a") - 0.9 * (X.c1 == "b") + 0.7 * (X.c2 == "c") - 1
    signal, noise = (
        fit(X, draw_labels(z, rng), seed=seed) for z in (logits.values, np.full(300, -1))
    )
    for kind in signal.models:
        assert signal.models[kind].logits["test"].std() > 0.15
        z, rate = noise.models[kind].logits["test"], 1 / (1 + np.e)
        expected_cost = np.mean(np.logaddexp(0, z) - rate * z)
        assert expected_cost < 1.06 * (np.logaddexp(0, -1) + rate)


def test_a_table_of_several_chunks(monkeypatch):
    X = RNG(0).normal(size=(6000, 3))
    y = draw_labels(3 * X[:, 0] * X[:, 1], RNG(1))
    whole = fit(X, y)
    monkeypatch.setattr(ensemble, "CHUNK", 1000)
    chunked = fit(X, y)
    assert chunked.results["models"]["network"]["epochs"] <= 5 * 21
    assert scores(chunked)["cost"] < 1.03 * scores(whole)["cost"]


@pytest.mark.parametrize("count", [1, 2, 3, 8, 75])
def test_each_member_sees_every_chunk_and_every_chunk_comes_late_for_one(count):
    chunks, rows = list(range(count)), np.arange(10)
    members = ensemble.first_members((2, 1), rows % 2, rows % 5, chunks, seed=0)
    assert all(sorted(member.chunks) == chunks for member in members)
    assert {c for member in members for c in member.chunks[count // 2 :]} == set(chunks)


def test_a_clear_step_gets_a_term_of_its_own_and_noise_gets_none():
    x = RNG(0).integers(1000, size=20_000)
    y = draw_labels(2.0 * (x > 333) - 1, RNG(1))
    [step] = curves.clear_steps(np.bincount(x), np.bincount(x, y))
    assert abs(step - 334) <= 2
    assert not list(curves.clear_steps(np.bincount(x), np.bincount(x, RNG(2).permutation(y))))


@pytest.mark.parametrize(("columns", "each"), [(5, 11), (250, 8), (600, 3), (2500, 1)])
def test_a_wider_table_gets_fewer_terms_for_each_number(columns, each):
    data = prepare(*noisy_line(40, columns), test_fraction=0)
    values, y = data.parts["train"].values, data.parts["train"].y
    assert len(curves.rich_encoder(data.features, values, y).terms) == columns * each


def test_outliers_do_not_erase_a_number_that_has_only_one_term(monkeypatch):
    monkeypatch.setattr(curves, "USUAL_TERMS", 1)
    X, y = noisy_line()
    clean = scores(fit(X, y))["cost"]
    X[[7, 90], 0] = 999_999_999
    assert scores(fit(X, y))["cost"] < 1.2 * clean


def test_the_same_seed_gives_the_same_model():
    first, again, other = (bc_lab.fit(*noisy_line(), seed=s).network.to_json() for s in (0, 0, 1))
    assert first == again != other


def test_members_of_very_unequal_size(monkeypatch):
    monkeypatch.setattr(pacing, "work", lambda samples, parameters: samples * 300_000)
    X, y = noisy_line()
    frame = pd.DataFrame(X).assign(site=np.minimum(np.arange(400) // 20, 9), y=y)
    assert scores(fit(frame, group="site", test_fraction=0.1))["auc"] > 0.7
