"""The report's sentences on what was decided about a table."""

import numpy as np

from bc_lab.model.features import Category, Feature
from bc_lab.model.label import Label
from bc_lab.prepare.columns import Column, Reason
from bc_lab.prepare.dependence import Dependence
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


def on_columns(features: list[Feature], ignored: dict[str, Reason]) -> list[str]:
    notes = [
        f"Using {counted(len(features), 'feature')}: {listing((f.name for f in features), 40)}."
    ]
    for reason in dict.fromkeys(ignored.values()):
        names = (name for name in ignored if ignored[name] == reason)
        notes.append(f"Left out {listing(names, 40)}: {reason}.")
    return notes


def on_features(features: list[Feature], columns: dict[str, Column]) -> list[str]:
    references = [f"{f.name}={f.show(0)}" for f in features if isinstance(f, Category)]
    notes = (
        [f"Read as categories, with these references: {listing(references, 40)}."]
        if references
        else []
    )
    for feature in features:
        if isinstance(column := columns[feature.name], Categories):
            notes += column.notes(feature.name)
        elif gaps := int(np.isnan(column.values).sum()):
            notes.append(
                f"{feature.name}: {counted(gaps, 'missing value')} filled with the median."
            )
    return notes


def on_dependence(found: Dependence) -> list[str]:
    notes = []
    if found.time:
        notes.append(f"The rows are split by {found.time}, and folds are blocks of time.")
    elif found.subjects:
        groups = counted(int(found.groups.max()) + 1, "group")
        shared = " or ".join(found.subjects[:5])
        notes.append(f"Rows that share a {shared} stay together in the split and folds ({groups}).")
    if found.repeats and not found.time:
        repeats = counted(found.repeats, "repeat")
        notes.append(f"Copies of a row ({repeats}) stay together in the split and folds.")
    return notes
