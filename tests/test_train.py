import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bc_utils
import binary_classification as bc
from bc_core.batch import Layout
from bc_core.engine import compiled_loop
from bc_core.errors import InputError
from bc_core.lazy import tf
from bc_core.model import Model, initial_weights

BLOCKED, TWO_LANES = 2503, 20011  # rows
X, Y = bc_utils.load_article_data("non_linear_train")


def flat(weights):
    return np.concatenate([np.ravel(part) for layer in weights for part in layer])


@pytest.mark.parametrize(
    ("rows", "features", "hidden", "epochs", "settings"),
    [
        (300, 2, (), 3000, {}),
        (300, 2, (10, 10), 1500, {}),
        (300, 2, (10, 10), 200, {"l2": 3.0, "momentum": 0.9}),
        (1, 1, (3,), 50, {"activation": "sigmoid"}),
        (BLOCKED, 200, (2,), 60, {"activation": "tanh"}),
        (TWO_LANES, 2, (10, 10), 30, {"l2": 50.0, "momentum": 0.5}),
    ],
)
def test_weights_follow_numpy_gradient_descent(rows, features, hidden, epochs, settings):
    X = np.random.default_rng(0).random((rows, features))
    y = np.sin(5 * X).sum(axis=1) > 0
    options = {"hidden": hidden, "warn": False, **settings}
    start = bc.train(X, y, num_epochs=0, **options)
    model = bc.train(X, y, num_epochs=epochs, **options)
    expected = flat(oracle.descend(start.weights, X, y, 0.1, epochs, **settings))
    assert np.abs(expected - flat(start.weights)).max() > 0.05
    np.testing.assert_allclose(flat(model.weights), expected, atol=2e-3 if hidden else 1e-4)
    assert model.history[0] == pytest.approx(start.cost(X, y), abs=1e-5)
    assert model.history[epochs] == pytest.approx(model.cost(X, y), abs=1e-5)


def plan(rows, sizes):
    return Layout.plan(rows, [part for layer in initial_weights(sizes, 0) for part in layer])


def test_the_oracles_cases_use_blocks_and_two_lanes():
    assert plan(300, (2, 10, 10, 1))[:2] == (1, 1)
    blocked, two_lanes = plan(BLOCKED, (200, 2, 1)), plan(TWO_LANES, (2, 10, 10, 1))
    assert blocked.lanes == 1 < blocked.blocks
    assert two_lanes.lanes == 2 < two_lanes.blocks


@given(st.integers(1, 2_000_000), st.integers(1, 480))
def test_blocks_suit_the_cache(rows, features):
    layout = plan(rows, (features, 10, 10, 1))
    assert layout.size % 32 == 16
    assert layout.blocks == 1 or layout.size * features < 2**16


@given(st.integers(1, 30_000), st.integers(1, 40))
def test_blocks_hold_every_row_once(rows, features):
    X = np.random.default_rng(rows).random((features, rows), dtype=np.float32)
    layout = plan(rows, (features, 10, 10, 1))
    laid = np.hstack(layout.lay_out(X))
    np.testing.assert_array_equal(laid[:, :rows], X)
    assert not laid[:, rows:].any() and layout.blocks % layout.lanes == 0


@pytest.mark.parametrize(
    ("rows", "settings"),
    [(300, {}), (300, {"hidden": ()}), (TWO_LANES, {"momentum": 0.9, "l2": 9})],
)
def test_the_plain_loop_gives_the_compiled_loops_weights(rows, settings):
    X, Y = bc_utils.generate_linear_data(rows, rng=0)
    fast, plain = (bc.train(X, Y, num_epochs=100, compiled=c, **settings) for c in (True, False))
    np.testing.assert_allclose(flat(plain.weights), flat(fast.weights), atol=1e-4)
    assert plain.history == pytest.approx(fast.history, abs=1e-5)


@pytest.mark.filterwarnings("ignore:The model predicts one class")
@pytest.mark.parametrize("hidden", [(), (10, 10), (4,), (5, 3, 4)])
def test_train_and_the_articles_graph_are_one_model(hidden):
    arguments = X, Y, X[:50], Y[:50], 0.1, 300, "plot"
    if hidden:
        costs = bc.nn_binary_classification_2D(*arguments, hidden=hidden, seed=2)
    else:
        costs = bc.logistic_regression_2D(*arguments, seed=2)
    ours = bc.train(X, Y, hidden=hidden, seed=2, num_epochs=300, pace=0, warn=False)
    atol = 2e-3 if hidden else 1e-5  # rounding can put a point on the other side of a ReLU's kink
    np.testing.assert_allclose(flat(costs.model.weights), flat(ours.weights), atol=atol)
    np.testing.assert_allclose(costs.model.predict_proba(X), ours.predict_proba(X), atol=atol)
    assert costs == pytest.approx((ours.cost(X, Y), ours.cost(X[:50], Y[:50])), abs=atol / 10)
    early = {epochs: J for epochs, J in costs.model.history.items() if epochs < 100}
    assert len(early) > 20
    assert early == pytest.approx({epochs: ours.history[epochs] for epochs in early}, abs=1e-5)


@pytest.mark.parametrize(("hidden", "count"), [((), 3), ((10, 10), 151)])
def test_parameter_counts(hidden, count):
    weights = bc.train(X, Y, hidden=hidden, num_epochs=0).weights
    assert len(flat(weights)) == count
    assert weights[0][0].shape == (2, (*hidden, 1)[0])
    assert weights[0][0].dtype == np.float32


def test_weights_start_glorot_uniform_and_biases_at_zero():
    layers = [bc.train(X, Y, num_epochs=0, seed=seed).weights[1] for seed in range(50)]
    W = np.ravel([W for W, _ in layers])
    assert 0.545 < np.abs(W).max() <= 0.548
    assert W.std() == pytest.approx(0.548 / 3**0.5, rel=0.03)
    assert not np.any([b for _, b in layers])


def test_every_form_of_labels_gives_the_same_weights():
    forms = [Y, Y.ravel(), Y.ravel().tolist(), Y == 1, Y.astype(float)]
    first, *others = (flat(bc.train(X, y, hidden=(), num_epochs=50).weights) for y in forms)
    assert all(np.array_equal(first, other) for other in others)


def test_the_seed_alone_decides_the_result_even_on_threads_or_at_another_pace():
    def weights(seed, pace=2):
        return flat(bc.train(X, Y, num_epochs=2000, seed=seed, pace=pace, warn=False).weights)

    alone = [weights(seed, pace=0.1) for seed in range(4)]
    np.testing.assert_array_equal(alone, list(ThreadPoolExecutor(4).map(weights, range(4))))
    assert not np.array_equal(alone[0], alone[1])


def test_one_graph_serves_other_data_and_settings():
    bc.train(X, Y, num_epochs=0)
    built = compiled_loop.cache_info().misses
    bc.train(1 - X, Y, num_epochs=5, seed=3, learning_rate=0.2, l2=1, warn=False)
    assert compiled_loop.cache_info().misses == built


@pytest.mark.parametrize("logit", [-100, -20, 20, 100])
@pytest.mark.parametrize("label", [0, 1])
def test_extreme_logits_give_the_exact_cost_and_gradient(logit, label):
    w = initial_weights((1, 1), seed=0)[0][0].item()
    model = bc.train([[logit / w]], [label], hidden=(), num_epochs=1, learning_rate=1e-3)
    wrong = (logit > 0) != label
    assert model.history[0] == pytest.approx(abs(logit) * wrong, abs=1e-4)
    assert model.weights[0][1].item() == pytest.approx(-1e-3 * np.sign(logit) * wrong, abs=1e-8)


@pytest.mark.parametrize("compiled", [True, False])
def test_divergence_names_the_first_bad_epoch(compiled):
    def train(epochs):  # the penalty alone multiplies the weights by -9 an epoch
        return bc.train(
            X,
            Y,
            hidden=(),
            learning_rate=10,
            l2=300,
            num_epochs=epochs,
            warn=False,
            compiled=compiled,
        )

    with pytest.raises(bc.DivergenceError, match="Lower the learning rate") as error:
        train(1000)
    epoch = int(re.search(r"epoch (\d+)", str(error.value))[1])
    assert np.isfinite(flat(train(epoch - 1).weights)).all()
    with pytest.raises(bc.DivergenceError, match=f"epoch {epoch}"):
        train(epoch)


def test_a_dead_layer_is_reported():
    with pytest.warns(RuntimeWarning, match="one class everywhere.*hidden layer . is dead"):
        bc.train(X, Y, learning_rate=8, l2=30, num_epochs=2000)


def test_a_rising_cost_is_reported():
    with pytest.warns(RuntimeWarning, match="diverging"):
        bc.train(X * 1000, Y, hidden=(), learning_rate=10, num_epochs=100)


def test_class_1_needs_more_than_one_half():
    model = Model("relu", [(np.ones((1, 1)), np.zeros(1))])
    assert model.predict([[-1], [0], [1]]).tolist() == [[0], [0], [1]]
    assert model.predict_proba([[np.log(3)]]) == pytest.approx(np.array([[0.75]]))


@pytest.mark.parametrize(
    ("X", "Y", "settings", "message"),
    [
        (np.empty((0, 2)), [], {}, "not be empty"),
        ([1, 2], [0, 1], {}, r"shaped \(2,\)"),
        ([[1], [2]], [0], {}, "needs 2 labels"),
        ([[1], [np.nan]], [0, 1], {}, r"X\[1, 0\] is nan"),
        ([[1], [1e300]], [0, 1], {}, r"X\[1, 0\] is 1e\+300"),
        (np.float16([[1], [np.inf]]), [0, 1], {}, r"X\[1, 0\] is inf"),
        ([["a"], ["b"]], [0, 1], {}, "table of numbers"),
        ([[1], [2]], [1, -1], {}, r"Y\[1\] is -1"),
        ([[1], [2]], ["no", "yes"], {}, r"Y\[0\] is 'no'"),
        (X, Y, {"learning_rate": 0}, "learning_rate"),
        (X, Y, {"learning_rate": np.nan}, "learning_rate"),
        (X, Y, {"num_epochs": 1.5}, "num_epochs"),
        (X, Y, {"seed": -1}, "seed"),
        (X, Y, {"hidden": 10}, "layer sizes"),
        (X, Y, {"hidden": (10, 0)}, "hidden layer"),
        (X, Y, {"activation": "swish"}, "relu, tanh, sigmoid"),
    ],
)
def test_bad_input_is_refused(X, Y, settings, message):
    with pytest.raises(InputError, match=message):
        bc.train(X, Y, **settings)


def test_what_xla_cannot_compile_is_named():
    def printing(parameters):
        with tf.control_dependencies([tf.print("step")]):
            return tf.reduce_sum(parameters[0][0])

    with pytest.raises(InputError, match="compiled=False"):
        bc.train(X, Y, hidden=(), num_epochs=3, l2=1, penalty=printing)


@pytest.mark.parametrize("compiled", [True, False])
def test_small_batches_follow_numpy(compiled):
    start, rng = initial_weights((2, 6, 1), 3), np.random.default_rng([3, 4])
    stream, expected = np.concatenate([rng.permutation(300) for _ in range(41)]), start
    for rows in stream[: 32 * 375].reshape(-1, 32):  # 40 passes
        expected = oracle.descend(expected, X[rows], Y[rows], 0.1, 1, "tanh", l2=2 * 32 / 300)
    options = {"hidden": (6,), "activation": "tanh", "seed": 3, "l2": 2, "warn": False}
    for pace in (0, 1000):
        model = bc.train(
            X, Y, batch_size=32, num_epochs=40, pace=pace, compiled=compiled, **options
        )
        np.testing.assert_allclose(flat(model.weights), flat(expected), atol=1e-4)
        assert model.history[40] == pytest.approx(model.cost(X, Y))


def test_a_batch_of_all_the_rows_is_full_batch():
    usual, large = (bc.train(X, Y, num_epochs=20, warn=False, batch_size=n) for n in (None, 999))
    np.testing.assert_array_equal(flat(usual.weights), flat(large.weights))
    with pytest.raises(InputError, match="batch_size"):
        bc.train(X, Y, batch_size=0)
