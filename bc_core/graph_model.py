"""A model that is a student's own graph, whatever has been done to it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bc_core.checks import check_data, check_features
from bc_core.lazy import cpu_config, tf
from bc_core.model import Predictor
from bc_core.repeating import needed_operations

BATCH = 20_000  # rows, so that a wide layer needs little memory


class GraphModel(Predictor):
    """A copy of the graph and of its variables' values, which outlives the session."""

    def __init__(
        self, sess: Any, X: Any, Y: Any, Y_hat: Any, J: Any, history: dict[int, float]
    ) -> None:
        self.history, self.epochs = history, max(history)
        values = sess.run(tf.trainable_variables())
        self.weights = list(zip(values[::2], values[1::2], strict=False))
        self.graph_def = sess.graph.as_graph_def()
        self.values = {
            (variable.initializer.name, variable.initializer.inputs[1].name): sess.run(variable)
            for variable in tf.global_variables()
        }
        self.X, self.Y, self.Y_hat, self.J = X.name, Y.name, Y_hat.name, J.name
        # A hidden layer's outputs are what the next one multiplies.
        products = [op for op in needed_operations(Y_hat.op, {X}) if op.type == "MatMul"]
        self.layers = [*(op.inputs[0].name for op in products[1:]), self.Y_hat]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "session"}

    @cached_property
    def session(self) -> Any:
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(self.graph_def, name="")
        session = tf.Session(graph=graph, config=cpu_config())
        for (initializer, source), value in self.values.items():
            session.run(initializer, {source: value})
        return session

    def batches(self, fetches: Any, X: ArrayLike) -> Iterator[Any]:
        X = check_features(X, features=2)
        for start in range(0, len(X), BATCH):
            yield self.session.run(fetches, {self.X: X[start : start + BATCH]})

    def layer_outputs(self, X: ArrayLike) -> Iterator[list[np.ndarray]]:
        return ([A.T for A in outputs] for outputs in self.batches(self.layers, X))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return np.concatenate(list(self.batches(self.Y_hat, X)), dtype=float)

    def cost(self, X: ArrayLike, Y: ArrayLike) -> float:
        """The graph's J."""
        X, Y = check_data(X, Y, features=2)
        return float(self.session.run(self.J, {self.X: X, self.Y: Y}))


class Costs(tuple[float, float]):
    """The pair (J_train, J_test), with the `model` that has them."""

    model: GraphModel

    @classmethod
    def of(cls, model: GraphModel, J_train: float, J_test: float) -> "Costs":
        costs = cls((J_train, J_test))
        costs.model = model
        return costs
