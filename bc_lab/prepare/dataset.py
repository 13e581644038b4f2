"""From a sample to training and test rows, with features learned from the training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.features import Feature, Surprise, read_values
from bc_lab.model.label import Label
from bc_lab.model.storage import Plan
from bc_lab.options import Task, Training
from bc_lab.prepare.counts import repeated
from bc_lab.prepare.dependence import dependence_like
from bc_lab.prepare.encoding import learn_category, learn_number
from bc_lab.prepare.inputs import read_test_table
from bc_lab.prepare.sample import Sample, read_sample
from bc_lab.prepare.split import (
    fold_of_rows,
    held_out_rows,
    latest_rows,
    take_rows,
    unlike_blocks,
)
from bc_lab.prepare.subjects import rows_of_known_subjects
from bc_lab.read.categories import Categories
from bc_lab.read.reader import Expected, is_shape
from bc_lab.read.shapes import shape
from bc_lab.read.table import Table

QUARTER = 0.25
SURE_TEST = 100  # rows of the rarer class. With fewer, a score depends too much on the split
SMALL_ROWS, SMALL_CELLS = 10_000, 500_000  # a larger table takes too long to fit five times
TIME_BLOCKS = 10  # at most, so that slow drifts widen an interval too


@dataclass(frozen=True, eq=False)
class Rows:
    values: np.ndarray  # (rows, features), in the table's units
    y: np.ndarray
    positions: np.ndarray  # among the table's labelled rows
    places: pd.Index
    groups: np.ndarray
    times: np.ndarray | None

    def take(self, at: np.ndarray) -> "Rows":
        """By position."""
        times = None if self.times is None else self.times[at]
        return Rows(
            take_rows(self.values, at),
            self.y[at],
            self.positions[at],
            self.places[at],
            self.groups[at],
            times,
        )

    @cached_property
    def alike(self) -> np.ndarray:
        """(rows, ways): in each way, rows with the same number are not independent."""
        if self.times is None:
            return self.groups[:, None]
        return np.column_stack([self.groups, unlike_blocks(self.times, self.y, TIME_BLOCKS)])


@dataclass(frozen=True, eq=False)
class Dataset:
    sample: Sample
    features: list[Feature]
    parts: dict[str, Rows]  # "train", and "test" unless everything is trained on
    test_fraction: float | None  # None with a separate test table
    notes: list[str]
    dropped: int
    known_subjects: int = 0  # rows of a test table whose subjects are in training too

    @property
    def label(self) -> Label:
        return self.sample.label

    @property
    def train(self) -> Rows:
        return self.parts["train"]

    @cached_property
    def everything(self) -> "Dataset":
        """With no row of the sample held out."""
        if len(self.train.y) == len(self.sample.y):
            return self
        return divide(self.sample, np.zeros(len(self.sample.y), bool), 0, scale=True)


def prepare(data: Any, y: Any, task: Task, training: Training) -> Dataset:
    sample = read_sample(shape(data, seed=training.seed) if is_shape(data) else data, y, task)
    pyarrow.default_memory_pool().release_unused()  # the cells as typed
    fraction = QUARTER if task.test_fraction is None else task.test_fraction
    fraction = fraction if task.test is None else 0
    dataset = divide(sample, split(sample, fraction, training.seed), fraction, training.scale)
    return dataset if task.test is None else with_test_table(dataset, task)


def split(sample: Sample, fraction: float, seed: int) -> np.ndarray:
    y, source, dependence = sample.y, sample.heading.source, sample.dependence
    if not fraction:
        return np.zeros(len(y), bool)
    if dependence.times is not None:
        held_out = latest_rows(dependence.times, fraction)
        if not held_out.any() or not np.ptp(y[~held_out]):
            raise InputError(
                f"{source}: the rows before the latest {dependence.time} must have both classes. "
                "Give --time none, or another --test-fraction"
            )
        return held_out
    held_out = held_out_rows(y, dependence.groups, fraction, seed)
    for k, name in enumerate(sample.label.classes):
        if not np.ptp(held_out[y == k].astype(int)):
            few = "one row" if np.sum(y == k) == 1 else "too few groups of rows"
            raise InputError(
                f"{source}: class {name!r} has {few}, so it cannot be split. "
                "Add rows, or give --test-fraction 0"
            )
    return held_out


def quarters(data: Dataset, seed: int) -> list[Dataset]:
    """For a small table, four splits that test every row once. Otherwise none."""
    sample, y = data.sample, data.sample.y
    is_small = len(y) <= SMALL_ROWS and len(y) * len(sample.columns) <= SMALL_CELLS
    is_sure = QUARTER * np.bincount(y).min() >= SURE_TEST
    if is_sure or not is_small or sample.dependence.time:
        return []
    quarter = fold_of_rows(y, sample.dependence.groups, 4, seed)
    if not all((quarter == k).any() and np.ptp(y[quarter != k]) for k in range(4)):
        return []
    return [divide(sample, quarter == k, QUARTER, scale=True) for k in range(4)]


def divide(sample: Sample, held_out: np.ndarray, fraction: float, scale: bool) -> Dataset:
    def learn(name: str) -> tuple[Feature, np.ndarray, list[Surprise]]:
        column = sample.columns[name]
        if not isinstance(column, Categories):
            return learn_number(name, column, ~held_out, scale), column.values, []
        codes = sample.heading.labels.get(name, {})
        category = learn_category(name, column, ~held_out, sample.references.get(name), codes)
        return category, *category.place(column)

    features, values, surprises = zip(*in_order(learn, sample.columns), strict=True)
    dependence = sample.dependence
    rows = Rows(
        np.array(values).T,
        sample.y,
        np.arange(len(sample.y)),
        sample.places,
        dependence.groups,
        dependence.times,
    )
    parts = {"train": rows}
    if held_out.any():
        parts = {
            "train": rows.take(np.flatnonzero(~held_out)),
            "test": rows.take(np.flatnonzero(held_out)),
        }
    found = sample.notes + [str(each) for own in surprises for each in own]
    return Dataset(sample, list(features), parts, fraction, found, sample.dropped)


def new_rows(
    table: Table, y: np.ndarray, features: list[Feature], plan: Plan, count: str | None
) -> tuple[Rows, list[str]]:
    """Another table's rows, read as those of training were, and notes on what was unlike them."""
    if count and table.matches(count):
        table, y = repeated(table, y, table.only_match(count))
    values, surprises = read_values(features, table)
    own = dependence_like(plan, table, values, y)
    rows = Rows(values, y, np.arange(len(y)), table.frame.index, own.groups, own.times)
    return rows, list(map(str, surprises))


def with_test_table(data: Dataset, task: Task) -> Dataset:
    sample, needed = data.sample, [data.label.name, *(feature.name for feature in data.features)]
    whole = read_test_table(task.test, task, Expected(sample.heading.names, needed[0], needed))
    if not whole.matches(data.label.name):
        raise InputError(
            f"{whole.source} has no label {data.label.name!r} to test on. "
            "For its predictions, fit without --test and then run bc-lab predict"
        )
    table, y, label_notes = data.label.labelled_rows(whole)
    test, row_notes = new_rows(table, y, data.features, sample.dependence.plan, sample.count)
    found = [*whole.all_notes, *label_notes, *row_notes]
    return replace(
        data,
        parts=data.parts | {"test": test},
        test_fraction=None,
        notes=data.notes + [f"Test table: {note}" for note in found],
        dropped=data.dropped + len(whole.frame) - len(y),
        known_subjects=rows_of_known_subjects(sample.subject_cells, table.with_index()),
    )
