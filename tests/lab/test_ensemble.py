"""The default network: its terms, its penalty, and its average over the folds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import RNG, draw_labels, fit, noisy_line, prepare, scores

import bc_lab
from bc_core.engine import run_batches
from bc_core.lazy import tf
from bc_core.model import cross_entropy, sigmoid
from bc_core.shuffling import Batches, Pile
from bc_core.training import Design, build_graph, squared_weights, train
from bc_lab.options import FitOptions
from bc_lab.prepare import curves
from bc_lab.train import ensemble, member
from bc_lab.train.member import SPARSITY
from bc_lab.train.settings import settle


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
    fitted = fit(*noisy_line(), test_fraction=0.25, epochs=20, verbose=True, **options)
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
    options["optimizer"] = tf.train.AdamOptimizer
    shares = []
    for penalty in (member.sparse_penalty, squared_weights):
        lengths = np.linalg.norm(train(X, y, penalty=penalty, **options).weights[0][0], axis=1)
        shares.append(np.median(lengths[1:5]) / lengths[0])
    assert shares[0] < 0.02 < shares[1]


def test_the_penalty_is_the_one_in_the_method():
    first, second = np.array([[3.0, 4.0], [0.6, -0.8]]), np.array([[2.0], [-1.0]])
    with tf.Graph().as_default(), tf.Session() as session:
        penalty = session.run(member.sparse_penalty([(first, None), (second, None)]))
    assert penalty == pytest.approx((5**SPARSITY + 1) / SPARSITY + (4 + 1) / 5, rel=1e-4)


def test_adam_fades_as_a_numpy_one_does():
    X, y = noisy_line(features=3)
    A, w, mean, square = np.column_stack([X, np.ones(len(y))]), np.zeros(4), 0, 0
    for t in range(1, 21):
        gradient = A.T @ (sigmoid(A @ w) - y) / len(y)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        w -= 0.05 * min(1, (21 - t) / 10) * mean / (1 - 0.9**t) / np.sqrt(square / (1 - 0.99**t))
    pile, start = Pile.empty(*X.shape), [(np.zeros((3, 1)), np.zeros(1))]
    pile.X[:400], pile.Y[:400, 0] = X, y
    design = Design((3, 1), "relu", 0, squared_weights, member.fading_adam, by_rows=True)
    feed, batches = (
        {"learning_rate:0": 0.05, "l2:0": 0, "stage:0": 20},
        Batches(pile, np.arange(400), 400, [0]),
    )
    for _ in range(2):  # the second stage must start its count afresh
        *_, (weights, _) = run_batches(build_graph, design, feed, start, [7, 13], batches)
        np.testing.assert_allclose(np.append(*weights[0]), w, atol=1e-4)


@pytest.mark.parametrize("signal", [0, 1])
def test_each_out_of_fold_logit_is_by_the_member_that_never_saw_the_row(signal):
    X = RNG(0).normal(size=(200, 30))
    y = draw_labels(signal * X[:, :10].sum(axis=1), RNG(1))
    trained = fit(X, y, test_fraction=0).models["network"]
    folds, model = trained.validation, trained.classifier
    by_fold, saved = (
        np.hstack([member.logits(model.encoder.matrix(X)) for member in members])
        for members in (folds.models, model.members)
    )
    np.testing.assert_allclose(folds.logits, by_fold[np.arange(200), folds.fold], atol=1e-5)
    np.testing.assert_allclose(trained.logits["train"], saved.mean(axis=1), atol=1e-5)
    unseen, seen = (
        cross_entropy(z[np.arange(200), folds.fold], y).mean() for z in (by_fold, saved)
    )
    if signal:
        assert seen < 0.9 * unseen  # each saved member has gone on to learn its own fold
    else:
        assert unseen > 0.67  # noise stays noise


def test_a_member_learns_nothing_from_the_labels_of_its_fold():
    X, y = noisy_line()
    data, fold, logits = prepare(X, y, test_fraction=0), np.arange(400) % 5, []
    settings = settle(FitOptions(X), data, asked_plain=False)
    for labels in (y, np.where(fold == 2, 1 - y, y)):
        encoder = curves.rich_encoder(data.features, data.train.values)
        pile = ensemble.piled(replace(data.train, y=labels), encoder)
        own = member.Member.for_fold(2, fold, pile, encoder, settings)
        logits.append(own.try_penalty(member.Stage(20, 0.04, True), l2=3))
    assert np.array_equal(*logits) and logits[0].std() > 1


def test_the_saved_members_get_the_folds_slope_and_shift(monkeypatch):
    monkeypatch.setattr(ensemble, "STAGES", 1)
    logits = []
    for line in ([1.0, 0.0], [2.0, -1.0]):
        monkeypatch.setattr(ensemble, "best_line", lambda *_, line=line: np.array(line))
        logits.append(fit(*noisy_line(), test_fraction=0).models["network"].logits["train"])
    np.testing.assert_allclose(logits[1], 2 * logits[0] - 1, atol=1e-5)


def test_the_reported_epochs_are_those_of_the_chosen_penalty():
    fitted = fit(*noisy_line(), test_fraction=0)
    network, y = fitted.results["models"]["network"], fitted.data.train.y
    falls = np.log(network["l2"] / (24 * y.std())) / np.log(0.55)
    assert network["epochs"] == pytest.approx(8 * 400**0.5 * 128 / 320 * (1 + falls) + 16)


@pytest.mark.parametrize(("rows", "chance"), [(20, 0.08), (700, 0.02), (10**9, 0)])
def test_dropout_hides_whole_features_and_keeps_the_mean(rows, chance):
    data = prepare(*noisy_line(), test_fraction=0)
    encoder = curves.rich_encoder(data.features, data.train.values)
    masks = np.vstack([member.dropout_masks(encoder, rows, 32, seed) for seed in range(20)])
    a, b = (masks[:, own] for own in encoder.terms_of_features)
    assert not np.ptp(a, axis=1).any() and not np.ptp(b, axis=1).any()
    assert np.mean(a == 0) == pytest.approx(min(chance * len(encoder.terms) / 20, 0.08), rel=0.2)
    assert a.mean() == pytest.approx(1, abs=0.01) and np.mean(a + b.mean(1)[:, None] == 0) < 0.01


def test_a_feature_that_is_always_hidden_teaches_nothing():
    X, y = noisy_line()
    data, fold = prepare(X, y, test_fraction=0), np.arange(400) % 5
    encoder = curves.rich_encoder(data.features, data.train.values)
    settings, pile = settle(FitOptions(X), data, False), ensemble.piled(data.train, encoder)
    own, hidden = (
        member.Member.for_fold(0, fold, pile, encoder, settings),
        encoder.terms_of_features[0],
    )
    own.masks[:, hidden] = 0
    own.try_penalty(member.Stage(5, 0.04, True), l2=0)
    moved = np.abs(own.snapshots[5][0][0] - own.snapshots[0][0][0]).max(axis=1)
    assert not moved[hidden].any() and moved[encoder.terms_of_features[1]].all()


@pytest.mark.parametrize("columns", [2, 40, 300])
def test_a_pile_holds_every_term_in_an_odd_number_of_cache_lines(columns):
    data = prepare(*noisy_line(40, columns), test_fraction=0)
    encoder = curves.rich_encoder(data.features, data.train.values)
    X, terms = ensemble.piled(data.train, encoder).X, len(encoder.terms)
    np.testing.assert_array_equal(X[:40, :terms], encoder.matrix(data.train.values))
    assert X.shape[1] % 32 == 16 and not X[:, terms:].any()


def test_the_curves_of_a_number_in_a_small_table():
    x = np.arange(81.0) ** 2
    whole, rank, *ramps = curves.number_terms(0, x, intervals=8, most=99)
    knots = x[::10].tolist()
    assert (whole.x, rank.x) == ((0, 6400), tuple(knots))
    assert rank.y == pytest.approx((np.arange(0, 81, 10) + 0.5) / 81)
    assert [r.x for r in ramps] == list(zip([0, *knots[:-1]], [*knots[1:], 6400], strict=True))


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
        fit(X, draw_labels(z, rng), seed=seed, test_fraction=0.25)
        for z in (logits.values, np.full(300, -1))
    )
    for kind in signal.models:
        assert signal.models[kind].logits["test"].std() > 0.15
        z, rate = noise.models[kind].logits["test"], 1 / (1 + np.e)
        expected_cost = np.mean(np.logaddexp(0, z) - rate * z)
        assert expected_cost < 1.06 * (np.logaddexp(0, -1) + rate)


def test_a_very_common_value_gets_a_step_on_each_side():
    values, counts = np.arange(100.0), RNG(0).poisson(30, 100)
    assert not curves.spike_steps(0, values, counts)
    counts[[0, 40]] = 900, 300
    assert [step.x for step in curves.spike_steps(0, values, counts)] == [
        (0, 1),
        (39, 40),
        (40, 41),
    ]


@pytest.mark.parametrize(("columns", "each"), [(5, 6), (333, 6), (600, 1), (2500, 1)])
def test_a_wider_table_gets_fewer_terms_for_each_number(columns, each):
    data = prepare(*noisy_line(40, columns), test_fraction=0)
    assert len(curves.rich_encoder(data.features, data.train.values).terms) == columns * each


def test_outliers_do_not_erase_a_number_that_has_only_one_term(monkeypatch):
    monkeypatch.setattr(curves, "USUAL_TERMS", 1)
    X, y = noisy_line()
    clean = scores(fit(X, y, test_fraction=0.25))["cost"]
    X[[7, 90], 0] = 999_999_999
    assert scores(fit(X, y, test_fraction=0.25))["cost"] < 1.2 * clean


def test_the_same_seed_gives_the_same_model():
    first, again, other = (
        bc_lab.fit(*noisy_line(), seed=s, test_fraction=0).network.to_json() for s in (0, 0, 1)
    )
    assert first == again != other


@pytest.mark.parametrize("epochs", [0, 5, 8])
def test_too_few_epochs_for_the_stages_are_kept_to_and_reported(epochs):
    network = fit(*noisy_line(), test_fraction=0.25, epochs=epochs).results["models"]["network"]
    assert network["epochs"] <= epochs and not network["converged"]


def test_members_of_very_unequal_size():
    X, y = noisy_line()
    frame = pd.DataFrame(X).assign(site=np.minimum(np.arange(400) // 20, 9), y=y)
    assert scores(fit(frame, group="site", test_fraction=0.1))["auc"] > 0.7
