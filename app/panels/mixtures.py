"""The views of a regression mixture. Each takes what `fitting.fitted` returns."""

from functools import partial

import streamlit as st

import mixcore as mx
from app import state
from app.panels import controls, table, view, views
from app.panels.fitting import Fitted
from app.panels.messages import bullets
from app.settings import Setting, flag, text
from mixcore.models.regression.layout import Layout

STANDARDISED = Setting("standardised", False, flag)
GATE_ALONG = Setting("gate_along", None, text, per_table=True)
BLOCK = Setting("block", "comp1", text)


def block_title(block: str) -> str:
    return block.replace("comp", "Component ").replace("gate", "Gate ").strip()


def components(fitted: Fitted) -> None:
    model = fitted.fit.model
    if not model.predictors:
        _split(fitted)
    else:
        _lines(fitted)
    st.subheader("What was fitted", anchor=False)
    bullets(model.describe())


def coefficients(fitted: Fitted) -> None:
    fit, truth = fitted.fit, _truth(fitted)
    summary = state.remember("regression summary", fit, partial(mx.summary, fit))
    if truth:
        known = [
            truth[b].get(t, 0.0) for b, t in zip(summary["block"], summary["term"], strict=True)
        ]
        summary = summary.assign(true=known)[["block", "term", "true", *summary.columns[2:]]]
    formats = {"ess": "%.0f", "rhat": "%.3f"}
    columns = {
        name: st.column_config.NumberColumn(format=formats.get(name, "%.4g"))
        for name in summary.columns[2:]
    }
    left, right = st.columns([3, 2], gap="medium")
    with left:
        for block, rows in summary.groupby("block", sort=False):
            st.markdown(f"**{block_title(block)}**")
            table.preview(
                rows.drop(columns=["block", "q50"]),
                column_config=columns,
                row_height=28,
                width="stretch",
            )
        with st.container(horizontal=True):
            table.download("coefficients", lambda: summary, label="Table CSV")
            table.download("draws", partial(mx.draws_table, fit), label="Draws CSV")
    with right:
        marked = (
            {b: dict(rows[["term", "true"]].values) for b, rows in summary.groupby("block")}
            if truth
            else None
        )
        views.figure("coefficients", fitted, mx.plot.coefficients, truth=marked)
        if (count := len(fitted.spec.formulas)) > 1:
            role = "the second component" if count == 2 else "a component later than its own"
            st.caption(f"A positive coefficient in a gate makes {role} likelier.")


def residuals(fitted: Fitted) -> None:
    plot = st.container()
    standardised = controls.toggle(STANDARDISED, "Standardise by each component's sigma")
    with plot:
        views.figure("residuals", fitted, mx.plot.residuals, standardised=standardised)
    st.caption(
        "Every row appears in every panel, in colour as far as it belongs there. The coloured "
        "points should form a level band about zero."
    )


def checks(fitted: Fitted) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("The response, by component", anchor=False)
        _split(fitted)
    with right:
        st.subheader("Rows against their predictions", anchor=False)
        views.figure("predictions", fitted, mx.plot.predictions)
        st.caption(
            "Each interval uses the row's predictors alone, so about 5% of rows should fall "
            "outside. Colour shows how certain the row's component is, given its response."
        )


def traces(fitted: Fitted) -> None:
    if fitted.diagnosis:
        bullets(fitted.diagnosis.messages[:1])
    blocks = {block: block_title(block) for block in _layout(fitted).blocks}
    options = blocks | {"errors": "Errors", "curves": "Curves"}
    block = controls.switch(BLOCK, "Traces of", options, label_visibility="collapsed")
    if block == "errors":
        views.figure("traces", fitted, mx.plot.errors)
    elif block == "curves":
        views.figure("traces", fitted, mx.plot.diagnose)
    else:
        views.figure("traces", fitted, mx.plot.traces, of="parameters", block=block)
    st.caption(
        "Chains that agree overlap like one thick ribbon. Two separate levels mean rival "
        "solutions. To see the warm-up itself, set it to 0 under Sampler."
    )


def _lines(fitted: Fitted) -> None:
    model, level = fitted.fit.model, view.level()
    gate = _layout(fitted).gate
    gating = list(dict.fromkeys(c.name for c in gate.design.formula.columns)) if gate else []
    left, right = st.columns([3, 2], gap="medium") if gating else (st.container(), None)
    along, held = view.along_and_held(model)
    with left:
        views.figure("lines", fitted, mx.plot.components, along=along, held=held, level=level)
        st.caption(
            "Points take the colour of their likeliest component. A line is dotted where the gate "
            f"gives it under 5%, and its band is {view.LEVEL.get():g}% credible."
        )
    if right:
        with right:
            plot, across = st.container(), gating[0]
            if len(gating) > 1:
                across = controls.choice(GATE_ALONG, "Gate along", gating, width=180)
            with plot:
                others = {name: value for name, value in held.items() if name != across}
                views.figure("gate", fitted, mx.plot.gate, along=across, held=others, level=level)


def _split(fitted: Fitted) -> None:
    views.figure("decomposition", fitted, mx.plot.decomposition)
    st.caption("Bars share each row out by its membership. Curves are what the fit expects.")


def _truth(fitted: Fitted) -> dict[str, dict[str, float]] | None:
    """A simulated table's parameters, if the model has their shape; a term not in them is zero."""
    example, model = fitted.spec.source.example, fitted.fit.model
    entry = mx.datasets.catalogue().get(example)
    if entry is None or entry.truth is None or model.response != entry.y or _layout(fitted).shift:
        return None
    same_blocks = entry.truth.keys() == _layout(fitted).blocks.keys()
    return entry.truth if same_blocks and _layout(fitted).kinds == [0, 1] else None


def _layout(fitted: Fitted) -> Layout:
    assert isinstance(fitted.fit.model, mx.RegressionMixture)
    return fitted.fit.model.layout
