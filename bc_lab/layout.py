"""Work out from a file's first rows what separates its cells and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from bc_command import InputError
from bc_lab.cells import NO_NUMBER, category_key, decimal_marks, is_number, quantity, tidy

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
WIDE_GAPS = "  "  # aligned columns, whose cells may hold single spaces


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


def numeric_columns(body: list[Row], width: int) -> list[bool]:
    """For each column, whether most of its values are numbers."""
    full = [row.cells for row in body if len(row.cells) == width]
    columns = [
        [cells[j] for cells in full if tidy(cells[j]) not in NO_NUMBER] for j in range(width)
    ]
    return [2 * sum(bool(decimal_marks(c)) for c in cells) > len(cells) for cells in columns]


def count_up(cells: list[str]) -> bool:
    """Whether the numbers run 0, 1, 2 or 2019, 2020, as column names do."""
    values = [found.value for cell in cells if (found := quantity(cell, "."))]
    return (
        len(values) > 1
        and (values[0] in (0, 1) or values[0] > 1900)
        and set(np.diff(values)) == {1}
    )


def find_header(head: list[Row], header: bool | None) -> tuple[Row | None, int]:
    """The header, if there is one, and the line on which the data start.

    Each cell votes. A number among numbers, or a value that recurs below, speaks for data.
    A word among numbers, or a stranger among recurring values, speaks for a header.
    """
    width = usual_width(head)
    full = [row for row in head if len(row.cells) == width]
    numeric = numeric_columns(full[len(full) // 2 :], width)
    seen = [Counter(category_key(row.cells[j]) for row in full) for j in range(width)]
    recurring = [3 * len(counts) <= len(full) + 3 and len(full) > 3 for counts in seen]
    whole = [all(row.cells[j].strip().isdigit() for row in full) for j in range(width)]

    def votes(row: Row) -> tuple[int, int]:
        names = data = 0
        numbered = row is full[0] and count_up(row.cells)
        for j, cell in enumerate(row.cells):
            recurs = seen[j][category_key(cell)] > 1
            if tidy(cell) in NO_NUMBER or cell.startswith(("(", "[")):
                continue
            if not numeric[j]:
                names, data = names + (recurring[j] and not recurs), data + recurs
            elif not decimal_marks(cell) or (numbered and not whole[j]):
                names += 1
            elif numbered and len(seen[j]) == 3 and not recurs:  # above a two-valued label
                names += width
            else:
                data += 1
        return names, data

    start = next((row for row in full if np.less(*votes(row))), None)
    above = [row for row in head if not start or row.line < start.line]
    # A title fills one cell, or few. A header fills most.
    candidates = [r for r in above if r in full and len(r.filled) > min(width // 2, width - 1)]
    if not candidates:
        candidates = [
            row for row in above if len(row.filled) > 1 and not row.cells[0].startswith("#")
        ]
        candidates = [
            row for row in candidates[-1:] if row not in full
        ]  # a header of another width
        candidates += [
            row for row in above[-1:] if row.cells[0] == "#" and len(row.cells) == width + 1
        ]
    if header is False or not (candidates or header):
        data = [
            row for row in above if row in full and (row in candidates or is_number(row.cells[0]))
        ]
        return None, (*data, start or full[0])[0].line
    if not candidates or candidates[0] not in full:
        chosen = (candidates or [start or full[0]])[0]
        return chosen, chosen.line + 1

    if any(numeric):
        chosen = max(reversed(candidates), key=lambda row: np.subtract(*votes(row)))
    else:
        chosen = candidates[0]
    if header is None and 0 < votes(chosen)[0] == votes(chosen)[1]:
        raise InputError(
            f"line {chosen.line} could be a header or data. Say which: --header yes or --header no"
        )
    below = next((row for row in above if row.line > chosen.line), None)
    units = below and below in full and any(numeric) and not any(map(decimal_marks, below.cells))
    return chosen, (below if below and units and not votes(below)[1] else chosen).line + 1
