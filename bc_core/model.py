"""A network's weights, and what NumPy can do with them."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bc_core.checks import SEEDS, check_data, check_features

Weights = list[tuple[np.ndarray, np.ndarray]]  # per layer: W (inputs, outputs) and b (outputs,)

# `math` is tf in `train`'s graph, and np when a trained model predicts.
ACTIVATIONS = {
    "relu": lambda Z, math: math.maximum(0.0, Z),
    "tanh": lambda Z, math: math.tanh(Z),
    "sigmoid": lambda Z, math: (1 + math.tanh(Z / 2)) / 2,
}


def glorot_uniform(seed: int) -> Callable[..., np.ndarray]:
    """An initializer that draws each W in turn, within ±√(6 / (inputs + outputs))."""
    SEEDS.check("seed", seed)
    rng = np.random.default_rng([seed, 1])  # apart from the points drawn with the same seed

    def draw(shape: Sequence[int], dtype: Any = None, partition_info: Any = None) -> np.ndarray:
        return rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))

    return draw


def initial_weights(sizes: Sequence[int], seed: int) -> Weights:
    draw = glorot_uniform(seed)
    return [(draw((inputs, outputs)), np.zeros(outputs)) for inputs, outputs in pairwise(sizes)]


def forward(
    parameters: Any, X: Any, activation: str, math: Any, by_rows: bool = False
) -> list[Any]:
    """Each hidden layer's outputs, and then the logits. Samples are columns, unless `by_rows`."""
    A, outputs = X, []
    for k, (W, b) in enumerate(parameters, start=1):
        Z = A @ W + b if by_rows else math.transpose(W) @ A + b[:, None]
        outputs.append(A := ACTIVATIONS[activation](Z, math) if k < len(parameters) else Z)
    return outputs


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1 / (1 + e^-z), which neither overflows nor rounds small values to zero."""
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


def cross_entropy(z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each sample's cost, from its logit z. Finite however large z is."""
    wrong = np.where(y, -z, z)
    return np.maximum(wrong, 0) + np.log1p(np.exp(-np.abs(z)))


class Fault(NamedTuple):
    """Why a model is no fit of its training rows."""

    symptom: str
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.symptom}: {self.cause}" if self.cause else self.symptom


class Predictor(ABC):
    """What every trained model can do."""

    weights: Weights
    epochs: int
    history: dict[int, float]  # {epochs done: training cost then, without the penalty}

    @abstractmethod
    def layer_outputs(self, X: ArrayLike) -> Iterator[list[np.ndarray]]:
        """For one batch of rows after another, each layer's outputs as (units, rows)."""

    @abstractmethod
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of class 1, shaped (samples, 1)."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """1 where the probability is above 0.5, else 0, shaped (samples, 1)."""
        return (self.predict_proba(X) > 0.5).astype(int)

    def accuracy(self, X: ArrayLike, Y: ArrayLike) -> float:
        X, Y = check_data(X, Y)
        return float(np.mean(self.predict(X) == Y))

    def dead_units(self, X: ArrayLike) -> list[np.ndarray]:
        """For each hidden layer, which units give every row of X the same output."""
        batches = self.layer_outputs(X)
        first = next(batches)
        low, high = [A.min(axis=1) for A in first], [A.max(axis=1) for A in first]
        for outputs in batches:
            low = [np.minimum(old, A.min(axis=1)) for old, A in zip(low, outputs, strict=True)]
            high = [np.maximum(old, A.max(axis=1)) for old, A in zip(high, outputs, strict=True)]
        return [np.equal(a, b) for a, b in zip(low[:-1], high[:-1], strict=True)]

    def fault(self, X: np.ndarray) -> Fault | None:
        """On its training rows X."""
        constant = "predicts one class everywhere"
        # A few rows nearly always show both classes, and spare a pass over all of them.
        one_class = len(self.weights) > 1 and not any(np.ptp(self.predict(x)) for x in (X[:256], X))
        for layer, dead in enumerate(self.dead_units(X) if one_class else [], start=1):
            if dead.all():
                return Fault(constant, f"every unit of hidden layer {layer} is dead")
        first, last = self.history[0], self.history[self.epochs]
        if last > max(1, 1.5 * first):
            return Fault("is diverging", f"its cost rose from {first:.3g} to {last:.3g}")
        return Fault(constant) if one_class else None

    def warn_of_fault(self, X: np.ndarray, Y: np.ndarray, name: str = "") -> None:
        if self.epochs and Y.any() and not Y.all() and (fault := self.fault(X)):
            advice = "Try another seed, a lower learning rate or more epochs."
            warnings.warn(f"{name or 'The model'} {fault}. {advice}", RuntimeWarning, stacklevel=3)


@dataclass(frozen=True, eq=False)
class Model(Predictor):
    """Trained weights. Using them needs no session and no TensorFlow."""

    activation: str
    weights: Weights
    epochs: int = 0
    history: dict[int, float] = field(default_factory=dict, repr=False)

    def layer_outputs(self, X: ArrayLike) -> Iterator[list[np.ndarray]]:
        """`forward` in float64, on one cache-sized batch of rows after another."""
        X = check_features(X, features=len(self.weights[0][0]))
        weights = [(W.astype(float), b) for W, b in self.weights]
        for start in range(0, len(X), 2048):
            yield forward(weights, X[start : start + 2048].T, self.activation, np)

    def logits(self, X: ArrayLike) -> np.ndarray:
        return np.concatenate([outputs[-1].T for outputs in self.layer_outputs(X)])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return np.concatenate([sigmoid(outputs[-1].T) for outputs in self.layer_outputs(X)])

    def cost(self, X: ArrayLike, Y: ArrayLike) -> float:
        """The mean cross entropy."""
        X, Y = check_data(X, Y)
        return float(cross_entropy(self.logits(X), Y).mean())
