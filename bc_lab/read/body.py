"""The rows below the header, a piece at a time, without the notes and empty rows around them."""

import io
import re
from collections.abc import Iterable, Iterator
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
from bc_lab.read.table import TEXT, as_text, check_size, content, is_blank, unique_names
from bc_lab.wording import counted, listing

TOTALS = ["total", "total:", "totals", "grand total", "sum", "summe", "gesamt"]
NOTE = re.compile(r"[#*].*|\D*\w: .*|(\S+ ){3}.*")  # a mark, a colon or a sentence


@dataclass
class Body:
    """Finds a table's edges, in text and sheets alike, and keeps count of what it skips."""

    names: list[str]  # one for each column, which may be blank
    note_lines: list[int]
    beside: list[int] = field(default_factory=list)  # lines with a note to the right of the table
    rows: int = 0
    empty_rows: int = 0

    def frames(self, pieces: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """Each is held back until the next has been read, since only the last can end in notes."""
        held, totals, width = None, 0, len(self.names)
        for piece in pieces:
            for _, column in piece.iloc[:, width:].items():
                self.beside += piece.index[~is_blank(column)].tolist()
            piece = piece.iloc[:, :width].set_axis(unique_names(self.names), axis=1)
            if width > 1:  # in a single column, an empty line is a gap
                piece = self.without_empty_rows(piece)
            if not len(piece):
                continue
            first = pc.ascii_lower(as_text(piece.iloc[:, 0]))
            totals += pc.sum(pc.is_in(first, pa.array(TOTALS))).as_py()
            self.rows += len(piece)
            check_size(rows=self.rows)
            if held is not None:
                yield held
            held = piece
        if held is not None and len(held := self.without_closing_notes(held, totals)):
            yield held
        if not self.rows:
            raise InputError("there is a header but no data below it")

    def without_empty_rows(self, piece: pd.DataFrame) -> pd.DataFrame:
        empty = np.ones(len(piece), bool)
        for _, column in piece.items():
            empty &= is_blank(column)
            if not empty.any():
                return piece
        self.empty_rows += int(empty.sum())
        return piece[~empty]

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
        if lines := sorted(self.note_lines):
            notes.append(f"Skipped the titles, notes or totals on line {listing(lines)}.")
        if lines := sorted(set(self.beside)):
            notes.append(
                f"Set aside what stands to the right of the table on line {listing(lines)}."
            )
        if self.empty_rows:
            notes.append(f"Skipped {counted(self.empty_rows, 'empty row')}.")
        return notes


@dataclass
class TextRows:
    """Cuts text into cells, and refuses a row of the wrong length."""

    text: IO[str]
    dialect: Dialect
    body: Body
    width: int  # of a row, which may end in separators
    headed: int  # how many of its cells stand under the header, and so may hold something
    line: int  # the next to be read
    lone_text: Row | None = None  # a note, if no data follow it

    def pieces(self) -> Iterator[pd.DataFrame]:
        for _ in islice(delimited.lines_of(self.text), self.line - 1):
            pass
        while piece := self.text.read(delimited.PIECE) + delimited.next_line(self.text):
            piece = piece.removesuffix("\n") + "\n"
            columns = delimited.split_at_once(piece, self.dialect, self.width)
            if columns and not self.lone_text and not any(map(content, columns[self.headed :])):
                lines = np.arange(self.line, self.line + len(columns[0]))
                self.line += len(lines)
            else:
                rows = list(filter(self.is_data, self.row_by_row(piece)))
                cells = ((row.cells + [""] * self.headed)[: self.headed] for row in rows)
                columns = [pa.array(column, pa.string()) for column in zip(*cells, strict=True)]
                lines = np.array([row.line for row in rows])
            if columns:
                arrays = map(pd.arrays.ArrowExtensionArray, columns[: self.headed])
                yield pd.DataFrame(dict(enumerate(arrays)), lines, dtype=TEXT)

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
        width, cells = self.headed, row.cells
        if not row.filled:
            return True  # counted and dropped later
        names = self.body.names
        unnamed_end = any(names) and not any(names[len(cells) :])
        if (len(cells) >= width or unnamed_end) and not "".join(cells[width:]).strip():
            if self.lone_text:
                raise ragged(self.lone_text, width)
            return True
        if not cells[0].startswith("#"):
            if len(cells) > 1 or "\n" in cells[0] or is_number(cells[0]):
                raise ragged(row, width)
            self.lone_text = self.lone_text or row
        self.body.note_lines.append(row.line)
        return False


def ragged(row: Row, width: int) -> InputError:
    if any("\n" in cell for cell in row.cells):
        return InputError(f'line {row.line}: a quote (") runs on over the next lines. Close it')
    return InputError(
        f"line {row.line} has {counted(len(row.cells), 'cell')} instead of {width}: "
        f"{listing(row.cells, 6)}. Mark gaps with NA, and quote cells that hold the separator"
    )
