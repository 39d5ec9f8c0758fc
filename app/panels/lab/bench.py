"""What the lab's views work on, and how they run an experiment in the background."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

import mixcore as mx
from app import simulation, state
from app.panels import progress
from app.panels.chart import chart
from app.panels.fitting import Fitted
from app.panels.messages import fail
from app.runs import Result
from app.smoothing import Spec


@dataclass(frozen=True)
class Bench:
    """The model that the sliders describe, and the latest fit, which may lag behind it."""

    spec: Spec
    model: mx.Smoother
    fitted: Fitted | None

    @property
    def truth(self) -> mx.lab.Scenario | None:
        return simulation.truth(self.spec.source, self.model)


def subject(spec: Spec) -> tuple[Any, ...]:
    """What must be the same for the curves of two models to be compared."""
    return spec.source, spec.y, spec.xs, spec.by


def figure(
    name: str, plot: Callable[..., Any], *arguments: Any, height: int | None = None, **options: Any
) -> None:
    """Chart `plot(*arguments, **options)`, at its own height unless given one."""

    def draw() -> Any:
        drawn = plot(*arguments, **options)
        return drawn.update_layout(height=height) if height else drawn

    chart(name, draw, inputs=(plot, arguments, options))


def thumbnail(name: str, plot: Callable[..., Any], *arguments: Any) -> None:
    """A small `figure`. It has no room for its download buttons until the pointer is on it."""

    def draw() -> Any:
        drawn = plot(*arguments)
        top = 28 if any(trace.showlegend for trace in drawn.data) else 4
        return drawn.update_layout(height=190, margin={"t": top, "l": 0, "b": 0}, font={"size": 12})

    with st.container(key=f"thumbnail_{name}"):
        chart(name, draw, inputs=(plot, arguments))


def experiment(
    name: str, label: str, settings: object, call: Callable[[], Iterable[Any]] | None, model: Any
) -> Result | None:
    """A button that starts `call`, its progress, and the latest result. None disables the button.

    The values of `call` say how much is `done` of their `settings`.
    """
    run = state.run(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        running, result = run.active, run.result
        if running:
            progress.watch(run, result and result.value, _describe)
        else:
            start: Any = partial(run.start, settings, call, shared=[model]) if call else None
            st.button(
                label,
                type="primary",
                icon=":material/play_arrow:",
                on_click=start,
                disabled=not call,
            )
            if result and result.value.done < 1:
                st.badge(f"Stopped at {result.value.done:.0%}", color="gray")
    if run.job and run.job.error and run.settings == settings:
        fail(run.job.error)
    return result


def _describe(found: Any) -> tuple[float, str]:
    return found.done, f"{found.done:.0%} of the settings are fitted."
