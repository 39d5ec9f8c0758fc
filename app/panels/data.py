"""Choosing or uploading the table, and settling how a file is read."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import mixcore as mx
from app import sources, state
from app.panels import saved, simulator, table
from app.panels.messages import fail, heading, plain, warn
from app.sources import Source, Upload
from mixcore.analysis.reference import unsettled_columns
from mixcore.rows import listed
from mixcore.storage import SUFFIX
from mixcore.tables import CENSORED_CHOICES, AmbiguousTable, non_numeric_cells

_AUTOMATIC = "automatic"
_OVERRIDES: dict[str, Mapping[str, Any]] = {
    "separator": {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "},
    "decimal": {"point": ".", "comma": ","},
    "header_line": {"none": 0} | {f"line {n}": n for n in range(1, 31)},
    "day_first": {"day first": True, "month first": False},
}
_LABELS = {
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_line": "Column names",
    "day_first": "Dates",
    "sheet": "Sheet",
    "repeated": "Repeated names",
    "ragged": "Rows of another width",
    "censored": "Cells such as <0.5",
}


def _table_heading(source: Source | None) -> None:
    heading(sources.titles()[sources.DATA.get()], source.about if source else "")


def chosen(head: Callable[[Source | None], None] = _table_heading) -> Source | None:
    """Begin a page: the picker in the sidebar, a heading, and below it the table's preview."""
    with st.sidebar:
        picker()
    top = st.container()
    source = opened()
    with top:
        head(source)
    return source


def picker() -> None:
    """The choice of table, for the sidebar."""
    titles = sources.titles()
    # The widget holds the title, so that a second upload, under the same name, renews it.
    names, shown = {title: name for name, title in titles.items()}, titles[sources.DATA.get()]
    binding = state.bind("data", shown, lambda to: sources.choose(names[to]), options=list(names))
    with st.container(gap="xsmall"):
        st.selectbox("Data", list(names), **binding)
        st.file_uploader(
            "Upload a table: CSV or other text, Excel, Stata or Parquet",
            label_visibility="collapsed",
            **state.bind_upload("upload", _receive),
        )
        simulator.panel()


def opened() -> Source | None:
    """The chosen table. An upload gets its preview here, and is None until it can be read."""
    upload = sources.own() if sources.is_private() else None
    with st.container():
        try:
            source = sources.current()
        except mx.MixcoreError as error:
            source = None
            if isinstance(error, AmbiguousTable) and isinstance(upload, Upload):
                ask(upload, error.problem, error.option, error.choices)
            else:
                fail(error)
        if isinstance(upload, Upload):
            _preview(upload, source)
    return source


def cells_are_settled(source: Source, columns: Iterable[str]) -> bool:
    """False, after asking what to do, if one of `columns` has cells such as <0.5."""
    upload = sources.own()
    name = next((name for name in columns if name in source.stray_cells), None)
    if name is None or source.reading is None or not isinstance(upload, Upload):
        return True
    cells = source.stray_cells[name]
    problem = (
        f"Column '{name}' is numeric but for {len(cells):,} of its cells: "
        f"{listed(cells.unique(), most=5)}. Nothing is fitted until you say what to do with them. "
        "Cells that state no limit become missing in any case."
    )
    ask(upload, problem, "censored", CENSORED_CHOICES)
    return False


def rows(source: Source, left_out: Any) -> None:
    """The table with its credit, after the rows that a model left out, each with its reason."""
    if len(left_out):
        st.markdown(f"**Rows left out: {len(left_out):,}**, numbered from 0.")
        listing = source.table.loc[left_out.index]
        listing.insert(0, "left out for", left_out, allow_duplicates=True)
        table.table("rows-left-out", listing, index="row")
        st.markdown("**The whole table**")
    table.table("data", source.table, index="row")
    if source.credit:
        st.caption(plain(f"Source: {source.credit}"))


def _receive(name: str, content: bytes) -> None:
    if name.lower().endswith(SUFFIX):
        saved.receive(name, content)
        return
    sources.supply(Upload(name, content))
    state.workspace().kept["settings on upload"] = dict(state.workspace().settings)


def read_or_ask(upload: Upload, fit: mx.Fit, *, key: str) -> pd.DataFrame | None:
    """The rows of a file of new cases, or None after asking how to read it."""
    options: dict[str, Any] = upload.reading | {"used": list(fit.model.rows.table)}
    read = partial(mx.read_table, upload.content, name=upload.name, **options)
    try:
        found = state.remember(f"{key} file", (upload, options), read)
    except AmbiguousTable as question:
        ask(upload, question.problem, question.option, question.choices, key=key)
        return None
    if unsettled := unsettled_columns(fit, found):
        stray = listed(non_numeric_cells(found[unsettled[0]]).unique(), most=5)
        problem = f"Column '{unsettled[0]}' is numeric but for cells such as {stray}."
        ask(upload, problem, "censored", CENSORED_CHOICES, key=key)
        return None
    st.caption(plain(" ".join([f"{upload.name}: {len(found):,} rows.", *found.attrs["notes"]])))
    return found


def ask(
    upload: Upload, problem: str, option: str, choices: Mapping[str, Any], *, key: str = "answer"
) -> None:
    """Put a question about how to read a file, with a button for each answer."""
    upload.asked[option] = choices
    warn(problem)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Choose:", width="content")
        for label, value in choices.items():
            answer = partial(_answer, upload, option, value)
            st.button(plain(label), key=f"{key}_{option}_{label}", on_click=answer)


def _answer(upload: Upload, option: str, value: Any) -> None:
    if value is None:
        upload.reading.pop(option, None)
    else:
        upload.reading[option] = value


def _preview(upload: Upload, source: Source | None) -> None:
    """Open until the user turns to the settings, when the plot needs the room."""
    workspace = state.workspace()
    untouched = workspace.kept.get("settings on upload") == workspace.settings
    notes = source.table.attrs.get("notes", []) if source else []
    label = "How the file is read"
    if source:
        label = "Preview: {:,} rows, {:,} columns".format(*source.table.shape)
        label += ", with notes on how it was read" if notes else ""
    with st.expander(label, expanded=untouched, icon=":material/table:"):
        left, right = st.columns(2) if source else (st.container(), st.container())
        if source:
            with left:
                table.preview(source.table.head(100), height=145, row_height=27, width="stretch")
        with right:
            _overrides(upload)
            st.caption("  \n".join(map(plain, notes)))


def _overrides(upload: Upload) -> None:
    """The answers that the file needed in view, and the other options behind a button."""
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        for option, choices in upload.asked.items():
            _override(upload, option, _LABELS[option], choices)
        with st.popover("Read it differently"):
            for option, choices in _OVERRIDES.items():
                if option not in upload.asked:
                    _override(upload, option, _LABELS[option], choices)


def _override(upload: Upload, option: str, label: str, choices: Mapping[str, Any]) -> None:
    choices = {_AUTOMATIC: None, **choices}
    shown = next((k for k, v in choices.items() if v == upload.reading.get(option)), _AUTOMATIC)
    binding = state.bind(
        f"read_{option}",
        shown,
        lambda k: _answer(upload, option, choices[k]),
        options=list(choices),
    )
    st.selectbox(plain(label), list(choices), width=165, **binding)
