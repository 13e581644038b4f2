"""What each column is: numbers, categories, or on clear evidence nothing to learn from."""

import re
from typing import NamedTuple

import numpy as np

from bc_lab.prepare.identifiers import read_identifier, why_numbers_name_rows
from bc_lab.read.categories import Categories, distinct_cells, read_categories
from bc_lab.read.cells import NO_NUMBER, TRUTHS, category_key, quantity, tidy
from bc_lab.read.numbers import Numbers, read_numbers
from bc_lab.read.table import Table, counted

DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ t].*)?|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}")
BAND = re.compile(r"[<>≤≥]=? ?[\d.,]+|[\d.,]+ ?(\+|- ?[\d.,]+|or \w+)")  # 3+, <5, 10-19
NUMBERED = re.compile(r"(?s)\d+[.):] \D.*")  # 1. Never married
CODE = re.compile(r"[^a-zA-Z]*[A-Z][^a-z]*")  # C, V45.81, PC 17599
FEW = 20


class LeftOut(NamedTuple):
    reason: str


Column = Numbers | Categories


def read_column(table: Table, name: str, wanted: bool, categorical: bool) -> Column | LeftOut:
    """A `wanted` column stays unless it is empty."""
    column = table.frame[name]
    if not wanted and read_identifier(table, name):
        return LeftOut("identifier")
    may_be_numbers = (
        not categorical and column.dtype.kind not in "bmM" and column.dtype != "category"
    )
    if may_be_numbers and are_numbers(table, name, numbers := read_numbers(table, name)):
        numbers.check(table, name, ", or name the column in --categorical or --ignore")
        gaps = np.isnan(numbers.values)
        if gaps.all():
            return LeftOut("empty")
        if np.nanmin(numbers.values) < np.nanmax(numbers.values):
            reason = why_numbers_name_rows(table, name, numbers.values)
            return LeftOut(reason) if reason and not wanted else numbers
        if not gaps.any():  # with gaps it is ticked or blank, and so two categories
            return numbers if wanted else LeftOut("constant")
    found = read_categories(column)
    if not any(found.names):
        return LeftOut("empty")
    return found if wanted else why_not_categories(found) or found


def are_numbers(table: Table, name: str, numbers: Numbers) -> bool:
    """Whether stray cells, if there are any, are slips among numbers."""
    first = [cell for cell in table.head(name, 50) if tidy(cell) not in NO_NUMBER]
    if first and all(map(NUMBERED.fullmatch, first)):
        return False
    if not numbers.stray.any() or table.frame[name].dtype.kind == "f":
        return True
    cells = distinct_cells(table.frame[name])
    filled = np.array([tidy(cell) not in NO_NUMBER for cell in cells.names])
    found = [quantity(cell) for cell in cells.names]
    numeric, counts = np.array(list(map(bool, found))), cells.counts * filled
    if max(counts @ numeric / counts.sum(), numeric.sum() / filled.sum()) < 0.5:
        return False
    strays = {cells.names[i]: counts[i] for i in np.unique(cells.codes[numbers.stray])}
    if filled.sum() <= FEW:
        units = {q.unit.casefold() for q in found if q}
        are_ordinals = len(units) > 1 and "" not in units  # 1st, 2nd
        are_truths = {category_key(c) for c in np.array(cells.names)[filled]} <= TRUTHS.keys()
        are_bands = all(BAND.fullmatch(tidy(cell)) for cell in strays)
        if are_ordinals or are_truths or are_bands:
            return False
    codes = [n for cell, n in strays.items() if CODE.fullmatch(cell) and not quantity(cell)]
    return not (len(codes) >= 3 and sum(codes) > 0.1 * counts.sum())


def why_not_categories(found: Categories) -> LeftOut | None:
    if len(found.names) == 1:
        return LeftOut("constant")
    counts = {name: n for name, n in zip(found.names, found.counts.tolist(), strict=True) if name}
    words = [word for name in list(counts)[:30] if (word := tidy(name)) not in NO_NUMBER]
    if words and all(map(DATE.fullmatch, words)):
        return LeftOut("dates")
    distinct, filled = len(counts), sum(counts.values())
    if distinct > filled / 2 and (distinct > 10 or distinct == len(found.codes) > 2):
        return LeftOut(f"identifiers or free text ({counted(distinct, 'different value')})")
    return None
