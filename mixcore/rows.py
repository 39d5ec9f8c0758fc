"""Choosing the rows and columns that a model can use, and saying what was left out."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mixcore import limits
from mixcore.errors import DataError

BARE_NAME = r"[^\W\d][\w.]*"
_EPOCH = pd.Timestamp("1970-01-01")


@dataclass(frozen=True, eq=False)
class Rows:
    """The complete rows of a model's columns, and the others with the reason for each."""

    table: pd.DataFrame
    left_out: pd.Series

    def __len__(self) -> int:
        return len(self.table)


def require_columns(data: Any, names: Iterable[str]) -> None:
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"The data must be a pandas DataFrame, not {type(data).__name__}. "
            "Read a file with mixcore.read_table."
        )
    present = [str(column) for column in data.columns]
    for name in names:
        if name not in data.columns and name in present:
            raise DataError(f"Column names must be text, and {name} is not. Rename that column.")
        if name not in data.columns:
            spelling = {column.casefold(): column for column in present}
            near = difflib.get_close_matches(name.casefold(), spelling, n=1)
            hint = f"Did you mean '{spelling[near[0]]}'?" if near else f"It has {listed(present)}."
            raise DataError(f"The table has no column '{name}'. {hint}")
        if present.count(name) > 1:
            raise DataError(f"The table has several columns called '{name}'. Rename all but one.")


def complete_rows(data: pd.DataFrame, names: Sequence[str], *, least: int) -> Rows:
    """Keep the rows with a value in every named column; there must be `least` of them."""
    require_columns(data, names)
    limits.refuse_past(limits.ROWS, len(data), "rows", "Fit a random sample of them.")
    table = data[list(dict.fromkeys(names))]
    missing = table.isna()
    incomplete = missing.any(axis=1).to_numpy()
    reasons = np.full(incomplete.sum(), "", dtype=object)
    for name in table.columns:
        reasons[missing[name].to_numpy()[incomplete]] += f", {name}"
    left_out = pd.Series(
        [f"missing {reason[2:]}" for reason in reasons],
        index=table.index[incomplete],
        name="reason",
        dtype="str",
    )
    if len(table) - len(left_out) < least:
        raise DataError(
            f"Only {len(table) - len(left_out)} of {len(table)} rows have a value for "
            f"{listed(table.columns)}, and this model needs at least {least}. "
            "Add rows or choose other columns."
        )
    return Rows(table[~incomplete] if len(left_out) else table, left_out)


def is_continuous(column: pd.Series) -> bool:
    """Whether a column holds numbers or dates, rather than categories."""
    numeric = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    return bool(numeric or types.is_datetime64_any_dtype(column))


def numbers(column: pd.Series) -> np.ndarray:
    """A column as doubles, dates as days since 1970. Text and infinities are refused."""
    if types.is_datetime64_any_dtype(column):
        column = (column.dt.tz_localize(None) - _EPOCH) / pd.Timedelta(days=1)
    elif not types.is_numeric_dtype(column):
        parsed = pd.to_numeric(column.astype(object), errors="coerce")
        text = column[parsed.isna() & column.notna()]
        if len(text):
            raise DataError(
                f"Column '{column.name}' has text where numbers belong: {cells(text)}. Correct "
                "those cells, say what to do with limits such as <0.5 (the 'censored' option "
                "when reading the table), or choose another column."
            )
        column = parsed
    values = np.array(column.to_numpy(dtype=float, na_value=np.nan))
    if np.isinf(values).any():
        raise DataError(
            f"Column '{column.name}' has infinite values: {cells(column[np.isinf(values)])}. "
            "Correct those cells or empty them."
        )
    return values


def varying_numbers(column: pd.Series) -> np.ndarray:
    values = numbers(column)
    if values.min() == values.max():
        raise DataError(
            f"Column '{column.name}' is constant: every row holds {column.iloc[0]}. "
            "Choose a column that varies."
        )
    return values


def positive_numbers(column: pd.Series) -> np.ndarray:
    values = numbers(column)
    if (values <= 0).any():
        raise DataError(
            f"Column '{column.name}' must be above zero for a log or Box-Cox scale, but it has "
            f"{cells(column[values <= 0])}. Leave the column untransformed."
        )
    return values


def like_column(values: np.ndarray, column: pd.Series) -> Any:
    """Undo `numbers`: dates again if `column` holds dates."""
    if not types.is_datetime64_any_dtype(column):
        return values
    dates = pd.to_datetime(np.round(np.asarray(values) * 86_400e3), unit="ms")
    return dates.tz_localize(column.dt.tz, ambiguous=False, nonexistent="shift_forward")


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if re.fullmatch(BARE_NAME, name) else f"`{name.replace('`', '``')}`"


def listed(items: Iterable[Any], *, most: int = 8) -> str:
    """Quote the first few items for a message."""
    quoted = [f"'{item}'" for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def cells(values: pd.Series) -> str:
    """Quote the first few cells, with their row labels, for a message."""
    shown = ", ".join(f"'{value}' in row {label}" for label, value in values.head(4).items())
    return shown + (f" and {len(values) - 4:,} more" if len(values) > 4 else "")
