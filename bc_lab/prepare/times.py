"""Whether a table runs in time, and each row's place in it."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from bc_core.errors import InputError
from bc_lab.read.categories import distinct_cells
from bc_lab.read.cells import NO_NUMBER, is_number, tidy
from bc_lab.read.numbers import read_numbers
from bc_lab.read.table import Table

LEAST_MOVES = 10  # from one date to another
ONE_WAY = 0.9  # of the moves; the rest may start another site
READABLE = 0.95  # of the dates, in one format
SHORT_YEARS = [f"{day}{mark}%y" for mark in "/.-" for day in (f"%m{mark}%d", f"%d{mark}%m")]


def in_seconds(dates: pd.Series) -> np.ndarray:
    elapsed = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, tz="UTC")
    return elapsed.dt.total_seconds().to_numpy(float, na_value=np.nan)


def date_readings(table: Table, name: str) -> Iterator[np.ndarray]:
    """The column's times, in each format that fits it: 01/02/2024 fits two."""
    if (column := table.frame[name]).dtype.kind == "M":
        yield in_seconds(column)
        return
    if (
        any(map(is_number, table.head(name, 50)))
        and not (numbers := read_numbers(table, name)).stray.any()
    ):
        yield numbers.values
        return
    cells = distinct_cells(column)
    names = pd.Series(cells.names)
    first = [cell for cell in cells.names[:200] if tidy(cell) not in NO_NUMBER]
    with warnings.catch_warnings(action="ignore"):  # that the day cannot come first
        guesses = [guess_datetime_format(cell, way) for cell in first[:5] for way in (False, True)]
    guesses = [each for each in guesses if each and not each.startswith("%Y")]
    for form in dict.fromkeys(["ISO8601", *guesses, *SHORT_YEARS, "%d-%b-%y"]):
        if (
            first
            and pd.to_datetime(first, "coerce", utc=True, format=form).notna().mean() > READABLE
        ):
            times = in_seconds(pd.to_datetime(names, "coerce", utc=True, format=form))
            unread = names[np.isnan(times)].map(tidy)
            if (~unread.isin(NO_NUMBER)).sum() <= (1 - READABLE) * len(names):
                yield times[cells.codes]


def orderliness(times: np.ndarray) -> float:
    """The share of the moves that go the commoner way."""
    moves = np.sign(np.diff(times[~np.isnan(times)]))
    moves = moves[moves != 0]
    return (1 + abs(moves.mean())) / 2 if len(moves) >= LEAST_MOVES else 0


def ranks(times: np.ndarray) -> np.ndarray:
    """A row without a time counts as the earliest, and so is never tested."""
    return np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True)[1]


def smoothest(readings: list[np.ndarray]) -> np.ndarray:
    """Read the wrong way round, dates jump to and fro."""
    return min(readings, key=lambda times: np.abs(np.diff(times[~np.isnan(times)])).sum())


def find_time(table: Table, dates: list[str]) -> tuple[str, np.ndarray] | None:
    """The first of these columns in whose order the table runs: up or down, or so within sites."""
    for name in dates:
        readings = list(date_readings(table, name))
        if readings and orderliness(times := smoothest(readings)) >= ONE_WAY:
            return name, ranks(times)
    return None


def read_time(table: Table, name: str) -> np.ndarray:
    """A column that the user named: dates, or numbers such as a year."""
    readings = list(date_readings(table, name))
    if readings and (
        orderliness(times := smoothest(readings)) >= ONE_WAY
        or all(np.array_equal(ranks(times), ranks(other)) for other in readings)
    ):
        return ranks(times)
    problem = "could have its day or its month first" if readings else "is no date or number"
    raise InputError(f"{table.cell(0, name)} {problem}. For --time, write dates as 2024-01-31")
