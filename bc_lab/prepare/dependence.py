"""How a table's rows hang together: as copies, as visits of one subject, or in time."""

from dataclasses import dataclass, field

import numpy as np

from bc_lab.model.storage import Plan
from bc_lab.options import Columns, Name
from bc_lab.prepare.columns import Column, holds_dates
from bc_lab.prepare.groups import copies, joined_unless_chained
from bc_lab.prepare.subjects import find_subjects, subject_numbers
from bc_lab.prepare.times import find_time, read_time
from bc_lab.read.categories import read_categories
from bc_lab.read.table import Table


@dataclass(eq=False)
class Dependence:
    groups: np.ndarray  # rows with the same number stay together
    repeats: int = 0  # rows that are copies of an earlier one
    subjects: list[str] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)  # those of them that are no feature
    time: str | None = None
    times: np.ndarray | None = None  # each row's rank
    seeks_copies: bool = True

    @property
    def plan(self) -> Plan:
        return Plan(self.subjects, self.time, self.seeks_copies)


def is_declined(table: Table, name: Name | None) -> bool:
    return name == "none" and not table.matches("none")


def named_column(table: Table, name: Name | None) -> str | None:
    return None if name is None or is_declined(table, name) else table.with_index().find(name)


def find_groups(
    table: Table, columns: dict[str, Column], label: str, y: np.ndarray, group: Name | None
) -> Dependence:
    found = Dependence(np.arange(len(y)))
    if is_declined(table, group):
        return Dependence(found.groups, seeks_copies=False)
    same = copies([column.values for column in columns.values()], y)
    if name := named_column(table, group):
        found.groups = subject_numbers(read_categories(table.frame[name]))
        found.subjects, found.identifiers = [name], [name]
    else:
        for each in find_subjects(table, columns, label, y, same):
            if (groups := joined_unless_chained(found.groups, each.subjects)) is not None:
                found.groups = groups
                found.subjects.append(each.name)
            if not each.is_measurement():
                found.identifiers.append(each.name)
    repeats = len(y) - int(same.max()) - 1
    if repeats and (groups := joined_unless_chained(found.groups, same)) is not None:
        found.groups, found.repeats = groups, repeats
    return found


def find_dependence(
    table: Table,
    columns: dict[str, Column],
    label: str,
    y: np.ndarray,
    options: Columns,
) -> Dependence:
    table = table.with_index()
    found = find_groups(table, columns, label, y, options.group)
    if name := named_column(table, options.time):
        found.time, found.times = name, read_time(table, name)
    elif options.time is None and not found.subjects:
        dates = [name for name in table.names if name not in columns and holds_dates(table, name)]
        found.time, found.times = find_time(table, dates) or (None, None)
    return found


def dependence_like(known: Plan, table: Table, values: np.ndarray, y: np.ndarray) -> Dependence:
    """Of a test table, by the columns that served in training."""
    table, found = table.with_index(), Dependence(np.arange(len(y)))
    ways = [
        subject_numbers(read_categories(table.frame[match]))
        for name in known.subjects
        for match in table.matches(name)
    ]
    for groups in [*ways, copies(list(values.T), y)] if known.copies else ways:
        if (both := joined_unless_chained(found.groups, groups)) is not None:
            found.groups = both
    if known.time:  # without that column, its rows are taken to be in order
        matches = table.matches(known.time)
        found.times = read_time(table, matches[0]) if matches else np.arange(len(y))
    return found
