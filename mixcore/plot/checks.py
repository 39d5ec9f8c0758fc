"""Figures that ask whether the model suits the data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.analysis.curves import CENTILES
from mixcore.plot import scatter, theme
from mixcore.sampling.fit import Fit

_WORM_POINTS = 600
_ZERO_LINE = {"zeroline": True, "zerolinecolor": theme.GREY}


def simulate(fit: Fit, *, along: str | None = None, seed: int | None = None) -> go.Figure:
    """The data beside responses simulated at the same predictors: the two should look alike."""
    model = fit.model
    along = scatter.axis_predictor(model, along)
    table = model.rows.table
    if len(table) > scatter.MOST_POINTS:
        table = table.sample(scatter.MOST_POINTS, random_state=0)
    simulated = mx.simulate(fit, table[list(model.predictors)], seed=seed).iloc[:, -1]
    contents = {
        "Observed": [scatter.cloud(table[along], table[model.response])],
        "Simulated from the fit": [scatter.cloud(table[along], simulated, colour=theme.BLUE)],
    }
    figure = theme.panels(contents, columns=2, x=along, y=model.response, margin={"t": 30})
    return figure.update_layout(yaxis2={"matches": "y"})


def coverage(
    fit: Fit,
    data: pd.DataFrame | None = None,
    *,
    probs: Sequence[float] = CENTILES,
    bands: int = 4,
    along: str | None = None,
) -> go.Figure:
    """The share of rows under each centile, less the share expected, overall and by band of x."""
    table = mx.coverage(fit, data, probs=probs, bands=bands, along=along)
    parts = list(table.groupby("band", sort=False, observed=True))
    levels = sorted(table["prob"].unique())
    traces = []
    for index, (name, part) in enumerate(parts):
        place = np.searchsorted(levels, part["prob"]) + 0.7 * ((index + 0.5) / len(parts) - 0.5)
        gaps = {c: 100 * (part[c] - part["prob"]).to_numpy() for c in ("share", "lower", "upper")}
        colour, label = theme.colour(index), theme.literal(name)
        chance = theme.intervals(0, gaps["lower"], gaps["upper"], colour=theme.faded(colour, 0.25))
        traces += [
            theme.points(
                place,
                np.zeros(len(part)),
                colour="rgba(0,0,0,0)",
                error_y=chance | {"thickness": 8},
                legendgroup=label,
                hoverinfo="skip",
            ),
            theme.points(
                place,
                gaps["share"],
                colour=colour,
                size=9,
                name=label,
                legendgroup=label,
                customdata=part[["share", "rows"]].to_numpy(float),
                hovertemplate="%{customdata[0]:.1%} of %{customdata[1]:,} rows",
            ),
        ]
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [theme.percent(p) for p in levels]}
    return theme.figure(
        traces,
        xaxis=theme.axis("centile", showgrid=False, **ticks),
        yaxis=theme.axis("rows below, less expected (% points)", **_ZERO_LINE),
    )


def worm(fit: Fit, data: pd.DataFrame | None = None) -> go.Figure:
    """A normal Q-Q plot of the z-scores, laid flat: a good fit stays inside the band."""
    table = mx.worm(fit, data)
    if len(table) > _WORM_POINTS:
        # Even steps along the axis keep every row of the tails, where the rows are sparse.
        expected = table["expected"].to_numpy()
        steps = np.linspace(expected[0], expected[-1], _WORM_POINTS)
        table = table.iloc[np.unique(np.searchsorted(expected, steps))]
    x = table["expected"]
    return theme.figure(
        [
            theme.band(
                x, table["lower"], table["upper"], colour=theme.GREY, name="Range of chance"
            ),
            theme.points(x, table["deviation"], colour=theme.BLUE, name="Rows"),
        ],
        xaxis=theme.axis("expected z-score"),
        yaxis=theme.axis("observed less expected", **_ZERO_LINE),
    )
