"""A column → one float64 value for each row, by a rule that never looks at the other rows.

The value is the number, or the position of the category. NaN is a gap or an unknown category.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, field

from bc_lab.read.categories import BLANK, Categories, distinct_cells
from bc_lab.read.cells import TRUTHS, category_key, number, spelling
from bc_lab.read.numbers import NumberRule, read_numbers
from bc_lab.read.table import Table
from bc_lab.wording import counted, listing

Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
Positive = Annotated[float, Meta(gt=0, le=1e300)]
Position = Annotated[int, Meta(ge=0)]
Meaning = Literal["text", "number", "truth"]


def truth(cell: str) -> str | None:
    return TRUTHS.get(category_key(cell))


# Besides by its text, how a cell may be matched to a category.
MEANINGS: dict[str, Callable[[str], Any]] = {"text": spelling, "number": number, "truth": truth}


@dataclass(frozen=True)
class Surprise:
    """Cells that training did not prepare a model for. Those of a table's pieces add up."""

    feature: str
    noun: str
    outcome: str
    count: int
    examples: tuple[str, ...] = ()

    def __str__(self) -> str:
        examples = f" ({listing(self.examples)})" if self.examples else ""
        return f"{self.feature}: {counted(self.count, self.noun)}{examples} {self.outcome}."


def added_up(surprises: list[Surprise]) -> list[Surprise]:
    totals: dict[tuple[str, str], Surprise] = {}
    for new in surprises:
        if old := totals.get((new.feature, new.noun)):
            examples = tuple(dict.fromkeys(old.examples + new.examples))[:5]
            new = replace(new, count=old.count + new.count, examples=examples)
        totals[new.feature, new.noun] = new
    return list(totals.values())


def shown_number(value: float) -> str:
    return f"{value:,.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:.4g}"


class Number(Struct, frozen=True):
    name: str
    rule: NumberRule
    fill: Finite  # for a gap: the median
    centre: Finite  # powers are taken of (value - centre) / scale
    scale: Positive
    limits: tuple[Finite, Finite] | None  # the lowest and highest in training
    missing: list[str] = field(default_factory=list)  # values that stand for a gap

    def read(self, table: Table) -> tuple[np.ndarray, list[Surprise]]:
        name = table.only_match(self.name)
        words = [gap for gap in self.missing if number(gap) is None]
        numbers = read_numbers(table.without(name, words), name, self.rule).without(self.missing)
        numbers.check(table, name)
        return numbers.values, self.surprises(numbers.values)

    def surprises(self, values: np.ndarray) -> list[Surprise]:
        found = []
        if gaps := int(np.isnan(values).sum()):
            note = f"filled with {self.show(self.fill)}, the median in training"
            found.append(Surprise(self.name, "missing value", note, gaps))
        if self.limits:
            low, high = self.limits
            far = values[(values < 2 * low - high) | (values > 2 * high - low)]
            note = f"far outside the training range of {self.show(low)} to {self.show(high)}"
            if len(far):
                found.append(Surprise(self.name, "value", note, len(far), (self.show(far[0]),)))
        return found

    def filled(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        return np.where(gaps, self.fill, values) if gaps.any() else values

    def show(self, value: float) -> str:
        return shown_number(value)


class Category(Struct, frozen=True, dict=True):
    name: str
    levels: list[str]  # the reference first; "" is blank
    fill: Position | None = None  # the level of any other cell; None is the average of all
    meaning: Meaning = "text"
    missing: list[str] = field(default_factory=list)  # values that stand for blank
    codes: dict[str, str] = field(default_factory=dict)  # a stored code's value label

    def read(self, table: Table) -> tuple[np.ndarray, list[Surprise]]:
        name = table.only_match(self.name)
        column = table.without(name, self.missing).frame[name]
        # A number that was never text has no spelling to go by.
        meaning = "number" if column.dtype.kind == "f" else "text"
        return self.place(distinct_cells(column), meaning, table.labels.get(name))

    def position(self, cell: str, meaning: str = "text") -> float:
        """The level that the cell matches, by the strictest way that finds exactly one."""
        for text in (cell, self.codes.get(category_key(cell), cell)) if self.codes else (cell,):
            for way in (spelling, category_key, MEANINGS[self.meaning], MEANINGS[meaning]):
                if len(found := self.index[way].get(way(text), [])) == 1:
                    return found[0]
        return np.nan

    def positions(
        self, cells: list[str], labels: dict[str, str], meaning: str = "text"
    ) -> list[float]:
        """A code and the label that the cells' own file gives it are one value."""
        twins = {label: code for code, label in labels.items()} | labels
        found = [self.position(cell, meaning) for cell in cells]
        return [
            self.position(twins[cell]) if np.isnan(position) and cell in twins else position
            for cell, position in zip(cells, found, strict=True)
        ]

    def place(
        self, column: Categories, meaning: str = "text", labels: dict[str, str] | None = None
    ) -> tuple[np.ndarray, list[Surprise]]:
        positions = np.array(self.positions(column.names, labels or {}, meaning), float)
        unseen = np.isnan(positions) & (column.counts > 0)
        if self.fill is not None:
            positions[unseen] = self.fill
        if not unseen.any():
            return positions[column.codes], []
        treated = "the average of all" if self.fill is None else self.show(self.fill)
        note, count = f"unseen in training, treated as {treated}", int(column.counts @ unseen)
        names = tuple(column.names[i] or "blank" for i in np.flatnonzero(unseen)[:5])
        return positions[column.codes], [Surprise(self.name, "cell", note, count, names)]

    @cached_property
    def index(self) -> dict[Callable[[str], Any], dict[Any, list[int]]]:
        """For each way of matching, the levels that have each key."""
        index = {}
        for way in (spelling, category_key, *MEANINGS.values()):
            index[way] = defaultdict[Any, list[int]](list)
            for position, level in enumerate(self.levels):
                if (key := way(level)) is not None:
                    index[way][key].append(position)
        if len(index[category_key]) < len(self.levels):  # case is what tells the levels apart
            index[category_key].clear()
        return dict(index)

    def show(self, value: float) -> str:
        return self.levels[int(value)] or BLANK


Feature = Number | Category


def read_values(features: list[Feature], table: Table) -> tuple[np.ndarray, list[Surprise]]:
    """(rows, features), with each column's values side by side in memory."""
    columns, surprises = zip(*(feature.read(table) for feature in features), strict=True)
    return np.array(columns).T, [each for found in surprises for each in found]
