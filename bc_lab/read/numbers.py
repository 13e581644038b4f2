"""A column's cells as numbers, by a rule that `fit` learns and the model keeps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import time, timedelta
from decimal import Decimal
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Meta, Struct

from bc_core.errors import InputError
from bc_lab.read.cells import NO_NUMBER, Quantity, marks_shown, number, quantity, tidy, unit_key
from bc_lab.read.table import Marks, Table, holds

LARGEST = 1e30
OTHER_MARK = {".": ",", ",": "."}
GAPS = pa.array(
    {"NaN", *(case(w) for w in NO_NUMBER for case in (str.lower, str.upper, str.title))}
)


class NumberRule(Struct, frozen=True):
    units: Annotated[list[str], Meta(min_length=1)]  # that a cell may have, the usual first
    decimal: Annotated[str, Meta(pattern="^[.,]?$")]  # the marks seen in training, if any
    thousands: Annotated[str, Meta(pattern="^[.,]?$")]


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is missing or stray
    stray: np.ndarray  # rows whose cell is no number in the rule's units
    rule: NumberRule
    doubt: InputError | None = None  # about a cell such as 1,234, to raise if the column is used
    missing: tuple[str, ...] = ()  # values that were read as gaps

    def without(self, gaps: Sequence[str]) -> "Numbers":
        codes = [value for value in map(number, gaps) if value is not None]
        values = (
            np.where(np.isin(self.values, codes), np.nan, self.values) if codes else self.values
        )
        return self._replace(values=values, missing=tuple(gaps))

    def check(self, table: Table, name: str, advice: str = "") -> None:
        if strays := int(self.stray.sum()):
            unit = self.rule.units[0]
            kind = f"a number in {unit}" if unit else "a usable number"
            more = f" ({strays:,} such cells)" if strays > 1 else ""
            raise InputError(
                f"{table.cell(int(self.stray.argmax()), name)} is not {kind}{more}. "
                f"Correct or empty the cell{advice}"
            )
        if self.doubt:
            raise self.doubt


def read_numbers(table: Table, name: str, rule: NumberRule | None = None) -> Numbers:
    """Apply the rule, or learn one. Only text is parsed."""
    column = table.frame[name]
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = {label: number(code) for code, label in table.labels.get(name, {}).items()}
        column = column.astype(object).map(lambda cell: codes.get(cell, cell))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return bare_numbers(column.to_numpy(float, na_value=np.nan), rule, ".")
    if column.dtype != object:
        return parse_numbers(table, name, rule)
    stored = np.array(list(map(stored_number, column)), float)
    is_stored = ~np.isnan(stored)
    words = replace(table, frame=column.mask(is_stored).to_frame(name))
    parsed = parse_numbers(words, name, rule)
    stray = parsed.stray | bare_numbers(stored, parsed.rule, "").stray
    return parsed._replace(values=np.where(is_stored, stored, parsed.values), stray=stray)


def stored_number(cell: object) -> float:
    """A duration is its seconds. NaN for anything that is no number."""
    if isinstance(cell, time):  # as a sheet stores less than a day
        cell = timedelta(0, cell.second, cell.microsecond, 0, cell.minute, cell.hour)
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    kinds = int | float | Decimal | np.integer | np.floating
    return float(str(cell)) if isinstance(cell, kinds) and not isinstance(cell, bool) else np.nan


def parse_numbers(table: Table, name: str, rule: NumberRule | None) -> Numbers:
    cells = table.text(name)
    shown = marks_shown([quantity(cell) for cell in cells[:20].to_pylist()])
    for mark in OTHER_MARK:
        if (values := cast_at_once(cells, mark)) is not None:
            if not holds(cells, mark):
                return bare_numbers(values, rule, "")
            if possible_decimals(mark, shown, cells, table.marks, rule) == {mark}:
                return bare_numbers(values, rule, mark)
    return read_cell_by_cell(table, name, rule)


def bare_numbers(values: np.ndarray, rule: NumberRule | None, decimal: str) -> Numbers:
    rule = rule or NumberRule([""], decimal, "")
    largest = LARGEST if "" in rule.units else 0  # 0 is the same in any unit
    return Numbers(values, np.abs(values) > largest, rule)


def cast_at_once(cells: pa.Array, mark: str) -> np.ndarray | None:
    """The quick way, for a column of nothing but gaps and bare numbers with this decimal mark."""
    if len(cells) > 50 and cast_at_once(cells[:50], mark) is None:  # a long failure is slow
        return None
    if mark == "." and (values := finite_floats(cells)) is not None:
        return values
    cells = pc.ascii_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, GAPS), None, cells)
    if mark == ",":  # and a point must then fail
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    return finite_floats(cells)


def finite_floats(cells: pa.Array) -> np.ndarray | None:
    try:
        values = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).sum() + cells.null_count == len(cells) else None


def possible_decimals(
    mark: str, shown: set[str], cells: pa.Array, file: Marks, rule: NumberRule | None
) -> set[str]:
    """The decimal marks spoken for, when `mark` stands in a cell such as 1,234 or 1.234.

    The cell is read only if there is exactly one. `shown` is by the column's other cells, which
    can therefore stop a reading by the rule, but never change it.
    """
    if file.given:
        return {file.given}
    # Points may group thousands between semicolons. So they may beside whole numbers such as 900,
    # between tabs or in a file with decimal commas.
    suspect = file.separator == "\t" or (file.shown == "," and not rule)
    may_group = file.separator == ";" or (suspect and pc.any(pc.ascii_is_decimal(cells)).as_py())
    usual = set()
    if rule and mark in (rule.decimal, rule.thousands):
        usual = {mark if mark == rule.decimal else OTHER_MARK[mark]}
    elif mark == "." and not may_group and (rule or not shown):
        usual = {"."}
    by_file = {file.shown} if file.shown and (may_group or not usual) else set()
    return usual | (shown or by_file)


def read_cell_by_cell(table: Table, name: str, rule: NumberRule | None) -> Numbers:
    text = table.text(name)
    encoded = text.dictionary_encode()
    codes, cells = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    quantities = [quantity(cell) for cell in cells]
    shown, doubt = marks_shown(quantities), None
    possible = {m: possible_decimals(m, shown, text, table.marks, rule) for m in OTHER_MARK}

    values, decimals = np.full(len(cells), np.nan), set(shown)
    for i, q in enumerate(quantities):
        if q and q.ambiguous:
            marks = possible["." if "." in q.digits else ","]
            if len(marks) != 1 and not doubt:
                doubt = InputError(
                    f"{table.cell(int((codes == i).argmax()), name)} could be {q.value('.'):g} "
                    f"or {q.value(','):g}. Give the decimal mark: --decimal . or --decimal ,"
                )
            decimals |= marks
            values[i] = q.value(max(marks, default="."))
        elif q:
            values[i] = q.value()

    rule = rule or learn_rule(quantities, np.bincount(codes, minlength=len(cells)), decimals)
    units = set(map(unit_key, rule.units))
    in_unit = np.array([q is not None and unit_key(q.unit) in units for q in quantities], bool)
    usable = np.abs(values) <= np.where(in_unit, LARGEST, 0)
    missing = np.array(
        [not q and tidy(c) in NO_NUMBER for q, c in zip(quantities, cells, strict=True)], bool
    )
    return Numbers(
        np.where(usable, values, np.nan)[codes], (~usable & ~missing)[codes], rule, doubt
    )


def learn_rule(
    quantities: list[Quantity | None], counts: np.ndarray, decimals: set[str]
) -> NumberRule:
    units = Counter[str]()
    for q, count in zip(quantities, counts.tolist(), strict=True):
        if q:
            units[q.unit] += count
    unit = max(units, key=units.__getitem__, default="")
    if len(decimals) != 1:
        return NumberRule([unit], "", "")
    [decimal] = decimals
    used = {mark for q in quantities if q for mark in OTHER_MARK if mark in q.digits}
    return NumberRule(
        [unit], *(mark if mark in used else "" for mark in (decimal, OTHER_MARK[decimal]))
    )
