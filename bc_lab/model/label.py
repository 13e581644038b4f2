"""The column to predict, its two classes, and which of them each row has."""

import operator
import re

import numpy as np
import pandas as pd
from msgspec import Struct, field
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_lab.model.features import Category
from bc_lab.read.categories import BLANK, read_categories
from bc_lab.read.cells import NO_ANSWER, NO_NUMBER, category_key, is_number
from bc_lab.read.numbers import read_numbers
from bc_lab.read.table import Table
from bc_lab.wording import counted

CUT = re.compile(r" *([<>]=?) *([-+]?\d*\.?\d+) *")
COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
REST = "(other)"  # class 0, where class 1 is some of several values


def absent_keys(values: list[str]) -> set[str]:
    numeric = sum(map(is_number, values[:50])) > 1
    return {category_key(word) for word in (NO_NUMBER if numeric else NO_ANSWER)}


class Label(Struct, frozen=True):
    name: str
    classes: tuple[str, str]  # class 0, class 1
    positive: list[str] = field(default_factory=list)  # the values of class 1, among more than two
    cut: tuple[str, float] | None = None  # or the numbers of class 1, such as (">=", 140)
    missing: list[str] = field(default_factory=list)  # values that stand for no label
    codes: dict[str, str] = field(default_factory=dict)  # a stored code's value label

    def cut_at(self, rule: str) -> "Label":
        [(sign, value)] = CUT.findall(rule)
        return replace(
            self, classes=(OPPOSITES[sign] + value, sign + value), cut=(sign, float(value))
        )

    def typed(self, y: np.ndarray) -> np.ndarray:
        """Classes named 0 and 1, or False and True, come back as numbers or booleans."""
        classes = names = np.array(self.classes, object)
        for typed in (names == "True", pd.to_numeric(names, "coerce")):
            if list(map(str, typed)) == list(names):
                classes = typed
        return classes[y.astype(int)]

    def read(self, table: Table, name: str) -> np.ndarray:
        """Each row's class, or NaN."""
        if self.cut:
            numbers = read_numbers(table, name)
            numbers.check(table, name, f', or give --missing "{name}=VALUE"')
            above = COMPARISONS[self.cut[0]](numbers.values, self.cut[1])
            return np.where(np.isnan(numbers.values), np.nan, above)
        found = read_categories(table.frame[name])
        levels = self.positive or ["" if each == BLANK else each for each in self.classes]
        known = Category(name, levels, meaning="truth", codes=self.codes)
        y = np.array(known.positions(found.names, table.labels.get(name, {})))
        absent = absent_keys(found.names if self.positive else levels)
        other = np.isnan(y) & [category_key(value) not in absent for value in found.names]
        if self.positive:
            y = np.where(other, 0, np.sign(y + 1))
        elif other.any():
            cell = table.cell(int(other[found.codes].argmax()), name)
            raise InputError(f"{cell} is neither {' nor '.join(self.classes)}. Correct it")
        return y[found.codes]

    def labelled_rows(self, table: Table) -> tuple[Table, np.ndarray, list[str]]:
        """The rows that have a label, their classes, and notes."""
        name = table.only_match(self.name)
        y = self.read(table.without(name, self.missing), name)
        labelled = ~np.isnan(y)
        if not labelled.any():
            raise InputError(f"{table.source}: no row has a label in column {self.name!r}")
        notes = [] if self.cut else read_categories(table.frame[name]).notes(name)
        if not labelled.all():
            notes.append(f"Dropped {counted(int((~labelled).sum()), 'row')} without a label.")
        return table.take(labelled), y[labelled].astype(int), notes
