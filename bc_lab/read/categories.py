"""A column's cells as categories, with the spellings of each merged."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from bc_lab.read.cells import TRUTHS, category_key, spelling
from bc_lab.read.table import as_text, cell_text
from bc_lab.wording import counted

BLANK = "(blank)"  # how the category "" is shown
GENOTYPE = re.compile(r"(([a-z])\2)+")  # AA, Aa and aa differ by their case alone
PADDED = re.compile(r"0\d+")  # and 1, 01 and 001 by their zeros


class Categories(NamedTuple):
    codes: np.ndarray  # for each row a position in `names`
    names: list[str]  # "" is a category like any other
    respelled: int = 0  # how many cells were spelled another way than their name
    typed: bool = False  # it came as numbers, and so has no spelling
    missing: tuple[str, ...] = ()  # values that were read as blank

    @property
    def values(self) -> np.ndarray:
        return self.codes.astype(float)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.names))

    def tally(self, rows: np.ndarray | slice = slice(None)) -> Counter[str]:
        """How often each name occurs among these rows."""
        found = Counter[str]()
        for code, count in enumerate(np.bincount(self.codes[rows]).tolist()):
            if count:
                found[self.names[code]] += count
        return found

    def notes(self, name: str) -> list[str]:
        note = f"{name}: {counted(self.respelled, 'cell')} with another spelling merged."
        return [note] if self.respelled else []


def distinct_cells(column: pd.Series) -> Categories:
    """Each different cell, with nothing merged."""
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.CategoricalDtype):
        codes, cells = pd.factorize(column, sort=True)
        names = list(map(cell_text, cells))
        return Categories(
            np.where(codes < 0, len(names), codes), [*names, ""] if (codes < 0).any() else names
        )
    encoded = as_text(column).dictionary_encode()
    return Categories(
        encoded.indices.to_numpy(), [c.strip() for c in encoded.dictionary.to_pylist()]
    )


def merging_keys(names: list[str]) -> list[str]:
    keys = [name if PADDED.fullmatch(name) else category_key(name) for name in names]
    filled = set(keys) - {""}
    if filled <= TRUTHS.keys():
        # True, yes and 1 are one category. The key keeps the usual order: false before true.
        return [TRUTHS.get(key, "") for key in keys]
    if all(GENOTYPE.fullmatch(key) or (len(filled) == 1 and len(key) <= 2) for key in filled):
        return [spelling(name) for name in names]
    return keys


def read_categories(column: pd.Series) -> Categories:
    """Each under its commonest spelling: in the alphabet's order, or a `pd.Categorical`'s own."""
    cells = distinct_cells(column)
    counts, keys = cells.counts, merging_keys(cells.names)
    names: dict[str, str] = {}
    for i in np.argsort(-counts, kind="stable"):
        names.setdefault(keys[i], cells.names[i] if keys[i] else "")
    has_order = isinstance(column.dtype, pd.CategoricalDtype)
    position = {key: i for i, key in enumerate(dict.fromkeys(keys) if has_order else sorted(names))}
    respelled = [name != names[key] for key, name in zip(keys, cells.names, strict=True)]
    codes = np.array([position[key] for key in keys], int)[cells.codes]
    return Categories(
        codes, [names[key] for key in position], int(counts @ respelled), column.dtype.kind in "iuf"
    )
