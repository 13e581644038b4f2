"""Choose a table's label and features, and split its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bc_core.checks import InputError, Range
from bc_lab.model.features import Feature, read_values
from bc_lab.prepare.columns import Label, Numbers, choose_label, merged_spellings, read_feature
from bc_lab.read.cells import Categories
from bc_lab.read.reader import as_table
from bc_lab.read.table import Table, counted, listing, unique_names

TEST_FRACTIONS = Range(float, 0, 0.95)
Names = Sequence[str | int] | str


class Rows(NamedTuple):
    values: np.ndarray  # (rows, features), in the table's units
    y: np.ndarray
    places: pd.Index  # line numbers, or the DataFrame's index


@dataclass(frozen=True)
class Dataset:
    heading: Table  # its columns, without the rows
    label: Label
    features: list[Feature]
    parts: dict[str, Rows]  # "train", and "test" unless everything is trained on
    test_fraction: float | None  # None with a separate test table
    dropped: int
    with_gaps: list[str]  # numeric features that needed filling
    ignored: dict[str, str]
    notes: list[str]


def shuffled_classes(y: np.ndarray, seed: int) -> list[np.ndarray]:
    rng = np.random.default_rng([seed, 2])
    return [rng.permutation(np.flatnonzero(y == label)) for label in (0, 1)]


def stratified_split(y: np.ndarray, fraction: float, seed: int) -> np.ndarray:
    """Which rows are held out. A class of two or more lands on both sides."""
    held_out = np.zeros(len(y), bool)
    for rows in shuffled_classes(y, seed) if fraction else []:
        held_out[rows[: min(max(1, round(fraction * len(rows))), len(rows) - 1)]] = True
    return held_out


def with_labels(data: Any, y: Any) -> Table:
    """The table, with `y` as its last column if the labels come separately."""
    table = as_table(data)
    if y is None:
        return table
    if np.shape(y) not in ((len(table.frame),), (len(table.frame), 1)):
        raise InputError(f"{len(table.frame):,} rows need as many labels, not shape {np.shape(y)}")
    if (
        isinstance(y, pd.Series)
        and isinstance(data, pd.DataFrame)
        and not y.index.equals(data.index)
    ):
        raise InputError("the labels' index differs from the table's. Align them, or pass y.values")
    frame = table.frame.copy(deep=False)
    frame[unique_names([*table.names, getattr(y, "name", None) or "label"])[-1]] = np.ravel(y)
    return replace(table, frame=frame)


def aligned(table: Table, columns: list[str], label: str) -> Table:
    """Where neither table had a header, name this one's columns like the training table's."""
    if table.named or not all(name == label or name.startswith("column_") for name in columns):
        return table
    for names in (columns, [name for name in columns if name != label]):
        if len(names) == len(table.names):
            return replace(table, frame=table.frame.set_axis(names, axis=1))
    raise InputError(
        f"{table.source} has no header, so it needs the {len(columns)} columns of training, "
        f"with or without the label. It has {len(table.names)}"
    )


def find_all(table: Table, names: Names) -> list[str]:
    if isinstance(names, str):  # a name may itself hold a comma
        names = [names] if table.matches(names) else [name for name in names.split(",") if name]
    return [table.find(name) for name in names]


def prepare(
    data: Any,
    y: Any = None,
    *,
    label: str | int | None = None,
    positive: Any = None,
    features: Names = (),
    ignore: Names = (),
    categorical: Names = (),
    test: Any = None,
    test_fraction: float = 0.25,
    scale: bool = True,
    seed: int = 0,
) -> Dataset:
    TEST_FRACTIONS.check("test_fraction", test_fraction)
    whole = with_labels(data, y)
    wanted, unwanted, forced = (find_all(whole, names) for names in (features, ignore, categorical))
    target = choose_label(whole, label if y is None else len(whole.names), positive)
    if target.name in wanted + unwanted:
        raise InputError(f"{target.name!r} is the label. Leave it out, or choose another --label")
    notes = list(whole.notes)
    table, labels = labelled_rows(whole, target, notes)

    columns, ignored = {}, {}
    for name in table.names:
        if name == target.name:
            continue
        if name in unwanted or (wanted and name not in wanted):
            ignored[name] = "named in --ignore" if name in unwanted else "not in --features"
        elif isinstance(
            column := read_feature(table, name, name in wanted + forced, name in forced), str
        ):
            ignored[name] = column
        else:
            columns[name] = column
    if not columns:
        reasons = listing(f"{name}: {reason}" for name, reason in ignored.items())
        raise InputError(
            f"{table.source} leaves no feature ({reasons or 'it has one column'}). "
            "Name some with --features"
        )

    held_out = stratified_split(labels, test_fraction if test is None else 0, seed)
    if test is None and test_fraction and len(set(labels[held_out])) < 2:
        raise InputError(
            f"{table.source}: class {target.classes[np.bincount(labels).argmin()]!r} has one row, "
            "too few to split. Add rows, or give --test-fraction 0"
        )
    learned = [Feature.learn(name, column, ~held_out, scale) for name, column in columns.items()]
    notes += describe(target, labels, learned, ignored)
    for name, column in columns.items():
        if isinstance(column, Categories):
            notes += merged_spellings(name, column)
    values = np.array([feature.values(columns[feature.name], notes) for feature in learned]).T
    parts = {
        part: Rows(np.compress(rows, values.T, axis=1).T, labels[rows], table.frame.index[rows])
        for part, rows in (("train", ~held_out), ("test", held_out))
        if rows.any()
    }
    dropped = len(whole.frame) - len(labels)

    if test is not None:
        other = with_labels(*test) if isinstance(test, tuple) else as_table(test)
        if isinstance(test, tuple):
            other = replace(other, frame=other.frame.rename(columns={other.names[-1]: target.name}))
        found = list(other.notes)
        table, labels = labelled_rows(aligned(other, whole.names, target.name), target, found)
        parts["test"] = Rows(read_values(learned, table, found), labels, table.frame.index)
        dropped += len(other.frame) - len(labels)
        notes += [f"Test table: {note}" for note in found]
    heading = Table(pd.DataFrame(columns=whole.names), whole.source)
    gaps = [n for n, c in columns.items() if isinstance(c, Numbers) and np.isnan(c.values).any()]
    fraction = test_fraction if test is None else None
    return Dataset(heading, target, learned, parts, fraction, dropped, gaps, ignored, notes)


def labelled_rows(table: Table, label: Label, notes: list[str]) -> tuple[Table, np.ndarray]:
    y = label.read(table, notes)
    if (y < 0).all():
        raise InputError(f"{table.source}: no row has a label in column {label.name!r}")
    if (y < 0).any():
        notes.append(f"Dropped {counted(int((y < 0).sum()), 'row')} without a label.")
    return table.take(y >= 0), y[y >= 0]


def describe(
    label: Label, y: np.ndarray, features: list[Feature], ignored: dict[str, str]
) -> list[str]:
    zeros, ones = (
        f"{name} ({counted(int(n), 'row')})"
        for name, n in zip(label.classes, np.bincount(y), strict=True)
    )
    notes = [f"Label: {label.name}. Class 1 is {ones}, class 0 is {zeros}."]
    notes.append(
        f"Using {counted(len(features), 'feature')}: {listing((f.name for f in features), 40)}."
    )
    for reason in dict.fromkeys(ignored.values()):
        names = (name for name in ignored if ignored[name] == reason)
        notes.append(f"Left out {listing(names, 40)}: {reason}.")
    for feature in features:
        if feature.levels:
            notes.append(
                f"{feature.name}: {len(feature.levels)} categories, reference {feature.levels[0]}."
            )
        elif feature.unit:
            notes.append(f"{feature.name}: read as numbers in {feature.unit}.")
    return notes
