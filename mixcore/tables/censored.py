"""Columns of numbers with some other cells among them, such as <0.5."""

import pandas as pd

from mixcore.errors import DataError, SettingError
from mixcore.tables.ambiguity import quoted
from mixcore.tables.cells import LIMIT_SIGN, MISSING, PLAIN_NUMBER

CENSORED_CHOICES = {
    "use the stated limit": "limit",
    "use half of a < limit": "half",
    "make them missing, which biases the lower centiles": "drop",
}


def non_numeric_cells(column: pd.Series) -> pd.Series:
    """The cells that keep a mostly numeric column from being numbers, with their row labels.

    Empty for a numeric column and for one of categories. A column is mostly numeric if it holds
    a number, and numbers and limits make up at least half of the cells that are not missing.
    """
    if column.dtype != object and not isinstance(column.dtype, pd.StringDtype):
        return column.iloc[:0]
    text = _as_text(column)
    numbers = text.str.fullmatch(PLAIN_NUMBER)
    n_limits = text.str.fullmatch(LIMIT_SIGN + PLAIN_NUMBER).sum()
    if not numbers.any() or 2 * (numbers.sum() + n_limits) < text.count():
        return column.iloc[:0]
    return column[(text.notna() & ~numbers).to_numpy()]


def resolve_cells(table: pd.DataFrame, column: str, how: str) -> pd.DataFrame:
    """A copy of `table` in which a mostly numeric `column` is numeric, with a note of the change.

    `how` is "limit" (<0.5 becomes 0.5), "half" (<0.5 becomes 0.25, while >9 becomes 9) or "drop"
    (such cells become missing, which biases the lower centiles). A cell that states no limit
    becomes missing under every choice.
    """
    if how not in CENSORED_CHOICES.values():
        raise SettingError(f"{how!r} is not a way to treat such cells. Use limit, half or drop.")
    if column not in table.columns:
        raise DataError(f"The table has no column {quoted(str(column))}. Check its spelling.")
    offending = non_numeric_cells(table[column])
    if offending.empty:
        return table.copy()
    text = _as_text(table[column])
    limits = text.str.fullmatch(LIMIT_SIGN + PLAIN_NUMBER) & (how != "drop")
    usable = text.where(limits | text.str.fullmatch(PLAIN_NUMBER))
    numbers = usable.str.replace(f"^{LIMIT_SIGN}", "", regex=True).astype(float)
    if how == "half":
        below = limits & text.str.match("[<≤]")
        if (numbers[below] <= 0).any():
            raise DataError(
                f"Column {quoted(column)} has a < limit that is not positive, so half of it "
                "does not lie below it. Use the stated limit."
            )
        numbers = numbers.mask(below, numbers / 2)
    resolved = table.copy()
    resolved[column] = numbers
    note = _describe(column, how, n_limits=limits.sum(), n_cells=len(offending))
    resolved.attrs["notes"] = [*table.attrs.get("notes", []), note]
    return resolved


def _as_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    return text.mask(text.isin(MISSING))


def _describe(column: str, how: str, *, n_limits: int, n_cells: int) -> str:
    changes = []
    if n_limits:
        value = "half of a < limit, or at a > limit" if how == "half" else "the stated limit"
        changes.append(f"{n_limits:,} set at {value}")
    if n_cells > n_limits:
        changes.append(f"{n_cells - n_limits:,} made missing")
    note = f"Cells of column {quoted(column)} that were not numbers: {'; '.join(changes)}."
    if how == "drop":
        note += " Dropping values that lie below a limit biases the lower centiles upwards."
    return note
