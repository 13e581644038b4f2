import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLE, QUICK, RNG, fit, noisy_line
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bc_lab import Estimator, load


@parametrize_with_checks([Estimator("logistic", epochs=200), Estimator(epochs=200)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_is_the_model_that_fit_gives():
    X = pd.read_csv(EXAMPLE)
    y = X.pop("sprouted")
    estimator, network = Estimator(ignore="tray_id").fit(X, y), fit(X, y, test_fraction=0).network
    X = X.dropna()
    np.testing.assert_allclose(estimator.predict_proba(X)[:, 1], network.predict_proba(X))
    assert estimator.predict(X).tolist() == network.predict(X).tolist()


def test_pipelines_and_searches():
    X, y = noisy_line()
    pipeline = make_pipeline(StandardScaler(), Estimator(**QUICK))
    assert cross_val_score(pipeline, X, y, cv=2, scoring="roc_auc").min() > 0.8
    grid = {"model": ["logistic", "network"]}
    search = GridSearchCV(Estimator(**QUICK), grid, cv=2).fit(X, X[:, 0] * X[:, 1] > 0)
    assert search.best_params_ == {"model": "network"}


def test_it_uses_every_column_of_an_array_and_saves_its_own_labels():
    income = RNG(0).choice(np.arange(100_000, 999_999), 300, replace=False)
    X, y = np.c_[income, np.arange(300) % 7], np.where(income > 500_000, "rich", "poor")
    estimator = Estimator("logistic", **QUICK).fit(X, y)
    estimator.classifier_.save("m.json")
    assert estimator.score(X, y) > 0.95
    assert load("m.json").predict(X).tolist() == estimator.predict(X).tolist()


def test_it_says_which_columns_of_a_frame_it_leaves_out():
    X = pd.read_csv(EXAMPLE)
    with pytest.warns(UserWarning, match="Left out tray_id"):
        Estimator("logistic", **QUICK).fit(X, X.pop("sprouted"))
