"""The forms in which a caller may give labels, a test table and names of columns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bc_core.errors import InputError
from bc_lab.options import Names, Reading
from bc_lab.read.reader import Expected, as_table
from bc_lab.read.table import Table, unique_names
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
            if own == name or table.frame[column].equals(pd.Series(labels, data.index))
        ]
    frame = table.frame.drop(columns=same)
    name = unique_names([*frame.columns, same[0] if same else name or "label"])[-1]
    # An insert would make pandas warn about a wide frame that was built column by column.
    frame = pd.concat([frame, pd.Series(labels, frame.index, name=name)], axis=1)
    notes = [f"Left out {listing(same)} from the features: it holds the labels."] if same else []
    return replace(table, frame=frame, notes=table.notes + notes)


def read_test_table(test: Any, reading: Reading, expected: Expected) -> Table:
    if not isinstance(test, tuple):
        return as_table(test, reading, expected)
    X, y = test
    table = with_labels(X, y, reading)
    frame = table.frame.rename(columns={table.names[-1]: expected.label})
    return expected.align(replace(table, frame=frame))


def find_all(table: Table, names: Names) -> list[str]:
    if names is None:
        return []
    if isinstance(names, str):  # a name may itself hold a comma
        names = [names] if table.matches(names) else [name for name in names.split(",") if name]
    return [table.find(name) for name in (names if isinstance(names, Iterable) else [names])]


def find_references(table: Table, reference: Any) -> dict[str, str]:
    """From {column: value}, or from one or more texts such as "soil=loam"."""
    if isinstance(reference, Mapping):
        return {table.find(name): str(value) for name, value in reference.items()}
    found = {}
    texts = [reference] if isinstance(reference, str) else reference
    for text in texts or []:
        # A name may itself hold an equals sign.
        cuts = [i for i, character in enumerate(text) if character == "="]
        if not cuts:
            raise InputError(f"--reference must be COLUMN=VALUE, not {text!r}")
        cut = next((i for i in cuts if table.matches(text[:i])), cuts[0])
        found[table.find(text[:cut])] = text[cut + 1 :]
    return found
