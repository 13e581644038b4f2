"""A table's rows with a model's predictions added."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import pandas as pd

from bc_core.command import printable
from bc_lab.model.classifier import Classifier, load
from bc_lab.read.cells import is_number
from bc_lab.read.reader import as_table
from bc_lab.read.table import Table

ADDED = ["probability", "prediction"]
# In cells joined by NUL: one that starts like a formula and is no plain number.
SUSPECT = re.compile(r"\0\s*(?:[=@]|[-+](?![\d.]*(?:\0|$)))")


def predict(model: Classifier | str | Path, data: Any) -> pd.DataFrame:
    """The rows of `data`, in order, with `probability` (of class 1) and `prediction` added."""
    classifier = model if isinstance(model, Classifier) else load(model)
    table = as_table(data)
    probabilities = classifier.predict_proba(table)
    frame = data if isinstance(data, pd.DataFrame) else table.frame
    return frame.rename(columns=make_way).assign(
        probability=probabilities, prediction=classifier.classes_of(probabilities)
    )


def make_way(name: str) -> str:
    return f"{name} (input)" if name in ADDED else name


def inert(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if SUSPECT.match(f"\0{cell}") and not is_number(cell) else cell


def predictions_csv(
    classifier: Classifier, table: Table, notes: list[str], terminal: bool
) -> bytes:
    """The same as CSV, with a file's cells as they were typed."""
    probabilities = classifier.predict_proba(table, notes)
    rows = table.typed_rows() if table.typed_rows else table.frame.astype(str).values.tolist()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")

    def write(cells: list[str]) -> None:
        if SUSPECT.search("\0" + "\0".join(cells)):
            cells = list(map(inert, cells))
        writer.writerow(map(printable, cells) if terminal else cells)

    write([*map(make_way, table.names), *ADDED])
    classes = map(str, classifier.classes_of(probabilities).tolist())
    for cells, probability, name in zip(rows, probabilities.tolist(), classes, strict=True):
        write([*cells, repr(probability), name])
    return text.getvalue().encode()
