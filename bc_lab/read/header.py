"""Tell a file's header from the titles above it and the data below it."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from bc_core.errors import InputError
from bc_lab.read.cells import NO_NUMBER, category_key, is_number, number, quantity, tidy
from bc_lab.read.delimited import Row, usual_width
from bc_lab.read.table import MOST_COLUMNS, name_key, unique_names
from bc_lab.wording import counted

UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°$€£¥‰].*|[\w ]+/[\w ^]+|(in )?("
    r"[kcdmμun]?(m|g|l|s|w|v|a|n|j|pa|hz|mol|b)\^?\d?|deg ?[cf]?|[yhtkcf]|min|sec|hr|yr"
    r"|(second|minute|hour|day|week|month|year|degree|unit|point|count|score)s?"
    r"|in|inch(es)?|ft|lbs?|oz|ppm|bpm|rpm|mmhg|bar|psi|kcal|kwh|mph|eur|usd|gbp)"
)
WORD_REPEATS = 3  # a column of categories has each about this often, or more
NOTE_SHARE = 0.25  # of the first rows. A nameless column that fills more belongs to the table
FIRST_YEAR = 1900
MOST_EXPLAINING_ROWS = 3  # of units or descriptions, below the header


class Votes(NamedTuple):
    header: int
    data: int


def counts_up(cells: list[str]) -> bool:
    """Whether the numbers run 0, 1, 2 or 2019, 2020, as column names do."""
    values = [value for cell in cells if (value := number(cell)) is not None]
    steps = {b - a for a, b in pairwise(values)}
    return steps == {1} and (values[0] in (0, 1) or values[0] > FIRST_YEAR)


def units_below(column: tuple[str, ...]) -> set[str]:
    """The units of a column of numbers, or none. Judged by its lower half, clear of titles."""
    found = [quantity(cell) for cell in column[len(column) // 2 :] if tidy(cell) not in NO_NUMBER]
    return {q.unit for q in found if q} if 2 * found.count(None) < len(found) else set()


class Cell(NamedTuple):
    """One of the first rows' cells, with what its column is like."""

    text: str
    column: tuple[str, ...]
    units: set[str]  # of the column's numbers; none if it holds words
    seen: Counter[str]
    counts_up: bool  # it is in a first row that runs 0, 1, 2 or 2019, 2020

    @property
    def recurs(self) -> bool:
        return self.seen[category_key(self.text)] > 1


def is_gap_or_unit(cell: Cell) -> bool:
    return tidy(cell.text) in NO_NUMBER or cell.text.startswith(("(", "["))


def is_recurring_word(cell: Cell) -> bool:
    return not cell.units and cell.recurs


def is_stranger_among_words(cell: Cell) -> bool:
    rows = len(cell.column)
    return not cell.units and rows > WORD_REPEATS and len(cell.seen) <= rows / WORD_REPEATS + 1


def is_other_word(cell: Cell) -> bool:
    return not cell.units


def is_word_among_numbers(cell: Cell) -> bool:
    """Such as age, or 6h above bare numbers."""
    return not (found := quantity(cell.text)) or bool(found.unit and cell.units == {""})


def counts_above_fractions(cell: Cell) -> bool:
    return cell.counts_up and not all(map(str.isdigit, cell.column))


def is_third_value_of_a_label(cell: Cell) -> bool:
    return cell.counts_up and len(cell.seen) == 3 and not cell.recurs


# A cell votes by the first rule that holds. Otherwise it is a number among numbers, and so data.
CELL_RULES = [
    (is_gap_or_unit, Votes(header=0, data=0)),
    (is_recurring_word, Votes(header=0, data=1)),
    (is_stranger_among_words, Votes(header=1, data=0)),
    (is_other_word, Votes(header=0, data=0)),
    (is_word_among_numbers, Votes(header=1, data=0)),
    (counts_above_fractions, Votes(header=1, data=0)),
    (is_third_value_of_a_label, Votes(header=MOST_COLUMNS, data=0)),  # outvotes all the others
]


def count_votes(rows: list[Row]) -> dict[int, Votes]:
    """For each line, how many of its cells look like names and how many like values."""
    header, data = Counter[int](), Counter[int]()
    numbered = counts_up(rows[0].cells)
    for column in zip(*(row.cells for row in rows), strict=True):
        units, seen = units_below(column), Counter(map(category_key, column))
        for row, text in zip(rows, column, strict=True):
            cell = Cell(text, column, units, seen, numbered and row is rows[0])
            votes = next((votes for holds, votes in CELL_RULES if holds(cell)), Votes(0, 1))
            header[row.line] += votes.header
            data[row.line] += votes.data
    return {row.line: Votes(header[row.line], data[row.line]) for row in rows}


def explains(row: Row, header: Row, votes: Votes) -> bool:
    """Whether a row below the header holds its units or descriptions, and so no data."""
    cells = [tidy(cell) for cell in row.cells if tidy(cell) not in NO_NUMBER]
    if cells and all(cell.startswith('{"importid"') for cell in cells):  # as Qualtrics writes
        return True
    echoes = any(cell and cell == name for cell, name in zip(row.cells, header.cells, strict=False))
    if votes.data or not cells:
        return echoes and votes.header > votes.data
    units = sum(bool(UNIT.fullmatch(cell)) for cell in cells)
    if 2 * units > len(cells) and (votes.header or cells[0].startswith(("(", "["))):
        return True
    more_words = len(" ".join(cells).split()) - len(" ".join(header.cells).split())
    return 2 * votes.header >= len(row.cells) and more_words >= len(row.cells)


def find_header(
    head: list[Row], expected: bool | None, names: set[str], spanning: set[int]
) -> tuple[Row | None, int]:
    """The header, if there is one, and the line on which the data start.

    `names` are the columns that a model will look for. A row with all of them is the header.
    `spanning` are a sheet's rows with cells that are merged over several columns.
    """
    width = usual_width(head)
    full = [row for row in head if len(row.cells) == width]
    votes = count_votes(full)
    keys = set(map(name_key, names))
    named = (row for row in head if keys and keys <= set(map(name_key, unique_names(row.cells))))
    header = None
    if expected is not False:
        header = next(named, None) or likely_header(head, votes, expected)
    if not header:
        # A title fills few cells. A row of values may too, but it looks like values.
        mostly_data = {line for line, (names, values) in votes.items() if values > names}
        starts = (r for r in full if is_dense(r) or r.line in mostly_data or is_number(r.cells[0]))
        first = next(starts, full[0])
        if not expected:
            return None, first.line
        header = first
    by_line, last = {row.line: row for row in full}, header
    above, under = by_line.get(header.line - 1), by_line.get(header.line + 1)
    if header.line in spanning and under and votes[under.line].header > votes[under.line].data:
        above, last = header, under
    is_known = keys and keys <= set(map(name_key, unique_names(last.cells)))
    is_ambiguous = len(set(last.filled)) < len(last.filled)
    header = last
    if above and not is_known and (above.line in spanning or (is_ambiguous and above.filled[1:])):
        header = two_rows_joined(above, last, is_merged=above.line in spanning)
    below = [row for row in head if row.line > last.line]
    for row in below[:MOST_EXPLAINING_ROWS]:
        if row.line not in votes or not explains(row, header, votes[row.line]):
            break
        last = row
    return header, last.line + 1 + "".join(last.cells).count("\n")


def two_rows_joined(upper: Row, lower: Row, is_merged: bool) -> Row:
    """In text, a name that was merged over several columns stands only above the first."""
    groups = list(upper.cells)
    if not is_merged:
        for j in range(1, len(groups)):
            groups[j] = groups[j].strip() or groups[j - 1]
    pairs = zip(groups, lower.cells, strict=True)
    return Row(upper.line, [" ".join(dict.fromkeys(pair)).strip() for pair in pairs])


def is_dense(row: Row) -> bool:
    return 2 * len(row.filled) > len(row.cells)


def likely_header(head: list[Row], votes: dict[int, Votes], expected: bool | None) -> Row | None:
    full = [row for row in head if row.line in votes]
    lead = {line: header - data for line, (header, data) in votes.items()}
    dense = list(filter(is_dense, full))
    first_data = next((row.line for row in dense if lead[row.line] < 0), head[-1].line + 1)
    candidates: list[Row] = []
    for row in dense:
        explaining = candidates and explains(row, candidates[-1], votes[row.line])
        if row.line < first_data and not explaining:
            candidates.append(row)

    if candidates:
        chosen = candidates[0]  # among words alone, a later row could just as well be data
        if any(map(units_below, zip(*(row.cells for row in full), strict=True))):
            chosen = max(reversed(candidates), key=lambda row: lead[row.line])
        if expected is None and votes[chosen.line].header and not lead[chosen.line]:
            raise InputError(
                f"line {chosen.line} could be a header or data. Give --header yes or --header no"
            )
        return chosen

    for row in reversed(head):  # a header of another width, which column_names() looks into
        comment = row.cells[0].startswith("#") and not is_savetxt_header(row, len(full[0].cells))
        if row.line < first_data and row.line not in votes and len(row.filled) > 1 and not comment:
            return row
    return None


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


def table_width(names: list[str], rows: list[Row]) -> int:
    """Without the empty columns to its right, and notes that are under no name or past a gap."""
    filled = Counter(j for row in rows for j, cell in enumerate(row.cells) if cell.strip())
    allowed = NOTE_SHARE * len(rows) if any(names) else 0
    is_sparse = [filled[j] <= allowed for j in range(len(names))]
    for j in range(1, len(names)):
        is_apart = not any(names[j:]) or not (names[j] or filled[j])
        if is_apart and all(is_sparse[j:]):
            return j
    return len(names)
