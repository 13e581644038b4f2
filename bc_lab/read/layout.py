"""A file's rows: what separates their cells, and which of them hold data."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from bc_core.checks import InputError
from bc_lab.read.cells import decimal_marks, is_number
from bc_lab.read.table import counted, listing

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
WIDE_GAPS = "  "  # aligned columns, whose cells may hold single spaces
TOTALS = {"total", "total:", "totals", "grand total", "sum", "summe", "gesamt"}
DATA, TEXT, EMPTY = range(3)  # the roles of rows


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


def regularise(text: str, separator: str) -> tuple[bytes, str]:
    """The text as UTF-8 with a one-character separator, for csv and pandas to read alike."""
    if separator in (" ", WIDE_GAPS):
        text = "\n".join(line.strip() for line in text.replace("\t", WIDE_GAPS).split("\n"))
    if separator == WIDE_GAPS:
        text, separator = re.sub("  +", "\t", text), "\t"
    return text.encode(), separator


def rows(content: bytes, separator: str) -> Iterator[Row]:
    """Every row, empty ones too, as typed."""
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="\n")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f'line {line}: a cell never ends. Close its quote (")') from None


def first_rows(content: bytes, separator: str) -> list[Row]:
    head: list[Row] = []
    cells = 0
    for row in islice((row for row in rows(content, separator) if row.filled), 200):
        head.append(row)
        if (cells := cells + len(row.cells)) > 5_000 and len(head) > 20:
            break
    return head


def usual_width(head: list[Row]) -> int:
    return Counter(len(row.cells) for row in reversed(head)).most_common(1)[0][0]


def find_separator(text: str) -> str:
    """The one that cuts the most rows into the same number of clean cells."""

    def clean(cell: str) -> bool:
        return not re.search(r"[,;|\t]|^[-\d. ]+ [-\d.]+$", cell.strip()) or is_number(cell)

    def score(separator: str) -> float:
        head = first_rows(*regularise(text[:100_000], separator))
        if not head or (width := usual_width(head)) == 1:
            return 0
        shares = [sum(map(clean, row.cells)) / width for row in head if len(row.cells) == width]
        return (len(shares) + sum(shares)) / len(head)

    return max([",", "\t", ";", "|", " ", WIDE_GAPS], key=score)


def find_decimal(body: list[Row]) -> str | None:
    """The decimal mark, if the numbers show one and only one."""
    shown = {decimal_marks(cell) for row in body for cell in row.cells} & {".", ","}
    return shown.pop() if len(shown) == 1 else None


def survey(
    content: bytes, separator: str, start: int, names: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's line and role.

    pandas would pad a short row without a word, leaving its cells under the wrong names.
    """
    width = len(names)
    needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)
    lines: list[int] = []
    roles, totals = [], []
    footer = None  # a lone text, which is a note only if no data follow it
    for row in rows(content, separator):
        line, cells = row
        first = cells[0].strip() if cells else ""
        role = TEXT
        if not (first or row.filled):
            role = EMPTY
        elif line >= start and len(cells) >= needed and not "".join(cells[width:]).strip():
            if footer:
                raise ragged(footer, width)
            if first.lower() in TOTALS:
                totals.append(len(lines))
            role = DATA
        elif line >= start and not first.startswith("#"):
            if len(cells) > 1 or "\n" in first or is_number(first):
                raise ragged(row, width)
            footer = footer or row
        lines.append(line)
        roles.append(role)
    if len(totals) == 1 and DATA not in roles[totals[0] + 1 :]:
        roles[totals[0]] = TEXT
    return np.array(lines), np.array(roles)


def ragged(row: Row, width: int) -> InputError:
    if any("\n" in cell for cell in row.cells):
        return InputError(f'line {row.line}: a quote (") runs on over the next lines. Close it')
    return InputError(
        f"line {row.line} has {counted(len(row.cells), 'cell')} instead of {width}: "
        f"{listing(row.cells, 6)}. Mark gaps with NA, and quote cells that hold the separator"
    )
