"""A column that says how many rows each row stands for."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bc_core.errors import InputError
from bc_lab.prepare.columns import Column
from bc_lab.prepare.groups import row_hashes
from bc_lab.prepare.identifiers import words
from bc_lab.read.numbers import Numbers, read_numbers
from bc_lab.read.table import Table, check_size

MOST_COMBINATIONS = 20_000
MOST_FACTOR_VALUES = 12  # a column with more could number matched pairs
BOTH_CLASSES = 0.6  # of the combinations of features are listed with each class
COUNT_NAME = re.compile(r"(.* )?(counts?|n|freq|frequency|number|cases|total)")


def are_counts(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values % 1 == 0)


def find_count(columns: dict[str, Column], y: np.ndarray) -> str | None:
    """Whole numbers, beside which the other columns and the label list each combination once."""
    if len(y) > MOST_COMBINATIONS or len(columns) < 2:
        return None
    sizes = {name: len(pd.unique(column.values)) for name, column in columns.items()}
    many = {name for name, size in sizes.items() if size > MOST_FACTOR_VALUES}
    # A count is the most varied of its table's columns, or says so.
    for name in {max(sizes, key=sizes.__getitem__), *filter(is_named_count, columns)}:
        column = columns[name]
        if isinstance(column, Numbers) and are_counts(column.values).all():
            combinations = row_hashes([each.values for n, each in columns.items() if n != name])
            distinct = len(pd.unique(combinations))
            once = len(pd.unique(combinations + y.astype(np.uint64))) == len(y)
            both = len(y) - distinct >= BOTH_CLASSES * distinct
            is_likely = many <= {name} and sizes[name] > 2  # a truth table has only two values
            if once and both and (is_likely or is_named_count(name)):
                return name
    return None


def is_named_count(name: str) -> bool:
    return bool(COUNT_NAME.fullmatch(words(name)))


def repeated(table: Table, y: np.ndarray, name: str) -> tuple[Table, np.ndarray]:
    """Each row and its class, as often as that column says."""
    counts = read_numbers(table, name).values
    if not (usable := are_counts(counts)).all():
        raise InputError(
            f"{table.cell(int(usable.argmin()), name)} is no count. Give a whole number"
        )
    rows = counts.sum()
    check_size(rows, size=8 * rows * len(table.names))
    at = np.arange(len(y)).repeat(counts.astype(int))
    if not len(at) or np.ptp(y[at]) < np.ptp(y):
        raise InputError(f"{table.source}: {name!r} counts no row of one class. Give --count none")
    return replace(table, frame=table.frame.iloc[at]), y[at]
