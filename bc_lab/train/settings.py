"""What the user says about training, and what training gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from bc_core import checks
from bc_core.errors import InputError
from bc_core.model import ACTIVATIONS, Model
from bc_core.training import HIDDEN
from bc_lab.limits import DEGREES
from bc_lab.model.classifier import Classifier

MOST_WEIGHTS = 1_000_000

Progress = Callable[[str, float], None]  # a task, and the share of it that is done


@dataclass(frozen=True)
class Settings:
    plain: bool = True  # one network on standardised numbers, in place of the averaged ones
    hidden: Sequence[int] = HIDDEN
    activation: str = "relu"
    degree: int = 1
    l2: float | None = None  # None: chosen by cross-validation
    epochs: int = 10_000  # at most
    learning_rate: float | None = None  # None: the largest safe step
    scale: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", checks.check_hidden(self.hidden))
        checks.check_choice("activation", self.activation, ACTIVATIONS)
        DEGREES.check("degree", self.degree)
        checks.EPOCHS.check("epochs", self.epochs)
        checks.SEEDS.check("seed", self.seed)
        if self.l2 is not None:
            checks.PENALTIES.check("l2", self.l2)
        if self.learning_rate is not None:
            checks.LEARNING_RATES.check("learning_rate", self.learning_rate)

    def check_size(self, terms: int) -> None:
        weights = sum(m * n for m, n in pairwise((terms, *self.hidden, 1)))
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"{weights:,} weights is past the limit of {MOST_WEIGHTS:,}. Lower --hidden"
            )


@dataclass(frozen=True, eq=False)
class Validation:
    """Models that each saw all but one fold of the training rows."""

    l2: float
    models: list[Model]  # one for each fold, or several such rounds
    fold: np.ndarray  # of each training row
    logits: np.ndarray  # by the model that never saw the row
    costs: np.ndarray  # of each fold

    @property
    def judges(self) -> list[tuple[list[Model], np.ndarray]]:
        """For each fold, the models that never saw it, and its rows."""
        folds = len(self.costs)
        return [(self.models[k::folds], np.flatnonzero(self.fold == k)) for k in range(folds)]

    @cached_property
    def least_spread(self) -> float:
        """The standard deviation of the flattest model's logits."""
        return min(float(self.logits[rows].std()) for _, rows in self.judges)

    @property
    def is_flat(self) -> bool:
        return self.least_spread < 0.2

    def score(self, rows: int) -> float:
        """The cost summed over so many rows. A flat model says nothing, so it must win clearly."""
        return rows * float(self.costs.mean()) + (4 if self.is_flat else 0)


@dataclass(frozen=True, eq=False)
class Descent:
    """How one model was trained."""

    snapshots: dict[int, list[Model]]  # the members after so many epochs; the last are the result
    l2: float
    learning_rate: float
    momentum: float
    converged: bool

    @property
    def epochs(self) -> int:
        return max(self.snapshots)

    @property
    def members(self) -> list[Model]:
        return self.snapshots[self.epochs]


@dataclass(frozen=True, eq=False)
class Trained:
    kind: str
    classifier: Classifier
    descent: Descent
    validation: Validation | None  # None with too few rows
    logits: dict[str, np.ndarray]  # for each part of the data
    fault: str | None
