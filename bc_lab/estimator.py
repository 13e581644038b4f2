"""Either model as a scikit-learn classifier. Only this module imports scikit-learn."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bc_core.checks import check_choice
from bc_core.errors import InputError
from bc_core.model import sigmoid
from bc_lab.blas import one_blas_thread
from bc_lab.evaluate.assess import with_record, with_threshold
from bc_lab.keywords import OneOf, checked, option, parameters_help
from bc_lab.model.features import read_values
from bc_lab.model.label import Label
from bc_lab.options import Columns, FitOptions, Models
from bc_lab.prepare.columns import Reason
from bc_lab.prepare.dataset import prepare
from bc_lab.prepare.dependence import named_column
from bc_lab.prepare.inputs import find_all
from bc_lab.read.reader import as_table
from bc_lab.read.table import Table, cell_text
from bc_lab.train.fitting import check_size, train_model
from bc_lab.train.settings import settle
from bc_lab.wording import MODEL_NAMES, listing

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

GUESSES = (Reason.ROW_NUMBERS, Reason.IDENTIFIER, Reason.FREE_TEXT, Reason.DATES)


def all_columns(table: Table, options: Columns) -> list[str]:
    """But for those that the options give another part."""
    others = [named_column(table, name) for name in (options.group, options.time, options.count)]
    return [name for name in table.names if name not in (*others, *find_all(table, options.ignore))]


@dataclass(eq=False, repr=False)
class Estimator(ClassifierMixin, BaseEstimator, Models, Columns):
    """It trains on all the rows that it is given. `classifier_` is the model to save."""

    model: str = option("network", "network or logistic", values=OneOf(MODEL_NAMES))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> "Estimator":
        check_choice("model", self.model, MODEL_NAMES)
        name = getattr(y, "name", None)
        X, y = self._checked(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            count = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported, and y has {count}")
        parameters = {name: value for name, value in self.get_params().items() if name != "model"}
        options = checked(FitOptions(X, codes, test_fraction=0, **parameters))
        options.count = options.count or "none"
        if options.features is None and not hasattr(self, "feature_names_in_"):  # nothing to go by
            options.features = all_columns(as_table(X), options)
        data = prepare(X, codes, options, options)
        settings = settle(options, data, asked_plain=options.plain)
        check_size(data, settings)
        validate = options.threshold == "balanced"
        trained = train_model(self.model, data, settings, lambda *_: None, validate)
        model = with_record(with_threshold(trained, options.threshold), None)
        name = name if isinstance(name, str) and name not in model.columns else model.label.name
        label = Label(name, (cell_text(self.classes_[0]), cell_text(self.classes_[1])))
        self.classifier_ = replace(model, label=label, columns=[*model.columns[:-1], name])
        if guessed := [name for name, why in data.sample.left_out.items() if why in GUESSES]:
            warnings.warn(
                f"Left out {listing(guessed)}. Name all to use in features=", stacklevel=3
            )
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


Estimator.__doc__ = f"{Estimator.__doc__}{parameters_help(Estimator)}"
