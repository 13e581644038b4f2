"""Which column is the label, which of its values is class 1, and each row's class."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from bc_core.errors import InputError
from bc_lab.model.features import Category
from bc_lab.model.label import Label
from bc_lab.read.categories import BLANK, read_categories
from bc_lab.read.cells import NO_ANSWER, NO_NUMBER, category_key, is_number, number
from bc_lab.read.table import Table
from bc_lab.wording import counted, listing

YES = {"yes", "y", "true", "t", "positive", "pos", "+", "present", "pass", "passed", "success"}
YES |= {"on", "ja", "wahr", "oui", "vrai", "si", "sí", "sim", "да", "是"}
TICKS = {*YES, "1", "x", "✓", "✔", "√", "☑", "*", "checked"}
NO = re.compile(r"(no|n|false|f|neg|negative|-|none|absent|fail|failed|(not|non|no)[-_ ].*)")
NEGATIONS = ("not", "non", "no", "un")


def absent_keys(values: list[str]) -> set[str]:
    numeric = sum(map(is_number, values[:50])) > 1
    return {category_key(word) for word in (NO_NUMBER if numeric else NO_ANSWER)}


def label_values(column: pd.Series) -> Counter[str]:
    """How often each value occurs. NA and its like are a value only as one of two words."""
    found = read_categories(column)
    values = Counter(dict(zip(found.names, found.counts.tolist(), strict=True)))
    blanks = values.pop("", 0)
    if len(values) == 1 and blanks:  # ticked or blank
        return values + Counter({BLANK: blanks})
    if len(values) == 2 and not any(is_number(v) or v in ("?", "n/a") for v in values):
        return values
    absent = absent_keys(list(values))
    return Counter({value: n for value, n in values.items() if category_key(value) not in absent})


def few_values(table: Table, name: str) -> Counter[str]:
    """`label_values`, but the first rows are enough to rule most columns out."""
    column = table.frame[name]
    return label_values(column.iloc[:40] if len(set(table.head(name, 40))) > 20 else column)


def find_label(table: Table, values: dict[str, Counter[str]]) -> str:
    last = table.names[-1]
    candidates = [name for name in table.names if is_two_words(values[name])]
    counts = [n for _, n in values[last].most_common()]
    if BLANK in values[last] and len(counts) == 2:
        if TICKS & set(map(category_key, values[last])):
            return last
        if counts[1] >= 0.05 * sum(counts):  # more than a stray remark
            candidates.append(last)
    # A slip in the last column must not hand its place to some other two-valued column.
    elif 2 <= len(counts) <= 5 and sum(counts[2:]) <= max(1, 0.02 * sum(counts)):
        return last
    if len(candidates) > 1:
        raise InputError(
            f"{table.source}: the label could be {listing(candidates)}. Choose one with --label"
        )
    return candidates[0] if candidates else last  # whose values the error then lists


def is_two_words(values: Counter[str]) -> bool:
    return len(values) == 2 and BLANK not in values


def choose_label(table: Table, name: str | int | None, positive: Any) -> tuple[Label, list[str]]:
    """The label, and if it was not named, the other columns that could have been."""
    others = []
    if name is None:
        seen = {name: few_values(table, name) for name in table.names}
        name = find_label(table, seen)
        others = [other for other in table.names if other != name and is_two_words(seen[other])]
    name = table.find(name)
    values = label_values(table.frame[name])
    if len(values) != 2:
        raise not_two_values(table, name, values)
    low, high = in_natural_order(*values)
    if positive is not None:
        position = Category(name, [low, high], meaning="truth").position(str(positive))
        if np.isnan(position):
            raise InputError(f"--positive must be {low!r} or {high!r}, not {positive!r}")
        low, high = (low, high) if position else (high, low)
    return Label(name, (low, high)), others


def not_two_values(table: Table, name: str, values: Counter[str]) -> InputError:
    counts = listing((f"{value!r} ({n:,})" for value, n in values.most_common()), 8)
    message = f"{table.source}: the label {name!r} needs two values but has {len(values):,}"
    if 2 < len(values) <= 8:
        found = read_categories(table.frame[name])
        rarest = found.names.index(values.most_common()[-1][0])
        cell = table.cell(int((found.codes == rarest).argmax()), name)
        message = f"{cell} is one of {len(values)} values, but a label needs two"
    return InputError(f"{message}: {counts or 'none'}. Correct them or choose another --label")


def in_natural_order(a: str, b: str) -> list[str]:
    """Class 1 is the larger number, the affirmative word, or else the later in the alphabet."""
    if is_number(a) and is_number(b):
        return sorted((a, b), key=lambda value: number(value) or 0)
    negated = {prefix + category_key(value) for prefix in NEGATIONS for value in (a, b)}

    def rank(value: str) -> tuple[int, str]:
        key = category_key(value)
        is_no = value == BLANK or key in negated or bool(NO.fullmatch(key))
        return (key in YES) - is_no, key

    return sorted((a, b), key=rank)


def labelled_rows(table: Table, label: Label) -> tuple[Table, np.ndarray, list[str]]:
    """The rows that have a label, their classes, and notes."""
    name = table.find(label.name)
    found = read_categories(table.frame[name])
    classes = Category(name, ["" if c == BLANK else c for c in label.classes], meaning="truth")
    absent = absent_keys(list(label.classes))
    positions = np.array([classes.position(value) for value in found.names])
    wrong = np.isnan(positions) & [category_key(value) not in absent for value in found.names]
    if wrong.any():
        cell = table.cell(int(wrong[found.codes].argmax()), name)
        raise InputError(f"{cell} is neither {' nor '.join(label.classes)}. Correct it")
    y = positions[found.codes]
    labelled, notes = ~np.isnan(y), found.notes(name)
    if not labelled.any():
        raise InputError(f"{table.source}: no row has a label in column {label.name!r}")
    if not labelled.all():
        notes.append(f"Dropped {counted(int((~labelled).sum()), 'row')} without a label.")
    return table.take(labelled), y[labelled].astype(int), notes
