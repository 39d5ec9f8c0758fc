"""Fits that are kept to lay over each other."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

import mixcore as mx
from app import state
from app.panels.fitting import Fitted
from app.panels.lab.bench import Bench, figure, subject
from app.panels.messages import plain
from app.smoothing import Spec

_MOST_PINS = 6


@dataclass(frozen=True, eq=False)
class Pin:
    spec: Spec
    fit: mx.Fit

    def holds(self, fitted: Fitted) -> bool:
        """Whether that is this fit, or the same one made again."""
        runs = {(fit.seed, fit.chains, fit.kept, fit.sweeps) for fit in (self.fit, fitted.fit)}
        return self.spec == fitted.spec and len(runs) == 1


def button(fitted: Fitted) -> None:
    pins = _pins(fitted.spec)
    pinned, full = any(pin.holds(fitted) for pin in pins), len(pins) >= _MOST_PINS
    st.button(
        "Pinned" if pinned else "Pin this fit",
        icon=":material/keep:",
        type="tertiary",
        disabled=pinned or full or fitted.running or not fitted.current,
        on_click=partial(_add, Pin(fitted.spec, fitted.fit)),
        help=f"Keep up to {_MOST_PINS} fits of one table, and overlay them under Pinned fits.",
    )


def show(bench: Bench) -> None:
    pins = _pins(bench.spec)
    fits = [pin.fit for pin in pins]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Pin a fit, move a slider, and pin again.", width="content")
        if bench.fitted:
            button(bench.fitted)
    if (fitted := bench.fitted) and fitted.current and not any(pin.holds(fitted) for pin in pins):
        fits.append(fitted.fit)
    if not fits:
        return
    figure("pinned", mx.plot.lab.overlay, fits, truth=bench.truth)
    names = mx.lab.differences(fits)
    with st.container(horizontal=True):
        for index, pin in enumerate(pins):
            remove = partial(_remove, pin)
            st.button(
                plain(names[index]), icon=":material/close:", key=f"unpin_{index}", on_click=remove
            )
    unpinned = " The last in the legend is the current fit." if len(fits) > len(pins) else ""
    st.caption(f"Solid lines are trends; dotted ones are the 10% and 90% centiles.{unpinned}")


def _pins(spec: Spec) -> list[Pin]:
    return [pin for pin in state.kept("pins", list[Pin]) if subject(pin.spec) == subject(spec)]


def _add(pin: Pin) -> None:
    """The pins of another table last until one of this table takes their place."""
    state.kept("pins", list[Pin])[:] = [*_pins(pin.spec), pin]


def _remove(pin: Pin) -> None:
    pins = state.kept("pins", list[Pin])
    pins[:] = [other for other in pins if other is not pin]
