"""Pieces that the lab's figures share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mixcore.lab.lines import TREND
from mixcore.lab.scenarios import Scenario
from mixcore.models.base import Model
from mixcore.plot import scatter, theme
from mixcore.plot.theme import Trace
from mixcore.rows import like_column, numbers

TRUTH_STYLE: dict[str, Any] = {"colour": theme.GREEN, "dash": "dash"}


def lines(
    table: pd.DataFrame, column: str, *, per: str = "curve", name: str = "", **style: Any
) -> list[Trace]:
    """A line for each group and each value of `per`, under one entry in the legend."""
    runs = table.groupby(["group", per], sort=False, observed=True)
    return _one_entry([theme.line(run["x"], run[column], **style) for _, run in runs], name)


def bands(
    table: pd.DataFrame, lower: str = "lower", upper: str = "upper", *, name: str = "", **style: Any
) -> list[Trace]:
    runs = table.groupby(["group", "curve"], sort=False, observed=True)
    areas = [theme.band(run["x"], run[lower], run[upper], **style) for _, run in runs]
    return _one_entry(areas, name)


def split(curves: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of the trend, and those of the centiles."""
    is_trend = curves["curve"] == TREND
    return curves[is_trend], curves[~is_trend]


def true_trend(truth: Scenario, x: pd.Series) -> Trace:
    return theme.line(x, truth.trend(x), name="True trend", **TRUTH_STYLE)


def rows(model: Model, *, size: int | None = None) -> Trace:
    """The fitted rows, against the first predictor."""
    table = model.rows.table
    cloud = scatter.cloud(table[model.predictors[0]], table[model.response])
    if size and "marker" in cloud:
        cloud["marker"]["size"] = size
    return cloud


def axes(model: Model, *, margin: float = 0.08) -> dict[str, Any]:
    """Axes held to the data and a `margin` of their range, wherever the curves may stray."""
    layout = {}
    for key, name in (("xaxis", model.predictors[0]), ("yaxis", model.response)):
        column = model.rows.table[name]
        low, high = scatter.usual_range(column)
        reach = margin * (high - low)
        ends = like_column(numbers(pd.Series([low - reach, high + reach])), column)
        layout[key] = theme.axis(name, range=list(theme.values(ends)))
    return layout


def over_rows(model: Model, traces: Iterable[Trace]) -> go.Figure:
    """The fitted rows, with any shading under them and lines over them."""
    traces = list(traces)
    shaded = [trace for trace in traces if "fill" in trace]
    drawn = [trace for trace in traces if "fill" not in trace]
    return scatter.over_data(model, model.predictors[0], drawn, below=shaded)


def _one_entry(traces: list[Trace], name: str) -> list[Trace]:
    entry = {"name": theme.literal(name), "legendgroup": name}
    return [t | entry | {"showlegend": bool(name) and not i} for i, t in enumerate(traces)]
