"""A workbook's sheet as rows of stored values."""

import re
import zipfile
from functools import partial
from typing import IO, Any, NamedTuple

import pandas as pd

from bc_core.errors import InputError
from bc_lab.read.delimited import Row
from bc_lab.read.formats import reading
from bc_lab.read.table import TEXT, cell_text, check_size
from bc_lab.wording import listing

MOST_SPANNED = 20_000_000  # cells from A1 to the last one in use, all of which take memory


class Sheet(NamedTuple):
    name: str
    cells: pd.DataFrame  # of its rows that hold anything, by their numbers. "" is empty
    spanning: set[int]  # rows with a cell that is merged over some of the columns

    def head(self) -> list[Row]:
        """The first rows as they look, to find the header by."""
        rows = self.cells.iloc[: max(21, min(200, 2_000 // self.cells.shape[1]))]
        return [Row(line, list(map(cell_text, cells))) for line, *cells in rows.itertuples()]


def check_span(rows: int, columns: int) -> None:
    check_size(columns=columns)
    if rows * columns > MOST_SPANNED:
        raise InputError(
            f"a sheet that spans {rows:,} rows × {columns:,} columns is past the limit of "
            f"{MOST_SPANNED:,} cells. Delete any stray cell, or save the table as CSV"
        )


def check_archive(archive: zipfile.ZipFile) -> bool:
    """Refuses what loading would choke on or lose. Returns whether merged cells can be loaded."""
    for name in archive.namelist():
        start = archive.open(name).read(4096) if "worksheets/" in name else b""
        if last := re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', start):
            columns = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(last[1])))
            check_span(int(last[2]), columns)
    is_ods = "content.xml" in archive.namelist()
    if is_ods and re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
        raise InputError("it has cells merged over several rows. Save it as .xlsx, or unmerge them")
    return not is_ods


def read_sheet(file: IO[bytes], wanted: str | int | None) -> Sheet:
    import python_calamine as calamine

    with reading("a workbook"):
        merged = not zipfile.is_zipfile(file) or check_archive(zipfile.ZipFile(file))
        file.seek(0)
        sheet = choose_sheet(calamine.load_workbook(file), wanted, merged)
        if not sheet.height:
            raise InputError("the file is empty")
        check_size(rows=sheet.height - 1)
        check_span(sheet.height, sheet.width)
        _, left = sheet.start
        stored = enumerate(sheet.iter_rows(preserve_errors=True), start=1)
        rows = {
            line: ["#N/A" if type(cell) is calamine.CellError else cell for cell in cells]
            for line, cells in stored
            if cells.count("") < len(cells)
        }
        spanning = fill_merged(
            rows, (sheet.merged_cell_ranges or []) if merged else [], left, sheet.width
        )
    cells = pd.DataFrame(rows.values(), list(rows), dtype=object)
    is_empty = (cells == "").all()
    cells = cells.loc[:, ~(is_empty & is_empty.shift(fill_value=True))]  # one is gap enough
    return Sheet(sheet.name, cells, spanning)


def fill_merged(rows: dict[int, list[Any]], ranges: list[Any], left: int, width: int) -> set[int]:
    """A merged cell holds for all of its range, unless it is a title or note alone in its row."""
    spanning = set()
    for (top, first), (bottom, last) in ranges:
        first, last, own = first - left, min(last - left, width - 1), rows.get(top + 1)
        if own is None or not 0 <= first < width or (not first and own.count("") == width - 1):
            continue
        for line in range(top + 1, bottom + 2):
            if line in rows:
                rows[line][first : last + 1] = [own[first]] * (last + 1 - first)
        if last > first:
            spanning.add(top + 1)
    return spanning


def choose_sheet(book: Any, wanted: str | int | None, merged: bool) -> Any:
    from python_calamine import SheetVisibleEnum

    load = partial(book.get_sheet_by_name, load_merged_cells=merged)
    names = book.sheet_names
    if wanted is not None:
        by_key = {str(i): name for i, name in enumerate(names, start=1)}
        by_key |= {name.strip().casefold(): name for name in names}
        if (key := str(wanted).strip().casefold()) not in by_key:
            raise InputError(f"there is no sheet {wanted!r}. It has {listing(names)}")
        return load(by_key[key])
    visible = SheetVisibleEnum.Visible
    sheets = [load(each.name) for each in book.sheets_metadata if each.visible == visible]
    filled = [each for each in sheets if each.height]
    tables = [each for each in filled if each.height > 1 and each.width > 1]
    chosen, *others = tables or filled or sheets[:1]
    if others:
        named = listing([each.name for each in (chosen, *others)])
        raise InputError(f"the sheets {named} each hold a table. Choose one with --sheet")
    return chosen


def as_stored(column: pd.Series) -> pd.Series:
    """Numbers, text, or where the cells are of several kinds, each as it is."""
    kinds = set(map(type, column[column != ""]))
    if kinds <= {str}:
        return column.str.replace(r"\r\n|[\r\n]", " ", regex=True).astype(TEXT)
    column = column.where(column != "", None)
    return column.astype(float) if kinds <= {int, float} else column
