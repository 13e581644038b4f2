"""How each column was read: a table for the page, and a few sentences for the terminal."""

from itertools import groupby

from bc_lab.evaluate.results import ColumnRead, Split
from bc_lab.model.features import shown_number
from bc_lab.prepare.columns import Reason
from bc_lab.show.style import short
from bc_lab.show.tables import Printed
from bc_lab.wording import counted, listing

COLUMNS_ON_PAGE = 200
ROLE_OPTIONS = {
    "label": "--label, --positive",
    "subject": "--group",
    "time": "--time",
    "count": "--count",
}


def option_for(column: ColumnRead) -> str:
    """The one that changes the decision."""
    if column.role == "feature":
        others = "--reference" if column.categories else "--categorical"
        return "--missing" if column.missing else f"--ignore, {others}"
    left_out = {Reason.IGNORED: "--ignore", Reason.DATES: "--time", Reason.EMPTY: "", None: ""}
    return ROLE_OPTIONS.get(column.role) or left_out.get(column.reason, "--features")


def values_of(column: ColumnRead) -> str:
    if column.range:
        return f"{' to '.join(map(shown_number, column.range))} {column.unit}".strip()
    values = [f"{short(value, 24)} ({rows:,})" for value, rows in column.commonest.items()]
    if column.role == "label":
        return f"class 1: {values[0]}; class 0: {values[1]}"
    more = (column.categories or 0) - len(values)
    return ", ".join(values) + (f" and {more:,} more" if more > 0 else "")


def column_table(columns: list[ColumnRead]) -> Printed:
    # In a very wide table, ordinary features make way for the columns that are not.
    shown = sorted(columns, key=lambda c: c.role == "feature" and not c.missing)[:COLUMNS_ON_PAGE]
    rows = [
        [
            column.name,
            f"left out: {column.reason}" if column.role == "left out" else column.role,
            column.kind,
            values_of(column),
            f"{column.gaps:,}"
            + (f", counting {listing(column.missing)}" if column.missing else ""),
            option_for(column),
        ]
        for column in (columns if len(shown) == len(columns) else shown)
    ]
    note = (
        "For the models, a gap among numbers is the median and a mark that it was missing, and a "
        "blank among categories is one more category. Rows without a label are dropped."
    )
    if more := len(columns) - len(rows):
        note += f" results.json has {counted(more, 'more column')}."
    return Printed(["column", "role", "kind", "values", "gaps", "to change"], rows, 6, note)


def decisions(columns: list[ColumnRead]) -> list[str]:
    """What a wrong guess would show in."""
    [label] = (column for column in columns if column.role == "label")
    ones, zeros = (f"{name} ({counted(n, 'row')})" for name, n in label.commonest.items())
    features = [column.name for column in columns if column.role == "feature"]
    lines = [
        f"Label: {label.name}. Class 1 is {ones}, class 0 is {zeros}.",
        f"Using {counted(len(features), 'feature')}: {listing(features, 40)}.",
    ]
    left_out = sorted((str(c.reason), c.name) for c in columns if c.role == "left out")
    for reason, pairs in groupby(left_out, key=lambda pair: pair[0]):
        lines.append(f"Left out {listing((name for _, name in pairs), 40)}: {reason}.")
    for column in columns:
        if column.role == "count":
            lines.append(f"Each row stands for as many as its {column.name} says (--count).")
        if column.missing:
            lines.append(f"{column.name}: {listing(column.missing)} read as a gap (--missing).")
    return lines


def on_dependence(split: Split) -> list[str]:
    if split.time:
        return [f"The rows are split by {split.time}, and folds are blocks of time (--time)."]
    lines = []
    if split.subjects:
        shared, groups = " or ".join(split.subjects[:5]), counted(split.groups, "group")
        lines.append(f"Rows that share a {shared} stay together in the split and folds ({groups}).")
    if split.copies:
        repeats = counted(split.copies, "repeat")
        lines.append(f"Copies of a row ({repeats}) stay together in the split and folds.")
    return lines
