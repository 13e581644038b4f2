"""Train one plain model: a step that is safe for any table, and a stop on convergence."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bc_core.checks import LEARNING_RATES
from bc_core.model import Model
from bc_core.pacing import SMOOTH
from bc_core.training import train
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Descent


def largest_variance(X: np.ndarray) -> float:
    """The top eigenvalue of X'X / n, by power iteration. Correlated features make it large."""
    size = max(float(X.max()), -float(X.min()), 1e-30)  # divided out, or float32 could overflow
    v = np.random.default_rng(0).standard_normal(X.shape[1:])
    for _ in range(15):
        direction = np.asarray(v / (np.linalg.norm(v) or 1) / size, X.dtype)
        v = np.asarray((X @ direction / len(X) / size) @ X, float)
    return max(1.0, float(np.linalg.norm(v)) * size**2)  # the bias alone gives 1


def train_options(settings: Settings, X: np.ndarray, l2: float, variance: float) -> dict[str, Any]:
    """The keywords of `train`, but for those that say when to stop."""
    if settings.hidden:
        gain = 4 if settings.activation == "sigmoid" else 1  # its slope is a quarter of the others'
        momentum, start = 0.95, None
        safe_rate = min(0.1 * gain, 1 / (variance / gain + l2 / len(X)))
    else:
        # The cost curves by at most variance / 4. From zero, redundant columns get no stray weight.
        momentum, start = 0.99, [(np.zeros((X.shape[1], 1)), np.zeros(1))]
        safe_rate = 1 / (variance / 4 + l2 / len(X))
    return {
        "hidden": settings.hidden,
        "activation": settings.activation,
        "learning_rate": settings.learning_rate or max(safe_rate, LEARNING_RATES.low),
        "momentum": momentum,
        "l2": l2,
        "start": start,
        "seed": settings.seed,
        "warn": False,
    }


def cost_has_settled(snapshots: list[Model], decay: float) -> bool:
    """Whether the last third of the epochs gained next to nothing."""

    def objective(model: Model) -> float:
        squares = sum(np.square(W, dtype=float).sum() for W, _ in model.weights)
        return model.history[model.epochs] + decay * squares / 2

    epochs = snapshots[-1].epochs
    if epochs < 200:
        return False
    recent = [objective(model) for model in snapshots if model.epochs >= 0.65 * epochs]
    now, gain = recent[-1], recent[0] - min(recent)
    # Tiny steps also gain little, but then as much as they ever did.
    small = gain <= min(0.002 * max(now, 0.1), 0.05 * abs(objective(snapshots[0]) - min(recent)))
    return bool(small and now < min(recent) + 0.002)


def weights_have_settled(snapshots: list[Model]) -> bool:
    """Whether the last third of the epochs left each of one layer's weights within 0.1%."""
    epochs = snapshots[-1].epochs
    recent = np.array([np.append(*m.weights[0]) for m in snapshots if m.epochs >= 0.65 * epochs])
    size = np.abs(recent[-1])
    return epochs >= 20 and bool((np.ptp(recent, axis=0) <= 1e-3 * size + 1e-5 * size.max()).all())


def train_until_settled(
    X: np.ndarray,
    y: np.ndarray,
    options: dict[str, Any],
    most_epochs: int,
    advance: Callable[[float], None],
    pace: float = SMOOTH,
) -> Descent:
    snapshots: list[Model] = []
    converged = False

    def watch(model: Model) -> bool:
        nonlocal converged
        advance(model.epochs / max(most_epochs, 1))
        if snapshots and model.epochs < min(1.1 * snapshots[-1].epochs, most_epochs):
            return False
        snapshots.append(model)
        if options["hidden"]:
            converged = cost_has_settled(snapshots, options["l2"] / len(X))
        else:  # its coefficients are reported, so they must be exact
            converged = weights_have_settled(snapshots)
        return converged

    train(X, y, num_epochs=most_epochs, pace=pace, watch=watch, **options)
    by_epoch = {model.epochs: [model] for model in snapshots}
    return Descent(
        by_epoch, options["l2"], options["learning_rate"], options["momentum"], converged
    )
