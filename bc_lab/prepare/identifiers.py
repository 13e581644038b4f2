"""Columns that name their rows."""

import re

import numpy as np
import pandas as pd

from bc_lab.read.categories import Categories, read_categories
from bc_lab.read.cells import number, tidy
from bc_lab.read.table import Table

SUBJECTS = "patient|subject|participant|respondent|person|customer|client|user|student|animal"
ID = r"(.* )?(id|uuid|guid)s?|id .*"
SERIAL = r"(.* )?(row|rows?names|row names|index|idx|no|nr|num|number|code|key|serial|phone)"
SERIAL += r"|#|unnamed \d+"
LEAST_IDENTIFIERS = 10  # fewer are categories, such as a region_id
LONG = 10  # digits
POSTCODE = r"(.* )?(zip|zipcode|zip code|postcode|post(al)? code|plz)"
PACKED = 1.5  # numbers that count rows span at most this many for each row
LEAST_SHUFFLED = 20  # fewer could be packed by chance, unless they come in order


def words(name: str) -> str:
    """PatientNo and patient_no are both "patient no"."""
    return " ".join(re.findall(r"[^\W_]+|#", tidy(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))))


def read_identifier(table: Table, name: str) -> Categories | None:
    """The column's values, if its name says that it identifies and its values bear that out."""
    named = re.fullmatch(rf"{ID}|({SUBJECTS}) ?(id|no|nr|num|number|code|name)?", words(name))
    if not named and not (name == "column_1" and are_case_numbers(table.head(name, 200))):
        return None
    found = read_categories(table.frame[name])
    is_measured = any((number(cell) or 0) % 1 for cell in found.names[:50])
    enough = min(LEAST_IDENTIFIERS, max(len(found.codes), 3))
    return found if len(found.names) >= enough and not is_measured else None


def are_case_numbers(cells: list[str]) -> bool:
    """Nearly all different, and of one length from 6 to 9 digits. Prices are rounder."""
    usual = max(range(6, 10), key=[len(cell) for cell in cells].count)
    numbers = {
        cell for cell in cells if cell.isdigit() and len(cell) == usual and cell[-2:] != "00"
    }
    return len(cells) >= 20 and len(numbers) > 0.8 * len(cells)


def are_packed(values: np.ndarray) -> bool:
    enough = len(values) >= LEAST_SHUFFLED or set(np.diff(values)) == {1}
    return enough and bool(np.ptp(values) < PACKED * len(values))


def count_from_the_start(table: Table, name: str, values: np.ndarray) -> bool:
    return values.min() in (0, 1) and are_packed(values)


def are_an_index(table: Table, name: str, values: np.ndarray) -> bool:
    """It comes first, and has no name in a header."""
    return name == "column_1" and (table.named or are_packed(values))


def are_named_as_serial(table: Table, name: str, values: np.ndarray) -> bool:
    return bool(re.fullmatch(SERIAL, words(name)))


def are_run_together_ids(table: Table, name: str, values: np.ndarray) -> bool:
    """Such as orderid, if its numbers are packed or keep rising."""
    named = re.fullmatch(r"\w{4,}(?<!pa)id", words(name))
    return bool(named) and (are_packed(values) or bool((np.diff(values) > 0).all()))


def are_long_numbers(table: Table, name: str, values: np.ndarray) -> bool:
    """Such as phone numbers: all of one length, yet far more spread out than timestamps."""
    lengths = np.floor(np.log10(np.maximum(values, 1))) + 1
    is_spread = len(values) >= LEAST_SHUFFLED and values.max() > 2 * values.min()
    return (
        is_spread
        and not np.ptp(lengths)
        and lengths[0] >= LONG
        and np.mean(values % 100 == 0) < 0.1
    )


NAMING_ROWS = [
    (count_from_the_start, "row numbers"),
    (are_an_index, "row numbers"),
    (are_named_as_serial, "identifier"),
    (are_run_together_ids, "identifier"),
    (are_long_numbers, "identifier"),
]


def why_numbers_name_rows(table: Table, name: str, values: np.ndarray) -> str | None:
    """Only whole numbers that never repeat can."""
    if (values[:1000] % 1).any() or len(values) < 4 or len(pd.unique(values)) < len(values):
        return None
    return next((reason for holds, reason in NAMING_ROWS if holds(table, name, values)), None)


def are_postcodes(name: str, values: np.ndarray) -> bool:
    """A few unrounded numbers of five digits, each on many rows. Or whole numbers named so."""
    if (values[:1000] % 1).any() or values.min() < 0 or values.max() >= 10**6:
        return False
    if re.fullmatch(POSTCODE, words(name)):
        return True
    if not 10_000 <= 2 * values.min() - 10_000 < values.max() < 100_000:
        return False
    distinct = pd.unique(values)
    is_few = LEAST_IDENTIFIERS <= len(distinct) <= min(100, len(values) / 20)
    return is_few and np.mean(distinct % 10 == 0) < 0.3


def are_numbered_dates(name: str, values: np.ndarray) -> bool:
    """A spreadsheet's day numbers from 1982 to 2064, or 20240131, under a name that says so."""
    if not re.fullmatch(r"(.* )?(day|date)( .*)?", words(name)) or not len(values):
        return False
    low, high = values.min(), values.max()
    return bool(30_000 <= low <= high <= 60_000 or 19_000_101 <= low <= high <= 21_000_101)
