"""A table that knows where its cells came from, so that messages can point at them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from bc_core.checks import InputError
from bc_lab.read.cells import tidy


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # for a file, indexed by line number
    source: str = "the table"
    named: bool = True  # whether the columns came with names
    decimal: str | None = "."  # None where the file does not show it
    separator: str = ","
    notes: list[str] = field(default_factory=list)
    typed_rows: Callable[[], Iterator[list[str]]] | None = None  # a file's cells, as typed

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def take(self, rows: np.ndarray) -> "Table":
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def matches(self, name: str) -> list[str]:
        """The columns that this name means: itself, or else whatever differs only in spelling."""
        if name in self.frame:
            return [name]
        key = tidy(name.replace("_", " "))
        return [other for other in self.names if tidy(other.replace("_", " ")) == key]

    def find(self, name: str | int) -> str:
        """A column by its name, or by its position from 1."""
        if isinstance(name, str) and len(matches := self.matches(name.strip())) == 1:
            return matches[0]
        if str(name).strip().isdecimal() and 1 <= int(name) <= len(self.names):
            return self.names[int(name) - 1]
        raise self.no_column(name)

    def no_column(self, name: str | int) -> InputError:
        return InputError(f"{self.source} has no column {name!r}. It has {listing(self.names)}")

    def cell(self, row: int, name: str) -> str:
        """Where a cell is and what it holds, to open an error message."""
        place = f"{'line' if self.typed_rows else 'row'} {self.frame.index[row]}"
        return f"{self.source}, {place}, column {name!r}: {str(self.frame[name].iloc[row])[:40]!r}"


def listing(items: Iterable[Any], most: int = 12) -> str:
    texts = [str(item)[:50] for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" * (len(texts) > most))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def unique_names(cells: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, start=1):
        name = " ".join(str(cell).split()) or f"column_{position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)
