"""`train`: the article's model for any layers, penalty and optimizer, laid out for speed.

binary_classification.py is its specification, and a test holds the two together.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bc_core import checks, pacing
from bc_core.batch import Tensor
from bc_core.engine import Graph, run_batches, run_compiled, run_plainly
from bc_core.lazy import tf
from bc_core.model import ACTIVATIONS, Model, Weights, forward, initial_weights
from bc_core.shuffling import Batches, Pile

HIDDEN = (10, 10)


def squared_weights(parameters: Any) -> Tensor:
    return sum(tf.nn.l2_loss(W) for W, _ in parameters)


class Design(NamedTuple):
    """All that shapes a graph. Whatever else may differ between trainings is fed."""

    sizes: tuple[int, ...]  # (2, 1) for logistic regression, (2, 10, 10, 1) for the network
    activation: str
    momentum: float
    penalty: Callable[[Any], Tensor]
    optimizer: Callable[[Tensor], Any] | None
    by_rows: bool  # samples are rows in small batches, and else columns


def build_graph(mean: Any, design: Design) -> Graph:
    sizes, activation, momentum, penalty, other, by_rows = design
    X = tf.placeholder(tf.float32, name="X")
    Y = tf.placeholder(tf.float32, name="Y")
    learning_rate = tf.placeholder(tf.float32, (), name="learning_rate")
    l2 = tf.placeholder(tf.float32, (), name="l2")

    parameters = []
    for k, (m, n) in enumerate(pairwise(sizes), start=1):
        W = tf.get_variable(f"W_{k}", initializer=tf.placeholder(tf.float32, (m, n)))
        b = tf.get_variable(f"b_{k}", initializer=tf.placeholder(tf.float32, (n,)))
        parameters.append((W, b))

    def costs(parameters: Any, X: Tensor, Y: Tensor) -> Tensor:
        Z = forward(parameters, X, activation, tf, by_rows)[-1]
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=Y, logits=Z)

    optimizer = tf.train.GradientDescentOptimizer(learning_rate)
    if momentum:
        optimizer = tf.train.MomentumOptimizer(learning_rate, momentum, use_nesterov=True)
    if other:
        optimizer = other(learning_rate)

    # These two are functions, so that they can be placed inside a compiled loop.
    def J() -> Tensor:
        return mean(costs, parameters, X, Y)

    def train_op() -> Any:
        return optimizer.minimize(J() + l2 * penalty(parameters), var_list=parameters)

    return parameters, J, train_op


def train(
    X: ArrayLike,
    Y: ArrayLike,
    *,
    hidden: Sequence[int] = HIDDEN,
    learning_rate: float = 0.1,
    num_epochs: int = 20_000,
    seed: int = 0,
    activation: str = "relu",
    l2: float = 0.0,
    penalty: Callable[[Any], Tensor] = squared_weights,
    momentum: float = 0.0,
    optimizer: Callable[[Tensor], Any] | None = None,
    batch_size: int | None = None,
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

    if batch_size is not None:
        checks.SAMPLES.check("batch_size", batch_size)

    in_batches = batch_size is not None and batch_size < len(X)
    design = Design(sizes, activation, momentum, penalty, optimizer, by_rows=in_batches)
    feed_dict: dict[str, Any] = {"learning_rate:0": learning_rate, "l2:0": l2 / len(X)}
    if batch_size and in_batches:
        pile = Pile.empty(*X.shape)
        pile.X[: len(X)], pile.Y[: len(X)] = X, Y
        batches = Batches(pile, np.arange(len(X)), batch_size, [seed, 4])
        runner = partial(run_batches if compiled else run_plainly, batches=batches)
        feed_dict |= {"X:0": X[:1], "Y:0": Y[:1]}
    else:
        runner = partial(run_compiled if compiled else run_plainly)
        feed_dict |= {"X:0": X.T, "Y:0": Y.T}

    def descend(runs: Iterable[int]) -> Iterator[tuple[Weights, float]]:
        for weights, cost in runner(build_graph, design, feed_dict, start, runs):
            if in_batches and pacing.is_finite(weights, cost):  # the engine never sees all the rows
                cost = Model(activation, weights).cost(X, Y)
            yield weights, cost

    runs = pacing.plan_runs(num_epochs, pace, len(X), start)
    for weights, epochs, history in pacing.checkpoints(descend, runs, learning_rate):
        model = Model(activation, weights, epochs, history)
        if watch and watch(model):
            break
    if warn:
        model.warn_of_fault(X, Y)
    return model
