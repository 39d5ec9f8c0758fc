"""The Gibbs sampler, animated on the chosen table."""

import streamlit as st

import mixcore as mx
from app import smoothing, state
from app.lessons.common import Dial, lesson, textbook
from app.panels import sampler
from app.panels.lab.bench import figure
from app.sources import Source

COMPONENTS = Dial("components", "Components", range(1, 9), 5, "How many ellipses there are.")


def show(source: Source | None) -> None:
    box, picture = lesson(
        "The Gibbs sampler at work",
        "The model says that each point comes from one of a few ellipses. If we knew which, the "
        "ellipses would be easy to fit; if we knew the ellipses, the points would be easy to "
        "assign. The sampler takes turns, drawing each at random given the other.\n\n"
        "It never settles. After burn-in, each sweep is one plausible answer, and the fit is "
        "their average. This is the real sampler, under the textbook prior.",
        "Press **Step** a few times, then **Play**. The grey trend keeps jumping while the red "
        "average comes to rest.",
    )
    with box:
        components = COMPONENTS.show()
    if source is None:
        return
    (y, x, *_), seed = smoothing.columns(source), sampler.SEED.get()

    def record() -> mx.lab.Recording:
        with st.spinner("Sampling…"):
            return mx.lab.record(
                textbook(source.table, y, x, components=components), sweeps=80, seed=seed
            )

    with picture:
        smoothing.textbook_start(source)  # It refuses one column as both x and y.
        recording = state.remember("recording", (source, y, x, components, seed), record)
        figure("gibbs", mx.plot.lab.gibbs, recording)
        rows = recording.fit.model.rows
        if len(recording.points) < len(source.table):
            st.caption(
                f"{len(recording.points):,} of the {len(rows):,} fitted rows are shown; "
                f"{len(rows.left_out):,} more were left out for missing values."
            )
