"""What each column of a table is: the label, numbers, categories, or nothing to learn from."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bc_core.checks import InputError
from bc_lab.read import cells
from bc_lab.read.cells import Categories, categories, category_key, tidy
from bc_lab.read.table import Table, counted, listing

MOST_CATEGORIES = 100
LARGEST = 1e30
YES = {"yes", "y", "true", "t", "positive", "pos", "+", "present", "pass", "passed", "success"}
YES |= {"on", "ja", "wahr", "oui", "vrai", "si", "sí", "sim", "да", "是"}
NO = re.compile(r"(no|n|false|f|neg|negative|-|none|absent|fail|failed|(not|non|no)[-_ ].*)")
ID_NAME = re.compile(r"(^|[\W_])(id|uuid|guid)s?$|^id[\W_]|(?-i:[a-z]I[dD])$", re.IGNORECASE)
SERIAL_NAME = re.compile(
    r"(^|[\W_])(row|rownames|index|idx|no|nr|num|number|code|key|serial|unnamed)($|[\W_])|^#$",
    re.IGNORECASE,
)


# Numbers.


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is missing or stray
    unit: str  # that most cells carry, such as "kg" or "$"
    stray: np.ndarray  # rows whose cell is no number in that unit
    like_numbers: bool  # whether the column reads as numbers on the whole


def read_numbers(table: Table, name: str) -> Numbers:
    column = table.frame[name]
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
        return Numbers(values, "", np.abs(values) > LARGEST, True)
    codes, distinct = pd.factorize(column)
    missing = np.array([tidy(cell) in cells.NO_NUMBER for cell in distinct], bool)
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct)) * ~missing

    # The file's decimal mark, unless this column's cells only make sense with the other.
    marks = ",." if table.decimal == "," else ".,"
    found = [cells.quantity(cell, marks[0]) for cell in distinct]
    if not table.decimal or not all(q or gap for q, gap in zip(found, missing, strict=True)):
        other = [cells.quantity(cell, marks[1]) for cell in distinct]
        lead = other.count(None) - found.count(None)
        if lead < 0:
            found = other
        elif lead == 0 and not table.decimal:
            check_unambiguous(table, name)

    units: Counter[str] = Counter()
    for quantity, count in zip(found, counts, strict=True):
        if quantity:
            units[quantity.unit] += count
    unit = max(units, key=units.__getitem__, default="")
    numbers = [q.value if q and q.unit == unit else np.nan for q in found]
    good = np.abs(numbers) <= LARGEST
    if unit and len(units) > 1 and "" not in units and len(distinct) <= 20:
        like_numbers = False  # 1st, 2nd and 3rd
    else:
        share = max(units.total() / max(counts.sum(), 1), good.sum() / max((~missing).sum(), 1))
        like_numbers = share >= 0.5
    stray = np.append(~good & ~missing, False)[codes]
    return Numbers(np.append(numbers, np.nan)[codes], unit, stray, like_numbers)


def check_unambiguous(table: Table, name: str) -> None:
    """Refuse to guess at 1,234. Nor at 1.234, in the kinds of file that group digits so."""
    column = table.frame[name]
    typed = [cell for cell in column.unique() if isinstance(cell, str)]
    grouped = table.separator == ";" or (table.separator == "\t" and any(map(str.isdigit, typed)))
    for cell in typed:
        a, b = cells.quantity(cell, "."), cells.quantity(cell, ",")
        if a and b and a != b and (grouped or "," in cell):
            raise InputError(
                f"{table.cell(int((column == cell).argmax()), name)} could be {a.value:g} "
                f"or {b.value:g}. Give the decimal mark: --decimal . or --decimal ,"
            )


def check_numbers(table: Table, name: str, numbers: Numbers, advice: str = "") -> None:
    if strays := int(numbers.stray.sum()):
        kind = f"a number in {numbers.unit}" if numbers.unit else "a usable number"
        more = f" ({strays:,} such cells)" * (strays > 1)
        raise InputError(
            f"{table.cell(int(numbers.stray.argmax()), name)} is not {kind}{more}. "
            f"Correct or empty the cell{advice}"
        )


# The label.


@dataclass(frozen=True)
class Label:
    name: str
    classes: tuple[str, str]  # class 0, class 1

    def read(self, table: Table, notes: list[str]) -> np.ndarray:
        """0 or 1 for each row, or -1 where it has no label."""
        name = table.find(self.name)
        found = categories(table.frame[name])
        notes += merged_spellings(name, found)
        known = dict.fromkeys(no_label(self.classes), -1)
        known |= {category_key(value): y for y, value in enumerate(self.classes)}
        y = np.array([*(known.get(category_key(value), 2) for value in found.names), -1])
        if (wrong := y[found.codes] == 2).any():
            cell = table.cell(int(wrong.argmax()), name)
            raise InputError(f"{cell} is neither {' nor '.join(self.classes)}. Correct it")
        return y[found.codes]


def merged_spellings(name: str, found: Categories) -> list[str]:
    note = f"{name}: {counted(found.respelled, 'cell')} with another spelling merged."
    return [note] if found.respelled else []


def no_label(values: tuple[str, ...] | list[str]) -> set[str]:
    numeric = sum(map(cells.is_number, values[:50])) > 1
    return {category_key(word) for word in (cells.NO_NUMBER if numeric else cells.NO_ANSWER)}


def label_values(column: pd.Series) -> Counter[str]:
    """How often each value occurs. NA and its like are a value only as one of two words."""
    found = categories(column)
    values = Counter(dict(zip(found.names, found.counts.tolist(), strict=True)))
    if len(values) == 2 and not any(cells.is_number(v) or v in ("?", "n/a") for v in values):
        return values
    absent = no_label(found.names)
    return Counter({value: n for value, n in values.items() if category_key(value) not in absent})


def find_label(table: Table) -> str:
    def values(name: str) -> Counter[str]:
        column = table.frame[name]  # its first rows rule most columns out
        return label_values(column[:300] if column[:300].nunique() > 30 else column)

    last = table.names[-1]
    counts = [n for _, n in values(last).most_common()]
    # A slip in the last column must not hand its place to some other two-valued column.
    slips = sum(counts[2:])
    if len(counts) == 2 or (2 < len(counts) <= 5 and slips <= max(1, 0.02 * sum(counts))):
        return last
    candidates = [name for name in table.names if len(values(name)) == 2]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(
            f"{table.source}: the label could be {listing(candidates)}. Choose one with --label"
        )
    return last  # whose values the error then lists


def choose_label(table: Table, name: str | int | None, positive: Any) -> Label:
    name = find_label(table) if name is None else table.find(name)
    values = label_values(table.frame[name])
    if len(values) != 2:
        counts = listing((f"{value!r} ({n:,})" for value, n in values.most_common()), 8)
        message = f"{table.source}: the label {name!r} needs two values but has {len(values):,}"
        if 2 < len(values) <= 8:
            found = categories(table.frame[name])
            rarest = found.names.index(values.most_common()[-1][0])
            cell = table.cell(int((found.codes == rarest).argmax()), name)
            message = f"{cell} is one of {len(values)} values, but a label needs two"
        raise InputError(f"{message}: {counts or 'none'}. Correct them or choose another --label")

    def rank(value: str) -> tuple[float, str]:
        key = category_key(value)
        if all(map(cells.is_number, values)):
            return float(
                next(filter(None, (cells.quantity(value, mark) for mark in ".,"))).value
            ), ""
        return (key in YES) - bool(NO.fullmatch(key)), key

    low, high = sorted(values, key=rank)
    if positive is not None and category_key(positive) != category_key(high):
        if category_key(positive) != category_key(low):
            raise InputError(f"--positive must be {low!r} or {high!r}, not {positive!r}")
        low, high = high, low
    return Label(name, (low, high))


# The features.


def is_serial(name: str, values: np.ndarray, position: int) -> str | None:
    """Why these numbers only name their rows, if they do."""
    if not np.array_equal(values[:1000], values[:1000].round()):
        return None
    distinct = len(pd.unique(values))
    if ID_NAME.search(name) and distinct > min(len(values) / 2, 50):
        return "identifier"
    if distinct < max(0.9 * len(values), 4) or 1e9 < values.min() < 3e9:  # or Unix times
        return None
    unnamed, steps = name == f"column_{position}", np.diff(values)
    dense = distinct == len(values) and np.ptp(values) < 1.5 * distinct
    if dense and values.min() in (0, 1) and (distinct >= 20 or set(steps) == {1}):
        return "row numbers"
    if SERIAL_NAME.search(name) and (dense or position == 1):
        return "identifier"
    if position == 1 and set(np.abs(steps)) == {1} and not re.search("year|age|time", tidy(name)):
        return "row numbers"
    if position == 1 and unnamed and distinct >= 20:
        if dense or (steps > 0).all():
            return "row numbers"
        if np.median(values) >= 100_000 and np.mean(values % 10 == 0) < 0.5:
            return "identifier"
    return None


def is_text(name: str, found: Categories) -> str | None:
    """Why these words are no categories, if they are none."""
    distinct, filled = len(found.names), int(found.counts.sum())
    if all(cells.DATE.fullmatch(tidy(value)) for value in found.names[:20]):
        return "dates"
    if distinct > filled / 2 and (distinct > 10 or distinct == filled > 2 or ID_NAME.search(name)):
        return f"identifiers or free text ({counted(distinct, 'different value')})"
    if distinct > MOST_CATEGORIES:
        return f"{distinct:,} categories, more than {MOST_CATEGORIES}"
    return None


def read_feature(
    table: Table, name: str, wanted: bool, categorical: bool
) -> Numbers | Categories | str:
    """The column's values, or the reason to leave it out. A `wanted` one stays unless empty."""
    column = table.frame[name]
    numbers = None if categorical or column.dtype.kind in "mM" else read_numbers(table, name)
    if numbers and numbers.like_numbers:
        present = numbers.values[~np.isnan(numbers.values)]
        if not wanted and numbers.stray.any():
            # Codes such as 17599 and "PC 17599" are no measurements with a slip among them.
            codes = column[numbers.stray].nunique() >= 5 and numbers.stray.mean() > 0.1
            codes = codes and np.median(present) >= 100 and not (present % 1).any()
            if codes or ID_NAME.search(name):
                return "identifier"
        check_numbers(table, name, numbers, ", or name the column in --categorical or --ignore")
        if not len(present):
            return "empty"
        if wanted:
            return numbers
        if present.min() == present.max():
            return "constant"
        return is_serial(name, present, table.names.index(name) + 1) or numbers
    found = categories(column)
    if not found.names:
        return "empty"
    if wanted:
        return found
    return "constant" if len(found.names) == 1 else is_text(name, found) or found
