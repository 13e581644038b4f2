import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import bc_utils

RED, BLUE = (0xFF, 0x68, 0x68), (0x68, 0x75, 0xFF)


def pixels(name, colour):
    """The (row, column) of every pixel of this colour, above the legend."""
    image = np.asarray(Image.open(Path("output", name)).convert("RGB"))
    return np.argwhere((image[: len(image) * 9 // 10] == colour).all(axis=2))


def test_linear_labels_flip_as_the_article_says():
    X, Y = bc_utils.generate_linear_data(400_000, np.random.default_rng(0))
    assert (X.shape, Y.shape) == ((400_000, 2), (400_000, 1))
    flipped, distance = (X[:, 1] > 0.5) == Y.ravel(), np.abs(X[:, 1] - 0.5)
    assert flipped.mean() == pytest.approx(0.09, abs=0.002)
    for low, rate in [(0, 0.25), (0.1, 0.15), (0.2, 0.05)]:
        band = (low <= distance) & (distance < low + 0.1)
        assert flipped[band].mean() == pytest.approx(rate, abs=0.005)
    assert not flipped[distance > 0.3].any()


def test_non_linear_class_0_is_a_disc_of_radius_0_3():
    X, Y = bc_utils.generate_non_linear_data(100_000, rng=0)
    radius = np.linalg.norm(X - 0.5, axis=1)
    assert 0.299 < radius[Y.ravel() == 0].max() < 0.3 <= radius[Y.ravel() == 1].min() < 0.301
    assert 1 - Y.mean() == pytest.approx(np.pi * 0.09, abs=0.005)


@pytest.mark.parametrize(
    ("name", "ones"),
    [
        ("linear_train", 150),
        ("linear_test", 139),
        ("non_linear_train", 217),
        ("non_linear_test", 220),
    ],
)
def test_the_articles_points(name, ones):
    X, Y = bc_utils.load_article_data(name)
    assert (X.shape, Y.sum()) == ((300, 2), ones)


@pytest.mark.parametrize(
    ("p", "colour", "other"), [(0, RED, BLUE), (0.5, RED, BLUE), (1, BLUE, RED)]
)
def test_one_class_everywhere_gets_its_own_colour(p, colour, other):
    X, Y = bc_utils.generate_linear_data(5, rng=0)
    bc_utils.plot_decision_boundary(X, Y, lambda X: np.full((len(X), 1), p), "plot.png")
    assert len(pixels("plot.png", colour)) > 200_000
    assert len(pixels("plot.png", other)) == 0


@pytest.mark.parametrize(("y", "colour", "other"), [(0, "red", "blue"), (1, "blue", "red")])
def test_points_of_one_class_get_its_own_colour(y, colour, other):
    rgb = {"red": (255, 0, 0), "blue": (0, 0, 255)}
    bc_utils.plot_data(bc_utils.generate_linear_data(50, rng=0)[0], [y] * 50, "plot")
    assert len(pixels("plot.png", rgb[colour])) > 200
    assert len(pixels("plot.png", rgb[other])) == 0


def test_a_circle_is_round_and_in_its_place():
    def outside(X):
        return np.hypot(X[:, :1] - 0.5, X[:, 1:] - 0.6) > 0.3

    bc_utils.plot_decision_boundary([[0, 0], [1, 1]], [1, 1], outside, "plot.png")
    disc, plane = pixels("plot.png", RED), pixels("plot.png", BLUE)
    np.testing.assert_allclose(np.ptp(disc, axis=0), np.ptp(plane, axis=0) / 2, atol=3)
    assert np.ptp(disc[:, 0]) == pytest.approx(np.ptp(disc[:, 1]), abs=2)
    assert disc[:, 0].mean() < plane[:, 0].mean() - 20  # rows count downwards


@pytest.mark.parametrize("X", [[[18, 15000], [60, 150000]], [[0.01, 0.01], [0.25, 0.25]]])
def test_the_grid_follows_points_in_other_units(X):
    grids = []
    bc_utils.plot_decision_boundary(X, [0, 1], lambda X: grids.append(X) or 0 * X[:, :1], "a.png")
    assert grids[0].shape == (601 * 601, 2)
    np.testing.assert_allclose(np.ptp(grids[0], axis=0), 1.12 * np.ptp(X, axis=0))


def test_a_lambda_can_be_plotted_by_another_process():
    script = """
import bc_utils; from bc_core import background
with background.together():
    assert background.POOL.get()
    bc_utils.plot_decision_boundary([[0, 0], [1, 1]], [0, 1], lambda X: X[:, :1] > 0.5, "a.png")
"""
    env = os.environ | {"PYTHONPATH": str(Path(bc_utils.__file__).parent)}
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    assert pixels("a.png", RED)[:, 1].max() < pixels("a.png", BLUE)[:, 1].min()
