"""Logistic regression and the plain network: choose L2 by cross-validation, then fit all rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from bc_core.checks import PENALTIES
from bc_core.errors import DivergenceError
from bc_core.model import Model
from bc_core.training import train
from bc_lab.train.descent import largest_variance, train_options, train_until_settled
from bc_lab.train.folds import Folds
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Descent, Validation

NETWORK_L2 = (1000.0, 200.0, 50.0, 20.0, 10.0, 5.0, 2.0, 1.0, 0.5, 0.2, 0.1, 0.03, 0.01)
WEAKEST_L2 = 0.01
TUNING_ROWS = 10_000
TUNING_EPOCHS = 3_000

Advance = Callable[[float], None]


def logistic_l2_values(X: np.ndarray) -> list[float]:
    """… 30, 10, 3, 1 … The strongest is a prior under which the logit spreads by 0.3."""
    sample = X[:: 1 + len(X) // 5000]
    strongest = np.clip(10 * sample.var(axis=0, dtype=float).sum(), 1, PENALTIES.high)
    values = (float(f"{digit}e{power}") for power in range(12, -3, -1) for digit in (3, 1))
    return [l2 for l2 in values if l2 <= 1.01 * strongest]


def validations(
    folds: Folds, settings: Settings, l2_values: Sequence[float], advance: Advance
) -> Iterator[Validation]:
    """One for each L2 at which no fold diverges. One that the user gave replaces them all."""
    l2_values = l2_values if settings.l2 is None else [settings.l2]
    epochs = min(settings.epochs, TUNING_EPOCHS)
    variances: dict[int, float] = {}
    latest: dict[int, Model] = {}

    def fit(l2: float, fold: int, X: np.ndarray, y: np.ndarray) -> Model:
        if fold not in variances:
            variances[fold] = largest_variance(X)
        options = train_options(settings, X, l2, variances[fold])
        if settings.hidden:
            return train_until_settled(X, y, options, epochs, lambda _: None, pace=0.5).members[0]
        # With one minimum, a fold can go on from the last L2's weights, in few and damped steps.
        options["momentum"] = 0.95
        if fold in latest:
            options["start"] = latest[fold].weights
        steps = 200 if len(l2_values) > 1 else 1000
        latest[fold] = train(X, y, num_epochs=min(epochs, steps), pace=1000, **options)
        return latest[fold]

    for i, l2 in enumerate(l2_values):
        advance(i / len(l2_values))
        with suppress(DivergenceError):  # the final fit reports it, if no L2 helps
            yield folds.validate(l2, partial(fit, l2))


def until_overfitting(tried: Iterator[Validation], rows: int) -> list[Validation]:
    found: list[Validation] = []
    for validation in tried:
        found.append(validation)
        lowest = min(each.costs.mean() for each in found)
        if validation.costs.mean() > (1 + 5 / np.sqrt(rows)) * lowest + 0.005:
            break  # weaker L2 trains slowest
    return found


def last_to_gain(tried: Iterator[Validation], rows: int) -> Validation | None:
    """A gain of under a quarter in the summed cost is no reason to weaken L2 further."""
    best = None
    for validation in tried:
        if not best or validation.score(rows) < best.score(rows) - 0.25:
            best = validation
        elif not best.is_flat:
            break
    return best


def strongest_as_good(found: list[Validation]) -> Validation:
    """The strongest L2 within one standard error of the best, short of one that kills a network."""
    costs = np.array([validation.costs for validation in found])
    best = choice = int(costs.mean(axis=1).argmin())
    excess = costs - costs[best]  # paired by fold
    as_good = excess.mean(axis=1) <= excess.std(axis=1, ddof=1) / np.sqrt(costs.shape[1])
    while choice and as_good[choice - 1] and not found[choice - 1].is_flat:
        choice -= 1
    return found[choice]


def choose_l2(
    X: np.ndarray, y: np.ndarray, fold: np.ndarray, settings: Settings, advance: Advance
) -> Validation | None:
    if settings.hidden:
        folds = Folds(X, y, fold, TUNING_ROWS, settings.seed)
        tried = validations(folds, settings, NETWORK_L2, advance)
        found = until_overfitting(tried, min(len(y), folds.most_rows))
        return strongest_as_good(found) if found else None
    folds = Folds(X, y, fold, max(TUNING_ROWS, 200 * X.shape[1]), settings.seed)
    tried = validations(folds, settings, logistic_l2_values(X), advance)
    return last_to_gain(tried, min(len(y), folds.most_rows))


def train_plain(
    X: np.ndarray, y: np.ndarray, fold: np.ndarray | None, settings: Settings, advance: Advance
) -> tuple[Descent, Validation | None]:
    def tuning(done: float) -> None:
        advance(0.8 * done)

    def fitting(done: float) -> None:
        advance(0.8 + 0.2 * done)

    validation = None if fold is None else choose_l2(X, y, fold, settings, tuning)
    l2 = settings.l2
    if l2 is None:
        l2 = validation.l2 if validation else WEAKEST_L2
    options = train_options(settings, X, float(l2), largest_variance(X))
    return train_until_settled(X, y, options, settings.epochs, fitting), validation
