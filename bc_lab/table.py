"""File, DataFrame or array → Table."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from bc_command import InputError
from bc_lab import layout
from bc_lab.cells import NO_NUMBER, is_number, tidy

MOST_BYTES = 2_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
# What Excel writes. Guessing among more encodings, or by the look of the text, garbles these.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
TOTALS = {"total", "total:", "totals", "grand total", "sum", "summe", "gesamt"}


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # for a file, indexed by line number
    source: str = "the table"
    named: bool = True  # whether the columns came with names
    decimal: str | None = "."  # None where the file does not show it
    separator: str = ","
    notes: list[str] = field(default_factory=list)
    typed_rows: Callable[[], Iterator[list[str]]] | None = None  # a file's cells, as typed

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def take(self, rows: np.ndarray) -> "Table":
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def matches(self, name: str) -> list[str]:
        """The columns that this name means: itself, or else whatever differs only in spelling."""
        if name in self.frame:
            return [name]
        key = tidy(name.replace("_", " "))
        return [other for other in self.names if tidy(other.replace("_", " ")) == key]

    def find(self, name: str | int) -> str:
        """A column by its name, or by its position from 1."""
        if isinstance(name, str) and len(matches := self.matches(name.strip())) == 1:
            return matches[0]
        if str(name).strip().isdecimal() and 1 <= int(name) <= len(self.names):
            return self.names[int(name) - 1]
        raise self.no_column(name)

    def no_column(self, name: str | int) -> InputError:
        return InputError(f"{self.source} has no column {name!r}. It has {listing(self.names)}")

    def cell(self, row: int, name: str) -> str:
        """Where a cell is and what it holds, to open an error message."""
        place = f"{'line' if self.typed_rows else 'row'} {self.frame.index[row]}"
        return f"{self.source}, {place}, column {name!r}: {str(self.frame[name].iloc[row])[:40]!r}"


def listing(items: Iterable[Any], most: int = 12) -> str:
    texts = [str(item)[:50] for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" * (len(texts) > most))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def unique_names(cells: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, start=1):
        name = " ".join(str(cell).split()) or f"column_{position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"over {MOST_ROWS:,} rows is past the limit. Take a sample")
    if columns > MOST_COLUMNS:
        raise InputError(f"{columns:,} columns is past the limit of {MOST_COLUMNS:,}. Keep fewer")


def as_table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | Path):
        return read_table(data)
    try:
        frame = pd.DataFrame(data).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(f"expected a file name, a DataFrame or a 2-D array: {error}") from None
    check_size(*frame.shape)
    if frame.empty:
        raise InputError("the table is empty")
    named = list(frame.columns) != list(range(frame.shape[1]))
    names = unique_names(frame.columns if named else [""] * frame.shape[1])
    return Table(frame.set_axis(names, axis=1), named=named)


def read_table(
    path: str | Path,
    *,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read delimited text. Whatever is None is worked out from the file."""
    try:
        return replace(parse(*decode(Path(path), encoding), header, decimal), source=str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the name") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def decode(path: Path, encoding: str | None) -> tuple[bytes, str, list[str]]:
    """The file as UTF-8, its separator, and notes for the report."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"over {MOST_BYTES // 10**9} GB is past the limit. Take a sample")
    raw = path.read_bytes()
    if raw.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError("this is a workbook or an archive. Save the table as CSV")
    allowed = [encoding] if encoding else ENCODINGS
    found = charset_normalizer.from_bytes(
        raw, cp_isolation=allowed, threshold=np.inf, preemptive_behaviour=False
    )
    match = max(found, key=lambda match: match.encoding.startswith("utf"), default=None)
    if match is None:
        raise InputError(f"not {listing(allowed)} text. Save it as CSV UTF-8, or give --encoding")
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    notes = []
    if match.encoding == "cp1252" and not encoding:
        notes.append("Read as Windows-1252 text. If names look wrong, give --encoding.")
    return *layout.regularise(text, layout.find_separator(text)), notes


def parse(
    content: bytes, separator: str, notes: list[str], header: bool | None, decimal: str | None
) -> Table:
    head = layout.first_rows(content, separator)
    if not head:
        raise InputError("the file is empty")
    width = layout.usual_width(head)
    check_size(content.count(b"\n") - 100, width)
    heading, start = layout.find_header(head, header)
    body = [row for row in head if row.line >= start]
    names = column_names(heading, body, width)
    decimal = decimal or layout.find_decimal(body)
    lines, is_data, skipped = survey(content, separator, start, names)
    if not is_data.any():
        raise InputError("there is a header but no data below it")

    # Columns of plain numbers take pandas' fast path. The others, and labels, stay as typed.
    text = [j for j, plain in enumerate(plain_numbers(body, width)) if not plain]
    markers = [case(word) for word in NO_NUMBER for case in (str.lower, str.upper, str.title)]
    with warnings.catch_warnings(action="ignore"):  # of a stray word among numbers, found later
        try:
            frame = pd.read_csv(
                io.BytesIO(content),
                sep=separator,
                names=range(width),
                usecols=range(width),
                skiprows=set(np.flatnonzero(~is_data)) or None,
                skip_blank_lines=False,
                skipinitialspace=True,
                decimal=decimal or ("\1" if separator == ";" else "."),
                dtype=dict.fromkeys(text, object),
                keep_default_na=False,
                na_values={j: [""] if j in text else [*markers, "NaN"] for j in range(width)},
            ).set_axis(lines[is_data])
        except ValueError:
            raise InputError(f'line {lines[-1]}: a quote (") is never closed. Close it') from None
    # A separator at the end of each line adds a column without a name or a value.
    while width > 1 and not names[width - 1].strip() and frame[width - 1].isna().all():
        width -= 1
    frame = frame.iloc[:, :width].set_axis(unique_names(names[:width]), axis=1)

    def typed_rows() -> Iterator[list[str]]:
        for row in compress(layout.rows(content, separator), is_data):
            yield row.cells[:width] + [""] * (width - len(row.cells))

    how = [f"separated by {layout.SEPARATORS[separator]}"] + ["decimal commas"] * (decimal == ",")
    how.append(f"header on line {heading.line}" if heading else "no header")
    notes.insert(
        0, f"Read {counted(len(frame), 'row')} of {counted(width, 'column')}: {', '.join(how)}."
    )
    if skipped := [line for line in skipped if not heading or line != heading.line]:
        notes.append(
            f"Skipped {counted(len(skipped), 'line')} of titles or notes: line {listing(skipped)}."
        )
    if empty := int((~is_data[lines >= start]).sum()) - sum(line >= start for line in skipped):
        notes.append(f"Skipped {counted(empty, 'empty row')}.")
    return Table(frame, "", bool(heading), decimal, separator, notes, typed_rows)


def column_names(heading: layout.Row | None, body: list[layout.Row], width: int) -> list[str]:
    if not heading:
        return [""] * width
    names = heading.cells
    if names[0] == "#" and len(names) == width + 1:  # as numpy.savetxt writes it
        return names[1:]
    full = [row for row in body if len(row.cells) == width]
    if not any("".join(row.cells[min(len(names), width) :]).strip() for row in [heading, *full]):
        return (names + [""] * width)[:width]
    numbered = [row.cells[0] for row in body[:3]] == ["1", "2", "3"]
    if len(names) == width - 1 and numbered:  # as R writes its row names
        return ["", *names]
    raise InputError(
        f"line {heading.line} has {counted(len(names), 'name')}, but the rows have "
        f"{counted(width, 'cell')}. Give each column one name; quote cells that hold the separator"
    )


def plain_numbers(body: list[layout.Row], width: int) -> Iterator[bool]:
    for j in range(width):
        cells = {row.cells[j] for row in body if len(row.cells) == width}
        values = [cell for cell in cells if tidy(cell) not in NO_NUMBER]
        yield len(values) > 2 and all(map(is_number, values))


def survey(
    content: bytes, separator: str, start: int, names: list[str]
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Each row's line and whether it is data, and the lines of text that are not.

    pandas would pad a short row without a word, leaving its cells under the wrong names.
    """
    width = len(names)
    needed = max((j + 1 for j, name in enumerate(names) if name.strip()), default=width)
    lines: list[int] = []
    is_data, skipped = [], []
    footer: list[layout.Row] = []  # rows that are notes if no data follow them
    totals = []  # rows that call themselves one
    for row in layout.rows(content, separator):
        line, cells = row
        first = cells[0].strip() if cells else ""
        filled = bool(first or row.filled)
        data = filled and line >= start
        if data and not (
            needed <= len(cells) <= width
            or (len(cells) > width and not "".join(cells[width:]).strip())
        ):
            data = False
            if len(cells) == 1 and "\n" not in first and not is_number(first):
                footer += [row] * (not first.startswith("#"))
            elif not first.startswith("#"):
                raise ragged(row, width)
        elif data and footer:
            raise ragged(footer[0], width)
        if data and first.lower() in TOTALS:
            totals.append(len(lines))
        elif filled and not data:
            skipped.append(line)
        lines.append(line)
        is_data.append(data)
    if len(totals) == 1 and not any(is_data[totals[0] + 1 :]):
        is_data[totals[0]] = False
        skipped.append(lines[totals[0]])
    return np.array(lines), np.array(is_data), skipped


def ragged(row: layout.Row, width: int) -> InputError:
    if any("\n" in cell for cell in row.cells):
        return InputError(f'line {row.line}: a quote (") runs on over the next lines. Close it')
    return InputError(
        f"line {row.line} has {counted(len(row.cells), 'cell')} instead of {width}: "
        f"{listing(row.cells, 6)}. Mark gaps with NA, and quote cells that hold the separator"
    )
