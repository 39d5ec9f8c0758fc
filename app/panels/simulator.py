"""The simulator's controls, shown under the choice of table while it is chosen."""

import streamlit as st

import mixcore as mx
from app import simulation, sources
from app.panels import controls

_ROW_STOPS = (20, 30, 50, 100, 200, 300, 500, 1_000, 3_000, 10_000, 30_000, simulation.MOST_ROWS)


def panel() -> None:
    if sources.DATA.get() != simulation.NAME:
        return
    left, right = st.columns(2, gap="xsmall")
    with left:
        controls.choice(simulation.SHAPE, "Shape", list(mx.lab.SHAPES))
        help = "More rows add to the table, and leave the earlier ones as they were."
        controls.slider(simulation.ROWS, "Rows", _ROW_STOPS, help=help)
    with right:
        controls.choice(simulation.NOISE, "Noise", list(mx.lab.NOISES))
        controls.number(simulation.SEED, "Data seed", 0, simulation.LARGEST_SEED)
