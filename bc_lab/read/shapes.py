"""Built-in data sets. Each generator is (num_data_points, rng, noise) -> X, Y, as in bc_utils.

`noise` is the standard deviation of a normal step that moves each point after it is labelled.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

import bc_utils
from bc_core.checks import Range
from bc_core.errors import InputError
from bc_lab.read.table import Table
from bc_utils import Data, Rng, column, unit_square

NOISES = Range(float, 0, 10)


def generate_xor_data(num_data_points: int, rng: Rng = None, noise: float = 0.0) -> Data:
    rng = np.random.default_rng(rng)
    X = unit_square(num_data_points, rng)
    return rng.normal(X, noise), column((X[:, 0] > 0.5) ^ (X[:, 1] > 0.5))


def two_curves(
    num_data_points: int, rng: Rng, noise: float, curve: Callable[[np.ndarray], np.ndarray]
) -> Data:
    """Class 1 along the complex curve(t), and class 0 half a turn round the centre."""
    rng = np.random.default_rng(rng)
    y = np.arange(num_data_points) % 2
    z = curve(unit_square(num_data_points, rng)[:, 0]) * (2 * y - 1)
    return rng.normal(0.5 + np.column_stack([z.real, z.imag]), noise), column(y)


def generate_moons_data(num_data_points: int, rng: Rng = None, noise: float = 0.04) -> Data:
    return two_curves(
        num_data_points, rng, noise, lambda t: 0.3 * (np.exp(np.pi * 1j * t) - 0.5 - 0.25j)
    )


def generate_spiral_data(num_data_points: int, rng: Rng = None, noise: float = 0.015) -> Data:
    def arm(t: np.ndarray) -> np.ndarray:
        reach = np.sqrt(0.01 + 0.99 * t)  # evenly along its one and a half turns
        return 0.5 * reach * np.exp(3j * np.pi * reach)

    return two_curves(num_data_points, rng, noise, arm)


def generate_blobs_data(num_data_points: int, rng: Rng = None, noise: float = 0.1) -> Data:
    return two_curves(num_data_points, rng, noise, lambda t: np.full(len(t), 0.18 + 0.18j))


SHAPES: dict[str, Callable[..., Data]] = {
    "linear": bc_utils.generate_linear_data,
    "circle": bc_utils.generate_non_linear_data,
    "xor": generate_xor_data,
    "moons": generate_moons_data,
    "spiral": generate_spiral_data,
    "blobs": generate_blobs_data,
}


def shape(name: str, samples: int = 1000, noise: float | None = None, seed: Rng = 0) -> Table:
    """A built-in shape as a table with the columns x_1, x_2 and y."""
    if name not in SHAPES:
        raise InputError(f"the shape must be one of {', '.join(SHAPES)}, not {name!r}")
    if noise is not None:
        NOISES.check("noise", noise)
    generate = SHAPES[name]
    X, Y = generate(samples, seed) if noise is None else generate(samples, seed, noise)
    return Table(pd.DataFrame({"x_1": X[:, 0], "x_2": X[:, 1], "y": Y[:, 0]}), name, simulated=True)
