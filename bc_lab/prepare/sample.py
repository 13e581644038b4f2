"""From a table to its labelled rows, with each column read. Nothing here depends on the split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.label import Label
from bc_lab.options import Task
from bc_lab.prepare import notes
from bc_lab.prepare.columns import Column, Reason, read_column
from bc_lab.prepare.dependence import Dependence, find_dependence, named_column
from bc_lab.prepare.inputs import find_all, find_references, with_labels
from bc_lab.prepare.label import choose_label, labelled_rows
from bc_lab.read.table import Table
from bc_lab.wording import listing


@dataclass(frozen=True, eq=False)
class Sample:
    heading: Table  # its columns, without the rows
    label: Label
    y: np.ndarray
    places: pd.Index  # line numbers, or the DataFrame's index
    columns: dict[str, Column]  # the features'
    left_out: dict[str, Reason]
    references: dict[str, str]  # the categories that the user wants others compared with
    dependence: Dependence
    subject_cells: pd.DataFrame  # to compare with those of a test table
    dropped: int
    notes: list[str]


def read_sample(data: Any, y: Any, options: Task) -> Sample:
    whole = with_labels(data, y, options)
    named = options.label if y is None else whole.names[-1]
    label, other_labels = choose_label(whole, named, options.positive)
    table, classes, label_notes = labelled_rows(whole, label)
    references = find_references(table, options.reference)
    categorical = find_all(table, options.categorical) + list(references)
    columns, left_out = read_columns(table, label, options, categorical)
    check_some_feature(table, columns, left_out)

    dependence = find_dependence(table, columns, label.name, classes, options)
    for name in set(dependence.identifiers) - {*find_all(table, options.features), *categorical}:
        if columns.pop(name, None):
            left_out[name] = Reason.IDENTIFIER
    check_some_feature(table, columns, left_out)
    return Sample(
        heading=replace(whole, frame=pd.DataFrame(columns=whole.names)),
        label=label,
        y=classes,
        places=table.frame.index,
        columns=columns,
        left_out={name: left_out[name] for name in table.names if name in left_out},
        references=references,
        dependence=dependence,
        subject_cells=table.with_index().frame[
            [name for name in dependence.subjects if name not in columns or options.group]
        ],
        dropped=len(whole.frame) - len(classes),
        notes=[
            *notes.on_reading(whole),
            *label_notes,
            *notes.on_label(label, classes, other_labels),
        ],
    )


def read_columns(
    table: Table, label: Label, options: Task, categorical: list[str]
) -> tuple[dict[str, Column], dict[str, Reason]]:
    wanted, unwanted = find_all(table, options.features), find_all(table, options.ignore)
    roles = {
        named_column(table, options.group): Reason.GROUP,
        named_column(table, options.time): Reason.TIME,
    }
    if label.name in (*wanted, *unwanted, *roles):
        raise InputError(f"{label.name!r} is the label. Leave it out, or choose another --label")

    def read(name: str) -> Column | Reason:
        is_named = name in wanted or name in categorical
        if name in unwanted:
            return Reason.IGNORED
        if name in roles and not is_named:
            return roles[name]
        if wanted and name not in wanted:
            return Reason.NOT_WANTED
        return read_column(table, name, is_named, name in categorical)

    names = [name for name in table.names if name != label.name]
    found = dict(zip(names, in_order(read, names), strict=True))
    left_out = {name: each for name, each in found.items() if isinstance(each, Reason)}
    return {name: each for name, each in found.items() if not isinstance(each, Reason)}, left_out


def check_some_feature(
    table: Table, columns: dict[str, Column], left_out: dict[str, Reason]
) -> None:
    if not columns:
        reasons = listing(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(
            f"{table.source} leaves no feature ({reasons or 'it has one column'}). "
            "Name some with --features"
        )
