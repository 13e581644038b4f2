"""Columns that name the person or thing that several rows are about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bc_lab.prepare.columns import Column
from bc_lab.prepare.identifiers import are_case_numbers, are_packed, read_identifier, words
from bc_lab.prepare.split import renumbered
from bc_lab.read.categories import Categories, distinct_cells, read_categories
from bc_lab.read.cells import NO_NUMBER, category_key, tidy
from bc_lab.read.numbers import Numbers
from bc_lab.read.table import Table
from bc_utils import sample_rows

LEAST_REPEATING = 20  # values
LARGEST_SUBJECT = 0.1  # of the rows
DISAGREEMENT = 0.15  # as a share of that between rows of different values
LEAST_EVIDENCE = 8  # disagreements that different values would show
JUDGED_ROWS = 100_000
HINT = re.compile(r".*(?<![aou])id|mrn|subj")  # not paid or fluid. Too weak to go by alone


def subject_numbers(column: Column, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A number for each value, and for each gap its own, since a gap names nobody."""
    if isinstance(column, Numbers):
        codes = pd.factorize(column.values[rows])[0]
    else:
        is_gap = np.array([tidy(name) in NO_NUMBER for name in column.names])
        codes = np.where(is_gap[column.codes[rows]], -1, column.codes[rows])
    return renumbered(np.where(codes < 0, -1 - np.arange(len(codes)), codes))


def differ(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a != b) & ~np.isnan(a + b)


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    column: Column
    copies: np.ndarray  # rows that are copies agree on everything, and so show nothing
    judged: np.ndarray  # the rows to go by

    @cached_property
    def subjects(self) -> np.ndarray:
        return subject_numbers(self.column)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each of the judged rows that repeats a value, and the first of them with that value."""
        own = subject_numbers(self.column, self.judged)
        first = self.judged[~pd.Series(own).duplicated()][own]
        repeats = self.copies[self.judged] != self.copies[first]
        return self.judged[repeats], first[repeats]

    def repeats_widely(self) -> bool:
        sizes = np.unique(self.pairs[1], return_counts=True)[1] + 1
        return len(sizes) >= LEAST_REPEATING and sizes.max() < LARGEST_SUBJECT * len(self.judged)

    def fixes(self, other: np.ndarray, strangers: np.ndarray) -> bool:
        """Whether rows that share a value agree on `other`, as such pairs of strangers do not."""
        rows, first = self.pairs
        apart = differ(other[strangers[1:]], other[strangers[:-1]])
        together = differ(other[rows], other[first])
        return apart.sum() >= LEAST_EVIDENCE and together.mean() <= DISAGREEMENT * apart.mean()

    def names_subjects(self, y: np.ndarray, others: Iterable[np.ndarray]) -> bool:
        if not self.repeats_widely():
            return False
        firsts = pd.unique(self.pairs[1])
        fixes_label = self.fixes(y, np.random.default_rng(0).permutation(firsts))
        hinted = bool(HINT.fullmatch(words(self.name))) and not self.has_fractions()
        if fixes_label == hinted:
            return hinted
        # Neighbouring ages share an age band, but neighbouring patients share no height.
        neighbours = firsts[np.argsort(self.column.values[firsts])]
        return any(self.fixes(other, neighbours) for other in others)

    def has_fractions(self) -> bool:
        return bool((self.column.values[self.judged] % 1 > 0).any())

    def is_measurement(self) -> bool:
        """Such as a height that is fixed for each subject, which stays a feature."""
        if isinstance(self.column, Categories):
            return False
        if self.has_fractions():
            return True
        values = pd.unique(self.column.values[~np.isnan(self.column.values)])
        return not (are_packed(values) or are_case_numbers([f"{x:.0f}" for x in values[:200]]))


def find_subjects(
    table: Table, columns: dict[str, Column], label: str, y: np.ndarray, copies: np.ndarray
) -> list[Candidate]:
    """Those that the values show, and then those that only their names do. The finest first."""
    shown, named, judged = [], [], sample_rows(len(y), JUDGED_ROWS)
    for name in table.names:
        if name == label:
            continue
        column = columns.get(name) or read_categories(table.frame[name])
        candidate = Candidate(name, column, copies, judged)
        others = (column.values for other, column in columns.items() if other != name)
        if candidate.names_subjects(y, others):
            shown.append(candidate)
        elif name not in columns and read_identifier(table, name):
            named += [candidate] if candidate.subjects.max() + 1 < len(y) else []
    return [c for each in (shown, named) for c in sorted(each, key=lambda c: -c.subjects.max())]


def rows_of_known_subjects(known: pd.DataFrame, table: Table) -> int:
    """How many of the table's rows have a value that `known` has in the same column."""
    found = np.zeros(len(table.frame), bool)
    for name in known:
        for match in table.matches(name):
            cells = distinct_cells(table.frame[match])
            keys = set(map(category_key, distinct_cells(known[name]).names)) - NO_NUMBER
            found |= np.array([category_key(cell) in keys for cell in cells.names])[cells.codes]
    return int(found.sum())
