"""Tables on the page, and as downloads that a spreadsheet opens safely."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from mixcore.tables import to_csv

_MOST_SHOWN = 1_000


def table(name: str, rows: pd.DataFrame, *, index: str | None = None, **keywords: Any) -> None:
    """Show a table with a CSV button. The index is shown only if `index` gives it a heading."""
    if index:
        rows = rows.reset_index(names=index, allow_duplicates=True)
    preview(rows, **keywords)
    download(name, lambda: rows)


def preview(rows: pd.DataFrame, **keywords: Any) -> None:
    shown = rows.head(_MOST_SHOWN)
    names = pd.Series(shown.columns, dtype="str")
    shown = shown.set_axis(names.mask(names.duplicated(), names + " "), axis="columns")
    days = {
        name: st.column_config.DateColumn(format="YYYY-MM-DD")
        for name, column in shown.items()
        if column.dtype.kind == "M" and column.dt.normalize().equals(column)
    }
    keywords = {"width": "content", "placeholder": "", "column_config": days} | keywords
    st.dataframe(shown, hide_index=True, **keywords)
    if len(rows) > _MOST_SHOWN:
        st.caption(f"The first {_MOST_SHOWN:,} of {len(rows):,} rows.")


def download(name: str, make: Callable[[], pd.DataFrame], *, label: str = "CSV") -> None:
    """A button for `name`.csv. `make` runs on the click, outside the page: no `st` or settings."""
    st.download_button(
        label,
        lambda: to_csv(make()).encode("utf-8-sig"),
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"csv_{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
