import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import bc_lab
import bc_utils
import binary_classification as bc
from bc_data import PUBLISHED
from bc_lab import cli
from bc_lab.evaluate import claims, intervals
from bc_lab.read.shapes import SHAPES
from bc_lab.train.study import COLUMNS


@pytest.mark.parametrize("generate", SHAPES.values())
def test_generators_share_one_signature(generate):
    assert list(inspect.signature(generate).parameters) == ["num_data_points", "rng", "noise"]
    X, Y = generate(101, 5, 0.1)
    assert (X.shape, Y.shape, set(Y.ravel())) == ((101, 2), (101, 1), {0, 1})
    np.testing.assert_array_equal(X, generate(101, np.random.default_rng(5), 0.1)[0])
    assert not np.array_equal(np.c_[X, Y], np.hstack(generate(101, 5, 0.4)))


def test_the_defaults_learn_the_spiral():
    models = bc_lab.fit(bc_lab.shape("spiral")).results["models"]
    assert models["logistic"]["test"]["accuracy"] < 0.8
    assert models["network"]["test"]["accuracy"] >= 0.95


def test_a_studys_runs_equal_the_reproductions():
    cli.main(["study", "--seeds", "2"])
    runs = pd.read_csv("output/study/runs.csv")
    assert ",".join(runs) == "seed,data,model,j_train,j_test,train_accuracy,test_accuracy"
    sets = bc_utils.data_sets(300, seed=1)
    functions = {"logistic": bc.logistic_regression_2D, "network": bc.nn_binary_classification_2D}
    assert len(runs) == 8
    for _, data, kind, *scores in runs[runs.seed == 1].values:
        train, test = sets[data]
        costs = functions[kind](*train, *test, 0.1, 20_000, "plot", seed=1)
        accuracies = [costs.model.accuracy(*points) for points in sets[data]]
        assert scores == pytest.approx([*costs, *accuracies], abs=1e-3)  # two graphs, 20,000 steps
    assert Path("output/study/study.png").exists()


def test_a_study_on_the_articles_points_varies_only_the_start():
    runs = bc_lab.study(2, points="article").set_index(["data", "model"]).sort_index()
    assert list(runs.loc["linear", "logistic"].j_train) == pytest.approx([0.20938] * 2, abs=1e-4)
    assert runs.loc["non_linear", "network"].j_test.nunique() == 2


def test_verdicts_pair_the_runs_by_seed():
    rng = np.random.default_rng(0)
    rows = [
        [seed, data, kind, 0.2, luck + 0.001 * (kind == "network"), 1, 0.5 + seed % 2 / 2, True]
        for seed, luck in enumerate(rng.random(40))
        for data, kind in PUBLISHED
    ]
    runs = pd.DataFrame(rows, columns=[*COLUMNS, "one_class"]).sample(frac=1, random_state=0)
    table = bc_lab.verdicts(runs).set_index("claim")
    overfits = table.loc["The network overfits the linear data more"]
    assert overfits.verdict == "holds"
    assert (overfits.mean_low, overfits.mean_high) == pytest.approx((0.001, 0.001))
    assert table.verdict["The network fits the linear data"] == "undecided"
    assert table.verdict["The network beats logistic regression on the non-linear data"] == "fails"


def test_intervals_and_floors_match_known_values():
    assert intervals.wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    ends = [
        (intervals.wilson_interval(0, n)[0], intervals.wilson_interval(1, n)[1])
        for n in range(1, 99)
    ]
    assert set(ends) == {(0, 1)}
    values = np.random.default_rng(0).normal(size=400)
    normal = values.mean() + np.array([-1.96, 1.96]) * values.std() / 20
    assert intervals.bootstrap_interval(values) == pytest.approx(normal, abs=0.01)
    assert pytest.approx((0.2336, 0.5955), abs=1e-4) == (
        claims.LINEAR_FLOOR,
        claims.CONSTANT_COST,
    )


def test_a_sweep_matches_fit_and_survives_divergence():
    data, options = bc_lab.shape("moons", 400), {"l2": 1, "epochs": 300}
    table = bc_lab.sweep(data, "learning_rate", [0.1, 1e9], output="out", **options)
    alone = bc_lab.fit(data, learning_rate=0.1, **options).results["models"]["network"]
    assert table.test_cost[0] == alone["test"]["cost"]
    assert "diverged" in table.problem[1] and np.isnan(table.test_cost[1])
    assert Path("out/sweep.png").exists()


def test_a_sweep_prints_the_scores_that_it_returns(capsys):
    table = bc_lab.sweep("moons", "learning_rate", [0.1, 1e9], l2=1, epochs=300, verbose=True)
    lines = capsys.readouterr().out.splitlines()
    trained, diverged = (line.split()[3:] for line in lines if line.startswith("learning rate"))
    assert trained[:4] == [f"{score:.4f}" for score in table.iloc[0, 1:5]]
    assert " ".join(diverged) == table.problem[1]


def test_the_animation_moves_and_is_small():
    cli.main(["fit", "xor", "--samples", "400", "--l2", "1", "--epochs", "300", "--animate"])
    assert Path("output/xor/training.gif").stat().st_size < 5e6
    frames = []
    with Image.open("output/xor/training.gif") as gif:
        for i in range(gif.n_frames):
            gif.seek(i)
            frames.append(np.asarray(gif.convert("L"), int))
    assert len(frames) > 20
    assert np.mean(frames[0] != frames[-1]) > 0.2


def test_dead_units_are_marked():
    fit = bc_lab.fit(bc_lab.shape("circle", 400), l2=0, epochs=300, learning_rate=2)
    A, dead = fit.network.encoder.matrix(fit.data.parts["train"].values), []
    for W, b in fit.network.members[0].weights[:-1]:
        A = np.maximum(A @ W + b, 0)
        dead.append(np.sum(np.ptp(A, axis=0) == 0))
    figure = fit.figure("neurons")
    assert sum(dead) > 0
    assert [[text.get_text() for text in ax.texts].count("dead") for ax in figure.axes] == dead
    assert [len(ax.images) for ax in figure.axes] == [10, 10]
