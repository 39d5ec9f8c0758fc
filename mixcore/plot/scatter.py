"""A table's points under its curves: one by one when few, and binned when many."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mixcore.analysis import places
from mixcore.errors import SettingError
from mixcore.models.base import Model
from mixcore.plot import theme
from mixcore.plot.theme import Trace
from mixcore.rows import is_continuous, like_column, listed, numbers

MOST_POINTS = 2_500
_BINS = (180, 110)
_FAR_SPANS = 4


def axis_predictor(model: Model, along: str | None) -> str:
    """The predictor on the x axis: the one asked for, or else the first that holds numbers."""
    along = along or places.axis(model)
    if along is None:
        raise SettingError("This model has no predictor to plot against. Plot its density.")
    choices = [name for name in model.predictors if name != model.by]
    if along not in choices:
        raise SettingError(f"Cannot plot along '{along}'. Choose from {listed(choices)}.")
    return along


def groups(model: Model, table: pd.DataFrame) -> Iterator[tuple[str, str | None, pd.DataFrame]]:
    """The label, colour and rows of each group in a table that has the model's predictors.

    A model without groups has one, with no label or colour.
    """
    if model.by is None:
        yield "", None, table
        return
    column = table[model.by]
    for index, level in enumerate(sorted(model.rows.table[model.by].unique(), key=str)):
        if (chosen := column == level).any():
            yield theme.literal(level), theme.colour(index), table[chosen]


def usual_range(column: pd.Series) -> tuple[float, float]:
    """The least and greatest values, leaving out any so far off that the rest would look flat."""
    values = numbers(column)
    low, high = np.quantile(values, [0.02, 0.98], method="nearest")
    reach = _FAR_SPANS * (high - low) or np.inf
    near = values[(values >= low - reach) & (values <= high + reach)]
    return float(near.min()), float(near.max())


def cloud(x: pd.Series, y: pd.Series, *, colour: str | None = None, **more: Any) -> Trace:
    """Points, or past `MOST_POINTS` their counts in small cells. `more` goes to the trace."""
    colour = colour or theme.GREY
    if len(x) <= MOST_POINTS or not is_continuous(x):
        step = -(-len(x) // MOST_POINTS)
        size, opacity = (6, 0.55) if len(x) <= 600 else (4, 0.45)
        shade = theme.faded(colour, opacity)
        hover = {"hovertemplate": "%{x}, %{y}<extra></extra>"}
        return theme.points(x[::step], y[::step], colour=shade, size=size, **hover | more)
    across = numbers(x)
    extent = [(across.min(), across.max()), usual_range(y)]
    counts, *edges = np.histogram2d(across, numbers(y), bins=_BINS, range=extent)
    x_middles, y_middles = ((edge[1:] + edge[:-1]) / 2 for edge in edges)
    shades = [[0, theme.faded(colour, 0.25)], [1, theme.faded(colour, 0.85)]]
    return {
        "type": "heatmap",
        "x": theme.values(like_column(x_middles, x)),
        "y": theme.values(like_column(y_middles, y)),
        "z": np.sqrt(np.where(counts, counts, np.nan).T, dtype=np.float32),
        "colorscale": shades,
        "showscale": False,
        "hoverinfo": "skip",
    } | more


def over_data(
    model: Model,
    along: str,
    above: Iterable[Trace],
    *,
    below: Iterable[Trace] = (),
    annotations: Sequence[Mapping[str, Any]] = (),
) -> go.Figure:
    """A figure of the fitted rows, with traces drawn below and above them."""
    table, response = model.rows.table, model.response
    clouds = [
        cloud(rows[along], rows[response], colour=shade) for _, shade, rows in groups(model, table)
    ]
    y_axis = theme.axis(response)
    low, high = usual_range(table[response])
    heights = numbers(table[response])
    if far := int(((heights < low) | (heights > high)).sum()):
        y_axis["range"] = [low - 0.1 * (high - low), high + 0.1 * (high - low)]
        text = f"{far:,} far-off {'row is' if far == 1 else 'rows are'} fitted but out of view"
        corner = theme.note(text, xref="paper", yref="paper", x=1, y=1)
        annotations = [*annotations, corner]
    return theme.figure(
        [*below, *clouds, *above], xaxis=theme.axis(along), yaxis=y_axis, annotations=annotations
    )
