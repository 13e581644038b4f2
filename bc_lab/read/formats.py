"""Files that are not text: workbooks, Parquet and Stata. Each is one library call."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import pandas as pd

from bc_core.errors import InputError
from bc_lab.read.table import check_size
from bc_lab.wording import listing


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """On a damaged file these libraries raise errors of every class, and Rust's panics."""
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:
        reason = str(error).strip().split("\n")[0][:100]
        raise InputError(
            f"it cannot be read as {kind} ({reason}). Save it again, or as CSV"
        ) from None


def sheet_as_csv(file: IO[bytes], sheet: str | int | None) -> tuple[str, str]:
    """A sheet's name and its cells, which then go the way of any other text, a line for a row."""
    import python_calamine

    with reading("a workbook"):
        chosen = choose_sheet(python_calamine.load_workbook(file), sheet)
        check_size(rows=chosen.height - 1, columns=chosen.width)
        text = io.StringIO("\n" * chosen.start[0] if chosen.start else "")
        text.seek(0, io.SEEK_END)
        rows = ([typed(cell) for cell in row] for row in chosen.to_python())
        csv.writer(text, lineterminator="\n").writerows(rows)
    return chosen.name, text.getvalue()


def choose_sheet(book: Any, sheet: str | int | None) -> Any:
    names = book.sheet_names
    load = partial(book.get_sheet_by_name, load_merged_cells=False)  # they take a second pass
    if sheet is not None:
        by_key = {str(i): name for i, name in enumerate(names, start=1)}
        by_key |= {name.strip().casefold(): name for name in names}
        if (key := str(sheet).strip().casefold()) not in by_key:
            raise InputError(f"there is no sheet {sheet!r}. It has {listing(names)}")
        return load(by_key[key])
    sheets = list(map(load, names))
    filled = [each for each in sheets if each.height]
    tables = [each for each in filled if each.height > 1 and each.width > 1]
    chosen, *others = tables or filled or sheets[:1]
    if others:
        named = listing([each.name for each in (chosen, *others)])
        raise InputError(f"the sheets {named} each hold a table. Choose one with --sheet")
    return chosen


def typed(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return " ".join(str(cell).splitlines())


def read_parquet(file: IO[bytes]) -> pd.DataFrame:
    import pyarrow.parquet

    with reading("Parquet"):
        parquet = pyarrow.parquet.ParquetFile(file)
        rows, columns = parquet.metadata.num_rows, parquet.metadata.num_columns
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        check_size(rows, columns, max(8 * rows * columns, sum(g.total_byte_size for g in groups)))
        (table := parquet.read()).validate(full=True)
        frame = table.to_pandas(integer_object_nulls=True)
        return frame.reset_index() if any(frame.index.names) else frame


def read_stata(file: IO[bytes]) -> pd.DataFrame:
    with reading("Stata"), warnings.catch_warnings(action="ignore"):  # of an old file's encoding
        return pd.read_stata(file)
