"""A table's rows with a model's predictions added, as a DataFrame or as CSV."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from bc_core.threads import in_order
from bc_lab.keywords import takes
from bc_lab.model.classifier import Classifier, load
from bc_lab.model.csv_text import csv_cell, csv_column, csv_header, csv_lines
from bc_lab.model.features import Category, Number, Surprise, added_up
from bc_lab.options import PredictOptions
from bc_lab.read.numbers import cast_at_once
from bc_lab.read.reader import as_table
from bc_lab.read.table import TEXT, Table, holds

ADDED = ["probability", "prediction"]


def make_way(name: str) -> str:
    return f"{name} (input)" if name in ADDED else name


@takes(PredictOptions)
def predict(options: PredictOptions) -> pd.DataFrame:
    """The rows of `data`, in order, with `probability` (of class 1) and `prediction` added."""
    classifier, data = chosen_model(options), options.data
    table = as_table(data, options, classifier.expected)
    p = classifier.predict_proba(table)
    frame = data if isinstance(data, pd.DataFrame) else as_frame(classifier, table)
    classes = classifier.label.typed(p > classifier.threshold)
    return frame.rename(columns=make_way).assign(probability=p, prediction=classes)


def chosen_model(options: PredictOptions) -> Classifier:
    model = options.model if isinstance(options.model, Classifier) else load(options.model)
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
    """The rows as typed, with the two columns added. A piece at a time, so memory stays flat."""

    classifier: Classifier
    pieces: Iterable[Table]
    terminal: bool
    notes: list[str] = field(default_factory=list)  # whole once all the bytes have been taken

    def __iter__(self) -> Iterator[bytes]:
        surprises: list[Surprise] = []
        for i, (table, lines, found) in enumerate(in_order(self.predict, self.pieces)):
            if i == 0:
                yield csv_header([*map(make_way, table.names), *ADDED], self.terminal)
            yield lines
            surprises = added_up(surprises + found)
            self.notes = [*table.notes, *map(str, surprises)]

    def predict(self, table: Table) -> tuple[Table, bytes, list[Surprise]]:
        p, surprises = self.classifier.apply(table)
        features = self.classifier.encoder.features
        numbers = {table.only_match(f.name) for f in features if isinstance(f, Number)}
        columns = []
        for name in table.names:
            cells = table.text(name)
            is_plain = name in numbers and not (self.terminal or holds(cells, ",\t\n"))
            columns.append(cells if is_plain else csv_column(cells, self.terminal))
        classes = pa.array(
            [csv_cell(name, self.terminal) for name in self.classifier.label.classes]
        )
        predictions = classes.take((p > self.classifier.threshold).astype(int))
        return table, csv_lines([*columns, pa.array(p).cast(pa.string()), predictions]), surprises
