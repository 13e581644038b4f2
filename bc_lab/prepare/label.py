"""Which column is the label, and which of its values is class 1."""

import math
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_lab.model.features import Category
from bc_lab.model.label import CUT, REST, Label, absent_keys
from bc_lab.prepare.gaps import find_gap_codes
from bc_lab.read.categories import BLANK, read_categories
from bc_lab.read.cells import SPREADSHEET_ERRORS, category_key, is_number, number
from bc_lab.read.numbers import read_numbers
from bc_lab.read.table import Table
from bc_lab.wording import listing

YES = {"yes", "y", "true", "t", "positive", "pos", "+", "present", "pass", "passed", "success"}
YES |= {"on", "ja", "wahr", "oui", "vrai", "si", "sí", "sim", "да", "是"}
TICKS = {*YES, "1", "x", "✓", "✔", "√", "☑", "*", "checked"}
NO = re.compile(r"(no|n|false|f|neg|negative|-|none|absent|fail|failed|(not|non|no)[-_ ].*)")
NEGATIONS = ("not", "non", "no", "un")
MOST_CLASSES = 5  # a last column with so few values may be meant as the label
REMARKS = 0.05  # of the rows. One word in fewer, among blanks, is no class
RARER = 0.4  # of the rows, and beyond chance


def label_values(column: pd.Series) -> Counter[str]:
    """How often each value occurs. NA and its like are a value only as one of two words."""
    tally = read_categories(column).tally()
    values = Counter({v: n for v, n in tally.items() if v.casefold() not in SPREADSHEET_ERRORS})
    blanks, absent = values.pop("", 0), absent_keys(list(values))
    present = Counter(
        {value: n for value, n in values.items() if category_key(value) not in absent}
    )
    if blanks and len(present) == 1 and (len(values) == 1 or category_key(*present) in TICKS):
        return present + Counter({BLANK: blanks})
    if len(values) == 2 and not any(is_number(v) or v in ("?", "n/a") for v in values):
        return values
    return present


def few_values(table: Table, name: str) -> Counter[str]:
    """`label_values`, but the first rows are enough to rule most columns out."""
    column = table.frame[name]
    return label_values(column.iloc[:40] if len(set(table.head(name, 40))) > 20 else column)


def is_two_words(values: Counter[str]) -> bool:
    return len(values) == 2 and BLANK not in values


def is_constant_remark(values: Counter[str]) -> bool:
    """One word throughout, unless it could be one class of a label."""
    keys = list(map(category_key, values))
    return len(keys) == 1 and not (keys[0] in {*YES, "0", "1"} or NO.fullmatch(keys[0]))


def find_label(table: Table, values: dict[str, Counter[str]]) -> str:
    """The last column, unless that is clearly something else and one other has two values."""
    last, own = table.names[-1], values[table.names[-1]]
    candidates = [name for name in table.names if is_two_words(values[name])]
    if BLANK in own and not TICKS & set(map(category_key, own)):
        candidates += [last] if min(own.values()) >= REMARKS * own.total() else []
    elif len(own) <= MOST_CLASSES and not is_constant_remark(own):
        return last
    if len(candidates) > 1:
        raise InputError(
            f"{table.source}: the label could be {listing(candidates)}. Choose one with --label"
        )
    return candidates[0] if candidates else last  # whose values the error then lists


def choose_label(
    table: Table, name: str | int | None, positive: Any, missing: dict[str, list[str]]
) -> tuple[Label, list[str]]:
    """The label, and if it was not named, the other columns that could have been."""
    others = []
    for column, gaps in missing.items():
        table = table.without(column, gaps)
    if name is None:
        seen = {name: few_values(table, name) for name in table.names}
        last = table.names[-1]
        is_for_last = positive is not None and len(seen[last]) > 2
        name = (
            last if is_for_last and names_classes(positive, seen[last]) else find_label(table, seen)
        )
        others = [other for other in table.names if other != name and is_two_words(seen[other])]
    name = table.find(name)
    label = Label(name, ("", ""), missing=missing.get(name, []), codes=table.labels.get(name, {}))
    if CUT.fullmatch(str(positive)) and str(positive) not in few_values(table, name):
        if name not in missing:  # or a code such as 999 would pass the cut
            label = replace(label, missing=find_gap_codes(read_numbers(table, name).values, []))
        return label.cut_at(str(positive)), others
    values = label_values(table.frame[name])
    if len(values) > 2 and positive is not None:
        chosen = [matching(label, list(values), each) for each in as_list(positive, values)]
        return replace(label, classes=(REST, " or ".join(chosen)), positive=chosen), others
    if len(values) != 2:
        raise not_two_values(table, name, values, others)
    low, high = in_natural_order(values, label.codes)
    if positive is not None and matching(label, [low, high], str(positive)) == low:
        low, high = high, low
    return replace(label, classes=(low, high)), others


def as_list(positive: Any, values: Counter[str]) -> list[str]:
    """A value may itself hold a comma."""
    if isinstance(positive, list | tuple | set):
        return sorted(map(str, positive))
    return [str(positive)] if str(positive) in values else str(positive).split(",")


def names_classes(positive: Any, values: Counter[str]) -> bool:
    keys = set(map(category_key, values))
    chosen = set(map(category_key, as_list(positive, values)))
    return bool(CUT.fullmatch(str(positive))) or (chosen <= keys and len(keys) <= 20)


def matching(label: Label, values: list[str], wanted: str) -> str:
    position = Category(label.name, values, meaning="truth", codes=label.codes).position(wanted)
    if np.isnan(position):
        raise InputError(f"--positive must be {listing(map(repr, values), 8)}, not {wanted!r}")
    return values[int(position)]


def not_two_values(table: Table, name: str, values: Counter[str], others: list[str]) -> InputError:
    counts = listing((f"{value!r} ({n:,})" for value, n in values.most_common()), 8)
    message = f"{table.source}: the label {name!r} needs two values but has {len(values):,}"
    cure = f"choose another --label{f', such as {others[0]}' if others else ''}"
    if not values:
        return InputError(f"{message}. If it holds formulas, save it from a spreadsheet, or {cure}")
    if 2 < len(values) <= 8:
        found = read_categories(table.frame[name])
        rarest = values.most_common()[-1][0]
        cell = table.cell(int((found.codes == found.names.index(rarest)).argmax()), name)
        message = f"{cell} is one of {len(values)} values, but a label needs two"
        cure = f'drop rows with --missing "{name}={rarest[:40]}", or {cure}'
    if len(values) > 2:
        cure = f'name class 1 (--positive A, --positive A,B or --positive ">=140"), {cure}'
    return InputError(f"{message}: {counts}. Correct them, {cure}")


def in_natural_order(values: Counter[str], codes: dict[str, str]) -> list[str]:
    """Class 0, then class 1: by the first of these ranks in which they differ."""
    a, b = values
    if {codes.get("0"), codes.get("1")} == {a, b}:
        return [codes["0"], codes["1"]]
    if is_number(a) and is_number(b):
        return sorted(values, key=lambda value: number(value) or 0)
    negated = {prefix + category_key(value) for prefix in NEGATIONS for value in values}
    rows = values.total()

    def rank(value: str) -> tuple[int, bool, str]:
        key = category_key(value)
        is_no = value == BLANK or key in negated or bool(NO.fullmatch(key))
        is_rarer = values[value] < min(RARER * rows, rows / 2 - math.sqrt(rows))
        return (key in YES) - is_no, is_rarer, key

    return sorted(values, key=rank)
