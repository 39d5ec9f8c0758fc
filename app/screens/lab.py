"""See what a prior does."""

from functools import partial

import streamlit as st

from app import smoothing, state
from app.panels import controls, data, fitting, model, sampler, share
from app.panels.lab import overview, pins, sensitivity, sweep
from app.panels.lab.bench import Bench
from app.panels.messages import explained
from app.screens.smoother import RUN
from app.settings import Setting, one_of
from app.sources import Source

_VIEWS = {
    "Prior and fit": overview.show,
    "Pinned fits": pins.show,
    "Sweep": sweep.show,
    "Sensitivity": sensitivity.show,
}
TAB = Setting("lab", "Prior and fit", one_of(*_VIEWS))


def page() -> None:
    source = data.chosen(_heading)
    spec = built = None
    with st.container(), explained():
        if source:
            with st.sidebar:
                _controls(source)
            if data.cells_are_settled(source, smoothing.columns(source)):
                spec = smoothing.spec(source)
                built = state.remember(f"{RUN} model", spec, spec.build)
    fitted = fitting.fitted(RUN, spec if built else None)
    if spec and built:
        bench = Bench(spec, built, fitted)
        controls.tabs(TAB, {name: partial(show, bench) for name, show in _VIEWS.items()})


def _heading(source: Source | None) -> None:
    share.heading_with_link("Prior lab", f"{source.title}. {source.about}" if source else "")


def _controls(source: Source) -> None:
    model.columns(source)
    with st.container():
        model.smoothness()
    model.prior(source, expanded=True)
    model.structure(source)
    sampler.panel()
    controls.toggle(controls.TYPING, "Type exact values")
