"""From a table to its label, its features, and the training and test rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.features import Feature, read_values
from bc_lab.model.label import Label
from bc_lab.options import Task, Training
from bc_lab.prepare import notes
from bc_lab.prepare.columns import Column, LeftOut, read_column
from bc_lab.prepare.encoding import learn_category, learn_number
from bc_lab.prepare.groups import find_groups
from bc_lab.prepare.identifiers import find_subjects
from bc_lab.prepare.inputs import find_all, find_references, read_test_table, with_labels
from bc_lab.prepare.label import choose_label, labelled_rows
from bc_lab.prepare.split import held_out_rows, take_rows
from bc_lab.read.categories import Categories, read_categories
from bc_lab.read.reader import Expected, is_shape
from bc_lab.read.shapes import shape
from bc_lab.read.table import Table
from bc_lab.wording import listing


@dataclass(frozen=True, eq=False)
class Rows:
    values: np.ndarray  # (rows, features), in the table's units
    y: np.ndarray
    groups: np.ndarray  # rows with the same number are not independent
    places: pd.Index  # line numbers, or the DataFrame's index

    def take(self, rows: np.ndarray) -> "Rows":
        """By position."""
        return Rows(
            take_rows(self.values, rows), self.y[rows], self.groups[rows], self.places[rows]
        )


@dataclass(frozen=True)
class Dataset:
    heading: Table  # its columns, without the rows
    label: Label
    features: list[Feature]
    parts: dict[str, Rows]  # "train", and "test" unless everything is trained on
    everything: tuple[list[Feature], Rows]  # all labelled rows, with features learned on them all
    test_fraction: float | None  # None with a separate test table
    dropped: int
    ignored: dict[str, str]
    notes: list[str]


def prepare(data: Any, y: Any, choices: Task, training: Training) -> Dataset:
    scale, seed = training.scale, training.seed
    whole = with_labels(shape(data, seed=seed) if is_shape(data) else data, y, choices)
    named = choices.label if y is None else whole.names[-1]
    label, other_labels = choose_label(whole, named, choices.positive)
    table, classes, label_notes = labelled_rows(whole, label)
    references = find_references(table, choices.reference)
    columns, ignored = choose_columns(table, label, choices, list(references))

    raw = [c.codes if isinstance(c, Categories) else c.values for c in columns.values()]
    groups, group_notes = group_rows(table, raw, classes, choices.group, list(ignored))
    fraction = choices.test_fraction if choices.test is None else None
    held_out = split(table, label, classes, groups, fraction or 0, seed)

    features, values, feature_notes = learn_features(table, columns, ~held_out, references, scale)
    rows = Rows(values, classes, groups, table.frame.index)
    sides = {"train": ~held_out, "test": held_out}
    parts = {part: rows.take(np.flatnonzero(side)) for part, side in sides.items() if side.any()}
    dataset = Dataset(
        replace(whole, frame=pd.DataFrame(columns=whole.names)),
        label,
        features,
        parts,
        relearned(columns, features, rows),
        fraction,
        len(whole.frame) - len(classes),
        ignored,
        [
            *notes.on_reading(whole),
            *label_notes,
            *notes.on_label(label, classes, other_labels),
            *notes.on_columns(features, ignored),
            *notes.on_references(features),
            *feature_notes,
            *group_notes,
        ],
    )
    del whole, table
    pyarrow.default_memory_pool().release_unused()  # the cells as typed
    return dataset if choices.test is None else with_test_table(dataset, choices)


def choose_columns(
    table: Table, label: Label, choices: Task, with_reference: list[str]
) -> tuple[dict[str, Column], dict[str, str]]:
    wanted, unwanted = find_all(table, choices.features), find_all(table, choices.ignore)
    forced = find_all(table, choices.categorical) + with_reference
    grouping = [] if is_ungrouped(table, choices.group) else find_all(table, choices.group)
    if label.name in wanted + unwanted + grouping:
        raise InputError(f"{label.name!r} is the label. Leave it out, or choose another --label")

    def read(name: str) -> Column | LeftOut:
        if name in unwanted:
            return LeftOut("named in --ignore")
        if name in grouping and name not in wanted + forced:
            return LeftOut("named in --group")
        if wanted and name not in wanted:
            return LeftOut("not in --features")
        return read_column(table, name, name in wanted or name in forced, name in forced)

    names = [name for name in table.names if name != label.name]
    found = dict(zip(names, in_order(read, names), strict=True))
    left_out = {name: each.reason for name, each in found.items() if isinstance(each, LeftOut)}
    if len(left_out) == len(found):
        reasons = listing(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(
            f"{table.source} leaves no feature ({reasons or 'it has one column'}). "
            "Name some with --features"
        )
    return {name: each for name, each in found.items() if not isinstance(each, LeftOut)}, left_out


def is_ungrouped(table: Table, group: str | int | None) -> bool:
    return group == "none" and not table.matches("none")


def group_rows(
    table: Table,
    columns: list[np.ndarray],
    y: np.ndarray,
    group: str | int | None,
    unused: list[str],
) -> tuple[np.ndarray, list[str]]:
    if is_ungrouped(table, group):
        return np.arange(len(table.frame)), []
    if group is None:
        return find_groups(columns, y, find_subjects(table, unused))
    name = table.find(group)
    return find_groups(columns, y, (name, read_categories(table.frame[name])))


def split(
    table: Table, label: Label, y: np.ndarray, groups: np.ndarray, fraction: float, seed: int
) -> np.ndarray:
    held_out = held_out_rows(y, groups, fraction, seed)
    for k, name in enumerate(label.classes):
        if fraction and len(np.unique(held_out[y == k])) < 2:
            few = "one row" if np.sum(y == k) == 1 else "too few groups of rows"
            raise InputError(
                f"{table.source}: class {name!r} has {few}, so it cannot be split. "
                "Add rows, or give --test-fraction 0"
            )
    return held_out


def learn_features(
    table: Table,
    columns: dict[str, Column],
    rows: np.ndarray,
    references: dict[str, str],
    scale: bool,
) -> tuple[list[Feature], np.ndarray, list[str]]:
    """The features as these rows show them, every row's values, and notes."""

    def learn(name: str) -> tuple[Feature, np.ndarray, list[str]]:
        column = columns[name]
        if not isinstance(column, Categories):
            number = learn_number(name, column, rows, scale)
            return number, column.values, notes.on_number(number, column.values, rows)
        typed = table.frame[name].dtype.kind in "iuf"
        category = learn_category(name, column, rows, typed, references.get(name))
        values, surprises = category.place(column)
        return category, values, notes.on_category(category, column, surprises)

    features, values, found = zip(*in_order(learn, columns), strict=True)
    return list(features), np.array(values).T, [note for each in found for note in each]


def relearned(
    columns: dict[str, Column], features: list[Feature], rows: Rows
) -> tuple[list[Feature], Rows]:
    """With the categories that only test rows have. This is for description, never for a model."""
    features, values = list(features), rows.values.copy(order="F")
    for j, (name, column) in enumerate(columns.items()):
        if isinstance(column, Categories) and np.isnan(rows.values[:, j]).any():
            everywhere = np.ones(len(rows.y), bool)
            features[j] = full = learn_category(
                name, column, everywhere, False, features[j].show(0)
            )
            values[:, j], _ = full.place(column)
    return features, replace(rows, values=values)


def with_test_table(data: Dataset, choices: Task) -> Dataset:
    needed = [data.label.name, *(feature.name for feature in data.features)]
    whole = read_test_table(
        choices.test, choices, Expected(data.heading.names, data.label.name, needed)
    )
    table, y, label_notes = labelled_rows(whole, data.label)
    values, surprises = read_values(data.features, table)
    unused = [name for name in data.ignored if name in table.names]
    group = choices.group if choices.group in (*table.names, "none") else None
    groups, _ = group_rows(table, list(values.T), y, group, unused)
    found = [*notes.on_reading(whole), *label_notes, *map(str, surprises)]
    return replace(
        data,
        parts=data.parts | {"test": Rows(values, y, groups, table.frame.index)},
        dropped=data.dropped + len(whole.frame) - len(y),
        notes=data.notes + [f"Test table: {note}" for note in found],
    )
