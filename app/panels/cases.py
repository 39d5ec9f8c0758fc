"""New cases, typed or uploaded, scored and drawn on the chart. No link ever carries them."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd
import streamlit as st

import mixcore as mx
from app import state
from app.panels import data, table, view
from app.panels.chart import chart
from app.panels.fitting import Fitted
from app.panels.messages import explained, plain, warn
from app.sources import Upload
from mixcore.analysis.reference import case_notes, typed_values
from mixcore.rows import is_continuous, listed

_AUTOMATIC_CASES = 20_000
_COLUMNS_BESIDE_CHART = 3


@dataclass(eq=False)
class _Cases:
    """Either rows of typed text or a file: whichever came last."""

    typed: list[dict[str, str]] = field(default_factory=list)
    upload: Upload | None = None

    def receive(self, name: str, content: bytes) -> None:
        self.typed, self.upload = [], Upload(name, content)

    def clear(self) -> None:
        self.typed, self.upload = [], None


def cases(fitted: Fitted) -> None:
    fit = fitted.fit
    names = [*fit.model.predictors, fit.model.response]
    given = state.kept(f"cases of {names}", _Cases)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="content"), explained():
            _form(fit, names, given)
        st.file_uploader(
            "Or a file of cases",
            help=plain(f"A table with the columns {listed(names)}. Its other columns are kept."),
            width=200,
            **state.bind_upload("cases", given.receive),
        )
        if given.typed or given.upload:
            st.button("Clear", icon=":material/close:", type="tertiary", on_click=given.clear)
    if given.upload:
        rows = data.read_or_ask(given.upload, fit, key="cases")
    elif given.typed:
        rows = state.remember("typed", (fit.model, list(given.typed)), lambda: _typed(fit, given))
    else:
        st.caption("Type a case or upload some, to see their centiles and z-scores on the chart.")
        return
    if rows is not None and fitted.running and len(rows) > _AUTOMATIC_CASES:
        st.markdown("So many cases are scored when the run ends.")
    elif rows is not None:
        _results(fitted, rows)


def _form(fit: mx.Fit, names: list[str], given: _Cases) -> None:
    form = st.form("case", border=False, width="content")
    with form, st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        case = {name: _box(fit, name, f"case_{i}") for i, name in enumerate(names)}
        submitted = st.form_submit_button("Score", type="primary")
    if submitted:
        if empty := [name for name in names if not case[name].strip()]:
            raise mx.DataError(f"The case needs a value for {listed(empty)}.")
        mx.score(fit, _typed(fit, _Cases([case])))  # A case that cannot be scored is not kept.
        given.typed, given.upload = [*given.typed, case], None


def _box(fit: mx.Fit, name: str, key: str) -> str:
    column = fit.model.rows.table[name]
    if name == fit.model.by or not (is_continuous(column) or name == fit.model.response):
        levels = sorted(map(str, column.unique()))
        return st.selectbox(plain(name), levels, key=f"{key}_level", width=130) or ""
    hint = "2024-01-31" if column.dtype.kind == "M" else None
    return st.text_input(plain(name), placeholder=hint, key=key, width=130, autocomplete="off")


def _typed(fit: mx.Fit, given: _Cases) -> pd.DataFrame:
    texts = pd.DataFrame(given.typed)
    return pd.DataFrame({name: typed_values(fit, name, list(texts[name])) for name in texts})


def _results(fitted: Fitted, rows: pd.DataFrame) -> None:
    fit, inputs = fitted.fit, (fitted.fit, state.Same(rows))
    scores = state.remember("scores", inputs, partial(mx.score_cases, fit, rows))
    narrow = rows.shape[1] <= _COLUMNS_BESIDE_CHART
    listing, plot = st.columns([2, 3]) if narrow else (st.container(), st.container())
    with listing:
        if notes := case_notes(scores):
            warn(" ".join(notes))
        table.preview(scores.drop(columns="log_density").round({"centile": 2, "z": 2}))
        table.download("scores", lambda: scores)
    if not fit.model.predictors:
        return
    along, held = view.along_and_held(fit.model)
    with plot:
        draw = partial(mx.plot.score, fit, rows, probs=view.probs(), along=along, held=held)
        shown = (inputs, view.probs(), along, held)
        chart("cases", draw, inputs=shown, subject=fitted.spec.source.title)
    if held:
        st.caption("Each case is scored at its own predictors; the curves are at those held here.")
