"""Rows that must stay together, because a model that has seen one has as good as seen them all."""

import numpy as np
import pandas as pd

from bc_lab.prepare.split import renumbered

# Equal rows are copies if they pass all of these.
UNLIKELY = 0.25  # matches that chance would give a row, were the columns independent
LARGEST_SET, LARGEST_SHARE = 10, 0.05  # a commoner row comes from columns that move together
EXCESS = 3  # times as many matches as chance would give
AGREEMENT = 0.8  # of the matched rows share their label, as look-alikes do not

CHAINED = 0.25  # of the rows in one group, which two crossing columns have tied together


def row_hashes(columns: list[np.ndarray]) -> np.ndarray:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = pd.util.hash_array(hashes ^ (column + 0.0).view(np.uint64))
    return hashes


def copies(columns: list[np.ndarray], y: np.ndarray) -> np.ndarray:
    """A group for each row, shared with its copies unless they could well match by chance."""
    same = renumbered(row_hashes(columns))
    rows, sizes = len(same), np.bincount(same)[same]
    if sizes.max() == 1:
        return same
    by_chance = np.full(rows, float(rows))  # matches to expect, were the columns independent
    for column in columns:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        by_chance *= np.bincount(codes)[codes] / rows
    unusual = (by_chance < UNLIKELY) & (sizes <= max(LARGEST_SET, LARGEST_SHARE * rows))
    matched = unusual & (sizes > 1)
    agree = np.isin(np.bincount(same, y)[same] / sizes, (0, 1))
    if matched.sum() <= EXCESS * by_chance[unusual].sum() or agree[matched].mean() < AGREEMENT:
        return np.arange(rows)
    return renumbered(np.where(matched, same, -1 - np.arange(rows)))


def joined(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The smallest groups that part none of `a` or `b`."""
    groups, before = a, None
    while not np.array_equal(groups, before):  # type: ignore[arg-type]
        before = groups
        for each in (b, a):
            groups = pd.Series(groups).groupby(each).transform("min").to_numpy()
    return renumbered(groups)


def joined_unless_chained(groups: np.ndarray, others: np.ndarray) -> np.ndarray | None:
    if groups.max() + 1 == len(groups):
        return others
    both = joined(groups, others)
    largest = max(CHAINED * len(groups), np.bincount(groups).max(), np.bincount(others).max())
    return both if np.bincount(both).max() <= largest else None
