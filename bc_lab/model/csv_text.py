"""Cells → CSV in which a user's text stays text, in a spreadsheet or on a terminal."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from bc_core.command import printable
from bc_lab.read.cells import quantity
from bc_lab.read.table import content

# Where a spreadsheet would see a formula start: also after another country's separator.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[^\S\t\r\n]*([=@＝＠]|[-+－＋]\s*[^\s]))")
NOT_PLAIN = r'[,;"\t\r\n]|^\s*[-+=@＝＠－＋]|^[^!-~]'  # a cell without these is written as it is


def csv_cell(cell: str, terminal: bool = False) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers stay numbers."""
    if FORMULA.search(cell) and not quantity(cell):
        cell = FORMULA.sub(r"\1'", cell)
    return quoted(printable(cell) if terminal else cell)


def quoted(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""')) if re.search(r'[,;"\t\r\n]', cell) else cell


def csv_column(cells: pa.Array, terminal: bool = False) -> pa.Array:
    if not terminal and not pc.any(pc.match_substring_regex(cells, NOT_PLAIN)).as_py():
        return cells
    encoded = cells.dictionary_encode()
    written = [csv_cell(cell, terminal) for cell in encoded.dictionary.to_pylist()]
    return pa.array(written, pa.string()).take(encoded.indices)


def csv_lines(columns: list[pa.Array]) -> bytes:
    *others, last = columns
    return content(
        pc.binary_join_element_wise(*others, pc.binary_join_element_wise(last, "", "\n"), ",")
    )


def csv_header(names: Iterable[str], terminal: bool = False) -> bytes:
    return (",".join(csv_cell(name, terminal) for name in names) + "\n").encode()
