"""Read the formats that store names and types: Stata and Parquet."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixcore import limits
from mixcore.errors import DataError
from mixcore.tables.size import check_shape, check_unpacked


def read_stata(data: bytes) -> list[pd.Series]:
    with pd.read_stata(io.BytesIO(data), iterator=True) as reader:
        check_shape(columns=len(reader.variable_labels()))
        return _columns(reader.read(nrows=limits.ROWS + 1))


def read_parquet(data: bytes) -> list[pd.Series]:
    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    check_shape(rows=about.num_rows, columns=about.num_columns)
    check_unpacked(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    table = file.read().to_pandas(ignore_metadata=True, date_as_object=False)
    return _columns(table.drop(columns="__index_level_0__", errors="ignore"))


def _columns(table: pd.DataFrame) -> list[pd.Series]:
    if table.empty:
        raise DataError("The file has no rows of data. Check the export.")
    check_shape(rows=len(table), columns=table.shape[1])
    table.index = pd.RangeIndex(1, len(table) + 1)
    return [_in_standard_type(column).rename(str(name)) for name, column in table.items()]


def _in_standard_type(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.dtype.kind == "M":
        # A zoned time keeps the reading of its local clock.
        return column.dt.tz_localize(None)
    if pd.api.types.infer_dtype(column) == "decimal":
        return column.astype("float64")
    if column.dtype.kind in "iuf":
        whole = column.dtype.kind != "f" and column.max() < 2**63
        return column.astype("int64" if whole else "float64")
    return column.astype("str").str.strip()
