"""Carl Fredriksson's "Binary Classification" on today's TensorFlow.

Logistic regression and a small ReLU network, trained by full-batch gradient descent in a
tf.compat.v1 graph. docs/reproduction.md sets the article's code beside this, and has exercises.
"""

import bc_core.interrupts  # noqa: F401

# isort: split
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import bc_costs
import bc_utils
from bc_core import background, batch, checks, files, pacing
from bc_core.batch import Tensor
from bc_core.command import run
from bc_core.errors import DivergenceError, InputError  # noqa: F401 (for callers)
from bc_core.lazy import tf
from bc_core.model import Costs, Model, Weights
from bc_core.options import parse_options
from bc_core.session import Feed, Graph, initial_values, new_session, run_compiled

HIDDEN = (10, 10)
ACTIVATION = "relu"
LEARNING_RATE = 0.1
NUM_EPOCHS = 20_000
NUM_DATA_POINTS = 300

# `math` is tf in the graph, and np when a trained model predicts.
ACTIVATIONS = {
    "relu": lambda Z, math: math.maximum(0.0, Z),
    "tanh": lambda Z, math: math.tanh(Z),
    "sigmoid": lambda Z, math: (1 + math.tanh(Z / 2)) / 2,
}


def initial_weights(sizes: Sequence[int], seed: int) -> Weights:
    """Glorot uniform weights and zero biases, for layers of m inputs and n outputs."""
    rng = np.random.default_rng([seed, 1])  # apart from the points drawn with the same seed
    return [
        (rng.uniform(-1, 1, (m, n)) * np.sqrt(6 / (m + n)), np.zeros(n)) for m, n in pairwise(sizes)
    ]


def forward(parameters: Any, X: Tensor, activation: str, math: Any) -> list[Tensor]:
    """Each hidden layer's A, and then the last layer's Z. Y_hat is the sigmoid of that Z."""
    A, outputs = X, []
    for W, b in parameters[:-1]:
        A = ACTIVATIONS[activation](math.transpose(W) @ A + b[:, None], math)
        outputs.append(A)
    W, b = parameters[-1]
    return [*outputs, math.transpose(W) @ A + b[:, None]]


def squared_weights(parameters: Any) -> Tensor:
    return sum(tf.nn.l2_loss(W) for W, _ in parameters)


def build_graph(
    mean: Any, sizes: Sequence[int], activation: str, momentum: float, penalty: Any, other: Any
) -> Graph:
    """`sizes` is (2, 1) for logistic regression and (2, 10, 10, 1) for the network.

    The article has no momentum, penalty or other optimizer; `train` offers them.
    """
    # Create placeholders. Each sample is a column, so X is (features, n) and Y is (1, n).
    X = tf.placeholder(tf.float32, name="X")
    Y = tf.placeholder(tf.float32, name="Y")
    learning_rate = tf.placeholder(tf.float32, (), name="learning_rate")
    l2 = tf.placeholder(tf.float32, (), name="l2")

    # Create parameters: W_1, b_1, W_2 and so on. Their first values are initial_weights().
    parameters = []
    for k, (m, n) in enumerate(pairwise(sizes), start=1):
        W = tf.get_variable(f"W_{k}", initializer=tf.placeholder(tf.float32, (m, n)))
        b = tf.get_variable(f"b_{k}", initializer=tf.placeholder(tf.float32, (n,)))
        parameters.append((W, b))

    def L(parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
        # Forward propagation
        Z = forward(parameters, X, activation, tf)[-1]
        # Compute cost: -(Y log Y_hat + (1 - Y) log(1 - Y_hat)), from Z so that it stays finite.
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=Y, logits=Z)

    def J() -> Tensor:
        return mean(L, parameters, X, Y)  # tf.reduce_mean(L(parameters, X, Y))

    # Create train op. It and J are functions, so that they can be placed inside a compiled loop.
    optimizer = tf.train.GradientDescentOptimizer(learning_rate)
    if momentum:
        optimizer = tf.train.MomentumOptimizer(learning_rate, momentum, use_nesterov=True)
    if other:
        optimizer = other(learning_rate)

    def train_op() -> Any:
        return optimizer.minimize(J() + l2 * penalty(parameters), var_list=parameters)

    return parameters, J, train_op


def run_session(
    build: Callable[..., Graph], design: tuple, feed_dict: Feed, start: Weights, runs: Iterable[int]
) -> Iterator[tuple[Weights, float]]:
    """Train as the article does. After each run of so many epochs, yield the weights and J."""
    with tf.Graph().as_default() as graph:
        parameters, make_J, make_train_op = build(batch.whole_mean, *design)
        J, train_op, initializer = make_J(), make_train_op(), tf.global_variables_initializer()

    # Start session
    session = new_session(graph)

    # Initialize variables
    session.run(initializer, feed_dict=initial_values(parameters, start))

    # Training loop
    for epochs in runs:
        for _ in range(epochs):
            session.run(train_op, feed_dict=feed_dict)
        yield session.run((parameters, J), feed_dict=feed_dict)


def train(
    X: ArrayLike,
    Y: ArrayLike,
    *,
    hidden: Sequence[int] = HIDDEN,
    learning_rate: float = LEARNING_RATE,
    num_epochs: int = NUM_EPOCHS,
    seed: int = 0,
    activation: str = ACTIVATION,
    l2: float = 0.0,
    penalty: Callable[[Any], Tensor] = squared_weights,
    momentum: float = 0.0,
    optimizer: Callable[[Tensor], Any] | None = None,
    start: Weights | None = None,
    pace: float = 2.0,
    watch: Callable[[Model], bool | None] | None = None,
    warn: bool = True,
    compiled: bool = True,
) -> Model:
    """Minimise J + l2 / n × penalty for X (n, features) and n labels Y, each 0 or 1.

    `hidden=()` is logistic regression. docs/reference.md describes the other keywords.
    """
    X, Y = checks.check_data(X, Y)
    checks.check_choice("activation", activation, ACTIVATIONS)
    checks.check_settings(learning_rate, num_epochs, seed, l2, momentum, pace)
    sizes = (X.shape[1], *checks.check_hidden(hidden), 1)
    start = checks.check_start(start, initial_weights(sizes, seed))

    design = (sizes, activation, momentum, penalty, optimizer)
    feed_dict = {"X:0": X.T, "Y:0": Y.T, "learning_rate:0": learning_rate, "l2:0": l2 / len(X)}
    runner = run_compiled if compiled else run_session
    descend = partial(runner, build_graph, design, feed_dict, start)
    runs = pacing.plan_runs(num_epochs, pace, len(X), start)
    for weights, epochs, history in pacing.checkpoints(descend, runs, learning_rate):
        model = Model(forward, activation, weights, epochs, history)
        if watch and watch(model):
            break
    if warn:
        model.warn_of_fault(X, Y)
    return model


def log(model: Model) -> None:
    """The article's line for every 1,000th epoch i, counted from 0, after its step."""
    if (i := model.epochs - 1) % 1000 == 0:
        print(f"i: {i}, J_train: {model.history[model.epochs]:.4f}", flush=True)


def logistic_regression_2D(
    X_train: ArrayLike, Y_train: ArrayLike, X_test: ArrayLike, Y_test: ArrayLike,
    learning_rate: float, num_epochs: int, db_plot_name: str, **options: Any,
) -> Costs:  # fmt: skip
    """Logistic regression is the network below, without its hidden layers."""
    arguments = (X_train, Y_train, X_test, Y_test, learning_rate, num_epochs, db_plot_name)
    return nn_binary_classification_2D(*arguments, hidden=(), **options)


def nn_binary_classification_2D(
    X_train: ArrayLike, Y_train: ArrayLike, X_test: ArrayLike, Y_test: ArrayLike,
    learning_rate: float, num_epochs: int, db_plot_name: str, *,
    hidden: Sequence[int] = HIDDEN, seed: int = 0, compiled: bool = True, quiet: bool = False,
    title: str = "", output_dir: str | Path = bc_utils.OUTPUT,
) -> Costs:  # fmt: skip
    """Train the network, plot its decision boundary and return (J_train, J_test)."""
    X_train, Y_train = checks.check_data(X_train, Y_train, features=2)
    X_test, Y_test = checks.check_data(X_test, Y_test, features=2)
    files.check_writable([Path(output_dir, db_plot_name)])

    # Train
    same: dict[str, Any] = {"hidden": hidden, "seed": seed, "compiled": compiled, "warn": False}
    model = train(
        X_train, Y_train, learning_rate=learning_rate, num_epochs=num_epochs,
        pace=pacing.SMOOTH, watch=None if quiet else log, **same,
    )  # fmt: skip
    model.warn_of_fault(X_train, Y_train, title)

    # Evaluate: J with the trained weights, before any further step.
    J_train = model.history[num_epochs]
    J_test = train(X_test, Y_test, start=model.weights, num_epochs=0, **same).history[0]

    # Plot decision boundary
    bc_utils.plot_decision_boundary(
        X_train, Y_train, model.predict_proba, db_plot_name, title=title, output_dir=output_dir
    )
    return Costs.of(model, J_train, J_test)


def main(argv: Sequence[str] | None = None) -> None:
    args = parse_options(
        argv, hidden=HIDDEN, epochs=NUM_EPOCHS, learning_rate=LEARNING_RATE, output=bc_utils.OUTPUT
    )
    files.check_writable([args.output / "results.txt", *args.output.glob("*.png")])
    samples = args.samples or (NUM_DATA_POINTS if args.fresh else None)
    sets = bc_utils.data_sets(samples, args.seed)
    options = {"seed": args.seed, "quiet": args.quiet, "output_dir": args.output}
    options["compiled"] = not args.no_compile
    models: list[tuple[str, str, Callable[..., Costs]]] = [
        ("logistic", "lr", logistic_regression_2D),
        ("network", "nn", partial(nn_binary_classification_2D, hidden=args.hidden)),
    ]
    results = {}

    with background.together() as paths:  # plots are drawn while the training goes on
        bc_costs.plot_costs(args.output)
        bc_utils.plot_data_sets(sets, args.output)
        for data, (train_set, test_set) in sets.items():
            for kind, prefix, classify in models:
                title, plot_name = bc_utils.title(data, kind), f"{prefix}_db_{data}_train.png"
                if not args.quiet:
                    print(title, flush=True)
                arguments = (*train_set, *test_set, args.learning_rate, args.epochs, plot_name)
                results[data, kind] = classify(*arguments, title=title, **options)
        bc_utils.write_results(results, sets, args.output)

    settings = (samples, args.hidden, args.learning_rate, args.epochs)
    as_published = settings == (None, (10, 10), 0.1, 20_000)
    print(f"\n{bc_utils.results_table(results, sets, as_published)}\n")
    print(f"Wrote {len(paths)} files to {args.output}")


def command() -> None:
    run(main)  # with short errors in place of tracebacks


if __name__ == "__main__":
    command()
