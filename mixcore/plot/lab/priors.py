"""Draws from a prior, on the axes of the data."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.plot import scatter, theme
from mixcore.plot.densities import outline_traces
from mixcore.plot.lab import parts
from mixcore.rows import numbers
from mixcore.sampling.fit import Fit

_TRENDS = 12


def prior_trends(prior: Fit) -> go.Figure:
    """A dozen of the trends that `mixcore.lab.sample_prior` drew, one picked out, over the data."""
    _, table, draw = _shown(prior)
    bold = table["draw"] == draw
    faint = theme.faded(theme.BLUE, 0.6)
    traces = [
        parts.rows(prior.model, size=3),
        *parts.lines(table[~bold], "value", per="draw", colour=faint, width=1.2),
        *parts.lines(table[bold], "value", per="draw", colour=theme.BLUE, width=2.5),
    ]
    layout = parts.axes(prior.model, margin=0.25)
    return theme.figure(traces, **layout | {"xaxis": parts.axes(prior.model, margin=0)["xaxis"]})


def prior_ellipses(prior: Fit) -> go.Figure:
    """The components behind the trend that `prior_trends` picks out."""
    few, _, draw = _shown(prior)
    outlines = mx.ellipses(few, draw=draw - 1)
    traces = [parts.rows(prior.model, size=3)]
    for _, colour, table in scatter.groups(prior.model, outlines):
        traces += outline_traces(table.iloc[:, -4:], colour=colour)
    return theme.figure(traces, **parts.axes(prior.model, margin=0.25))


def occupancy(fits: Mapping[str, Fit]) -> go.Figure:
    """How many components hold rows, in each of some named priors or posteriors."""
    bars = []
    for index, (name, fit) in enumerate(fits.items()):
        table = mx.lab.occupancy(fit)
        bars.append(
            {
                "type": "bar",
                "x": table["occupied"].to_numpy(),
                "y": table["share"].to_numpy(),
                "name": theme.literal(name),
                "showlegend": True,
                "marker": {"color": theme.colour(index), "line": {"width": 0}},
            }
        )
    most = max(bar["x"].max() for bar in bars)
    return theme.figure(
        bars,
        xaxis=theme.axis("occupied components", range=[0.3, most + 0.7], dtick=1 + most // 8),
        yaxis=theme.axis("probability", tickformat=".0%"),
    )


def _shown(prior: Fit) -> tuple[Fit, pd.DataFrame, int]:
    """The draws to show, their trends, and the one that stays most in view."""
    few, model = mx.thinned(prior, draws=_TRENDS), prior.model
    table = mx.lab.drawn_trends(few)
    distances = (table["value"] - np.median(numbers(model.rows.table[model.response]))).abs()
    return few, table, int(distances.groupby(table["draw"]).max().idxmin())
