"""Settings that suit any table: a safe step, a stop on convergence, and L2 by cross-validation."""

import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

import binary_classification as bc
from bc_core.checks import (
    EPOCHS,
    LEARNING_RATES,
    PENALTIES,
    SEEDS,
    InputError,
    Range,
    check_choice,
    check_hidden,
)
from bc_core.pacing import SMOOTH
from bc_core.session import CORES
from bc_lab.prepare.dataset import shuffled_classes, stratified_split
from bc_lab.train.progress import progress_bar

DEGREES = Range(int, 1, 20)
MOST_WEIGHTS = 1_000_000
L2_VALUES = (1000.0, 200.0, 50.0, 20.0, 10.0, 5.0, 2.0, 1.0, 0.5, 0.2, 0.1, 0.03, 0.01)
CV_ROWS = 10_000  # L2 acts as a prior on the weights, so a sample's choice suits all the rows
CV_LEAST_ROWS = 10  # fewer, as in a truth table, cannot stand in for each other
CV_EPOCHS = 3_000


@dataclass(frozen=True)
class Settings:
    hidden: Sequence[int] = bc.HIDDEN
    activation: str = "relu"
    degree: int = 1
    l2: float | None = None  # None: chosen by cross-validation
    epochs: int = 10_000  # at most
    learning_rate: float | None = None  # None: the largest safe step
    scale: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        check_hidden(self.hidden)
        check_choice("activation", self.activation, bc.ACTIVATIONS)
        DEGREES.check("degree", self.degree)
        EPOCHS.check("epochs", self.epochs)
        SEEDS.check("seed", self.seed)
        if self.l2 is not None:
            PENALTIES.check("l2", self.l2)
        if self.learning_rate is not None:
            LEARNING_RATES.check("learning_rate", self.learning_rate)

    def check_size(self, terms: int) -> None:
        weights = sum(m * n for m, n in itertools.pairwise((terms, *self.hidden, 1)))
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"{weights:,} weights is past the limit of {MOST_WEIGHTS:,}. Lower --hidden"
            )


@dataclass(frozen=True)
class Descent:
    """One model's training."""

    snapshots: list[bc.Model]  # closely spaced at first; the last is the result
    l2: float
    learning_rate: float
    momentum: float
    converged: bool


def largest_variance(X: np.ndarray) -> float:
    """The top eigenvalue of X'X / n, by power iteration. Correlated features make it large."""
    size = max(float(X.max()), -float(X.min()), 1e-30)  # divided out, or float32 could overflow
    v = np.random.default_rng(0).standard_normal(X.shape[1:])
    for _ in range(15):
        direction = np.asarray(v / (np.linalg.norm(v) or 1) / size, X.dtype)
        v = np.asarray((X @ direction / len(X) / size) @ X, float)
    return max(1.0, float(np.linalg.norm(v)) * size**2)  # the bias alone gives 1


def cost_has_settled(objectives: dict[int, float]) -> bool:
    """Whether the last third of the epochs gained next to nothing."""
    epochs, now = next(reversed(objectives.items()))
    recent = [value for epoch, value in objectives.items() if epoch >= 0.65 * epochs]
    gain = recent[0] - min(recent)
    # Tiny steps also gain little, but then as much as they ever did.
    small = gain <= min(0.002 * max(now, 0.1), 0.05 * abs(objectives[0] - min(recent)))
    return bool(epochs >= 200 and small and now < min(recent) + 0.002)


def weights_have_settled(snapshots: list[bc.Model]) -> bool:
    """Whether the last third of the epochs left every weight within 0.1%."""
    epochs = snapshots[-1].epochs
    recent = np.array(
        [
            np.concatenate([np.append(*layer) for layer in m.weights])
            for m in snapshots
            if m.epochs >= 0.65 * epochs
        ]
    )
    size = np.abs(recent[-1])
    return epochs >= 20 and bool((np.ptp(recent, axis=0) <= 1e-3 * size + 1e-5 * size.max()).all())


def descend(
    X: np.ndarray, y: np.ndarray, settings: Settings, l2: float, variance: float, task: str = ""
) -> Descent:
    """Train until converged. A named `task` is a final fit, whose coefficients are reported."""
    if settings.hidden:
        gain = 4 if settings.activation == "sigmoid" else 1  # its slope is a quarter of the others'
        momentum, start = 0.95, None
        safe_rate = min(0.1 * gain, 1 / (variance / gain + l2 / len(X)))
    else:
        # The cost curves by at most variance / 4. From zero, redundant columns get no stray weight.
        momentum, start = 0.99, [(np.zeros((X.shape[1], 1)), np.zeros(1))]
        safe_rate = 1 / (variance / 4 + l2 / len(X))
    rate = settings.learning_rate or max(safe_rate, LEARNING_RATES.low)
    snapshots: list[bc.Model] = []
    objectives: dict[int, float] = {}
    converged = False

    def watch(model: bc.Model) -> bool:
        nonlocal converged
        advance(model.epochs)
        if snapshots and model.epochs < min(1.1 * snapshots[-1].epochs, epochs):
            return False
        snapshots.append(model)
        squares = sum(np.square(W, dtype=float).sum() for W, _ in model.weights)
        objectives[model.epochs] = model.history[model.epochs] + l2 * squares / (2 * len(X))
        exact = task and not settings.hidden
        converged = weights_have_settled(snapshots) if exact else cost_has_settled(objectives)
        return converged

    epochs = settings.epochs if task else min(settings.epochs, CV_EPOCHS)
    with progress_bar(task, epochs) as advance:
        bc.train(
            X,
            y,
            hidden=settings.hidden,
            learning_rate=rate,
            num_epochs=epochs,
            seed=settings.seed,
            activation=settings.activation,
            l2=l2,
            momentum=momentum,
            start=start,
            pace=SMOOTH if task else 0.5,
            watch=watch,
            warn=False,
        )
    return Descent(snapshots, l2, rate, momentum, converged)


def choose_l2(X: np.ndarray, y: np.ndarray, settings: Settings, name: str) -> float:
    """The strongest L2 whose validation cost is within one standard error of the best."""
    if len(y) < CV_LEAST_ROWS:
        return L2_VALUES[-1]
    if len(y) > CV_ROWS:
        sample = stratified_split(y, CV_ROWS / len(y), settings.seed)
        X, y = X[sample], y[sample]
    folds = 5 if len(y) <= 2_000 else 3
    fold_of = np.argsort(np.concatenate(shuffled_classes(y, settings.seed))) % folds
    variance = largest_variance(X) * folds / (folds - 1)  # no fold's can be larger

    def validate(l2: float, fold: int) -> float:
        held = fold_of == fold
        try:
            descent = descend(X[~held], y[~held], settings, l2, variance)
        except bc.DivergenceError:
            return 1e30  # the final fit reports it, if no L2 helps
        return descent.snapshots[-1].cost(X[held], y[held])

    jobs = itertools.product(L2_VALUES, range(folds))
    costs = np.empty((0, folds))
    threads = ThreadPoolExecutor(CORES)
    try:
        results = threads.map(lambda job: validate(*job), jobs)
        with progress_bar(f"Choosing L2 for {name}", len(L2_VALUES)) as advance:
            for _ in L2_VALUES:
                costs = np.vstack([costs, list(itertools.islice(results, folds))])
                advance(len(costs))
                if costs[-1].mean() > (1 + 5 / np.sqrt(len(y))) * costs.mean(axis=1).min() + 0.005:
                    break  # overfitting has set in, and weaker L2 trains slowest
    finally:
        threads.shutdown(wait=False, cancel_futures=True)

    best = int(costs.mean(axis=1).argmin())
    excess = costs - costs[best]  # paired by fold
    as_good = excess.mean(axis=1) <= excess.std(axis=1, ddof=1) / np.sqrt(folds)
    return L2_VALUES[next(i for i in range(best + 1) if as_good[i : best + 1].all())]


def tune_and_train(X: np.ndarray, y: np.ndarray, settings: Settings, name: str) -> Descent:
    l2 = choose_l2(X, y, settings, name) if settings.l2 is None else float(settings.l2)
    return descend(X, y, settings, l2, largest_variance(X), f"Training {name}")
