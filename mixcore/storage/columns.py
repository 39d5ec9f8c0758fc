"""A model's columns as Parquet, with their types exactly as they were.

Parquet forgets the order of categories that are not text, and that a column of numbers was held
as objects. Either would change a factor's coding, so both are recorded beside it.
"""

import io
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixcore.errors import DataError
from mixcore.models.base import Model
from mixcore.tables.size import check_shape, check_unpacked

_DATA = "data.parquet"
_LEVELS = "levels/{}.parquet"
_UNSAVABLE = (
    "The table cannot be saved exactly: a column or the index mixes kinds of value, such as "
    "numbers and text. Give it one type, as with .astype(str), and fit again."
)


def pack(model: Model) -> tuple[list[str], dict[str, bytes]]:
    """The kind of each column that the model uses, and the files that hold them."""
    used = {model.response, *model.predictors}
    table = model.data[[name for name in model.data.columns if name in used]]
    table.attrs = {}  # Notes on reading the file may quote its other columns.
    kinds = [_kind(column.dtype) for _, column in table.items()]
    coded, frames = table.copy(deep=False), {}
    for position, (name, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            coded[name] = column.cat.codes.to_numpy()
            frames[_LEVELS.format(position)] = pd.DataFrame({"level": column.cat.categories})
    try:
        files = {name: frame.to_parquet() for name, frame in (frames | {_DATA: coded}).items()}
    except (pa.ArrowException, OverflowError):
        raise DataError(_UNSAVABLE) from None
    again = unpack(kinds, files.__getitem__)
    if not all(again[name].dropna().equals(table[name].dropna()) for name in table):
        raise DataError(_UNSAVABLE)
    return kinds, files


def unpack(kinds: list[str], read: Callable[[str], bytes]) -> pd.DataFrame:
    table = _frame(read(_DATA))
    for position, (name, kind) in enumerate(zip(table.columns, kinds, strict=True)):
        if kind == "object":
            table[name] = table[name].astype(object)
        elif kind != "plain":
            levels = _frame(read(_LEVELS.format(position)))["level"].rename(None)
            table[name] = pd.Categorical.from_codes(table[name], levels, ordered=kind == "ordered")
    return table


def _kind(dtype: Any) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordered" if dtype.ordered else "category"
    return "object" if pd.api.types.is_object_dtype(dtype) else "plain"


def _frame(content: bytes) -> pd.DataFrame:
    about = pq.read_metadata(pa.BufferReader(content))
    check_shape(rows=about.num_rows, columns=about.num_columns)
    check_unpacked(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    return pd.read_parquet(io.BytesIO(content), to_pandas_kwargs={"integer_object_nulls": True})
