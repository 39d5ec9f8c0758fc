"""Widgets tied to settings. Each returns the setting's value; labels are Markdown."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import signature
from typing import Any

import numpy as np
import streamlit as st

from app import link, state
from app.panels.messages import explained
from app.settings import Entry, Setting, flag

TYPING = Setting("typing", False, flag)


def slider(
    setting: Setting | Entry,
    label: str,
    stops: Sequence[float],
    *,
    help: str,
    names: Mapping[Any, str] | None = None,
    start: float | None = None,
) -> Any:
    """A slider over `stops`, or a box to type in while `TYPING` is on.

    `names` gives words for some values. A setting that is None shows `start`, or else a first
    stop with the name of None.
    """
    names = names or {}
    value = start if setting.get() is None else setting.get()
    if TYPING.get():
        return _typed(setting, label, value, type(stops[0]), help, names.get(None))
    home = start if setting.default is None else setting.default
    labels = {v: _figures(v) for v in (value, home) if v is not None}
    labels |= {stop: f"{stop:.12g}" for stop in stops}
    by_label = {names.get(v) or labels[v]: v for v in [None] * (None in names) + sorted(labels)}
    shown = names.get(value) or labels[value]
    binding = state.bind(setting.name, shown, lambda chosen: setting.set(by_label[chosen]))
    st.select_slider(label, list(by_label), shown, help=help, **binding)
    return value


def number(setting: Setting, label: str, low: int, high: int, **keywords: Any) -> Any:
    """A whole number to type."""
    binding = state.bind(setting.name, setting.get(), setting.set)
    st.number_input(label, low, high, setting.get(), **binding | keywords)
    return setting.get()


def choice(
    setting: Setting | Entry,
    label: str,
    options: Mapping[Any, str] | Iterable[Any],
    *,
    widget: Callable[..., Any] = st.selectbox,
    start: Any = None,
    **keywords: Any,
) -> Any:
    """One of `options`, which may map values to titles; `start` or the first if it is none."""
    titles = dict(options) if isinstance(options, Mapping) else {o: str(o) for o in options}
    values = list(titles)
    value = next(v for v in (setting.get(), start, values[0]) if v in titles)
    # The widget holds a title, since to Streamlit a value of None means that nothing is chosen.
    by_title = {title: option for option, title in titles.items()}
    binding = state.bind(setting.name, titles[value], lambda title: setting.set(by_title[title]))
    defaults = {"index": values.index(value), "default": titles[value], "value": titles[value]}
    binding |= {name: defaults[name] for name in defaults.keys() & signature(widget).parameters}
    widget(label, list(by_title), **binding | keywords)
    return value


def switch(setting: Setting, label: str, options: Mapping[Any, str], **keywords: Any) -> Any:
    """A `choice` among a few options, all in view."""
    return choice(setting, label, options, widget=st.segmented_control, required=True, **keywords)


def several(setting: Setting, label: str, options: Sequence[Any], **keywords: Any) -> list[Any]:
    chosen = [value for value in setting.get() if value in options]
    st.multiselect(label, options, **state.bind(setting.name, chosen, setting.set) | keywords)
    return chosen


def toggle(setting: Setting, label: str, **keywords: Any) -> bool:
    st.toggle(
        label, setting.get(), **state.bind(setting.name, setting.get(), setting.set) | keywords
    )
    return setting.get()


@st.fragment
def tabs(setting: Setting, views: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one is computed. A widget inside reruns the tabs alone."""
    shown = setting.get() if setting.get() in views else next(iter(views))
    containers = st.tabs(list(views), default=shown, **state.bind(setting.name, shown, setting.set))
    with containers[list(views).index(shown)], explained():
        views[shown]()
    link.write()


def section(label: str, icon: str, draw: Callable[[], None], *, expanded: bool = False) -> None:
    """An expander whose widgets exist only while it is open, which keeps every redraw quick."""
    box = st.expander(label, expanded, key=f"section {label}", icon=icon, on_change="rerun")
    if box.open:
        with box:
            draw()


def steps(low: float, high: float, *, about: int = 50) -> list[float]:
    """Round numbers from `low` to `high`, for a slider's stops."""
    rough = (high - low) / about or 1.0
    power = math.floor(math.log10(rough))
    step = min((m * 10.0**power for m in (1, 2, 5, 10)), key=lambda s: abs(math.log(s / rough)))
    counts = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [round(float(count * step), -power) for count in counts] or [low]


def decades(middle: float, *, either_side: int = 2) -> list[float]:
    """Round numbers on a log scale around `middle`, for a slider's stops."""
    power = round(math.log10(middle))
    powers = range(power - either_side, power + either_side)
    stops = [float(f"{m}e{p}") for p in powers for m in (1, 1.5, 2, 3, 4, 5, 7)]
    return [*stops, float(f"1e{powers.stop}")]


def _typed(
    setting: Setting | Entry, label: str, value: Any, kind: type, help: str, empty: str | None
) -> Any:
    def store(typed: float | None) -> None:
        setting.set(setting.default if typed is None else typed)

    shown = None if value is None else kind(value)
    st.number_input(
        label,
        value=None if empty else shown,  # Only a box with no default can be emptied.
        step=kind(1) if kind is int else 0.1,
        format="%d" if kind is int else "%.8g",
        help=help,
        placeholder=empty,
        **state.bind(f"{setting.name}_typed", shown, store),
    )
    return value


def _figures(value: float) -> str:
    return f"{value:g}" if float(f"{value:g}") == value else f"≈ {value:.4g}"
