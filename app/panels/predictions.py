"""The per-row table of a mixture, for the fitted rows or for an uploaded table."""

from functools import partial

import pandas as pd
import streamlit as st

import mixcore as mx
from app import state
from app.panels import controls, data, table
from app.panels.fitting import Fitted
from app.panels.mixtures import STANDARDISED
from app.sources import Upload

_ROWS_SHOWN = 1_000


def rows(fitted: Fitted) -> None:
    fit, uploads = fitted.fit, state.kept("rows to predict", list[Upload])

    def receive(name: str, content: bytes) -> None:
        uploads[:] = [Upload(name, content)]

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium", key="predict"):
        label = "Predict for your own table, with or without the response"
        st.file_uploader(label, width=400, **state.bind_upload("predict", receive))
        standardised = controls.toggle(STANDARDISED, "Standardise residuals")
        if uploads:
            st.button("Back to the fitted rows", type="tertiary", on_click=uploads.clear)
    given = data.read_or_ask(uploads[0], fit, key="predict") if uploads else fit.model.rows.table
    if given is None:
        return
    work = partial(_predicted, fit, standardised=standardised)
    inputs = (fit, standardised, state.Same(given))
    shown = state.remember("rows", inputs, partial(work, given.head(_ROWS_SHOWN)))
    table.preview(shown, width="stretch")
    if len(given) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(given):,} rows. The download has them all.")
    st.caption(
        "`lower` and `upper` bound a 95% interval for an individual. For component k, `fitted_k` "
        "is its mean, `p_k` its probability given the predictors, and `q_k` given the response "
        "too. A row that lacks a predictor is left empty."
    )
    table.download("rows", partial(work, given))


def _predicted(fit: mx.Fit, given: pd.DataFrame, *, standardised: bool) -> pd.DataFrame:
    """The predictions, after whatever else the rows hold, such as their names."""
    found = mx.predict(fit, given, standardised=standardised)
    others = given.drop(columns=[*fit.model.predictors, fit.model.response], errors="ignore")
    return pd.concat([others, found], axis=1).reset_index(names="row", allow_duplicates=True)
