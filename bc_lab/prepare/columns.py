"""What each column is: numbers, categories, or on clear evidence nothing to learn from."""

import re
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from bc_lab.prepare.identifiers import read_identifier, why_numbers_name_rows
from bc_lab.read.categories import Categories, distinct_cells, read_categories
from bc_lab.read.cells import NO_NUMBER, TRUTHS, category_key, quantity, tidy
from bc_lab.read.numbers import Numbers, read_numbers
from bc_lab.read.table import Table

DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ t].*)?|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}")
BAND = re.compile(r"[<>≤≥]=? ?[\d.,]+|[\d.,]+ ?(\+|- ?[\d.,]+|or \w+)")  # 3+, <5, 10-19
NUMBERED = re.compile(r"(?s)\d+[.):] \D.*")  # 1. Never married
CODE = re.compile(r"[^a-zA-Z]*[A-Z][^a-z]*")  # C, V45.81, PC 17599
FEW_VALUES = 20  # more are no set of bands or ordinals
LEAST_CODES, CODES_SHARE = 3, 0.1  # different codes, and their share of the cells
MOST_CATEGORIES = 100  # the rarer ones beyond these are pooled
USEFUL_ROWS = 20  # for a category's rate to say anything
MOST_NAMES = 10  # more words, if mostly different, are no categories


class Reason(StrEnum):
    """Why a column is no feature. The values are those in results.json."""

    IGNORED = "named in --ignore"
    GROUP = "named in --group"
    TIME = "named in --time"
    NOT_WANTED = "not in --features"
    ROW_NUMBERS = "row numbers"
    IDENTIFIER = "identifier"
    FREE_TEXT = "identifiers or free text"
    DATES = "dates"
    CONSTANT = "constant"
    EMPTY = "empty"


Column = Numbers | Categories


def read_column(table: Table, name: str, wanted: bool, categorical: bool) -> Column | Reason:
    """A `wanted` column stays unless it is empty."""
    column = table.frame[name]
    if not wanted and read_identifier(table, name):
        return Reason.IDENTIFIER
    may_be_numbers = (
        not categorical and column.dtype.kind not in "bmM" and column.dtype != "category"
    )
    if may_be_numbers and are_numbers(table, name, numbers := read_numbers(table, name)):
        numbers.check(table, name, ", or name the column in --categorical or --ignore")
        gaps = np.isnan(numbers.values)
        if gaps.all():
            return Reason.EMPTY
        if np.nanmin(numbers.values) < np.nanmax(numbers.values):
            reason = why_numbers_name_rows(table, name, numbers.values)
            return Reason(reason) if reason and not wanted else numbers
        if not gaps.any():  # with gaps it is ticked or blank, and so two categories
            return numbers if wanted else Reason.CONSTANT
    found = read_categories(column)
    if not any(found.names):
        return Reason.EMPTY
    return found if wanted else why_not_categories(found) or found


class Mixture(NamedTuple):
    """A column of which some cells are no numbers. Each count is of the cells with that text."""

    filled: dict[str, int]
    strays: dict[str, int]


def mostly_words(cells: Mixture) -> bool:
    """Both of the cells, and of the different ones."""
    numbers = [count for text, count in cells.filled.items() if quantity(text)]
    return 2 * sum(numbers) < sum(cells.filled.values()) and 2 * len(numbers) < len(cells.filled)


def are_ordinals(cells: Mixture) -> bool:
    """1st, 2nd."""
    if len(cells.filled) > FEW_VALUES:
        return False
    units = {found.unit.casefold() for found in map(quantity, cells.filled) if found}
    return len(units) > 1 and "" not in units


def are_truths(cells: Mixture) -> bool:
    return all(category_key(text) in TRUTHS for text in cells.filled)


def are_bands(cells: Mixture) -> bool:
    return len(cells.filled) <= FEW_VALUES and all(BAND.fullmatch(tidy(t)) for t in cells.strays)


def are_codes(cells: Mixture) -> bool:
    codes = [n for text, n in cells.strays.items() if CODE.fullmatch(text) and not quantity(text)]
    return len(codes) >= LEAST_CODES and sum(codes) > CODES_SHARE * sum(cells.filled.values())


# If none of these holds, the stray cells are slips among numbers.
SIGNS_OF_CATEGORIES = [mostly_words, are_ordinals, are_truths, are_bands, are_codes]


def are_numbers(table: Table, name: str, numbers: Numbers) -> bool:
    first = [cell for cell in table.head(name, 50) if tidy(cell) not in NO_NUMBER]
    if first and all(map(NUMBERED.fullmatch, first)):
        return False
    if not numbers.stray.any() or table.frame[name].dtype.kind == "f":
        return True
    found = distinct_cells(table.frame[name])
    filled = {text: n for text, n in found.tally().items() if tidy(text) not in NO_NUMBER}
    cells = Mixture(filled, found.tally(numbers.stray))
    return not any(holds(cells) for holds in SIGNS_OF_CATEGORIES)


def is_constant(found: Categories) -> bool:
    return len(found.names) == 1


def are_dates(found: Categories) -> bool:
    words = [word for word in map(tidy, found.names[:30]) if word not in NO_NUMBER]
    return bool(words) and all(map(DATE.fullmatch, words))


def are_mostly_different(found: Categories) -> bool:
    counts = [count for name, count in found.tally().items() if name]
    enough = len(counts) > MOST_NAMES or len(counts) == len(found.codes) > 2
    return enough and 2 * len(counts) > sum(counts)


def are_mostly_rare(found: Categories) -> bool:
    """Such as surnames: the categories that would keep their names hold few of the rows."""
    counts = np.sort(found.counts)[::-1]
    named = counts[:MOST_CATEGORIES]
    return 2 * named.sum() < counts.sum() and np.median(named) < USEFUL_ROWS


NO_CATEGORIES = [
    (is_constant, Reason.CONSTANT),
    (are_dates, Reason.DATES),
    (are_mostly_different, Reason.FREE_TEXT),
    (are_mostly_rare, Reason.FREE_TEXT),
]


def why_not_categories(found: Categories) -> Reason | None:
    return next((reason for holds, reason in NO_CATEGORIES if holds(found)), None)


def holds_dates(table: Table, name: str) -> bool:
    column = table.frame[name]
    return column.dtype.kind == "M" or are_dates(distinct_cells(column.iloc[:200]))
