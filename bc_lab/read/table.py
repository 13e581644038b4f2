"""A table that knows where its cells came from, so that messages can point at them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bc_core.errors import InputError
from bc_lab.read.cells import tidy
from bc_lab.wording import listing

MOST_BYTES = 2_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
TEXT = pd.ArrowDtype(pa.string())


@dataclass(frozen=True)
class Marks:
    """What is known of a file's decimal mark, apart from any one column."""

    given: str | None = None  # by --decimal
    shown: str | None = None  # by the numbers in its first rows, if they agree
    separator: str = ","


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # text to be parsed, or stored values. From a file, indexed by line
    source: str = "the table"
    named: bool = True  # whether the columns came with names
    marks: Marks = field(default_factory=Marks)
    place: str = "row"  # what the index counts
    summary: str = ""  # how it was read, if from a file
    notes: list[str] = field(default_factory=list)  # what was out of the ordinary
    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # by column and stored code
    simulated: bool = False  # a built-in shape
    numbered: dict[int, str] = field(default_factory=dict)  # a DataFrame's columns named by an int

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def all_notes(self) -> list[str]:
        return [self.summary, *self.notes] if self.summary else self.notes

    def without(self, name: str, gaps: list[str]) -> "Table":
        """With these values of one column emptied."""
        if not gaps:
            return self
        words = [gap.strip().lower() for gap in gaps]
        words += [
            self.labels[name][gap].lower() for gap in gaps if gap in self.labels.get(name, {})
        ]
        words += [f"{word}{zeros}" for word in words for zeros in (".0", ".00", ",0", ",00")]
        cells, column = pc.utf8_lower(pc.utf8_trim_whitespace(self.text(name))), self.frame[name]
        is_gap = np.asarray(pc.is_in(cells, pa.array(words)))
        frame = self.frame.copy(deep=False)
        frame[name] = column.mask(is_gap, "") if column.dtype == TEXT else column.mask(is_gap)
        return replace(self, frame=frame)

    def take(self, rows: np.ndarray) -> "Table":
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def with_index(self) -> "Table":
        """A DataFrame's index as more columns, where it has names or dates."""
        index = self.frame.index.to_frame()
        index.columns = [
            str(name or "index") if name or column.dtype.kind == "M" else ""
            for name, (_, column) in zip(self.frame.index.names, index.items(), strict=True)
        ]
        new = index.loc[:, ~index.columns.isin(["", *self.names]) & ~index.columns.duplicated()]
        return replace(self, frame=pd.concat([self.frame, new], axis=1)) if new.shape[1] else self

    def text(self, name: str) -> pa.Array:
        """A column's cells as text, with "" for a gap."""
        return as_text(self.frame[name])

    def head(self, name: str, rows: int) -> list[str]:
        return as_text(self.frame[name].iloc[:rows]).to_pylist()

    @cached_property
    def by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(name_key(name), []).append(name)
        return found

    def matches(self, name: str) -> list[str]:
        """The columns that this name means: itself, or else whatever differs only in spelling."""
        return [name] if name in self.frame else self.by_key.get(name_key(name), [])

    def only_match(self, name: str) -> str:
        if len(matches := self.matches(name)) != 1:
            raise self.no_column(name)
        return matches[0]

    def find(self, name: str | int) -> str:
        """A column by its name, or by its position from 1."""
        if isinstance(name, str) and len(matches := self.matches(name.strip())) == 1:
            return matches[0]
        position = int(name) if str(name).strip().isdecimal() else 0
        placed = self.names[position - 1] if 1 <= position <= len(self.names) else None
        named = self.numbered.get(name) if isinstance(name, int | np.integer) else None
        if placed and named and placed != named:
            raise InputError(
                f"{name} could be a column's name or its position from 1. "
                f"Write {named!r} for the first meaning, or {placed!r} for the second"
            )
        if found := placed or named:
            return found
        raise self.no_column(name)

    def no_column(self, name: str | int) -> InputError:
        return InputError(f"{self.source} has no column {name!r}. It has {listing(self.names)}")

    def cell(self, row: int, name: str) -> str:
        """Where a cell is and what it holds, to open an error message."""
        place = f"{self.place} {self.frame.index[row]}"
        return f"{self.source}, {place}, column {name!r}: {str(self.frame[name].iloc[row])[:40]!r}"


def cell_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def is_blank(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biufmM":
        return column.isna().to_numpy()
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(as_text(column)), ""))


def as_text(column: pd.Series) -> pa.Array:
    if column.dtype != TEXT:
        cells = column.astype(object).map(cell_text).to_numpy(object)
        return pa.array(np.where(column.isna(), "", cells), pa.string())
    cells = pa.array(column)
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells.fill_null("") if cells.null_count else cells


def content(cells: pa.Array) -> bytes:
    """All the cells' text, end to end."""
    _, offsets, data = cells.buffers()
    first, last = np.frombuffer(offsets, np.int32)[[cells.offset, cells.offset + len(cells)]]
    return data[first:last].to_pybytes() if last > first else b""


def holds(cells: pa.Array, characters: str) -> bool:
    text = content(cells)
    return any(character.encode() in text for character in characters)


def check_size(rows: float = 0, columns: int = 0, size: float = 0) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"over {MOST_ROWS:,} rows is past the limit. Take a sample")
    if columns > MOST_COLUMNS:
        raise InputError(f"{columns:,} columns is past the limit of {MOST_COLUMNS:,}. Keep fewer")
    if size > MOST_BYTES:
        raise InputError(f"over {MOST_BYTES / 10**9:g} GB is past the limit. Take a sample")


def name_key(name: str) -> str:
    return tidy(name.replace("_", " "))


def unique_names(cells: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, start=1):
        name = " ".join(str(cell).split()) or f"column_{position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)
