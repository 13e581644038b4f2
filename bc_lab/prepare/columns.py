"""What each column is: numbers, categories, or on clear evidence nothing to learn from."""

import re
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from bc_lab.prepare.gaps import find_gap_codes
from bc_lab.prepare.identifiers import (
    are_numbered_dates,
    are_postcodes,
    read_identifier,
    why_numbers_name_rows,
)
from bc_lab.read.categories import Categories, distinct_cells, read_categories
from bc_lab.read.cells import NO_NUMBER, TRUTHS, category_key, number, quantity, tidy
from bc_lab.read.numbers import Numbers, read_numbers
from bc_lab.read.table import Table
from bc_lab.wording import listing

DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ t].*)?|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}")
BAND = re.compile(r"([<>≤≥]=? ?[\d.,]+|[\d.,]+ ?(\+|[-:] ?[\d.,]+|or \w+)) ?[^\W\d]*")  # 3+, <5 kg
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
    COUNT = "counts rows"
    NOT_WANTED = "not in --features"
    ROW_NUMBERS = "row numbers"
    IDENTIFIER = "identifier"
    FREE_TEXT = "identifiers or free text"
    DATES = "dates"
    CONSTANT = "constant"
    EMPTY = "empty"


Column = Numbers | Categories


class Wish(NamedTuple):
    """What the options say of a column."""

    left_out: Reason | None
    wanted: bool = False  # then it stays, unless it is empty
    categorical: bool = False
    missing: list[str] | None = None  # None leaves codes for gaps to be found


def read_column(table: Table, name: str, wish: Wish) -> Column | Reason:
    if not wish.wanted and read_identifier(table, name):
        return Reason.IDENTIFIER
    table = table.without(name, wish.missing or [])
    column = table.frame[name]
    is_stored_otherwise = column.dtype.kind in "bM" or column.dtype == "category"
    if not (wish.categorical or is_stored_otherwise) and (found := as_numbers(table, name, wish)):
        return found
    categories = read_categories(column)._replace(missing=tuple(wish.missing or ()))
    if not any(categories.names):
        return Reason.EMPTY
    return categories if wish.wanted else why_not_categories(categories) or categories


def as_numbers(table: Table, name: str, wish: Wish) -> Numbers | Reason | None:
    """None if the column is categories."""
    if not are_numbers(table, name, numbers := read_numbers(table, name)):
        return None
    if numbers.stray.any():
        strays = listing(distinct_cells(table.frame[name]).tally(numbers.stray), 4).replace(
            ", ", ","
        )
        gaps = f'give --missing "{name}={strays.split(" and ")[0]}"'
        numbers.check(table, name, f", {gaps}, or name the column in --categorical or --ignore")
    numbers.check(table, name)
    if np.isnan(numbers.values).all():
        return Reason.EMPTY
    labelled = [code for code in map(number, table.labels.get(name, {})) if code is not None]
    missing = find_gap_codes(numbers.values, labelled) if wish.missing is None else wish.missing
    numbers = numbers.without(missing)
    known = numbers.values[~np.isnan(numbers.values)]
    if not len(known) or not np.ptp(known):
        if len(known) < len(numbers.values):  # ticked or blank, and so two categories
            return None
        return numbers if wish.wanted else Reason.CONSTANT
    if wish.wanted:
        return numbers
    if are_numbered_dates(name, known):
        return Reason.DATES
    if reason := why_numbers_name_rows(table, name, known):
        return Reason(reason)
    return None if are_postcodes(name, known) else numbers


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
    # A few without a digit, such as DK and REF, are more likely to stand for gaps.
    least = LEAST_CODES if re.search(r"\d", "".join(cells.strays)) else MOST_NAMES
    return len(codes) >= least and sum(codes) > CODES_SHARE * sum(cells.filled.values())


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
    first = distinct_cells(table.frame[name].iloc[:200])
    numbers = np.array([value for value in map(number, first.names) if value is not None])
    return (
        table.frame[name].dtype.kind == "M" or are_dates(first) or are_numbered_dates(name, numbers)
    )
