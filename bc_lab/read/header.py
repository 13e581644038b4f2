"""Tell a file's header from the titles above it and the data below it."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from bc_core.checks import InputError
from bc_lab.read.cells import NO_NUMBER, category_key, decimal_marks, is_number, quantity, tidy
from bc_lab.read.layout import Row, usual_width
from bc_lab.read.table import counted


class Votes(NamedTuple):
    header: int
    data: int


def counts_up(cells: list[str]) -> bool:
    """Whether the numbers run 0, 1, 2 or 2019, 2020, as column names do."""
    values = [found.value for cell in cells if (found := quantity(cell, "."))]
    steps = {b - a for a, b in pairwise(values)}
    return steps == {1} and (values[0] in (0, 1) or values[0] > 1900)


def is_numeric(column: tuple[str, ...]) -> bool:
    """Judged by its lower half, which is clear of titles."""
    cells = [cell for cell in column[len(column) // 2 :] if tidy(cell) not in NO_NUMBER]
    return 2 * sum(bool(decimal_marks(cell)) for cell in cells) > len(cells)


def count_votes(rows: list[Row]) -> dict[int, Votes]:
    """For each line, how many of its cells look like names and how many like values.

    A number among numbers, or a word that recurs in its column, speaks for data.
    A word among numbers, or a stranger among recurring words, speaks for a header.
    """
    header, data = Counter[int](), Counter[int]()
    numbered = counts_up(rows[0].cells)
    for column in zip(*(row.cells for row in rows), strict=True):
        numeric, seen = is_numeric(column), Counter(map(category_key, column))
        recurring = len(rows) > 3 and len(seen) <= len(rows) / 3 + 1
        for (line, _), cell in zip(rows, column, strict=True):
            recurs, first = seen[category_key(cell)] > 1, numbered and line == rows[0].line
            if tidy(cell) in NO_NUMBER or cell.startswith(("(", "[")):  # a gap or a unit
                continue
            if not numeric:
                header[line] += recurring and not recurs
                data[line] += recurs
            elif not decimal_marks(cell) or (first and not all(map(str.isdigit, column))):
                header[line] += 1
            elif first and len(seen) == 3 and not recurs:  # a third value above a label
                header[line] += len(rows[0].cells)
            else:
                data[line] += 1
    return {line: Votes(header[line], data[line]) for line, _ in rows}


def find_header(head: list[Row], expected: bool | None) -> tuple[Row | None, int]:
    """The header, if there is one, and the line on which the data start."""
    width = usual_width(head)
    full = [row for row in head if len(row.cells) == width]
    votes = count_votes(full)
    lead = {line: header - data for line, (header, data) in votes.items()}
    dense = [row for row in full if 2 * len(row.filled) > width]  # a title fills few cells
    first_data = next((row for row in dense if lead[row.line] < 0), None)
    above = [row for row in head if not first_data or row.line < first_data.line]
    candidates = [row for row in above if row in dense]

    if expected is not False and candidates:
        numeric = any(map(is_numeric, zip(*(row.cells for row in full), strict=True)))
        # Among words alone, a later row could just as well be data.
        chosen = max(candidates[::-1], key=lambda row: lead[row.line]) if numeric else candidates[0]
        if expected is None and votes[chosen.line].header and not lead[chosen.line]:
            raise InputError(
                f"line {chosen.line} could be a header or data. Give --header yes or --header no"
            )
        for row in [row for row in above if row.line > chosen.line][:1]:
            if numeric and row in full and not votes[row.line].data:
                return chosen, row.line + 1  # past a row of units
        return chosen, chosen.line + 1

    if expected is not False:  # a header of another width, which column_names() looks into
        for row in reversed(above):
            comment = row.cells[0].startswith("#") and not is_savetxt_header(row, width)
            if len(row.filled) > 1 and row not in full and not comment:
                return row, row.line + 1
    values = [row for row in full if row in dense or lead[row.line] < 0 or is_number(row.cells[0])]
    first = (values or full)[0]
    return (first, first.line + 1) if expected else (None, first.line)


def is_savetxt_header(row: Row, width: int) -> bool:
    return row.cells[0] == "#" and len(row.cells) == width + 1


def column_names(heading: Row | None, body: list[Row], width: int) -> list[str]:
    """One name for each column, which may be blank."""
    if not heading:
        return [""] * width
    names = heading.cells
    if is_savetxt_header(heading, width):
        return names[1:]
    full = [row for row in body if len(row.cells) == width]
    if not any("".join(row.cells[min(len(names), width) :]).strip() for row in [heading, *full]):
        return (names + [""] * width)[:width]
    if len(names) == width - 1 and [row.cells[0] for row in body[:3]] == ["1", "2", "3"]:
        return ["", *names]  # as R writes its row names
    raise InputError(
        f"line {heading.line} has {counted(len(names), 'name')}, but the rows have "
        f"{counted(width, 'cell')}. Give each column one name; quote cells that hold the separator"
    )
