"""Hold rows out, for the test and for each fold. A group of rows is never parted."""

import numpy as np
import pandas as pd

MEMORIES = 6  # in a block of time


def take_rows(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Keeps each column's values side by side in memory, as the engine wants them."""
    return X.T.take(rows, axis=1).T


def renumbered(groups: np.ndarray) -> np.ndarray:
    return pd.factorize(groups)[0]


def shuffled_strata(y: np.ndarray, groups: np.ndarray, seed: int) -> list[np.ndarray]:
    """The groups of class 0 and of class 1, shuffled. A mixed one counts as the rarer class."""
    rare = int(2 * y.sum() < len(y))
    stratum = np.where(np.bincount(groups, y == rare) > 0, rare, 1 - rare)
    rng = np.random.default_rng([seed, 2])
    return [rng.permutation(np.flatnonzero(stratum == label)) for label in (0, 1)]


def held_out_rows(y: np.ndarray, groups: np.ndarray, fraction: float, seed: int) -> np.ndarray:
    """About this share of each class. One with two or more groups lands on both sides."""
    groups = renumbered(groups)
    sizes = np.bincount(groups)
    held_out = np.zeros(len(sizes), bool)
    for stratum in shuffled_strata(y, groups, seed):
        middles = sizes[stratum].cumsum() - sizes[stratum] / 2
        count = np.searchsorted(middles, round(fraction * sizes[stratum].sum()))
        held_out[stratum[: min(max(1, int(count)), len(stratum) - 1)]] = True
    return held_out[groups]


def fold_of_rows(y: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    groups = renumbered(groups)
    return (np.argsort(np.concatenate(shuffled_strata(y, groups, seed))) % folds)[groups]


def latest_rows(times: np.ndarray, fraction: float) -> np.ndarray:
    """About this share, without parting rows of the same time."""
    later = 1 - np.bincount(times).cumsum() / len(times)  # the share after each time
    return times > np.abs(later[:-1] - fraction).argmin() if len(later) > 1 else times > 0


def blocks_of_time(times: np.ndarray, count: int) -> np.ndarray:
    """Of equal size, from the earliest."""
    return np.argsort(np.argsort(times, kind="stable")) * count // len(times)


def unlike_blocks(times: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Blocks of time that are several times as long as the label remembers."""
    centred = y[np.argsort(times, kind="stable")] - y.mean()
    covariances = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(y))) ** 2)[: len(y)]
    memory = 2 * covariances[: np.argmax(covariances <= 0)].sum() / (covariances[0] or 1) - 1
    count = np.clip(len(y) / (MEMORIES * max(memory, 1)), 1, most)
    return renumbered(blocks_of_time(times, int(count)))


def sample_keeping_rare(y: np.ndarray, most: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The positions of about `most` rows, and how many rows of its class each stands for.

    A rare class is kept whole, up to half of the sample.
    """
    if len(y) <= most:
        return np.arange(len(y)), np.ones(len(y))
    rng, sizes = np.random.default_rng([seed, 3]), np.bincount(y, minlength=2)
    kept = np.minimum(sizes, max(most // 2, most - sizes.min()))
    picks = [rng.choice(np.flatnonzero(y == k), kept[k], replace=False) for k in (0, 1)]
    rows = np.sort(np.concatenate(picks))
    return rows, (sizes / np.maximum(kept, 1))[y[rows]]
