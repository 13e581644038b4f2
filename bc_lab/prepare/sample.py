"""From a table to its labelled rows, with each column read. Nothing here depends on the split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.model.label import Label
from bc_lab.options import Task
from bc_lab.prepare.columns import Column, Reason, Wish, read_column
from bc_lab.prepare.counts import find_count, repeated
from bc_lab.prepare.dependence import Dependence, find_dependence, named_column
from bc_lab.prepare.inputs import find_all, find_missing, find_references, with_labels
from bc_lab.prepare.label import choose_label
from bc_lab.read.categories import Categories
from bc_lab.read.table import Table, is_blank
from bc_lab.wording import listing


@dataclass(frozen=True, eq=False)
class Sample:
    heading: Table  # its columns, without the rows
    label: Label
    y: np.ndarray
    places: pd.Index  # line numbers, or the DataFrame's index
    columns: dict[str, Column]  # the features'
    left_out: dict[str, Reason]
    blanks: dict[str, int]  # in each column that is left out
    references: dict[str, str]  # the categories that the user wants others compared with
    count: str | None  # the column by which the rows were repeated
    dependence: Dependence
    subject_cells: pd.DataFrame  # to compare with those of a test table
    dropped: int
    notes: list[str]


def read_sample(data: Any, y: Any, options: Task) -> Sample:
    whole = with_labels(data, y, options)
    missing = find_missing(whole, options.missing)
    named = options.label if y is None else whole.names[-1]
    unwanted = find_all(whole, options.ignore) if named is None else []
    candidates = replace(whole, frame=whole.frame.drop(columns=unwanted[: len(whole.names) - 1]))
    label, other_labels = choose_label(candidates, named, options.positive, missing)
    table, classes, notes = label.labelled_rows(whole)
    if not np.ptp(classes):
        raise InputError(
            f"{table.source}: every {label.name} is {label.classes[classes[0]]}. "
            "Choose another --positive"
        )
    dropped, references = len(whole.frame) - len(classes), find_references(table, options.reference)
    wishes = find_wishes(table, label, options, list(references), missing)
    columns, left_out = read_columns(table, wishes)

    count = named_column(table, options.count)
    if options.count is None:
        count = find_count({n: c for n, c in columns.items() if not wishes[n].wanted}, classes)
    if count:
        table, classes = repeated(table, classes, count)
        columns, left_out = read_columns(table, wishes | {count: Wish(Reason.COUNT)})
        options = replace(options, group=options.group or "none", time=options.time or "none")

    dependence = find_dependence(table, columns, label.name, classes, options)
    for name in dependence.identifiers:
        if name in columns and not wishes[name].wanted:
            del columns[name]
            left_out[name] = Reason.IDENTIFIER
    check_some_feature(table, columns, left_out)
    for name, column in columns.items():
        notes += column.notes(name) if isinstance(column, Categories) else []
    if other_labels:
        notes.append(
            f"Other two-valued columns, which --label can choose: {listing(other_labels, 8)}."
        )
    return Sample(
        heading=replace(whole, frame=pd.DataFrame(columns=whole.names)),
        label=label,
        y=classes,
        places=table.frame.index,
        columns=columns,
        left_out={name: left_out[name] for name in table.names if name in left_out},
        blanks={name: int(is_blank(table.frame[name]).sum()) for name in left_out},
        references=references,
        count=count,
        dependence=dependence,
        subject_cells=table.with_index().frame[dependence.identifiers],
        dropped=dropped,
        notes=whole.all_notes + notes,
    )


def find_wishes(
    table: Table, label: Label, options: Task, referenced: list[str], missing: dict[str, list[str]]
) -> dict[str, Wish]:
    """What the options say of each column but the label."""
    wanted, unwanted = find_all(table, options.features), find_all(table, options.ignore)
    categorical = find_all(table, options.categorical) + referenced
    roles = {
        named_column(table, options.group): Reason.GROUP,
        named_column(table, options.time): Reason.TIME,
        named_column(table, options.count): Reason.COUNT,
    }
    if label.name in (*wanted, *unwanted, *roles):
        raise InputError(f"{label.name!r} is the label. Leave it out, or choose another --label")

    def wish(name: str) -> Wish:
        is_named = name in wanted or name in categorical
        if name in unwanted:
            return Wish(Reason.IGNORED)
        if name in roles and not is_named:
            return Wish(roles[name])
        if wanted and name not in wanted:
            return Wish(Reason.NOT_WANTED)
        return Wish(None, is_named, name in categorical, missing.get(name))

    return {name: wish(name) for name in table.names if name != label.name}


def read_columns(
    table: Table, wishes: dict[str, Wish]
) -> tuple[dict[str, Column], dict[str, Reason]]:
    read = in_order(
        lambda name: wishes[name].left_out or read_column(table, name, wishes[name]), wishes
    )
    found = dict(zip(wishes, read, strict=True))
    left_out = {name: each for name, each in found.items() if isinstance(each, Reason)}
    columns = {name: each for name, each in found.items() if not isinstance(each, Reason)}
    check_some_feature(table, columns, left_out)
    return columns, left_out


def check_some_feature(
    table: Table, columns: dict[str, Column], left_out: dict[str, Reason]
) -> None:
    if not columns:
        reasons = listing(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(
            f"{table.source} leaves no feature ({reasons or 'it has one column'}). "
            "Name some with --features"
        )
