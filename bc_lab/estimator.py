"""Either model as a scikit-learn classifier. Only this module imports scikit-learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bc_core.checks import check_choice
from bc_core.errors import InputError
from bc_core.model import sigmoid
from bc_lab.api import set_up
from bc_lab.blas import one_blas_thread
from bc_lab.evaluate.results import check_threshold, with_threshold
from bc_lab.limits import NAMES
from bc_lab.model.features import read_values
from bc_lab.prepare.inputs import Names
from bc_lab.read.reader import as_table
from bc_lab.train.fitting import learn_encoder, train_model

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError("bc_lab.Estimator needs scikit-learn: pip install scikit-learn") from error


class Estimator(ClassifierMixin, BaseEstimator):
    """`model` is "network" or "logistic". The other parameters are those of `bc_lab.fit`.

    It trains on all the rows that it is given. `classifier_` is the model, which can be saved.
    """

    def __init__(
        self, model: str = "network", *,
        features: Names = None, ignore: Names = None, categorical: Names = None,
        reference: Any = None, group: str | int | None = None,
        plain: bool = False, hidden: Sequence[int] | None = None, activation: str = "relu",
        degree: int | None = None, l2: float | None = None, learning_rate: float | None = None,
        epochs: int = 10_000, scale: bool = True, seed: int = 0, threshold: float | str = 0.5,
    ) -> None:  # fmt: skip
        self.model, self.features, self.ignore = model, features, ignore
        self.categorical, self.reference, self.group = categorical, reference, group
        self.plain, self.hidden, self.activation = plain, hidden, activation
        self.degree, self.l2, self.learning_rate = degree, l2, learning_rate
        self.epochs, self.scale, self.seed, self.threshold = epochs, scale, seed, threshold

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> "Estimator":
        check_choice("model", self.model, NAMES)
        check_threshold(self.threshold)
        X, y = self._checked(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            count = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported, and y has {count}")
        data, settings = set_up(self.get_params() | {"data": X, "y": codes, "test_fraction": 0})
        encoder = learn_encoder(self.model, data, settings)
        validate = self.threshold == "balanced"
        trained = train_model(self.model, data, encoder, settings, lambda *_: None, validate)
        self.classifier_ = with_threshold(data, trained, self.threshold).classifier
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        table = as_table(X)
        if not table.named and hasattr(self, "feature_names_in_"):
            table = as_table(pd.DataFrame(X, columns=self.feature_names_in_))
        values, _ = read_values(self.classifier_.encoder.features, table)
        logits = self.classifier_.logits(values)
        return sigmoid(np.column_stack([-logits, logits]))

    def predict(self, X: Any) -> np.ndarray:
        is_second = self.predict_proba(X)[:, 1] > self.classifier_.threshold
        return self.classes_[is_second.astype(int)]

    def _checked(self, X: Any, reset: bool) -> Any:
        """A DataFrame keeps its columns' types."""
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
