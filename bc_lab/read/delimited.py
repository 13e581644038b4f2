"""Text → rows of cells: what separates them, and the rows themselves, a piece at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bc_core.errors import InputError
from bc_lab.read.cells import SINGLE_QUOTED, is_number

WIDE_GAPS = "  "  # aligned columns, whose cells may hold single spaces
SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces"}
SEPARATORS |= {WIDE_GAPS: "runs of spaces"}
PIECE = 2**22  # characters
LONGEST_LINE = 10_000_000


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


class Dialect(NamedTuple):
    separator: str = ","
    quote: str = '"'


def next_line(text: IO[str]) -> str:
    if len(line := text.readline(LONGEST_LINE + 1)) > LONGEST_LINE:
        raise InputError(
            f"a line of over {LONGEST_LINE:,} characters is past the limit. Shorten it"
        )
    return line


def lines_of(text: IO[str]) -> Iterator[str]:
    while line := next_line(text):
        yield line


def split_rows(lines: Iterable[str], dialect: Dialect, first: int = 1) -> Iterator[Row]:
    """Every row, empty ones too. It takes no line beyond the row that it yields."""
    separator, quote = dialect
    if separator == WIDE_GAPS:
        lines, separator = (re.sub(r"[ \t]{2,}", "\t", line.strip()) + "\n" for line in lines), "\t"
    elif separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    ran_out = False

    def watched() -> Iterator[str]:
        nonlocal ran_out
        yield from lines
        ran_out = True

    reader = csv.reader(watched(), delimiter=separator, quotechar=quote, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            if ran_out:  # in the middle of this row
                raise csv.Error
            yield Row(line, [re.sub(SINGLE_QUOTED, r"\1", c) if "'" in c else c for c in cells])
            line = first + reader.line_num
    except csv.Error:
        raise InputError(f"line {line}: a quote ({quote}) is never closed. Close it") from None


def first_rows(lines: Iterable[str], dialect: Dialect) -> list[Row]:
    head: list[Row] = []
    cells = 0
    for row in islice((row for row in split_rows(lines, dialect) if row.filled), 200):
        head.append(row)
        if (cells := cells + len(row.cells)) > 2_000 and len(head) > 20:
            break
    return head


def usual_width(head: list[Row]) -> int:
    return Counter(len(row.cells) for row in reversed(head)).most_common(1)[0][0]


def find_dialect(start: str) -> Dialect:
    """The one that cuts the most rows into the same number of clean cells."""

    def is_clean(cell: str) -> bool:
        return not re.search(r"[,;|\t]|^[-\d. ]+ [-\d.]+$", cell.strip()) or is_number(cell)

    def score(dialect: Dialect) -> float:
        try:  # the sample may end within a quoted cell
            head = first_rows(io.StringIO(start), dialect)
        except InputError:
            head = first_rows([*io.StringIO(start), dialect.quote], dialect)
        if not head or (width := usual_width(head)) == 1:
            return 0
        shares = [sum(map(is_clean, row.cells)) / width for row in head if len(row.cells) == width]
        return (len(shares) + sum(shares)) / len(head)

    edges = (r"(?m)(^|[,;|\t ])'", r"(?m)'($|[,;|\t ])")
    quotes = "\"'" if all(re.search(edge, start[:5000]) for edge in edges) else '"'
    present = [s for s in SEPARATORS if s in start or s == ","]
    return max((Dialect(separator, quote) for quote in quotes for separator in present), key=score)


def split_at_once(piece: str, dialect: Dialect, width: int) -> list[pa.Array] | None:
    """The quick way, for whole lines that each hold one full row and nothing unusual."""
    separator, quote = dialect
    if " " in separator or width == 1 or piece.startswith("\ufeff"):
        return None
    if quote in piece and (piece.count(quote) % 2 or f" {quote}" in piece):
        return None
    names = list(map(str, range(width)))
    content = piece.encode(errors="replace")
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(content) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=quote),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != content.count(b"\n"):
        return None
    columns = [column.combine_chunks() for column in table.columns]
    if " " in piece:
        columns = [pc.ascii_ltrim(column, " ") for column in columns]
    if "'" in piece:
        columns = [pc.replace_substring_regex(column, SINGLE_QUOTED, r"\1") for column in columns]
    return columns
