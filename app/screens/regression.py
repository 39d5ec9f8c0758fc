"""Fit a mixture of linear regressions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

import mixcore as mx
from app import regressing, sources, state
from app.panels import (
    cases,
    comparison,
    controls,
    data,
    exports,
    fitting,
    formulas,
    mixtures,
    predictions,
    ranges,
    sampler,
    saved,
    views,
)
from app.panels.comparison import Kept
from app.panels.fitting import Fitted
from app.panels.messages import explained, plain, warn
from app.regressing import RUN, Spec
from app.screens import smoother
from app.settings import Setting, list_of, text, whole
from app.sources import Source
from mixcore.models.base import Model
from mixcore.rows import listed

TAB = Setting("regression_view", "Components", text)
SOLUTION = Setting("solution", 1, whole(0, 9), per_table=True)
TRIED = Setting("stepwise_columns", [], list_of(text), per_table=True)

_EXAMPLES = {"vignette": "bmixlm's vignette", "tonedata": "Tone perception"}


def page() -> None:
    source = data.chosen()
    spec = None
    with st.container(), explained():
        if source:
            with st.sidebar:
                formulas.panel(source)
                formulas.prior()
                sampler.panel()
                saved.opener()
                controls.toggle(controls.TYPING, "Type exact values")
                _examples()
            spec = regressing.spec(source)
            spec = spec if data.cells_are_settled(source, spec.columns) else None
    if fitted := fitting.fitted(RUN, spec):
        with fitting.results():
            with st.container():
                _note_rows_set_aside(fitted)
                reading = _reading(fitted)
            tabs = {
                name: partial(draw, reading if by_solution else fitted)
                for name, (draw, by_solution) in _VIEWS.items()
                if fitted.fit.model.predictors or name != "Centiles"
            }
            controls.tabs(TAB, tabs)


def _examples() -> None:
    def load(name: str) -> None:
        sources.choose(name)
        regressing.COUNT.reset()
        regressing.FORMULAS.reset()

    with st.container(horizontal=True):
        for name, label in _EXAMPLES.items():
            st.button(label, on_click=load, args=[name], type="tertiary")


def _note_rows_set_aside(fitted: Fitted) -> None:
    if count := len(fitted.spec.source.table) - len(fitted.fit.model.data):
        gaps = listed(fitted.spec.complete_in)
        st.caption(
            plain(f"{count:,} rows with a gap in {gaps} are set aside, so that fits compare.")
        )


def _reading(fitted: Fitted) -> Fitted:
    """Show the caveats and, where solutions compete, return the one chosen to be read."""
    if fitted.running:
        return fitted
    fit = fitted.fit
    caveats = state.remember("caveats", fit, lambda: fit.model.relabel(fit.draws)[1])
    if caveats:
        warn(" ".join(caveats))
    found = state.remember("solutions", fit, partial(mx.solutions, fit))
    if len(found) == 1:
        return fitted
    options = {m + 1: f"Solution {m + 1} ({part.share:.0%})" for m, part in enumerate(found)}
    with st.container(horizontal=True, vertical_alignment="center"):
        options[0] = "Blended"
        chosen = controls.switch(SOLUTION, "Solution", options, label_visibility="collapsed")
        st.caption("Predictions, traces and comparisons always use all the draws.")
    return replace(fitted, fit=found[chosen - 1].fit) if chosen else fitted


def _suggestions(fitted: Fitted) -> None:
    if fitted.running:
        st.markdown("Suggestions come when the run ends.")
        return
    left, right = st.columns(2, gap="medium")
    with left, explained():
        about = "From a nearly full model, drop the terms whose 95% interval includes zero."
        _suggestion(fitted, "Drop weak terms", about, mx.drop_weak_terms)
    with right, explained():
        about = "Classify the rows, then add and remove terms by stepwise regression on AIC."
        result, names = st.container(), list(fitted.spec.source.table)
        tried = controls.several(TRIED, "Columns to try", names, placeholder="all") or None
        with result:
            _suggestion(fitted, "Search stepwise", about, mx.suggest_terms, columns=tried)
    st.caption(
        "Refitting keeps this fit, so that the two meet under Compare. Stepwise search is "
        "generous, so drop weak terms after it. Terms chosen by looking at the data seem better "
        "supported than they are."
    )


def _suggestion(
    fitted: Fitted, title: str, about: str, suggest: Callable[..., Any], **options: Any
) -> None:
    st.subheader(title, anchor=False)
    st.caption(about)
    model = state.remember(title, (fitted.fit, options), partial(suggest, fitted.fit, **options))
    before = fitted.fit.model
    assert isinstance(before, mx.RegressionMixture)
    blocks = zip(model.layout.blocks.values(), before.layout.blocks.values(), strict=True)
    if all({*new.design.formula.terms} == {*old.design.formula.terms} for new, old in blocks):
        st.markdown("No change is suggested.")
        return

    st.code("\n".join(_formulas(model)), language=None, wrap_lines=True)
    key, icon = f"refit_{suggest.__name__}", ":material/play_arrow:"
    if st.button("Refit", key, icon=icon, disabled=not fitted.current):
        _refit(fitted.spec, before, model)


def _refit(spec: Spec, before: Model, model: mx.RegressionMixture) -> None:
    if result := state.run(RUN).result:
        comparison.keep(_entry(result.value.fit, spec))
    gaps = [name for name in before.rows.table if before.data[name].isna().any()]
    regressing.adopt(model, spec.source)
    regressing.COMPLETE_IN.set([*spec.complete_in, *gaps * (len(model.data) < len(before.data))])
    state.kept("asked to fit", set[str]).add(RUN)
    st.rerun()


def _compare(fitted: Fitted) -> None:
    run, others = state.run(smoother.RUN), {}
    if run.result and not run.active:
        fit = run.result.value.fit
        others["Keep the smoother's fit"] = Kept(fit, f"smoother, {fit.model.formula}")
    comparison.panel(None if fitted.running else _entry(fitted.fit, fitted.spec), others)


def _entry(fit: mx.Fit, spec: Spec) -> Kept:
    def restore() -> None:
        if sources.current() is not spec.source:
            st.toast("That fit is of another table. Choose that table first.")
            return
        regressing.adopt(spec, spec.source)
        regressing.COMPLETE_IN.set(list(spec.complete_in))
        st.rerun()

    flat = ["flat prior"] * isinstance(spec.prior, mx.FlatPrior)
    return Kept(fit, "; ".join([*_formulas(spec), *flat]), restore)


def _formulas(model: Spec | mx.RegressionMixture) -> list[str]:
    return [*model.formulas, *[f"gate {model.gate}"] * (len(model.formulas) > 1)]


def _data(fitted: Fitted) -> None:
    data.rows(fitted.spec.source, fitted.fit.model.rows.left_out)


def _export(fitted: Fitted) -> None:
    spec = fitted.spec
    if spec.complete_in:  # These rows are not the file's, so the script starts from the saved fit.
        spec = replace(spec, source=Source(fitted.fit.model.data, spec.source.title))
    exports.exports(replace(fitted, spec=spec))


# Each view, and whether it shows one solution at a time rather than the whole posterior.
_VIEWS: dict[str, tuple[Callable[[Fitted], None], bool]] = {
    "Components": (mixtures.components, True),
    "Coefficients": (mixtures.coefficients, True),
    "Residuals": (mixtures.residuals, True),
    "Checks": (mixtures.checks, False),
    "Rows": (predictions.rows, False),
    "Centiles": (views.curves, False),
    "Ranges": (ranges.ranges, False),
    "Score cases": (cases.cases, False),
    "Traces": (mixtures.traces, False),
    "Suggestions": (_suggestions, True),
    "Compare": (_compare, False),
    "Data": (_data, False),
    "Export": (_export, False),
}
