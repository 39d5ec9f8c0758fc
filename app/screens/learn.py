"""Watch the sampler, and take the lessons."""

from functools import partial

import streamlit as st

from app import smoothing
from app.lessons import chains, curves, gibbs, mixtures
from app.panels import controls, data, model, sampler, share
from app.settings import Setting, one_of

_LESSONS = {
    "Ellipses": curves.ellipses,
    "Slices": curves.slices,
    "Bands": curves.bands,
    "Smoothing": curves.smoothing,
    "How many?": mixtures.how_many,
    "Stuck chains": chains.stuck,
    "Labels": chains.labels,
    "The gate": mixtures.gate,
}
_SAMPLER = "The sampler"
TAB = Setting("lesson", _SAMPLER, one_of(_SAMPLER, *_LESSONS))


def page() -> None:
    with st.sidebar:
        st.caption("The sampler runs on the table chosen here. Each lesson brings its own.")
        data.picker()
    share.heading_with_link("Learn", "How the sampler works, and eight short lessons.")
    source = data.opened()
    with st.sidebar:
        if source:
            model.columns(source)
        sampler.seed()
    if source and not data.cells_are_settled(source, smoothing.columns(source)[:2]):
        source = None
    controls.tabs(TAB, {_SAMPLER: partial(gibbs.show, source), **_LESSONS})
