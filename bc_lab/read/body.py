"""Text → a table's data rows, a piece at a time, without its titles, notes and empty rows."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bc_core.errors import InputError
from bc_lab.read import delimited
from bc_lab.read.cells import is_number, tidy
from bc_lab.read.delimited import Dialect, Row
from bc_lab.read.table import TEXT, check_size, content, unique_names
from bc_lab.wording import counted, listing

TOTALS = ["total", "total:", "totals", "grand total", "sum", "summe", "gesamt"]
NOTE = re.compile(r"[#*].*|\D*\w: .*|(\S+ ){3}.*")  # a mark, a colon or a sentence

Piece = tuple[np.ndarray, list[pa.Array]]  # the rows' lines, and their cells by column


@dataclass
class Body:
    """Reads the rows below the header, and keeps count of what it skips."""

    text: IO[str]
    dialect: Dialect
    names: list[str]  # one for each column, which may be blank
    cells_in_a_row: int  # more than the names, where each line ends in a separator
    line: int  # the next to be read
    rows: int = 0
    empty_rows: int = 0
    note_lines: list[int] = field(default_factory=list)
    lone_text: Row | None = None  # a note, if no data follow it

    def frames(self) -> Iterator[pd.DataFrame]:
        """Each is held back until the next has been read, since only the last can end in notes."""
        for _ in islice(delimited.lines_of(self.text), self.line - 1):
            pass
        held, totals = None, 0
        for lines, columns in self.pieces():
            if len(self.names) > 1:  # in a single column, an empty line is a gap
                lines, columns = self.without_empty_rows(lines, columns)
            if not len(lines):
                continue
            totals += pc.sum(pc.is_in(pc.ascii_lower(columns[0]), pa.array(TOTALS))).as_py()
            self.rows += len(lines)
            check_size(rows=self.rows)
            if held is not None:
                yield held
            cells = map(pd.arrays.ArrowExtensionArray, columns)
            held = pd.DataFrame(
                dict(zip(unique_names(self.names), cells, strict=True)), lines, dtype=TEXT
            )
        if held is not None:
            held = self.without_closing_notes(held, totals)
            if len(held):
                yield held
        if not self.rows:
            raise InputError("there is a header but no data below it")

    def pieces(self) -> Iterator[Piece]:
        width = len(self.names)
        while piece := self.text.read(delimited.PIECE) + delimited.next_line(self.text):
            piece = piece.removesuffix("\n") + "\n"
            columns = delimited.split_at_once(piece, self.dialect, self.cells_in_a_row)
            if columns and not self.lone_text and not any(map(content, columns[width:])):
                first, self.line = self.line, self.line + len(columns[0])
                yield np.arange(first, self.line), columns[:width]
            elif rows := list(filter(self.is_data, self.row_by_row(piece))):
                cells = ([*row.cells, *[""] * (width - len(row.cells))][:width] for row in rows)
                columns = [pa.array(column, pa.string()) for column in zip(*cells, strict=True)]
                yield np.array([row.line for row in rows]), columns

    def row_by_row(self, piece: str) -> Iterator[Row]:
        """The last row may run on beyond the piece."""
        end = self.line + piece.count("\n")
        lines = chain(io.StringIO(piece), delimited.lines_of(self.text))
        for row in delimited.split_rows(lines, self.dialect, self.line):
            yield row
            self.line = row.line + 1 + "".join(row.cells).count("\n")
            if self.line >= end:
                return

    def is_data(self, row: Row) -> bool:
        """A row that is too short is refused, since its cells may stand under the wrong names."""
        width, cells = len(self.names), row.cells
        if not row.filled:
            return True  # counted and dropped later
        unnamed_end = any(self.names) and not any(self.names[len(cells) :])
        if (len(cells) >= width or unnamed_end) and not "".join(cells[width:]).strip():
            if self.lone_text:
                raise ragged(self.lone_text, width)
            return True
        if not cells[0].startswith("#"):
            if len(cells) > 1 or "\n" in cells[0] or is_number(cells[0]):
                raise ragged(row, width)
            self.lone_text = self.lone_text or row
        self.note_lines.append(row.line)
        return False

    def without_empty_rows(self, lines: np.ndarray, columns: list[pa.Array]) -> Piece:
        empty = np.ones(len(lines), bool)
        for column in columns:
            empty &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), ""))
            if not empty.any():
                return lines, columns
        self.empty_rows += int(empty.sum())
        return lines[~empty], [column.filter(~empty) for column in columns]

    def without_closing_notes(self, frame: pd.DataFrame, totals: int) -> pd.DataFrame:
        end = len(frame)
        while end:
            first, *others = map(tidy, frame.iloc[end - 1])
            is_note = len(others) > 1 and not any(others) and NOTE.fullmatch(first)
            if is_note or (first in TOTALS and totals == 1):
                self.note_lines.append(frame.index[end - 1])
            elif first or others:  # else an empty line at the end of a single column
                break
            end -= 1
        self.rows -= len(frame) - end
        return frame.iloc[:end]

    def notes(self) -> list[str]:
        notes = []
        if self.note_lines:
            notes.append(
                f"Skipped the titles, notes or totals on line {listing(sorted(self.note_lines))}."
            )
        if self.empty_rows:
            notes.append(f"Skipped {counted(self.empty_rows, 'empty row')}.")
        return notes


def ragged(row: Row, width: int) -> InputError:
    if any("\n" in cell for cell in row.cells):
        return InputError(f'line {row.line}: a quote (") runs on over the next lines. Close it')
    return InputError(
        f"line {row.line} has {counted(len(row.cells), 'cell')} instead of {width}: "
        f"{listing(row.cells, 6)}. Mark gaps with NA, and quote cells that hold the separator"
    )
