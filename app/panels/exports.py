"""What to take away: a report, a script, the fit and its draws."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

import mixcore as mx
from app.panels import ranges
from app.panels.fitting import Fitted
from app.panels.messages import plain
from app.sources import Source
from mixcore import storage
from mixcore.export import Origin, report, script
from mixcore.tables import to_csv

_FIT_FILE = f"fit{storage.SUFFIX}"


def exports(fitted: Fitted) -> None:
    if fitted.running:
        st.markdown("The downloads are ready when the run ends, or is cancelled.")
        return
    fit, origin = fitted.fit, _origin(fitted.spec.source)
    offers = st.container()
    st.subheader("Show the Python", anchor=False)
    view = ranges.shown(fit, *ranges.axis_and_held(fit))
    code = script(fit, origin=origin, view=view)
    needed = "" if origin.example else f" Run it beside {plain(origin.file or origin.saved)}."
    st.caption(f"This script gives the numbers on screen.{needed}")
    st.code(code, language="python")
    with offers:
        _offer(
            "Report",
            "report.html",
            partial(report, fit, origin=origin, view=view),
            "One page that opens offline: data, model, curves, ranges and checks. "
            "**Its charts show the data.**",
        )
        _offer(
            "Saved fit",
            _FIT_FILE,
            partial(storage.to_bytes, fit),
            "To open here or in Python, score new cases or draw more. **It holds the data:** "
            "every row of the columns that the model uses.",
        )
        _offer("Script", "analysis.py", lambda: code, "The Python shown below.")
        _offer(
            "Draws as CSV",
            "draws.csv",
            lambda: to_csv(mx.draws_table(fit)).encode("utf-8-sig"),
            "One row per draw: the parameters, and the curves on which convergence is judged.",
        )
        _offer(
            "Draws for ArviZ",
            "draws.npz",
            partial(_arrays, fit),
            '`arviz.from_dict({"posterior": dict(numpy.load("draws.npz"))})`',
        )


def _offer(label: str, file: str, make: Callable[[], str | bytes], about: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            label,
            make,
            file_name=file,
            key=f"export_{label.lower().replace(' ', '_')}",
            on_click="ignore",
            icon=":material/download:",
            width=170,
        )
        st.caption(about, width="stretch")


def _origin(source: Source) -> Origin:
    if source.reading is not None:
        return Origin(file=source.title, reading=source.reading)
    return Origin(example=source.example, saved=source.saved or _FIT_FILE)


def _arrays(fit: mx.Fit) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **mx.for_arviz(fit)["posterior"])
    return file.getvalue()
