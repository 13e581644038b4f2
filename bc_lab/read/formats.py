"""Files that store typed columns: Parquet, Stata, SPSS and SAS. Each is one library call."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bc_core.errors import InputError
from bc_lab.read.table import check_size

STATISTICAL = {"Stata": "dta", "SPSS": "sav", "SAS": "sas7bdat", "SAS transport": "xport"}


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


def unpacked_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and column.dictionary.type in (
        pa.string(),
        pa.large_string(),
        pa.binary(),
    ):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes


def read_parquet(file: IO[bytes]) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with reading("Parquet"):
        metadata, schema = (parquet := ParquetFile(file)).metadata, parquet.schema_arrow
        rows, columns = metadata.num_rows, metadata.num_columns
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        check_size(rows, columns, max(8 * rows * columns, sum(g.total_byte_size for g in groups)))
        # Repeated text stays packed until its size is known.
        (table := ParquetFile(file, read_dictionary=schema.names).read()).validate(full=True)
        check_size(size=sum(unpacked_size(part) for each in table.columns for part in each.chunks))
        frame = table.cast(schema).to_pandas(integer_object_nulls=True)
        new = [name for name in frame.index.names if name and name not in frame]
        return frame.reset_index(new) if new else frame


def read_statistical(file: IO[bytes], kind: str) -> tuple[pd.DataFrame, dict[str, dict[Any, str]]]:
    """The stored codes, with declared gaps as NaN, and each column's value labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{STATISTICAL[kind]}")
    with reading(kind), tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "table")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        _, about = read(path, metadataonly=True)
        rows, columns = about.number_rows or 0, about.number_columns
        check_size(rows, columns, 8 * rows * columns)
        frame, about = read(path)
    return frame, about.variable_value_labels
