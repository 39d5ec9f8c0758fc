"""Keeping a fit in step with its settings, and the line that says how it stands."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import streamlit as st

import mixcore as mx
from app import state
from app.panels import progress, sampler
from app.panels.messages import fail
from app.runs import Run
from app.sources import Source
from mixcore.jobs import Status
from mixcore.jobs.fits import FitReport, reported

_AUTOMATIC_ROWS = 20_000
_AUTOMATIC_ROW_SWEEPS = 200_000_000
_FIRST_CURVES_SECONDS = 0.7
_QUICK_LOOK_DRAWS = 80
_FEWEST_MORE_DRAWS = 500


class Spec(Protocol):
    """What defines a model. Two that compare equal must build the same one."""

    @property
    def source(self) -> Source: ...

    def build(self) -> Any: ...


@dataclass(frozen=True)
class Fitted:
    """A fit to show, and the spec that it belongs to, which is the page's only if `current`.

    While it is `running`, `fit` is a thinned one that is quick to draw.
    """

    fit: mx.Fit
    spec: Any
    diagnosis: Any
    current: bool
    running: bool


def fitted(name: str, spec: Spec | None) -> Fitted | None:
    """Fit `spec` in the background, draw the status line, and return the latest fit, if any.

    Pass None while the settings make no sense. Show the fit inside `results()`.
    """
    run = state.run(name)
    wanted = (spec, sampler.options()) if spec else None
    with st.container():
        if spec and not _keep_up(name, spec):
            spec = None
        # Whether it is running is read first, so that its last value cannot slip by undrawn.
        running, result = run.active, run.result
        if run.job and run.job.error and run.settings == wanted:
            fail(run.job.error)
    current = result is not None and result.settings == wanted
    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        if result and not current:
            st.badge("Out of date", icon=":material/history:", color="orange")
            st.html("<style>.st-key-results { opacity: .45 }</style>")
        if running:
            progress.watch(run, result and result.value, _describe)
        elif result and current:
            _verdict(run, result.value)
        elif spec:
            st.caption("Press Fit to run these settings.", width="content")
        if spec and (run.settings != wanted or not (running or _is_complete(run))):
            ask = partial(state.kept("asked to fit", set[str]).add, name)
            st.button("Fit", type="primary", icon=":material/play_arrow:", on_click=ask)
    if result is None:
        return None
    report = result.value
    rough = running and report.diagnosis is None
    fit = quick_look(name, report.fit) if rough else report.fit
    return Fitted(fit, result.settings[0], report.diagnosis, current, rough)


def results() -> Any:
    """The container for what is drawn from a fit. It is dimmed while that is out of date."""
    return st.container(key="results")


def adopt(name: str, spec: Spec, fit: mx.Fit) -> None:
    """Show a fit that was made elsewhere as the result of `spec` and the sampler's settings."""
    report = FitReport(fit, diagnosis=mx.diagnose(fit))
    state.run(name).adopt((spec, sampler.options()), report)


def _is_small(spec: Spec) -> bool:
    options, rows = sampler.options(), len(spec.source.table)
    sweeps = (options["warmup"] or 0) + (options["draws"] or 1_000) * options["thin"]
    return rows <= _AUTOMATIC_ROWS and rows * sweeps * options["chains"] <= _AUTOMATIC_ROW_SWEEPS


def _is_complete(run: Run) -> bool:
    return run.job is None or run.job.status is Status.DONE


def _keep_up(name: str, spec: Spec) -> bool:
    """Start a fit if one is due. False, after saying why, if the model cannot be built."""
    run, options, asked = state.run(name), sampler.options(), state.kept("asked to fit", set[str])
    if name in asked or (run.settings != (spec, options) and _is_small(spec)):
        asked.discard(name)
        try:
            with st.spinner(progress.PREPARING):
                model = state.remember(f"{name} model", spec, spec.build)
        except mx.MixcoreError as error:
            fail(error)
            return False
        call = partial(reported, partial(mx.run, model, **options))
        run.start((spec, options), call, shared=[model]).wait_for_value(_FIRST_CURVES_SECONDS)
    return True


def _draw_more(run: Run, fit: mx.Fit) -> None:
    more = partial(mx.run_on, fit, draws=max(fit.kept, _FEWEST_MORE_DRAWS))
    run.start(run.settings, partial(reported, more), shared=[fit.model])


def quick_look(name: str, fit: mx.Fit) -> mx.Fit:
    """A thinned fit that is quick to draw."""
    draws = -(-_QUICK_LOOK_DRAWS // fit.chains)
    return state.remember(f"{name} quick look", fit, lambda: mx.thinned(fit, draws=draws))


def _describe(report: FitReport) -> tuple[float, str]:
    return report.done, f"Refining these early results: {report.fit.sweeps:,} sweeps so far."


def _verdict(run: Run, report: FitReport) -> None:
    fit, diagnosis = report.fit, report.diagnosis
    facts = [f"{len(fit.model.rows):,} rows"]
    if left_out := len(fit.model.rows.left_out):
        facts.append(f"**{left_out:,} left out**")
    facts.append(f"{fit.chains * fit.kept:,} draws")
    if diagnosis is None:
        st.badge("Stopped early", color="gray")
    elif diagnosis.converged:
        st.badge("Converged", icon=":material/check:", color="green")
    else:
        st.badge("Not converged", icon=":material/warning:", color="orange")
    if diagnosis:
        facts.append(f"R-hat {diagnosis.rhat:.3f} · ESS {diagnosis.ess:,.0f}")
    st.caption(" · ".join(facts), width="stretch")
    more = partial(_draw_more, run, fit)
    st.button("Draw more", icon=":material/add:", type="tertiary", on_click=more)
