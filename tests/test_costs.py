"""The figures here are the cost-function tutorial's, which divides by the wrong count."""

import numpy as np
import pytest

import bc_costs as costs


@pytest.mark.parametrize(
    ("h", "theirs", "mean"),
    [
        (0.001, 0.68465348, 3.41984412),
        (0.495, 0.13875819, 0.69309718),
        (0.999, 0.69848081, 3.48891166),
    ],
)
def test_cross_entropy(h, theirs, mean):
    total = sum(costs.cross_entropy_shares(h))
    assert (total, total * 200 / 999) == pytest.approx((mean, theirs), abs=1e-7)


def test_cross_entropy_is_least_at_the_share_of_ones():
    assert costs.OUTPUTS[sum(costs.cross_entropy_shares(costs.OUTPUTS)).argmin()] == 0.495


@pytest.mark.parametrize(
    ("w", "theirs", "mean"),
    [(-100, 0.19868649, 0.99392918), (0, 0.04997501, 0.25), (100, 2.1405638e-4, 1.0708171e-3)],
)
def test_squared_error(w, theirs, mean):
    error = costs.mean_square_error(w)
    assert (error, error * 400 / 2001) == pytest.approx((mean, theirs), rel=1e-6)


def test_gradient_descent():
    w = costs.descend(costs.mean_cross_entropy)
    assert w[[0, 1, 5, 9, 10]] == pytest.approx(
        [0.6, 0.631307, 0.748489, 0.854467, 0.87943691], abs=1e-6
    )
    expected = [0.451124, 0.441456, 0.432298, 0.423615, 0.415372]
    expected += [0.407539, 0.400088, 0.392992, 0.386228, 0.379773]
    assert costs.mean_cross_entropy(w[:-1]) == pytest.approx(expected, abs=1e-6)


def test_only_squared_errors_gradient_vanishes():
    assert costs.gradient(costs.mean_square_error, -10) == pytest.approx(-0.006, abs=5e-4)
    assert costs.gradient(costs.mean_cross_entropy, -10) == pytest.approx(-0.996, abs=5e-4)


def test_cross_entropy_never_overflows():
    assert np.isfinite(costs.mean_cross_entropy(costs.WEIGHTS)).all()
