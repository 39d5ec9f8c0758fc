"""Controls that change what is shown of a fit, and never the fit itself."""

from typing import Any

import pandas as pd
import streamlit as st

from app import state
from app.panels import controls
from app.panels.messages import plain
from app.settings import Setting, dict_of, list_of, number, text
from mixcore.rows import is_continuous

_USUAL_CENTILES = (0.4, 1, 2, 2.5, 3, 5, 10, 25, 50, 75, 90, 95, 97, 97.5, 98, 99, 99.6)
_DATE_STOPS = 61

CENTILES = Setting("centiles", [3, 10, 25, 50, 75, 90, 97], list_of(number(1e-6, 100 - 1e-6)))
LEVEL = Setting("level", 90, number(1, 99.9))
ALONG = Setting("along", None, text, per_table=True)
PLACE = Setting("at", {}, dict_of(lambda value: text(value) or number()(value)), per_table=True)


def probs() -> tuple[float, ...]:
    return tuple(sorted({round(centile / 100, 10) for centile in CENTILES.get()}))


def level() -> float:
    return LEVEL.get() / 100


def levels() -> None:
    """A button that opens the choice of centiles and of the credible level."""
    chosen = [f"{centile:g}" for centile in sorted(CENTILES.get())]
    with st.popover("Levels", icon=":material/percent:", type="tertiary"):
        st.multiselect(
            "Centiles",
            [f"{centile:g}" for centile in sorted({*_USUAL_CENTILES, *CENTILES.get()})],
            accept_new_options=True,
            help="Pick from the list, or type any number between 0 and 100.",
            width=340,
            **state.bind(CENTILES.name, chosen, _store_centiles),
        )
        controls.slider(
            LEVEL,
            "Credible level (%)",
            (50.0, 68.0, 80.0, 90.0, 95.0, 99.0),
            help="The probability that a band holds the true curve, at any one x.",
        )


def along_and_held(model: Any) -> tuple[str, dict[str, Any]]:
    """With several predictors, the choice of the one on the axis and of values for the others."""
    names = [name for name in model.predictors if name != model.by]
    if len(names) == 1:
        return names[0], {}
    table = model.rows.table
    with st.container(horizontal=True, gap="medium"):
        first = next((name for name in names if is_continuous(table[name])), None)
        along = controls.choice(ALONG, "Along", names, start=first, width=180)
        held = {}
        for name in names:
            if name != along:
                with st.container(width=200):
                    held[name] = place(model, name, f"Hold {plain(name)} at")
    return along, held


def place(model: Any, name: str, label: str) -> Any:
    """The choice of one value of a predictor, which may hold numbers, dates or categories."""
    column = model.rows.table[name]
    numeric = column.dtype.kind in "iuf" and name != model.by
    stops, middle = state.remember(
        f"stops {name}", model.rows, lambda: _numbers(column) if numeric else _labelled(column)
    )
    entry = PLACE.entry(name, middle)
    if not numeric:
        widget: Any = st.select_slider if column.dtype.kind == "M" else st.selectbox
        return stops[controls.choice(entry, label, list(stops), widget=widget, start=middle)]
    if isinstance(entry.get(), str):
        entry.set(middle)
    return controls.slider(entry, label, stops, help="Moving this does not refit the model.")


def _numbers(column: pd.Series) -> tuple[Any, Any]:
    stops, median = controls.steps(column.min(), column.max(), about=70), column.median()
    return stops, min(stops, key=lambda stop: abs(stop - median))


def _labelled(column: pd.Series) -> tuple[Any, Any]:
    if column.dtype.kind != "M":
        return {str(level): level for level in sorted(column.unique(), key=str)}, str(
            column.mode()[0]
        )
    dates = pd.date_range(column.min(), column.max(), periods=_DATE_STOPS)
    long = (dates[-1] - dates[0]).days >= _DATE_STOPS
    dates = dates.normalize() if long else dates
    labels = dates.strftime("%Y-%m-%d" if long else "%Y-%m-%d %H:%M:%S")
    return dict(zip(labels, dates, strict=True)), labels[_DATE_STOPS // 2]


def _store_centiles(typed: list[str]) -> None:
    centiles = pd.to_numeric(
        pd.Series(typed, dtype="str").str.rstrip("% "), errors="coerce"
    ).tolist()
    if CENTILES.accepts(centiles):
        CENTILES.set(sorted(set(centiles)))
    else:
        st.toast("A centile is a number between 0 and 100, such as 97.5.", icon=":material/error:")
