"""What the lessons share: their layout, their one slider each, and their small fits."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

import mixcore as mx
from app import state
from app.panels import controls, sampler
from app.settings import Setting, number, whole

_SHORT_RUN = {"draws": 250, "warmup": 300, "thin": 2, "chains": 2}


class Dial:
    """A lesson's slider. What a link or the keyboard gives is held within its stops."""

    def __init__(self, name: str, label: str, stops: Sequence[Any], start: Any, help: str) -> None:
        self._low, self._high = stops[0], stops[-1]
        within = whole if isinstance(start, int) else number
        self._setting = Setting(f"learn_{name}", start, within(self._low, self._high))
        self._label, self._stops, self._help = label, stops, help

    def show(self) -> Any:
        value = controls.slider(self._setting, self._label, self._stops, help=self._help)
        return min(max(value, self._low), self._high)


def lesson(title: str, text: str, challenge: str) -> tuple[Any, Any]:
    """Lay out a lesson. Returns the places for its control and for its figure."""
    words, picture = st.columns([4, 7], gap="large")
    with words:
        st.subheader(title, anchor=False)
        st.markdown(text)
        box = st.container(border=True)
        box.markdown(f"**Try this.** {challenge}")
    return box, picture


def textbook(table: pd.DataFrame, y: str, x: str, **settings: Any) -> mx.Smoother:
    prior = mx.NormalWishart.for_data(table[[y, x]])
    return mx.Smoother(mx.smoother_formula(y, [x]), table[[y, x]], prior=prior, **settings)


def fitted(name: str, inputs: object, build: Callable[[], Any], **run: int) -> mx.Fit:
    """A short fit of `build()`, made again when `inputs` or the seed change."""
    options: dict[str, Any] = _SHORT_RUN | run | {"seed": sampler.SEED.get()}

    def fit() -> mx.Fit:
        with st.spinner("Fitting…"):
            return mx.sample(build(), progress=False, **options)

    return state.remember(f"lesson {name}", (inputs, options), fit)
