"""The prior, the fit and its error against the truth, on one screen."""

from functools import partial

import streamlit as st

import mixcore as mx
from app import simulation, sources, state
from app.panels import fitting, sampler, table, view
from app.panels.fitting import Fitted
from app.panels.lab import pins
from app.panels.lab.bench import Bench, figure, thumbnail

_PRIOR_DRAWS = 120
_PROBS = (0.1, 0.9)
_HEIGHT = 360


def show(bench: Bench) -> None:
    _prior(bench)
    if bench.fitted:
        with fitting.results():
            _posterior(bench.fitted)


def _prior(bench: Bench) -> None:
    seed = sampler.SEED.get()
    draw = partial(mx.lab.sample_prior, bench.model, draws=_PRIOR_DRAWS, seed=seed)
    prior = state.remember("prior draws", (bench.model, seed), draw)
    fits = {"Prior": prior}
    if bench.fitted and bench.fitted.current:
        fits["Posterior"] = bench.fitted.fit
    trends, ellipses, counts = st.columns(3)
    with trends:
        st.markdown(
            "**Trends drawn from the prior**",
            help="Curves that the prior thinks plausible. They need not follow the points, but "
            "should be able to bend as the points do. The adaptive prior takes its units from the "
            "data, and at the slider's middle it allows any roughness.",
        )
        thumbnail("prior-trends", mx.plot.lab.prior_trends, prior)
    with ellipses:
        st.markdown("**The bold trend's components**")
        thumbnail("prior-ellipses", mx.plot.lab.prior_ellipses, prior)
    with counts:
        st.markdown("**Components in use**")
        thumbnail("occupancy", mx.plot.lab.occupancy, fits)


def _posterior(fitted: Fitted) -> None:
    fit, level = fitted.fit, view.level()
    truth = simulation.truth(fitted.spec.source, fit.model)
    left, right = st.columns([3, 2] if truth else [2, 1])
    with left, st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**The fit, with its 10% and 90% centiles**", width="stretch")
        pins.button(fitted)
    if truth is None:
        with left:
            figure("fit", mx.plot.curves, fit, probs=_PROBS, level=level, height=_HEIGHT)
        with right:
            _invitation()
        return
    measure = partial(mx.lab.against_truth, fit, truth, probs=_PROBS, level=level)
    errors = state.remember("errors", (fit, level), measure)
    with left:
        figure("fit", mx.plot.lab.truth, errors, height=_HEIGHT)
    with right:
        with st.container(height=40, border=False, vertical_alignment="center"):
            st.markdown("**Error against the truth**")
        figure("errors", mx.plot.lab.errors, errors)
    _accuracy(errors)


def _accuracy(errors: mx.lab.Errors) -> None:
    left, right = st.columns([2, 3])
    with left:
        table.table("accuracy", errors.accuracy)
    right.caption(
        "**Error** is the root mean square distance from the truth. **Coverage** is the share of x "
        f"at which the {errors.level:.0%} band holds the truth; pink marks show where it does "
        "not. **Width** is that band's mean width. One table's coverage is noisy, so try several "
        "data seeds."
    )


def _invitation() -> None:
    with st.container(border=True):
        st.markdown("With simulated data the truth is known, so the error of a prior can be seen.")
        if st.button("Simulate data", icon=":material/science:"):
            sources.choose(simulation.NAME)
            st.rerun()
