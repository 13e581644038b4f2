"""The forms in which a caller may give labels, a test table and names of columns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bc_core.errors import InputError
from bc_lab.options import Names, Reading
from bc_lab.read.reader import Expected, as_table
from bc_lab.read.table import Table, cell_text, unique_names
from bc_lab.wording import listing


def with_labels(data: Any, y: Any, reading: Reading) -> Table:
    """The table, with `y` as its last column if the labels come separately."""
    table = as_table(data, reading)
    if y is None:
        return table
    if np.shape(y) not in ((len(table.frame),), (len(table.frame), 1)):
        hint = ". To name a column, give label=" if isinstance(y, str | int) else ""
        raise InputError(
            f"{len(table.frame):,} rows need as many labels, not shape {np.shape(y)}{hint}"
        )
    y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y
    labels, name, same = np.ravel(y), getattr(y, "name", None), []
    if isinstance(data, pd.DataFrame):
        if isinstance(y, pd.Series) and not y.index.equals(data.index):
            raise InputError(
                "the labels' index differs from the table's. Align them, or pass y.values"
            )
        # Labels taken from the table would otherwise stay among its features.
        same = [
            column
            for own, column in zip(data.columns, table.names, strict=True)
            if (own == name and is_source(data[own], labels))
            or table.frame[column].equals(pd.Series(labels, data.index))
        ]
    frame = table.frame.drop(columns=same)
    name = unique_names([*frame.columns, same[0] if same else name or "label"])[-1]
    # An insert would make pandas warn about a wide frame that was built column by column.
    frame = pd.concat([frame, pd.Series(labels, frame.index, name=name)], axis=1)
    notes = [f"Left out {listing(same)} from the features: it holds the labels."] if same else []
    return replace(table, frame=frame, notes=table.notes + notes)


def is_source(column: pd.Series, labels: np.ndarray) -> bool:
    """Of labels with this column's name. Any two nameless tables both have a column 0."""
    if isinstance(column, pd.DataFrame) or isinstance(column.name, str):
        return True
    in_order = pd.factorize(labels)[0][column.reset_index(drop=True).sort_values().index]
    return bool(np.count_nonzero(np.diff(in_order)) <= 1)


def read_test_table(test: Any, reading: Reading, expected: Expected) -> Table:
    if not isinstance(test, tuple):
        return as_table(test, reading, expected)
    X, y = test
    table = with_labels(X, y, reading)
    features = expected.align(replace(table, frame=table.frame.iloc[:, :-1])).frame
    labels = table.frame.iloc[:, -1].rename(expected.label)
    return replace(table, frame=pd.concat([features, labels], axis=1))


def find_all(table: Table, names: Names) -> list[str]:
    if names is None:
        return []
    if isinstance(names, str):  # a name may itself hold a comma
        names = [names] if table.matches(names) else [name for name in names.split(",") if name]
    return [table.find(name) for name in (names if isinstance(names, Iterable) else [names])]


def find_pairs(table: Table, given: Any, option: str) -> list[tuple[str, Any]]:
    """From {column: value}, or from one or more texts such as "soil=loam"."""
    if isinstance(given, Mapping):
        return [(table.find(name), value) for name, value in given.items()]
    found = []
    for text in [given] if isinstance(given, str) else given or []:
        # A name may itself hold an equals sign.
        cuts = [i for i, character in enumerate(text) if character == "="]
        if not cuts:
            raise InputError(f"{option} must be COLUMN=VALUE, not {text!r}")
        cut = next((i for i in cuts if table.matches(text[:i])), cuts[0])
        found.append((table.find(text[:cut]), text[cut + 1 :]))
    return found


def find_references(table: Table, given: Any) -> dict[str, str]:
    return {name: str(value) for name, value in find_pairs(table, given, "--reference")}


def find_missing(table: Table, given: Any) -> dict[str, list[str]]:
    """Each column's values for a gap, where the user has said which, or that there are none."""
    found: dict[str, list[str]] = {}
    given = [given] if isinstance(given, str) else given
    if isinstance(given, list | tuple) and "none" in given:
        found, given = {name: [] for name in table.names}, [t for t in given if t != "none"]
    for name, value in find_pairs(table, given, "--missing"):
        values = value.split(",") if isinstance(value, str) else np.ravel(value).tolist()
        found[name] = found.get(name, []) + [
            cell_text(v) for v in values if v not in ("none", None)
        ]
    return found
