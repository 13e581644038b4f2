"""Carl Fredriksson's "Binary Classification" on today's TensorFlow.

Logistic regression and a small ReLU network, each a tf.compat.v1 graph that is trained by
full-batch gradient descent. docs/reproduction.md has the maths, and exercises that edit this file.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import bc_core
import bc_costs
import bc_utils
from bc_core import background, checks, files
from bc_core.command import run
from bc_core.errors import DivergenceError, InputError  # noqa: F401 (for callers)
from bc_core.graph_model import Costs, GraphModel
from bc_core.lazy import cpu_config, tf  # tf is tensorflow.compat.v1
from bc_core.model import glorot_uniform
from bc_core.options import parse_options
from bc_core.training import train  # noqa: F401 (for callers: the fast and general form)

HIDDEN = (10, 10)
LEARNING_RATE = 0.1
NUM_EPOCHS = 20_000
EARLY_EPOCHS = {int(1.15**k) for k in range(50)}  # more points for the learning curves' start

Tensor = Any


def logistic_regression_2D(
    X_train: ArrayLike, Y_train: ArrayLike, X_test: ArrayLike, Y_test: ArrayLike,
    learning_rate: float, num_epochs: int, db_plot_name: str, *, seed: int = 0, **options: Any,
) -> Costs:  # fmt: skip
    """Train, plot the decision boundary and return (J_train, J_test).

    Samples are rows: X is (n, 2) and Y is (n, 1). The `options` are those of `train_and_plot`.
    """
    with tf.Graph().as_default():
        # Create parameters
        W = tf.get_variable("W", (2, 1), initializer=glorot_uniform(seed))
        b = tf.get_variable("b", (1,), initializer=tf.zeros_initializer())

        # Forward propagation
        X = tf.placeholder(tf.float32, (None, 2), name="X")
        Y = tf.placeholder(tf.float32, (None, 1), name="Y")
        Z = tf.matmul(X, W) + b
        Y_hat = tf.sigmoid(Z)

        return train_and_plot(
            X, Y, Z, Y_hat, X_train, Y_train, X_test, Y_test,
            learning_rate, num_epochs, db_plot_name, **options,
        )  # fmt: skip


def nn_binary_classification_2D(
    X_train: ArrayLike, Y_train: ArrayLike, X_test: ArrayLike, Y_test: ArrayLike,
    learning_rate: float, num_epochs: int, db_plot_name: str, *,
    hidden: Sequence[int] = HIDDEN, seed: int = 0, **options: Any,
) -> Costs:  # fmt: skip
    """The same for the network, whose `hidden` layers have 10 and 10 units in the article."""
    units = (2, *checks.check_hidden(hidden), 1)
    last = len(units) - 1

    with tf.Graph().as_default():
        # Create parameters: W_1 and b_1, W_2 and b_2, W_3 and b_3. Each W is inputs × outputs.
        glorot, zeros = glorot_uniform(seed), tf.zeros_initializer()
        W, b = {}, {}
        for k in range(1, last + 1):
            W[k] = tf.get_variable(f"W_{k}", (units[k - 1], units[k]), initializer=glorot)
            b[k] = tf.get_variable(f"b_{k}", (units[k],), initializer=zeros)

        # Forward propagation
        X = tf.placeholder(tf.float32, (None, 2), name="X")
        Y = tf.placeholder(tf.float32, (None, 1), name="Y")
        A = X
        for k in range(1, last):
            A = tf.nn.relu(tf.matmul(A, W[k]) + b[k])
        Z = tf.matmul(A, W[last]) + b[last]
        Y_hat = tf.sigmoid(Z)

        return train_and_plot(
            X, Y, Z, Y_hat, X_train, Y_train, X_test, Y_test,
            learning_rate, num_epochs, db_plot_name, **options,
        )  # fmt: skip


def train_and_plot(
    X: Tensor, Y: Tensor, Z: Tensor, Y_hat: Tensor,
    X_train: ArrayLike, Y_train: ArrayLike, X_test: ArrayLike, Y_test: ArrayLike,
    learning_rate: float, num_epochs: int, db_plot_name: str, *,
    compiled: bool = True, quiet: bool = False,
    title: str = "", output_dir: str | Path = bc_utils.OUTPUT,
) -> Costs:  # fmt: skip
    """The steps that follow forward propagation, which are the same for both models."""
    X_train, Y_train = checks.check_data(X_train, Y_train, features=2)
    X_test, Y_test = checks.check_data(X_test, Y_test, features=2)
    checks.LEARNING_RATES.check("learning_rate", learning_rate)
    checks.EPOCHS.check("num_epochs", num_epochs)
    files.check_writable([Path(output_dir, db_plot_name)])

    # Compute cost: the mean of -(Y log Y_hat + (1 - Y) log(1 - Y_hat)), from Z to keep it finite
    J = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=Y, logits=Z))

    # Create train op
    optimizer = tf.train.GradientDescentOptimizer(float(learning_rate))
    train_op = optimizer.minimize(J)

    # Start session. Ours gives tf.Session's results, but runs repeated steps much faster.
    Session = bc_core.Session if compiled else tf.Session
    with Session(config=cpu_config()) as sess:
        # Initialize variables
        sess.run(tf.global_variables_initializer())

        def cost(points: np.ndarray, labels: np.ndarray) -> float:
            return float(sess.run(J, feed_dict={X: points, Y: labels}))

        # Training loop
        history = {0: cost(X_train, Y_train)}  # J_train after so many epochs
        for i in range(num_epochs):
            sess.run(train_op, feed_dict={X: X_train, Y: Y_train})
            if i % 1000 == 0 or i in EARLY_EPOCHS:
                history[i + 1] = cost(X_train, Y_train)
                checks.check_finite(history, learning_rate)
            if i % 1000 == 0 and not quiet:
                print(f"i: {i}, J_train: {history[i + 1]:.4f}", flush=True)

        # Evaluate
        J_train = history[num_epochs] = cost(X_train, Y_train)
        J_test = cost(X_test, Y_test)
        checks.check_finite(history | {num_epochs: J_train + J_test}, learning_rate)

        # Plot decision boundary
        def predict_func(X_grid: np.ndarray) -> np.ndarray:
            pieces = np.array_split(X_grid, 20)  # or a wide layer would fill the memory
            return np.vstack([sess.run(Y_hat, feed_dict={X: piece}) for piece in pieces])

        bc_utils.plot_decision_boundary(
            X_train, Y_train, predict_func, db_plot_name, title=title, output_dir=output_dir
        )
        model = GraphModel(sess, X, Y, Y_hat, J, history)  # to predict once the session is closed

    model.warn_of_fault(X_train, Y_train, title)
    return Costs.of(model, J_train, J_test)


def main(argv: Sequence[str] | None = None) -> None:
    args = parse_options(
        argv, hidden=HIDDEN, epochs=NUM_EPOCHS, learning_rate=LEARNING_RATE, output=bc_utils.OUTPUT
    )
    files.check_writable([args.output / "results.txt", *args.output.glob("*.png")])
    samples = args.samples or (bc_utils.NUM_DATA_POINTS if args.fresh else None)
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
    if status := run(main):  # with short errors in place of tracebacks
        sys.exit(status)


if __name__ == "__main__":
    command()
