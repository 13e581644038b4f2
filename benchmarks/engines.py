"""The same float32 gradient descent in each library: (X, Y, weights, epochs) -> weights.

Run as a module, this is a worker that times one engine on each job named on standard input.
"""

import functools
import importlib
import itertools
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import binary_classification as bc
from bc_core.batch import Layout
from bc_core.lazy import load_tensorflow
from bc_core.model import Model, Weights, forward, initial_weights
from binary_classification import LEARNING_RATE


def ours(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    hidden = [len(b) for _, b in weights[:-1]]
    return bc.train(X, Y, hidden=hidden, num_epochs=epochs, start=weights).weights


def logits(weights: Any, A: Any, relu: Callable[[Any], Any]) -> Any:
    for W, b in weights[:-1]:
        A = relu(A @ W + b)
    return A @ weights[-1][0] + weights[-1][1]


def numpy(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    weights = [(W.copy(), b.copy()) for W, b in weights]
    ones = np.ones(len(X), np.float32)  # a product sums columns far faster than sum() does
    for _ in range(epochs):
        inputs = [X]
        for W, b in weights:
            Z = inputs[-1] @ W
            Z += b
            inputs.append(Z if W is weights[-1][0] else np.maximum(Z, 0, out=Z))
        step = (1 / (1 + np.exp(-inputs.pop())) - Y) * (LEARNING_RATE / len(X))
        for (W, b), A in zip(weights[::-1], inputs[::-1], strict=True):
            dW, db = A.T @ step, ones @ step
            if A is not X:
                step = step * W.T if len(b) == 1 else step @ W.T
                step *= A > 0
            W -= dW
            b -= db
    return weights


@functools.cache
def jax_loop(blocked: bool) -> Any:
    import jax

    def cost(weights: Any, X: Any, Y: Any) -> Any:
        z = logits(weights, X, jax.nn.relu)
        return (jax.nn.softplus(z) - Y * z).mean()

    def block_cost(weights: Any, X: Any, labels: Any) -> Any:
        (Y, is_sample), z = labels, forward(weights, X, "relu", jax.numpy)[-1]
        return ((jax.nn.softplus(z) - Y * z) * is_sample).sum()

    def gradient(weights: Any, X: Any, Y: Any) -> Any:
        if not blocked:
            return jax.grad(cost)(weights, X, Y)

        def add(total: Any, block: Any) -> Any:
            return jax.tree.map(jax.numpy.add, total, jax.grad(block_cost)(weights, *block)), None

        return jax.lax.scan(add, jax.tree.map(jax.numpy.zeros_like, weights), (X, Y))[0]

    def loop(weights: Any, X: Any, Y: Any, rate: Any, epochs: Any) -> Any:
        def epoch(_: Any, weights: Any) -> Any:
            return jax.tree.map(lambda w, g: w - rate * g, weights, gradient(weights, X, Y))

        return jax.lax.fori_loop(0, epochs, epoch, weights)

    compiled = jax.jit(loop)
    return lambda *inputs: jax.device_get(compiled(*inputs))


def jax(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    return jax_loop(False)(weights, X, Y, LEARNING_RATE, epochs)


def jax_our_way(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    layout = Layout.plan(len(X), list(itertools.chain(*weights)))
    blocks = layout.lay_out(X.T), layout.lay_out(np.vstack([Y.T, np.ones_like(Y.T)]))
    return jax_loop(True)(weights, *blocks, LEARNING_RATE / len(X), epochs)


def torch(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    import torch

    layers = [[torch.tensor(w, requires_grad=True) for w in layer] for layer in weights]
    inputs, labels = torch.from_numpy(X), torch.from_numpy(Y)
    optimizer = torch.optim.SGD(itertools.chain(*layers), lr=LEARNING_RATE)
    for _ in range(epochs):
        optimizer.zero_grad()
        A = inputs
        for W, b in layers:
            A = torch.addmm(b, A if A is inputs else A.relu_(), W)
        torch.nn.functional.binary_cross_entropy_with_logits(A, labels).backward()
        optimizer.step()
    return [(W.detach().numpy(), b.detach().numpy()) for W, b in layers]


def sklearn(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier(
        [len(b) for _, b in weights[:-1]],
        solver="sgd",
        alpha=0,
        momentum=0,
        learning_rate_init=LEARNING_RATE,
        shuffle=False,
        warm_start=True,
        max_iter=1,
        n_iter_no_change=epochs,
    )
    with warnings.catch_warnings(action="ignore"):  # that it stopped at max_iter
        model.fit(X[:2], [0, 1])  # only a fitted model accepts weights
        model.coefs_, model.intercepts_ = (
            [w.copy() for w in ws] for ws in zip(*weights, strict=True)
        )
        model.set_params(max_iter=epochs, batch_size=len(X)).fit(X, Y.ravel())
    return list(zip(model.coefs_, model.intercepts_, strict=True))


def article(X: np.ndarray, Y: np.ndarray, weights: Weights, epochs: int) -> Weights:
    """A feed and two Session.run calls in each epoch."""
    tf = load_tensorflow()
    with tf.Graph().as_default(), tf.Session() as session:
        feed = {tf.placeholder(tf.float32, (None, a.shape[1])): a for a in (X, Y)}
        inputs, labels = feed
        layers = [(tf.Variable(W), tf.Variable(b)) for W, b in weights]
        z = logits(layers, inputs, tf.nn.relu)
        cost = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=z))
        step = tf.train.GradientDescentOptimizer(LEARNING_RATE).minimize(cost)
        session.run(tf.global_variables_initializer())
        for _ in range(epochs):
            session.run(step, feed)
            session.run(cost, feed)
        return session.run(layers)


def problem(rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """A curved boundary with noisy labels."""
    rng = np.random.default_rng(rows)
    X = rng.random((rows, features), np.float32)
    return X, (X[:, :1] + np.sin(4 * X[:, 1:2]) > rng.normal(1, 0.2, (rows, 1))).astype(np.float32)


def serve(name: str) -> None:
    """For each line "rows epochs features hidden...", print the seconds and the final cost."""
    library = {"jax_our_way": "jax", "sklearn": "sklearn.neural_network"}.get(name, name)
    load_tensorflow() if name in ("ours", "article") else importlib.import_module(library)
    print(flush=True)
    for line in sys.stdin:
        rows, epochs, *sizes = map(int, line.split())
        X, Y = problem(rows, sizes[0])
        start = [(np.float32(W), np.float32(b)) for W, b in initial_weights([*sizes, 1], 0)]
        began = time.perf_counter()
        weights = globals()[name](X, Y, start, epochs)
        print(time.perf_counter() - began, Model("relu", weights).cost(X, Y), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
