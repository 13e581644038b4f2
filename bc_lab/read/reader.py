"""File, DataFrame or array → Table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from bc_core.errors import InputError
from bc_lab.keywords import takes
from bc_lab.options import Reading, ReadOptions
from bc_lab.read import delimited, formats, sheets, source
from bc_lab.read.body import Body, TextRows
from bc_lab.read.cells import NO_NUMBER, TRUTHS, category_key, marks_shown, quantity
from bc_lab.read.delimited import Row
from bc_lab.read.header import column_names, find_header, table_width
from bc_lab.read.shapes import SHAPES, shape
from bc_lab.read.table import Marks, Table, cell_text, check_size, unique_names
from bc_lab.wording import counted


class Expected(NamedTuple):
    """What is known of a table that is to match the one that a model was trained on."""

    columns: list[str]  # all of the training table's
    label: str
    needed: list[str]
    classes: tuple[str, ...] = ()  # all that the label may hold, if that is known

    @property
    def nameless(self) -> bool:
        return all(name == self.label or re.fullmatch(r"column_\d+", name) for name in self.columns)

    def align(self, table: Table) -> Table:
        """Where neither table had a header, name this one's columns like the training table's."""
        if table.named or not self.nameless:
            return table
        bare = [name for name in self.columns if name != self.label]
        for names in (self.columns, bare):
            if len(names) == len(table.names):
                named = replace(table, frame=table.frame.set_axis(names, axis=1))
                if names is bare or self.holds_the_label(named):
                    return named
        raise InputError(
            f"{table.source} has no header, so it needs the {len(self.columns)} columns of "
            f"training with the label in its place, or the {len(bare)} without it. "
            f"It has {len(table.names)}"
        )

    def holds_the_label(self, table: Table) -> bool:
        """One more column of any other kind would shift the features."""
        if table.place != "line" and self.label == "label":  # in training it came separately
            return False
        cells = {category_key(cell) for cell in table.head(self.label, 1000)} - NO_NUMBER
        known = {TRUTHS.get(key, key) for key in map(category_key, self.classes)}
        return not known or {TRUTHS.get(key, key) for key in cells} <= known


@takes(ReadOptions)
def read_table(options: ReadOptions) -> Table:
    """Read text, a workbook, Parquet, Stata, SPSS or SAS into a table for the other functions."""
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
    if kind == "text":
        yield from read_text(source.as_text(file, reading.encoding), reading, expected)
    elif kind == "workbook":
        yield read_workbook(sheets.read_sheet(file, reading.sheet), reading, expected)
    else:
        frame, labels = (
            (formats.read_parquet(file), {})
            if kind == "Parquet"
            else formats.read_statistical(file, kind)
        )
        table = from_frame(frame.set_axis(range(1, len(frame) + 1)), reading)
        yield replace(
            with_value_labels(table, labels), summary=summary(len(frame), table.names, kind)
        )


def with_value_labels(table: Table, labels: dict[str, dict[Any, str]]) -> Table:
    """A column is categories, in the order of their codes, only if all its values are labelled."""
    frame, kept = table.frame.copy(deep=False), {}
    for name in labels.keys() & set(table.names):
        own = {code: labels[name][code].strip() for code in labels[name]}
        kept[name] = {cell_text(code): label for code, label in own.items()}
        if (codes := sorted(frame[name].dropna().unique())) and set(codes) <= own.keys():
            frame[name] = pd.Categorical(frame[name].map(own), dict.fromkeys(map(own.get, codes)))
    return replace(table, frame=frame, labels=kept)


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


class Outline(NamedTuple):
    header: Row | None
    start: int  # the line of the first data
    rows: list[Row]  # the first data
    body: Body

    def summary(self, how: str) -> str:
        where = f"header on line {self.header.line}" if self.header else "no header"
        return summary(self.body.rows, self.body.names, f"{how}, {where}")


def find_outline(
    head: list[Row], spanning: set[int], reading: Reading, expected: Expected | None
) -> Outline:
    if not head:
        raise InputError("the file is empty")
    width = delimited.usual_width(head)
    check_size(columns=width)
    needed = set(expected.needed if expected else [])
    has_header = reading.header
    if has_header is None and expected and expected.nameless and not needed <= set(head[0].cells):
        has_header = False
    header, start = find_header(head, has_header, needed, spanning)
    rows = [row for row in head if row.line >= start]
    names = [name.strip() for name in column_names(header, rows, width)]
    body = Body(names, [row.line for row in head if row.line < start])
    if header:
        is_joined = header not in head
        body.note_lines = [n for n in body.note_lines if not 0 <= n - header.line <= is_joined]
    if header or not expected or width > len(expected.columns):
        body.names = names[: table_width(names, rows)]
    return Outline(header, start, rows, body)


def read_text(text: IO[str], reading: Reading, expected: Expected | None) -> Iterator[Table]:
    notes = []
    if getattr(text, "encoding", "") == "Windows-1252" and not reading.encoding:
        notes.append("Read as Windows-1252 text. For another code page, give --encoding.")
    dialect = delimited.find_dialect(check_is_table(rewound(text).read(100_000)))
    head = delimited.first_rows(delimited.lines_of(rewound(text)), dialect)
    header, start, rows, body = outline = find_outline(head, set(), reading, expected)
    marks = find_marks((c for row in rows for c in row.cells), dialect.separator, reading.decimal)
    how = f"separated by {delimited.SEPARATORS[dialect.separator]}"
    if (marks.given or marks.shown) == "," and dialect.separator != ",":
        how += ", decimal commas"
    width = delimited.usual_width(head)
    headed = max(min(len(header.cells), width) if header else 0, len(body.names))
    for frame in body.frames(TextRows(rewound(text), dialect, body, width, headed, start).pieces()):
        yield Table(
            frame, "", bool(header), marks, "line", outline.summary(how), notes + body.notes()
        )


def read_workbook(sheet: sheets.Sheet, reading: Reading, expected: Expected | None) -> Table:
    outline = find_outline(sheet.head(), sheet.spanning, reading, expected)
    cells = sheet.cells.loc[outline.start :]
    if len(outline.body.names) == 1 and len(cells):  # where an empty row is a gap
        cells = cells.reindex(range(outline.start, cells.index[-1] + 1), fill_value="")
    [frame] = outline.body.frames([cells])
    typed = (cell for cell in frame.head(200).to_numpy().flat if isinstance(cell, str))
    marks, how = find_marks(typed, ",", reading.decimal), outline.summary(f"sheet {sheet.name}")
    frame = pd.DataFrame({name: sheets.as_stored(column) for name, column in frame.items()})
    return Table(frame, "", bool(outline.header), marks, "line", how, outline.body.notes())


def summary(rows: int, names: list[str], how: str) -> str:
    return f"Read {counted(rows, 'row')} of {counted(len(names), 'column')}: {how}."


def find_marks(cells: Iterable[str], separator: str, given: str | None) -> Marks:
    shown = marks_shown(list(map(quantity, set(cells))))
    return Marks(given, shown.pop() if len(shown) == 1 else None, separator)
