"""How much of the fit is owed to the prior."""

from functools import partial

import streamlit as st

import mixcore as mx
from app.panels import sampler, table, view
from app.panels.lab.bench import Bench, experiment, figure
from app.panels.messages import plain


def show(bench: Bench) -> None:
    tried = "; ".join(map(mx.lab.label, mx.lab.reasonable_priors(bench.model)))
    st.markdown(f"Would another reasonable prior change the answer? This tries {plain(tried)}.")
    options = {"level": view.level(), "seed": sampler.SEED.get()}
    settings = bench.spec, options
    call = partial(mx.lab.run_sensitivity, bench.model, **options)
    result = experiment("sensitivity", "Try these priors", settings, call, bench.model)
    if result is None or result.settings != settings:
        return
    found = result.value
    so_far = "" if found.done == 1 else "So far: "
    st.info(plain(so_far + found.verdict), icon=":material/balance:")
    figure("sensitivity", mx.plot.lab.sensitivity, found)
    st.caption(
        "Zero is the curve under the present prior. Where the orange range stays inside the blue "
        "band, the choice of prior matters less than the uncertainty that the fit already shows."
    )
    table.download("sensitivity", lambda: found.table)
