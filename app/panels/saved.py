"""Opening a saved fit: its table becomes the data, and the controls move to its settings."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

import mixcore as mx
from app import sources, state
from app.panels import controls, fitting, sampler
from app.panels.messages import explained
from app.sources import Source
from mixcore import storage

_WAITING = "saved fit to open"


class Home(NamedTuple):
    """The page and run that show one kind of model.

    `adopt` sets the page's controls from a model, and returns the spec that they then describe.
    """

    page: Any
    run: str
    adopt: Callable[[Any, Source], fitting.Spec]


def opener() -> None:
    """The way to a saved fit, for the sidebar."""
    controls.section("Open a saved fit", ":material/folder_open:", _uploader)


def receive(name: str, content: bytes) -> None:
    state.workspace().kept[_WAITING] = name, content


def open_received(homes: Mapping[type, Home], current: Any) -> None:
    """Open a file that has just been received, if any, and turn to its model's page."""
    if not (received := state.workspace().kept.pop(_WAITING, None)):
        return
    name, content = received
    with explained(), st.spinner("Opening the fit…"):
        fit = _plainly_indexed(storage.from_bytes(content))
        home, source = homes[type(fit.model)], _source(name, fit.model)
        sources.supply(source)
        _adopt_sampler(fit)
        fitting.adopt(home.run, home.adopt(fit.model, source), fit)
        if home.page.title != current.title:
            st.switch_page(home.page)


def _uploader() -> None:
    st.file_uploader(
        f"A {storage.SUFFIX} file, from the Export tab or from Python",
        **state.bind_upload("saved_fit", receive),
    )


def _source(name: str, model: Any) -> Source:
    about = "A saved fit, with the columns that it uses. Changing a setting fits them afresh."
    x = next(iter(model.predictors), None)
    return Source(model.data, name, about, x=x, y=model.response, saved=name)


def _plainly_indexed(fit: mx.Fit) -> mx.Fit:
    """Pages look rows up by label, so labels that repeat or have levels give way to positions."""
    model: Any = fit.model
    if model.data.index.is_unique and not isinstance(model.data.index, pd.MultiIndex):
        return fit
    model = dataclasses.replace(model, data=model.data.reset_index(drop=True))
    return dataclasses.replace(fit, model=model)


def _adopt_sampler(fit: mx.Fit) -> None:
    values = {
        sampler.CHAINS: fit.chains,
        sampler.WARMUP: fit.warmup,
        sampler.DRAWS: fit.kept,
        sampler.THIN: fit.thin,
        sampler.SEED: fit.seed,
    }
    for setting, value in values.items():
        setting.set(value if setting.accepts(value) else setting.default)
