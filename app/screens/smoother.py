"""Smooth a scatter plot."""

from functools import partial

import streamlit as st

import mixcore as mx
from app import smoothing, sources, state
from app.panels import (
    cases,
    controls,
    data,
    exports,
    fitting,
    model,
    ranges,
    sampler,
    saved,
    view,
    views,
)
from app.panels.fitting import Fitted
from app.panels.messages import bullets, explained
from app.settings import Setting, flag, number, text
from app.sources import Source

RUN = "smoother"
TAB = Setting("view", "Curves", text)
AVERAGED = Setting("averaged", False, flag)
DRAW = Setting("draw", 100, number(0, 100))


def page() -> None:
    source = data.chosen()
    spec = None
    with st.container(), explained():
        if source:
            with st.sidebar:
                _controls(source)
            if data.cells_are_settled(source, smoothing.columns(source)):
                spec = smoothing.spec(source)
    if fitted := fitting.fitted(RUN, spec):
        with fitting.results():
            controls.tabs(TAB, {name: partial(draw, fitted) for name, draw in _VIEWS.items()})


def _controls(source: Source) -> None:
    model.columns(source)
    with st.container():
        model.smoothness()
    model.structure(source)
    model.prior(source)
    sampler.panel()
    saved.opener()
    controls.toggle(controls.TYPING, "Type exact values")
    with st.container(horizontal=True):
        st.button(
            "IgG preset",
            on_click=_igg_preset,
            args=[source],
            type="tertiary",
            icon=":material/menu_book:",
            help="The textbook analysis of IgG by age: 20 components, a fixed prior in g/L and "
            "years, a 10–90% band and five centiles. It suits data on that scale only.",
        )
        st.button("Reset", on_click=_reset, type="tertiary", icon=":material/restart_alt:")


def _curves(fitted: Fitted) -> None:
    views.curves(fitted)
    st.subheader("What was fitted", anchor=False)
    smoother = fitted.fit.model
    described = state.remember("description", smoother, smoother.describe)
    verdict = fitted.diagnosis.messages if fitted.diagnosis else ()
    bullets(dict.fromkeys([*described, *verdict]))


def _slice(fitted: Fitted) -> None:
    views.density_slice(fitted, draw=None if AVERAGED.get() else _chosen_draw(fitted.fit))
    help = "Components swap labels from draw to draw, so their averages tend to look alike."
    controls.toggle(AVERAGED, "Average the components over all draws", help=help)


def _chosen_draw(fit: mx.Fit) -> int:
    return round(min(max(DRAW.get(), 0), 100) / 100 * (fit.kept - 1))


def _components(fitted: Fitted) -> None:
    plot, fit = st.container(), fitted.fit
    along, _ = view.along_and_held(fit.model)
    help = "Each draw is another mixture that could have made the data. The curves average them."
    controls.slider(DRAW, "Position in the first chain (%)", range(101), help=help)
    with plot:
        views.figure("components", fitted, mx.plot.ellipses, along=along, draw=_chosen_draw(fit))
    st.caption(
        "The components of one draw, darker the more they weigh. Under the adaptive prior they "
        "bend along a trend that they share; under the textbook prior they are true ellipses."
    )


def _data(fitted: Fitted) -> None:
    data.rows(fitted.spec.source, fitted.fit.model.rows.left_out)


def _igg_preset(source: Source) -> None:
    names = smoothing.columns(source)
    preset = {
        smoothing.PRIOR: "textbook",
        smoothing.WEIGHTS: "finite",
        smoothing.COMPONENTS: 20,
        smoothing.CONCENTRATION: 40.0,
        smoothing.MEAN: dict.fromkeys(names, 4.0),
        smoothing.MEAN_PRECISION: dict.fromkeys(names, 0.1),
        smoothing.SCALE: dict.fromkeys(names, 4.0),
        smoothing.DF: 16.0,
        sampler.CHAINS: 1,
        sampler.WARMUP: 1_000,
        sampler.DRAWS: 5_000,
        sampler.THIN: 1,
        view.LEVEL: 80,
        view.CENTILES: [10, 25, 50, 75, 90],
    }
    for setting, value in preset.items():
        setting.set(value)


def _reset() -> None:
    """Restore every default but the table and its two columns."""
    settings = state.workspace().settings
    for name in settings.keys() - {sources.DATA.name, smoothing.X.name, smoothing.Y.name}:
        del settings[name]


_VIEWS = {
    "Curves": _curves,
    "Ranges": ranges.ranges,
    "Score cases": cases.cases,
    "Slice": _slice,
    "Density map": views.density_map,
    "Components": _components,
    "Checks": views.checks,
    "Convergence": views.convergence,
    "Data": _data,
    "Export": exports.exports,
}
