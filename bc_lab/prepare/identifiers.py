"""Columns that name their rows, or name the person or thing that several rows are about."""

import re

import numpy as np
import pandas as pd

from bc_lab.read.categories import Categories, read_categories
from bc_lab.read.cells import number, tidy
from bc_lab.read.table import Table

SUBJECTS = "patient|subject|participant|respondent|person|customer|client|user|student|animal"
ID = r"(.* )?(id|uuid|guid)s?|id .*"
SERIAL = (
    r"(.* )?(row|rows?names|row names|index|idx|no|nr|num|number|code|key|serial)|#|unnamed \d+"
)
LEAST_GROUPS = 10  # fewer are categories, such as a region_id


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
    enough = min(LEAST_GROUPS, max(len(found.codes), 3))
    return found if len(found.names) >= enough and not is_measured else None


def are_case_numbers(cells: list[str]) -> bool:
    """Nearly all different, and of one length from 6 to 9 digits. Prices are rounder."""
    usual = max(range(6, 10), key=[len(cell) for cell in cells].count)
    numbers = {
        cell for cell in cells if cell.isdigit() and len(cell) == usual and cell[-2:] != "00"
    }
    return len(cells) >= 20 and len(numbers) > 0.8 * len(cells)


def find_subjects(table: Table, names: list[str]) -> tuple[str, Categories] | None:
    """Among these columns, the finest identifier that repeats."""
    repeating = []
    for name in names:
        found = read_identifier(table, name)
        if found and any(n > 1 and cell for cell, n in zip(found.names, found.counts, strict=True)):
            repeating.append((name, found))
    return max(repeating, key=lambda pair: len(pair[1].names), default=None)


def why_numbers_name_rows(table: Table, name: str, values: np.ndarray) -> str | None:
    """Only whole numbers that never repeat can. They must also count the rows, or be named so."""
    values = values[~np.isnan(values)]
    if (values[:1000] % 1).any() or len(values) < 4 or len(pd.unique(values)) < len(values):
        return None
    steps = np.diff(values)
    packed = np.ptp(values) < 1.5 * len(values) and (len(values) >= 20 or set(steps) == {1})
    if packed and values.min() in (0, 1):
        return "row numbers"
    if name == "column_1" and (packed or table.named):  # an index has no name in a header
        return "row numbers"
    if re.fullmatch(SERIAL, words(name)) or (packed and re.fullmatch(r"\w{4,}id", words(name))):
        return "identifier"
    return None
