"""The tutorial "Cost Function for Binary Classification": its costs, as true means, and figures.

Each cost takes one value or an array of them, and returns the same shape.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bc_core.figures import new_figure, save
from bc_core.model import cross_entropy, sigmoid
from bc_utils import LINE_COLOURS, POINT_COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OUTPUTS = np.arange(1, 1000) / 1000  # the values of h that the tutorial plots
WEIGHTS = np.arange(-1000, 1001) / 10  # and those of w

SAMPLES = np.arange(-200, 200) / 100  # x, for the model sigmoid(w x)
LABELS = SAMPLES > 0

Cost = Callable[[ArrayLike], np.ndarray]


def cross_entropy_shares(h: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """What the y = 0 and the y = 1 samples add to the cost when every output is h."""
    ones = np.mean(np.arange(-100, 100) > 0)
    return -(1 - ones) * np.log1p(np.negative(h)), -ones * np.log(h)


def mean_square_error(w: ArrayLike) -> np.ndarray:
    return np.mean((sigmoid(np.multiply.outer(w, SAMPLES)) - LABELS) ** 2, axis=-1)


def mean_cross_entropy(w: ArrayLike) -> np.ndarray:
    return np.mean(cross_entropy(np.multiply.outer(w, SAMPLES), LABELS), axis=-1)


def gradient(cost: Cost, w: ArrayLike, step: float = 0.01) -> np.ndarray:
    """The tutorial's central difference."""
    return (cost(np.add(w, step)) - cost(np.subtract(w, step))) / (2 * step)


def descend(cost: Cost, w: float = 0.6, learning_rate: float = 0.1, steps: int = 10) -> np.ndarray:
    """w at the start and after each step."""
    path = [w]
    for _ in range(steps):
        path.append(path[-1] - learning_rate * float(gradient(cost, path[-1])))
    return np.array(path)


# Its figures.


def plot_costs(output_dir: Path) -> None:
    save(output_dir / "cost_cross_entropy.png", cross_entropy_figure)
    save(output_dir / "cost_mean_square_error.png", mean_square_error_figure)
    save(output_dir / "cost_gradient_descent.png", gradient_descent_figure)
    save(output_dir / "cost_comparison.png", comparison_figure)


def chart(
    figure: Figure, box: tuple[float, float, float, float], title: str, x: str, y: str
) -> Axes:
    ax = figure.add_axes(box)
    ax.set_title(title, fontsize=14)
    ax.set_xlabel(x, fontsize=14)
    ax.set_ylabel(y, fontsize=14)
    ax.tick_params(labelsize=12)
    ax.grid(True, alpha=0.4)
    return ax


def single_chart(*texts: str) -> tuple[Figure, Axes]:
    figure = new_figure(8, 5.5)
    return figure, chart(figure, (0.11, 0.12, 0.85, 0.8), *texts)


def cross_entropy_figure() -> Figure:
    figure, ax = single_chart("Cross Entropy Error", "H", "Cost(H)")
    h = OUTPUTS
    zeros, ones = cross_entropy_shares(h)
    ax.plot(h, zeros, "--", color=POINT_COLOURS[0], lw=2, label="samples with y = 0")
    ax.plot(h, ones, ":", color=POINT_COLOURS[1], lw=2.5, label="samples with y = 1")
    ax.plot(h, zeros + ones, color="black", lw=2, label="their sum")
    ax.set_xlim(-0.1, 1.1)
    ax.legend(loc="upper center", fontsize=12)
    return figure


def mean_square_error_figure() -> Figure:
    figure, ax = single_chart("Mean Square Error", "W", "Cost(W)")
    ax.plot(WEIGHTS, mean_square_error(WEIGHTS), color="black", lw=2)
    return figure


def gradient_descent_figure() -> Figure:
    figure, ax = single_chart("Gradient Descent on Cross Entropy", "Trial", "Cost")
    weights = descend(mean_cross_entropy)[:-1]
    costs = mean_cross_entropy(weights)
    ax.plot(costs, "o-", color=LINE_COLOURS[1], lw=2)
    for trial, (w, cost) in enumerate(zip(weights, costs, strict=True)):
        label = f"w = {w:.4f}, cost {cost:.4f}"
        ax.annotate(label, (trial, cost), (9, 2), textcoords="offset points", fontsize=11)
    ax.set(xlim=(-0.5, 13.7), xticks=range(len(costs)))
    return figure


def comparison_figure() -> Figure:
    figure = new_figure(12, 5.2)
    left = chart(figure, (0.06, 0.13, 0.41, 0.78), "Both costs of sigmoid(w·x)", "w", "cost")
    right = chart(figure, (0.57, 0.13, 0.41, 0.78), "Their gradients", "w", "d cost / d w")
    w = np.linspace(-10, 10, 401)
    for name, cost, colour, dashes in (
        ("cross entropy", mean_cross_entropy, LINE_COLOURS[1], "-"),
        ("squared error", mean_square_error, LINE_COLOURS[0], "--"),
    ):
        slope = gradient(cost, w)
        left.plot(w, cost(w), dashes, color=colour, lw=3, label=name)
        right.plot(w, slope, dashes, color=colour, lw=3)
        right.plot(w[0], slope[0], "o", color=colour)
        note = f"{name}:\n{slope[0]:.3f}\nat w = -10".replace("-", "\N{MINUS SIGN}")
        right.annotate(note, (w[0], slope[0] + 0.05), fontsize=13)
    right.set_ylim(-1.05, 0.3)
    left.legend(fontsize=13)
    return figure
