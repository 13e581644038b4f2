"""What training gives back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bc_core.model import Fault, Model
from bc_lab.model.classifier import Classifier
from bc_lab.prepare.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Validation:
    """Models that each saw all but one fold of the training rows."""

    l2: float
    models: list[Model]  # one for each fold
    fold: np.ndarray  # of each training row
    logits: np.ndarray  # by the model that never saw the row
    costs: np.ndarray  # of each fold

    @property
    def judges(self) -> list[tuple[Model, np.ndarray]]:
        """For each fold, the model that never saw it, and its rows."""
        return [(model, np.flatnonzero(self.fold == k)) for k, model in enumerate(self.models)]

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
    data: Dataset
    classifier: Classifier
    descent: Descent
    validation: Validation | None  # None with too few rows
    logits: dict[str, np.ndarray]  # for each part of the data
    fault: Fault | None
