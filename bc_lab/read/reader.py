"""File, DataFrame or array → Table."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from bc_core.checks import InputError
from bc_lab.read import layout
from bc_lab.read.cells import NO_NUMBER, is_number, tidy
from bc_lab.read.header import column_names, find_header
from bc_lab.read.table import Table, counted, listing, unique_names

MOST_BYTES = 2_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
# What Excel writes. Guessing among more encodings, or by the look of the text, garbles these.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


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
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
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
    check_size(raw.count(b"\n") - 1, 0)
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
    check_size(0, width)
    heading, start = find_header(head, header)
    body = [row for row in head if row.line >= start]
    names = column_names(heading, body, width)
    decimal = decimal or layout.find_decimal(body)
    lines, roles = layout.survey(content, separator, start, names)
    is_data = roles == layout.DATA
    if not is_data.any():
        raise InputError("there is a header but no data below it")

    # A row may span several lines. pandas' own skiprows reads quotes differently from csv.
    kept = np.repeat(is_data, np.diff(lines, append=content.count(b"\n") + 2))
    content = b"".join(compress(io.BytesIO(content), kept))
    try:
        frame = read_cells(content, separator, decimal, plain_numbers(body, width))
    except pd.errors.ParserError:  # the survey has ruled out every other cause
        raise InputError(f'line {lines[-1]}: a quote (") is never closed. Close it') from None
    # A separator at the end of each line adds a column without a name or a value.
    while width > 1 and not names[width - 1].strip() and frame[width - 1].isna().all():
        width -= 1
    frame = frame.iloc[:, :width].set_axis(unique_names(names[:width]), axis=1)
    frame.index = lines[is_data]

    def typed_rows() -> Iterator[list[str]]:
        for row in layout.rows(content, separator):
            yield row.cells[:width] + [""] * (width - len(row.cells))

    size = f"{counted(len(frame), 'row')} of {counted(width, 'column')}"
    marks = layout.SEPARATORS[separator] + ", decimal commas" * (decimal == ",")
    top = f"header on line {heading.line}" if heading else "no header"
    notes = [f"Read {size}: separated by {marks}, {top}.", *notes]
    if text := [n for n in lines[roles == layout.TEXT] if not heading or n != heading.line]:
        notes.append(f"Skipped the titles, notes or totals on line {listing(text)}.")
    if empty := int(np.sum(roles[lines >= start] == layout.EMPTY)):
        notes.append(f"Skipped {counted(empty, 'empty row')}.")
    return Table(frame, "", bool(heading), decimal, separator, notes, typed_rows)


def plain_numbers(body: list[layout.Row], width: int) -> list[bool]:
    """Which columns pandas may convert. The others, and labels, stay as they were typed."""
    full = [row.cells for row in body if len(row.cells) == width]
    columns = ({c[j] for c in full if tidy(c[j]) not in NO_NUMBER} for j in range(width))
    return [len(values) > 2 and all(map(is_number, values)) for values in columns]


def read_cells(
    content: bytes, separator: str, decimal: str | None, plain: list[bool]
) -> pd.DataFrame:
    markers = [case(word) for word in NO_NUMBER for case in (str.lower, str.upper, str.title)]
    with warnings.catch_warnings(action="ignore"):  # of a stray word among numbers, found later
        return pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            names=range(len(plain)),
            usecols=range(len(plain)),
            skip_blank_lines=False,
            skipinitialspace=True,
            # Where 1.234 could be a thousand, a mark that never occurs leaves it as text.
            decimal=decimal or ("\1" if separator in ";\t" else "."),
            dtype={j: object for j, numbers in enumerate(plain) if not numbers},
            keep_default_na=False,
            na_values={
                j: [*markers, "NaN"] if numbers else [""] for j, numbers in enumerate(plain)
            },
        )
