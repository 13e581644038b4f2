"""The limits on data and settings, and the error that says which was passed."""

import argparse
import math
import numbers
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bc_core.errors import InputError, divergence

Data = tuple[np.ndarray, np.ndarray]  # X (n, features) and Y (n, 1)


@dataclass(frozen=True)
class Range:
    """The values a setting may take, as an option or as a function's argument."""

    kind: type[int] | type[float]
    low: float
    high: float

    def __str__(self) -> str:
        if self.kind is int:
            return f"a whole number from {self.low:,} to {self.high:,}"
        return f"a number from {self.low:g} to {self.high:g}"

    def check(self, name: str, value: Any) -> None:
        kind = numbers.Integral if self.kind is int else numbers.Real
        if not (isinstance(value, kind) and self.low <= float(value) <= self.high):
            raise InputError(f"{name} must be {self}, not {value!r}")

    def parse(self, text: str) -> Any:
        """An argparse `type`."""
        try:
            value = self.kind(text)
            self.check("", value)
        except (ValueError, OverflowError):
            raise argparse.ArgumentTypeError(f"must be {self}, not {text!r}") from None
        return value


SAMPLES = Range(int, 1, 10_000_000)
EPOCHS = Range(int, 0, 1_000_000_000)
LEARNING_RATES = Range(float, 1e-30, 3e38)  # float32 holds little more
PENALTIES = Range(float, 0, 1e12)
SEEDS = Range(int, 0, 2**64)
UNITS = Range(int, 1, 2048)
LAYERS = Range(int, 0, 16)


def parse_hidden(text: str) -> tuple[int, ...]:
    """An argparse `type`, for sizes such as 10,10."""
    return tuple(map(UNITS.parse, text.split(",")))


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_hidden(hidden: Sequence[int]) -> tuple[int, ...]:
    if np.ndim(hidden) != 1:
        raise InputError(f"hidden must list the layer sizes, such as (10, 10), not {hidden!r}")
    LAYERS.check("the number of hidden layers", len(hidden))
    for units in hidden:
        UNITS.check("the size of a hidden layer", units)
    return tuple(map(int, hidden))


def check_settings(
    learning_rate: float, num_epochs: int, seed: int, l2: float, momentum: float, pace: float
) -> None:
    LEARNING_RATES.check("learning_rate", learning_rate)
    EPOCHS.check("num_epochs", num_epochs)
    SEEDS.check("seed", seed)
    PENALTIES.check("l2", l2)
    Range(float, 0, 0.9999).check("momentum", momentum)
    Range(float, 0, 1000).check("pace", pace)


def check_start(start: Sequence[Any] | None, usual: Sequence[Any]) -> Any:
    """The weights to start from: the caller's, if they are shaped like the usual ones."""
    if not start:
        return usual
    given, needed = ([tuple(map(np.shape, pair)) for pair in each] for each in (start, usual))
    if given != needed:
        raise InputError(f"start must hold a (W, b) for each layer, shaped {needed}")
    return start


def check_features(X: ArrayLike, features: int | None = None) -> np.ndarray:
    """X as a (samples, features) array of numbers that float32 can hold."""
    try:
        X = np.asarray(X)
        X = X if X.dtype.kind == "f" else X.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers: {error}") from None
    if X.ndim != 2 or X.size == 0 or features not in (None, X.shape[1]):
        shape = f"(samples, {features or 'features'})"
        raise InputError(f"X must be shaped {shape} and not be empty, but is shaped {X.shape}")
    largest = np.finfo(np.float32).max
    if not (-largest <= X.min() and X.max() <= largest):  # NaN fails both
        i, j = np.argwhere(~(np.abs(X) <= largest))[0]
        raise InputError(f"X[{i}, {j}] is {X[i, j]}; features must be finite float32 numbers")
    return X


def check_data(X: ArrayLike, Y: ArrayLike, features: int | None = None) -> Data:
    """X as above, and Y as an (n, 1) column of booleans."""
    X, Y = check_features(X, features), np.asarray(Y)
    if Y.shape not in ((len(X),), (len(X), 1)):
        raise InputError(f"X has {len(X)} rows, so Y needs {len(X)} labels, not shape {Y.shape}")
    Y = Y.reshape(-1, 1)
    if (wrong := (Y != 0) & (Y != 1)).any():
        i = int(wrong.argmax())
        raise InputError(f"Y[{i}] is {Y.item(i)!r}; labels must be 0 or 1")
    return X, Y == 1


def check_finite(history: dict[int, float], learning_rate: float) -> None:
    """Of the last cost in {epochs done: cost}."""
    if not math.isfinite(history[last := max(history)]):
        raise divergence(last, learning_rate, or_before=last > 0 and last - 1 not in history)
