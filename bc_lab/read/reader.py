"""File, DataFrame or array → Table."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from bc_core.errors import InputError
from bc_lab.keywords import takes
from bc_lab.options import Reading, ReadOptions
from bc_lab.read import delimited, formats, source
from bc_lab.read.body import Body
from bc_lab.read.cells import marks_shown, quantity
from bc_lab.read.delimited import Dialect, Row
from bc_lab.read.header import column_names, find_header
from bc_lab.read.shapes import SHAPES, shape
from bc_lab.read.table import Marks, Table, check_size, unique_names
from bc_lab.wording import counted


class Expected(NamedTuple):
    """What is known of a table that is to match the one that a model was trained on."""

    columns: list[str]  # all of the training table's
    label: str
    needed: list[str]

    @property
    def nameless(self) -> bool:
        return all(name == self.label or re.fullmatch(r"column_\d+", name) for name in self.columns)

    def align(self, table: Table) -> Table:
        """Where neither table had a header, name this one's columns like the training table's."""
        if table.named or not self.nameless:
            return table
        for names in (self.columns, [name for name in self.columns if name != self.label]):
            if len(names) == len(table.names):
                return replace(table, frame=table.frame.set_axis(names, axis=1))
        raise InputError(
            f"{table.source} has no header, so it needs the {len(self.columns)} columns of "
            f"training, with or without the label. It has {len(table.names)}"
        )


@takes(ReadOptions)
def read_table(options: ReadOptions) -> Table:
    """Read text, a workbook, Parquet or Stata. Whatever is None is worked out from the file."""
    return whole(read_pieces(options.path, options, None))


def is_shape(data: Any) -> bool:
    return isinstance(data, str) and data in SHAPES and not Path(data).is_file()


def as_table(data: Any, reading: Reading | None = None, expected: Expected | None = None) -> Table:
    return whole(as_pieces(data, reading or Reading(), expected))


def as_pieces(data: Any, reading: Reading, expected: Expected | None) -> Iterator[Table]:
    """The table's rows, a piece at a time. The last piece has the notes on reading them all."""
    if is_shape(data):
        data = shape(data)
    if isinstance(data, str | Path):
        pieces = read_pieces(data, reading, expected)
    else:
        pieces = iter([data if isinstance(data, Table) else from_frame(data, reading)])
    return map(expected.align, pieces) if expected else pieces


def whole(pieces: Iterator[Table]) -> Table:
    tables = list(pieces)
    frames = [table.frame for table in tables]
    return replace(tables[-1], frame=pd.concat(frames)) if frames[1:] else tables[0]


def from_frame(data: Any, reading: Reading) -> Table:
    try:
        frame = pd.DataFrame(data).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(f"expected a file name, a DataFrame or a 2-D array: {error}") from None
    check_size(*frame.shape)
    if frame.empty:
        raise InputError("the table is empty")
    named = list(frame.columns) != list(range(frame.shape[1]))
    names = unique_names(frame.columns if named else [""] * frame.shape[1])
    own_names = zip(frame.columns, names, strict=True) if isinstance(data, pd.DataFrame) else []
    numbered = {int(own): name for own, name in own_names if pd.api.types.is_integer(own)}
    frame = frame.set_axis(names, axis=1)
    return Table(frame, named=named, marks=Marks(reading.decimal), numbered=numbered)


def read_pieces(path: str | Path, reading: Reading, expected: Expected | None) -> Iterator[Table]:
    name = "standard input" if path == "-" else str(path)
    try:
        with source.open_source(path) as (file, kind):
            for table in read_file(file, kind, reading, expected):
                yield replace(table, source=name)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}. Check the name") from None
    except UnicodeError as error:
        raise InputError(
            f"{name}: not {getattr(error, 'encoding', 'such')} text. "
            "Save the table as CSV UTF-8, or give --encoding"
        ) from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def read_file(
    file: IO[bytes], kind: str, reading: Reading, expected: Expected | None
) -> Iterator[Table]:
    if reading.sheet is not None and kind != "workbook" and not expected:
        raise InputError("--sheet is for workbooks, and this is none. Leave it out")
    if kind == "workbook":
        name, cells = formats.sheet_as_csv(file, reading.sheet)
        yield from read_text(io.StringIO(cells), Dialect(), f"sheet {name}", [], reading, expected)
    elif kind == "text":
        text = source.as_text(file, reading.encoding)
        notes = []
        if text.encoding == "Windows-1252" and not reading.encoding:
            notes.append("Read as Windows-1252 text. For another code page, give --encoding.")
        dialect = delimited.find_dialect(check_is_table(rewound(text).read(100_000)))
        how = f"separated by {delimited.SEPARATORS[dialect.separator]}"
        yield from read_text(text, dialect, how, notes, reading, expected)
    else:
        frame = formats.read_parquet(file) if kind == "Parquet" else formats.read_stata(file)
        table = from_frame(frame.set_axis(range(1, len(frame) + 1)), reading)
        yield replace(table, summary=summary(len(frame), table.names, kind))


def rewound(text: IO[str]) -> IO[str]:
    """At its start, or past the byte order mark that a codec such as utf-8 leaves in."""
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def check_is_table(start: str) -> str:
    if re.match(r"(?i)(%.*\n|\s)*+@relation\s", start):
        raise source.foreign("an ARFF file")
    if re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', start):
        raise source.foreign("JSON")
    if re.match(r"(?i)\s*<(\?xml|!doctype|html|table)", start):
        raise source.foreign("a web page or XML")
    if len(re.findall(r"[\0-\x08]", start)) > 2 + len(start) / 100:
        raise InputError("this is a binary file, or needs --encoding. Save the table as CSV UTF-8")
    return start


def read_text(
    text: IO[str],
    dialect: Dialect,
    how: str,
    notes: list[str],
    reading: Reading,
    expected: Expected | None,
) -> Iterator[Table]:
    head = delimited.first_rows(delimited.lines_of(rewound(text)), dialect)
    if not head:
        raise InputError("the file is empty")
    width = delimited.usual_width(head)
    check_size(columns=width)
    needed = set(expected.needed if expected else [])
    has_header = reading.header
    if has_header is None and expected and expected.nameless and not needed <= set(head[0].cells):
        has_header = False
    header, start = find_header(head, has_header, needed)
    rows = [row for row in head if row.line >= start]
    names = column_names(header, rows, width)
    if header or not expected or width > len(expected.columns):
        names = without_empty_end(names, rows)
    marks = find_marks(rows, dialect, reading.decimal)

    titles = [row.line for row in head if row.line < start and row is not header]
    body = Body(rewound(text), dialect, names, width, start, note_lines=titles)
    if (marks.given or marks.shown) == "," and dialect.separator != ",":
        how += ", decimal commas"
    how += f", header on line {header.line}" if header else ", no header"
    for frame in body.frames():
        so_far = summary(body.rows, names, how), notes + body.notes()
        yield Table(frame, "", bool(header), marks, "line", *so_far)


def summary(rows: int, names: list[str], how: str) -> str:
    return f"Read {counted(rows, 'row')} of {counted(len(names), 'column')}: {how}."


def without_empty_end(names: list[str], rows: list[Row]) -> list[str]:
    """A separator at the end of each line adds a column without a name or a value."""
    filled = (
        j for cells in (names, *(r.cells for r in rows)) for j, c in enumerate(cells) if c.strip()
    )
    return [name.strip() for name in names[: max(filled, default=0) + 1]]


def find_marks(rows: list[Row], dialect: Dialect, given: str | None) -> Marks:
    cells = {cell for row in rows for cell in row.cells}
    shown = marks_shown(list(map(quantity, cells)))
    return Marks(given, shown.pop() if len(shown) == 1 else None, dialect.separator)
