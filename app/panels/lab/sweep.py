"""Sweeping one or two hyperparameters, and adopting one of the settings."""

from functools import partial

import streamlit as st

import mixcore as mx
from app import smoothing, state
from app.panels import controls, sampler, table
from app.panels.lab.bench import Bench, experiment, figure, subject, thumbnail
from app.panels.messages import plain
from app.settings import Setting, dict_of, list_of, number, one_of

_MOST_VALUES = 7
_TITLES = {
    "smoothness": "Smoothness",
    "scale_factor": "Wishart scale (times the present)",
    "df": "Wishart degrees of freedom",
    "mean_precision_factor": "Precision of the means (times the present)",
    "components": "Components",
    "concentration": "Concentration",
}
_DRAWS = {300: "Quick", 1_200: "More draws"}

FIRST = Setting("sweep", None, one_of(*_TITLES))
SECOND = Setting("sweep_also", None, one_of(*_TITLES))
VALUES = Setting("sweep_values", {}, dict_of(list_of(number(), most=_MOST_VALUES)))
DRAWS = Setting("sweep_draws", 300, one_of(*_DRAWS))


def show(bench: Bench) -> None:
    values = _grid(bench.model)
    with st.container(horizontal=True, vertical_alignment="center"):
        draws = controls.switch(DRAWS, "Effort", _DRAWS, label_visibility="collapsed")
        options = {"truth": bench.truth, "draws": draws, "seed": sampler.SEED.get()}
        call = partial(mx.lab.run_sweep, bench.model, values, **options)
        ready = call if all(values.values()) else None
        result = experiment("sweep", "Run the sweep", (bench.spec, values), ready, bench.model)
    if result and subject(result.settings[0]) == subject(bench.spec):
        if result.settings[0] != bench.spec:
            st.caption("These results are for the sliders as they stood when the sweep began.")
        _results(result.value)
    else:
        st.caption(
            "Each setting is fitted, and scored on how well it predicts each row's y from its x "
            "and the other rows. The sliders give the hyperparameters that are not swept."
        )


def _grid(model: mx.Smoother) -> dict[str, list[float]]:
    offered = mx.lab.hyperparameters(model)
    titles = {name: _TITLES[name] for name in offered}
    left, right = st.columns(2)
    with left:
        first = controls.choice(FIRST, "Sweep", titles)
        grid = {first: _values(first, offered[first])}
    with right:
        others = {None: "(nothing else)"} | {k: v for k, v in titles.items() if k != first}
        if second := controls.choice(SECOND, "and also", others):
            grid[second] = _values(second, offered[second])
    return grid


def _values(name: str, usual: tuple[float, ...]) -> list[float]:
    entry = VALUES.entry(name, list(usual))

    def store(typed: list[str]) -> None:
        try:
            values = sorted({float(text) for text in typed})
        except ValueError:
            values = None
        if values is not None and VALUES.accepts({name: values}):
            entry.set([int(value) if value.is_integer() else value for value in values])
        else:
            st.toast("Type a number, such as 0.5.", icon=":material/error:")

    st.multiselect(
        f"Values of {_TITLES[name].lower()}",
        [f"{value:g}" for value in sorted({*usual, *entry.get()})],
        accept_new_options=True,
        max_selections=_MOST_VALUES,
        placeholder="Pick or type values",
        label_visibility="collapsed",
        **state.bind(entry.name, [f"{value:g}" for value in entry.get()], store),
    )
    return entry.get()


def _results(found: mx.lab.Sweep) -> None:
    so_far = "" if found.done == 1 else f"Of {len(found.trials)} out of {len(found.settings)}: "
    st.info(plain(so_far + found.verdict), icon=":material/leaderboard:")
    columns = st.columns(2) if found.truth else [st.container()]
    with columns[0]:
        figure("sweep-scores", mx.plot.lab.scores, found)
    if found.truth:
        with columns[1]:
            figure("sweep-errors", mx.plot.lab.true_errors, found)
    st.caption(
        "The score is the log predictive density of each y given its x and the other rows, summed: "
        "higher is better. Bars reach two standard errors. Hollow marks score clearly worse."
    )
    with st.container(horizontal=True):
        for position in range(len(found.trials)):
            with st.container(border=True, width=300, gap="xsmall"):
                _card(found, position)
    table.table("sweep", found.table)


def _card(found: mx.lab.Sweep, position: int) -> None:
    line, name = found.table.iloc[position], mx.lab.label(found.settings[position])
    st.markdown(f"**{plain(name)}**")
    thumbnail(f"trial-{position}", mx.plot.lab.trial, found, position)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Use this one", key=f"use_{position}"):
            smoothing.adopt_prior(found.model_at(position))
            st.toast(plain(f"The sliders are set to {name}."), icon=":material/check:")
            st.rerun()
        if position == found.best:
            st.badge("Best score", color="green")
        elif line["as_good"]:
            st.badge("As good", color="blue")
        else:
            st.badge(f"Worse by {-line['difference']:,.0f}", color="gray")
