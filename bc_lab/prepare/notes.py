"""The report's sentences on what was decided about a table."""

import numpy as np

from bc_lab.model.features import Category, Feature, Number, Surprise
from bc_lab.model.label import Label
from bc_lab.read.categories import Categories
from bc_lab.read.table import Table
from bc_lab.wording import counted, listing


def on_reading(table: Table) -> list[str]:
    return [table.summary, *table.notes] if table.summary else table.notes


def on_label(label: Label, y: np.ndarray, others: list[str]) -> list[str]:
    counts = np.bincount(y).tolist()
    zeros, ones = (
        f"{name} ({counted(n, 'row')})" for name, n in zip(label.classes, counts, strict=True)
    )
    notes = [f"Label: {label.name}. Class 1 is {ones}, class 0 is {zeros}."]
    if others:
        notes.append(f"Other two-valued columns, which --label can choose: {listing(others, 8)}.")
    return notes


def on_columns(features: list[Feature], ignored: dict[str, str]) -> list[str]:
    notes = [
        f"Using {counted(len(features), 'feature')}: {listing((f.name for f in features), 40)}."
    ]
    for reason in dict.fromkeys(ignored.values()):
        names = (name for name in ignored if ignored[name] == reason)
        notes.append(f"Left out {listing(names, 40)}: {reason}.")
    return notes


def on_number(number: Number, values: np.ndarray, training: np.ndarray) -> list[str]:
    notes, gaps = [], np.isnan(values)
    if unit := number.rule.units[0]:
        notes.append(f"{number.name}: read as numbers in {unit}.")
    if gaps.any():
        marked = ", and marked as missing" if gaps[training].any() else ""
        notes.append(
            f"{number.name}: {counted(int(gaps.sum()), 'missing value')} filled with "
            f"{number.show(number.fill)}, the median in training{marked}."
        )
    return notes


def on_references(features: list[Feature]) -> list[str]:
    references = [f"{f.name}={f.show(0)}" for f in features if isinstance(f, Category)]
    if not references:
        return []
    return [f"Read as categories, with these references: {listing(references, 40)}."]


def on_category(category: Category, column: Categories, unseen: list[Surprise]) -> list[str]:
    if category.fill is None:
        return [*column.notes(category.name), *map(str, unseen)]
    pooled = len(column.names) - len(category.levels) + 1
    other = category.show(category.fill)
    note = f"{category.name}: the {pooled:,} rarest categories are pooled as {other}."
    return [*column.notes(category.name), note]
