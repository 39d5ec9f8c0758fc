"""The views of a fit that suit any model. Each takes what `fitting.fitted` returns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import mixcore as mx
from app import state
from app.panels import controls, progress, table, view
from app.panels.chart import chart
from app.panels.fitting import Fitted, quick_look
from app.panels.messages import bullets, plain
from app.settings import Setting, flag, one_of

SHOW_TREND = Setting("trend", True, flag)
SHOW_CENTILES = Setting("centile_curves", True, flag)
SHOW_BANDS = Setting("centile_bands", False, flag)
TRACES = Setting("traces", "curves", one_of("curves", "parameters", "components"))

_CHECKED_ROWS = 20_000
_CHECK_WORK = 600_000  # rows times draws


def figure(name: str, fitted: Fitted, plot: Callable[..., Any], **options: Any) -> None:
    """Chart `plot(fit, **options)`."""
    draw = partial(plot, fitted.fit, **options)
    chart(name, draw, inputs=(fitted.fit, options), subject=fitted.spec.source.title)


def curves(fitted: Fitted) -> None:
    fit, probs, level = fitted.fit, view.probs(), view.level()
    plot, toggles = st.container(), st.container(horizontal=True, vertical_alignment="center")
    along, held = view.along_and_held(fit.model)
    at = partial(mx.grid, fit, along=along, held=held)
    with toggles:
        mean = controls.toggle(SHOW_TREND, "Trend")
        shown = probs if controls.toggle(SHOW_CENTILES, "Centiles") else ()
        bands = controls.toggle(SHOW_BANDS, "Bands on centiles")
        view.levels()
        st.space("stretch")
        table.download("trend", lambda: mx.trend(fit, at(), level=level), label="Trend CSV")
        if probs:
            centiles = partial(mx.quantiles, fit, probs=probs, level=level)
            table.download("centiles", lambda: centiles(at()), label="Centiles CSV")
    options: dict[str, Any] = {"mean": mean, "probs": shown, "bands": bands, "level": level}
    options |= {"along": along, "held": held}
    st.caption(
        "**Centile curves show the spread of individuals:** 10% of them lie below the 10% curve. "
        "**A shaded band shows how uncertain a curve is:** it narrows with more data, and is not a "
        "range for individuals."
    )
    with st.container():
        drawn = _sketch_first(fitted, options)
    with plot:
        figure("curves", drawn, mx.plot.curves, **options)


def density_slice(fitted: Fitted, *, draw: int | None = None) -> None:
    """The density at chosen predictors, with the components of one `draw` or their averages."""
    fit, probs, level = fitted.fit, view.probs(), view.level()
    plot, at = st.container(), {}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for name in fit.model.predictors:
            with st.container():
                at[name] = view.place(fit.model, name, f"Slice at {plain(name)}")
        view.levels()
        table.download("slice", partial(mx.density, fit, at, level=level))
    with plot:
        figure("slice", fitted, mx.plot.density, at=at, probs=probs, level=level, draw=draw)
    parts = (
        "The thin curves are the components, each scaled by its weight here; they add up to it."
        if draw is None
        else "The thin curves are one draw's components, each scaled by its weight here. They add "
        "up to the dashed curve, and the density is the average of all such sums."
    )
    st.caption(
        f"The thick curve is the density, with its tails shaded beyond each centile. {parts}"
    )


def density_map(fitted: Fitted) -> None:
    plot = st.container()
    along, held = view.along_and_held(fitted.fit.model)
    with plot:
        figure("density-map", fitted, mx.plot.heatmap, along=along, held=held)
    st.caption(
        "Where individuals are likely to lie. Each vertical strip is a slice, darkest at its peak."
    )


def checks(fitted: Fitted) -> None:
    model, probs = fitted.fit.model, view.probs() or (0.5,)
    rows = model.rows.table
    checked = state.remember("checked rows", model, lambda: _sample(rows))
    fit = _light(fitted.fit, len(checked))
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Rows below each centile", anchor=False)
        draw = partial(mx.plot.coverage, fit, checked, probs=probs)
        chart("coverage", draw, inputs=(fitted.fit, probs))
        st.caption("Overall and by band of x. A dot outside its bar is more than chance explains.")
        table.download("coverage", partial(mx.coverage, fit, checked, probs=probs))
    with right:
        st.subheader("Worm plot", anchor=False)
        chart("worm", partial(mx.plot.worm, fit, checked), inputs=fitted.fit)
        st.caption("A slope means that the spread is wrong; a U or an S, the skew or the tails.")
        table.download("worm", partial(mx.worm, fit, checked))
    if len(checked) < len(rows):
        st.caption(f"These two use a random {len(checked):,} of the {len(rows):,} fitted rows.")
    st.subheader("The most surprising rows", anchor=False)
    find = partial(mx.surprising, _light(fitted.fit, len(rows)))
    table.table("surprising-rows", state.remember("surprising", fitted.fit, find), index="row")
    st.subheader("Real and simulated data", anchor=False)
    figure("simulated", fitted, mx.plot.simulate, seed=fit.seed)


def convergence(fitted: Fitted) -> None:
    fit = fitted.fit
    if fitted.running:
        st.markdown("The verdict comes when the run ends.")
    else:
        diagnosis = fitted.diagnosis or state.remember("diagnosis", fit, partial(mx.diagnose, fit))
        bullets(diagnosis.messages)
    kinds = {"curves": "Curves", "parameters": "Parameters", "components": "Components"}
    of = controls.switch(TRACES, "Traces of", kinds, label_visibility="collapsed")
    figure("traces", fitted, mx.plot.traces, of=of)
    st.caption(
        "Chains that agree overlap like one thick ribbon. Components may swap labels and wander "
        "without harm, so convergence is judged on the curves."
    )
    if not fitted.running:
        table.table("summary", state.remember("summary", fit, partial(mx.summary, fit)))


def _sketch_first(fitted: Fitted, options: object) -> Fitted:
    """Answer a change of view from a few draws, and from all of them once the user pauses."""
    exact = state.remember("exact curves", fitted.fit, lambda: {"options": options})
    if fitted.running or options == exact["options"]:
        return fitted
    exact["options"] = None
    progress.after_a_pause(partial(exact.update, options=options))
    return replace(fitted, fit=quick_look("curves", fitted.fit))


def _sample(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(_CHECKED_ROWS, random_state=0) if len(rows) > _CHECKED_ROWS else rows


def _light(fit: mx.Fit, rows: int) -> mx.Fit:
    """The fit, thinned if scoring so many rows with all of it would be slow."""
    draws = _CHECK_WORK // rows
    return fit if draws >= 1_000 else mx.thinned(fit, draws=max(2, draws // fit.chains))
