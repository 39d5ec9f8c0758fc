"""A sweep's curves, scores and true errors."""

from typing import Any

import plotly.graph_objects as go

from mixcore.errors import SettingError
from mixcore.lab.sweeps import Sweep
from mixcore.lab.variation import label
from mixcore.plot import theme
from mixcore.plot.lab import parts
from mixcore.plot.theme import Trace

_COLUMNS = 3


def sweep(found: Sweep) -> go.Figure:
    """Small multiples on common axes: each setting's trend, and its 10% and 90% centiles."""
    contents = {label(one.setting): _traces(found, i) for i, one in enumerate(found.trials)}
    model = found.model
    columns = min(_COLUMNS, len(contents))
    figure = theme.panels(contents, columns=columns, x=model.predictors[0], y=model.response)
    return figure.update_yaxes(range=parts.axes(model)["yaxis"]["range"])


def trial(found: Sweep, position: int) -> go.Figure:
    """One panel of `sweep`."""
    return theme.figure(_traces(found, position), **parts.axes(found.model, margin=0.04))


def scores(found: Sweep) -> go.Figure:
    """Each setting's score less the best one's, with two standard errors of that difference."""
    return _profile(found, "difference", "predictive score, less the best")


def true_errors(found: Sweep) -> go.Figure:
    """Each trend's distance from the truth, with two Monte Carlo standard errors."""
    if found.truth is None:
        raise SettingError("This sweep has no truth. Pass its scenario as `truth` to lab.sweep.")
    return _profile(found, "error", "true error of the trend (RMS)", rangemode="tozero")


def _traces(found: Sweep, position: int) -> list[Trace]:
    trend, centiles = parts.split(found.trials[position].curves)
    traces = [
        parts.rows(found.model, size=3),
        *parts.bands(trend, colour=theme.ORANGE),
        *parts.lines(centiles, "value", colour=theme.BLUE, width=1),
        *parts.lines(trend, "value", colour=theme.ORANGE),
    ]
    if found.truth:
        traces.append(parts.true_trend(found.truth, trend["x"]) | {"showlegend": False})
    return traces


def _profile(found: Sweep, column: str, title: str, **y_axis: Any) -> go.Figure:
    """A column along the first hyperparameter, with a line for each value of the second.

    Values are evenly spaced, since they may be on any scale. Hollow marks are clearly worse.
    """
    table, (first, *second) = found.table, found.settings[0]
    stops = sorted({setting[first] for setting in found.settings})
    runs = list(table.groupby(second[0])) if second else [(None, table)]
    traces = []
    for index, (value, run) in enumerate(runs):
        run, colour = run.sort_values(first), theme.colour(index)
        x = run[first].map(stops.index) + 0.07 * (index - (len(runs) - 1) / 2)
        y, reach = run[column], 2 * run[f"{column}_se"]
        symbols = ["circle" if good else "circle-open" for good in run["as_good"]]
        more: dict[str, Any] = {
            "mode": "lines+markers",
            "marker": {"size": 9, "symbol": symbols},
            "error_y": theme.intervals(y, y - reach, y + reach, colour=colour),
            "hovertemplate": "%{y:.4~g}<extra></extra>",
        }
        named: dict[str, Any] = {"name": label({second[0]: value})} if second else {}
        traces.append(theme.line(x, y, colour=colour, width=1.2, **more, **named))
    ticks = {"tickvals": list(range(len(stops))), "ticktext": [f"{stop:g}" for stop in stops]}
    x_axis = theme.axis(first.replace("_", " "), range=[-0.5, len(stops) - 0.5], **ticks)
    return theme.figure(traces, xaxis=x_axis, yaxis=theme.axis(title, **y_axis), height=320)
