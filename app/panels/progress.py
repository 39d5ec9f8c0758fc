"""A running job on the page: its progress, its Cancel button, and when to draw its results."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from app.runs import Run
from mixcore.jobs import Job, Status, shared_pool

PREPARING = "Preparing. On first use the sampler is compiled, which takes up to a minute."

_TICK_SECONDS = 0.35
# Each redraw waits for the job to be this much older, so a long job is seldom interrupted.
_REDRAW_FACTOR, _REDRAW_SECONDS = 2.0, 0.6
_SLOW_START_SECONDS = 5
_PAUSE_SECONDS = 1.0


def watch(run: Run, drawn: Any, describe: Callable[[Any], tuple[float, str]]) -> None:
    """Follow a run's job, and rerun the page as it improves on the value `drawn` and when it ends.

    `describe` turns a value into the share of the work that is done, and a few words.
    """
    if (job := run.job) is None:
        return
    due = _REDRAW_FACTOR * job.age + _REDRAW_SECONDS if drawn is job.latest is not None else 0.0

    def show(ticked: bool) -> None:
        improved = job.latest is not None and job.latest is not drawn and job.age >= due
        if ticked and (improved or not job.active):
            st.rerun()
        done, words = _standing(job, describe)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(min(done, 1.0), width=120)
            st.caption(words, width="stretch")
            icon, key = ":material/stop_circle:", f"cancel_{id(run)}"
            st.button("Cancel", key, icon=icon, type="tertiary", on_click=job.cancel)

    _every(_TICK_SECONDS, show)


def after_a_pause(act: Callable[[], object]) -> None:
    """Call `act` and rerun the page, unless the user does something else first."""

    def wait(ticked: bool) -> None:
        if ticked:
            act()
            st.rerun()

    _every(_PAUSE_SECONDS, wait)


def _every(seconds: float, show: Callable[[bool], None]) -> None:
    """Call `show(False)` now, as part of a run that must reach its end, then `show(True)`."""
    first = iter([False])

    @st.fragment(run_every=seconds)
    def ticker() -> None:
        show(next(first, True))

    ticker()


def _standing(job: Job, describe: Callable[[Any], tuple[float, str]]) -> tuple[float, str]:
    if job.status is Status.WAITING and shared_pool().ready.is_set():
        return 0.0, "Waiting for a free worker: other fits are running."
    if job.latest is None:
        return 0.0, PREPARING if job.age > _SLOW_START_SECONDS else "Starting…"
    return describe(job.latest)
