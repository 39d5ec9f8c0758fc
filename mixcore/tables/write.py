"""Write a table for download."""

import pandas as pd

from mixcore.tables.cells import PLAIN_NUMBER


def to_csv(table: pd.DataFrame) -> str:
    """The table as CSV without its index, every number in full.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    safe = table.set_axis(range(table.shape[1]), axis="columns")
    for position, column in safe.items():
        if column.dtype.kind not in "biufmM":
            safe[position] = _inert(column)
    names = _inert(pd.Series([str(name) for name in table.columns]))
    return safe.to_csv(index=False, header=names.tolist(), lineterminator="\n")


def _inert(cells: pd.Series) -> pd.Series:
    # The writer does not quote a bare carriage return, which would start a new row.
    text = cells.astype("str").str.replace(r"\r\n?", "\n", regex=True)
    runnable = text.str.match(r"\s*[-=+@]|\t") & ~text.str.fullmatch(PLAIN_NUMBER)
    return text.mask(runnable, "'" + text)
