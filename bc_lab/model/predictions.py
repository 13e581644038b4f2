"""A table's rows with a model's predictions added, as a DataFrame or as CSV."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bc_core.model import sigmoid
from bc_core.threads import in_order
from bc_lab.keywords import takes
from bc_lab.model.classifier import Classifier, as_model
from bc_lab.model.csv_text import csv_cell, csv_column, csv_header, csv_lines
from bc_lab.model.features import Category, Number, Surprise, added_up, read_values
from bc_lab.model.reasons import reasons
from bc_lab.options import PredictOptions
from bc_lab.read.cells import is_number
from bc_lab.read.numbers import cast_at_once
from bc_lab.read.reader import as_table
from bc_lab.read.table import TEXT, Table, holds


def added_names(reasons: int) -> list[str]:
    return ["probability", "prediction", *(f"reason_{k + 1}" for k in range(reasons))]


def making_way(names: Iterable[Any], added: list[str]) -> dict[str, str]:
    return {name: f"{name} (input)" for name in names if name in added}


@takes(PredictOptions)
def predict(options: PredictOptions) -> pd.DataFrame:
    """The rows of `data`, in order, with `probability` (of class 1) and `prediction` added."""
    classifier, data = chosen_model(options), options.data
    table = as_table(data, options, classifier.expected)
    values, added = classifier.values_of(table), added_names(options.reasons)
    p = sigmoid(classifier.logits(values))
    why = (each.to_pylist() for each in reasons(classifier, table, values, options.reasons))
    columns = [p, classifier.label.typed(p > classifier.threshold), *why]
    frame = data if isinstance(data, pd.DataFrame) else as_frame(classifier, table)
    return frame.rename(columns=making_way(frame, added)).assign(
        **dict(zip(added, columns, strict=True))
    )


def chosen_model(options: PredictOptions) -> Classifier:
    model = as_model(options.model)
    return model if options.threshold is None else replace(model, threshold=options.threshold)


def as_frame(classifier: Classifier, table: Table) -> pd.DataFrame:
    """A file's cells in pandas' usual types: numbers where a column is bare numbers, else text."""
    features = classifier.encoder.features
    categories = {table.only_match(f.name) for f in features if isinstance(f, Category)}

    def convert(name: str) -> pd.Series | np.ndarray:
        if (column := table.frame[name]).dtype != TEXT:
            return column
        cells = table.text(name)
        mark = table.marks.given or table.marks.shown or "."
        if name in categories or (values := cast_at_once(cells, mark)) is None:
            return column.astype(object).where(column != "").infer_objects()
        is_whole = np.isfinite(values).all() and not holds(cells, ".,eE")
        return pd.to_numeric(column.astype(object)) if is_whole else values

    return pd.DataFrame({name: convert(name) for name in table.names}, table.frame.index)


@dataclass
class PredictionsCsv:
    """The rows as typed, with the new columns added. A piece at a time, so memory stays flat."""

    classifier: Classifier
    pieces: Iterable[Table]
    reasons: int
    terminal: bool
    notes: list[str] = field(default_factory=list)  # whole once all the bytes have been taken

    def __iter__(self) -> Iterator[bytes]:
        surprises: list[Surprise] = []
        for i, (table, lines, found) in enumerate(in_order(self.predict, self.pieces)):
            if i == 0:
                added = added_names(self.reasons)
                renamed = making_way(table.names, added)
                yield csv_header([*(renamed.get(n, n) for n in table.names), *added], self.terminal)
            yield lines
            surprises = added_up(surprises + found)
            self.notes = [*table.notes, *map(str, surprises)]

    def predict(self, table: Table) -> tuple[Table, bytes, list[Surprise]]:
        features = self.classifier.encoder.features
        values, surprises = read_values(features, table)
        p = sigmoid(self.classifier.logits(values))
        numbers = {
            table.only_match(f.name)
            for f in features
            if isinstance(f, Number) and all(map(is_number, f.missing))
        }
        columns = []
        for name in table.names:
            cells = table.text(name)
            is_plain = name in numbers and not (self.terminal or holds(cells, ",\t\n"))
            columns.append(cells if is_plain else csv_column(cells, self.terminal))
        classes = pa.array(
            [csv_cell(name, self.terminal) for name in self.classifier.label.classes]
        )
        predictions = classes.take((p > self.classifier.threshold).astype(int))
        columns += [pa.array(p).cast(pa.string()), predictions]
        for why in reasons(self.classifier, table, values, self.reasons):
            columns.append(csv_column(why, self.terminal))
        return table, csv_lines(columns), surprises
