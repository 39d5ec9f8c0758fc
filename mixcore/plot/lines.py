"""The trend and the quantile curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.analysis.curves import CENTILES
from mixcore.plot import scatter, theme
from mixcore.plot.theme import Trace
from mixcore.rows import is_continuous, numbers
from mixcore.sampling.fit import Fit

_LABEL_ROOM = 0.033  # of the plot's height
_FINE_POINTS, _EVEN_POINTS, _RANKED_POINTS = 1_201, 61, 25


def trend(
    fit: Fit, *, level: float = 0.9, along: str | None = None, held: Mapping[str, Any] | None = None
) -> go.Figure:
    """The data, the mean of the response, and the credible band of that mean."""
    return curves(fit, probs=(), level=level, along=along, held=held)


def quantiles(
    fit: Fit,
    *,
    probs: Sequence[float] = CENTILES,
    bands: bool = False,
    level: float = 0.9,
    along: str | None = None,
    held: Mapping[str, Any] | None = None,
) -> go.Figure:
    """The data and the quantile curves, with a credible band on each if `bands`."""
    return curves(fit, mean=False, probs=probs, bands=bands, level=level, along=along, held=held)


def curves(
    fit: Fit,
    *,
    mean: bool = True,
    probs: Sequence[float] = CENTILES,
    bands: bool = False,
    level: float = 0.9,
    along: str | None = None,
    held: Mapping[str, Any] | None = None,
) -> go.Figure:
    """The trend and the quantile curves together, `along` one predictor with the others `held`."""
    model = fit.model
    along = scatter.axis_predictor(model, along)
    traces: list[Trace] = []
    labels: list[dict[str, Any]] = []
    grid = mx.grid(fit, along=along, held=held, points=_FINE_POINTS)
    for index, (group, colour, at) in enumerate(scatter.groups(model, grid)):
        at = _enough_of(at, model.rows.table[along])
        prefix = group and f"{group}: "
        if len(probs):
            table = _results(mx.quantiles(fit, at, probs=probs, level=level), at)
            shade = colour or theme.BLUE
            traces += _quantile_traces(at[along], table, shade, prefix, level if bands else None)
            if index < 2:  # A third group's would have no end of the plot left.
                side = index == 1 if group else None
                labels += _end_labels(
                    at[along], table, shade, model.rows.table[model.response], side
                )
        if mean:
            table = _results(mx.trend(fit, at, level=level), at)
            traces += _trend_traces(at[along], table, colour or theme.ORANGE, prefix, level)
    shaded = [trace for trace in traces if "fill" in trace]
    drawn = [trace for trace in traces if "fill" not in trace]
    return scatter.over_data(model, along, drawn, below=shaded, annotations=labels)


def _enough_of(grid: pd.DataFrame, observed: pd.Series) -> pd.DataFrame:
    """Even steps of a fine grid, and more where the rows are dense and a curve can turn sharply."""
    if not is_continuous(observed):
        return grid
    ranked = np.quantile(numbers(observed), np.linspace(0, 1, _RANKED_POINTS))
    dense = np.searchsorted(numbers(grid[observed.name])[:-1], ranked)
    even = np.linspace(0, len(grid) - 1, _EVEN_POINTS).astype(int)
    return grid.iloc[np.union1d(even, dense)]


def _results(table: pd.DataFrame, at: pd.DataFrame) -> pd.DataFrame:
    """The columns after the predictors, whose names may have been changed to avoid these."""
    return table.iloc[:, at.shape[1] :]


def _trend_traces(
    x: pd.Series, table: pd.DataFrame, colour: str, prefix: str, level: float
) -> list[Trace]:
    name = f"{prefix}Trend (mean)"
    band: dict[str, Any] = {"legendgroup": name}
    if not prefix:
        band |= {"name": f"{theme.percent(level)} band: uncertainty about the trend"}
    return [
        theme.band(x, table["lower"], table["upper"], colour=colour, opacity=0.22, **band),
        theme.line(
            x, table["mean"], colour=colour, width=3, name=name, legendgroup=name, legendrank=1
        ),
    ]


def _quantile_traces(
    x: pd.Series, table: pd.DataFrame, colour: str, prefix: str, level: float | None
) -> list[Trace]:
    name = f"{prefix}Centiles" if prefix else "Centiles: the spread of individuals"
    traces = []
    for index, (prob, curve) in enumerate(table.groupby("prob")):
        common = {"colour": colour, "legendgroup": name}
        if level:
            traces.append(theme.band(x, curve["lower"], curve["upper"], opacity=0.14, **common))
        tail = min(prob, 1 - prob)
        traces.append(
            theme.line(
                x,
                curve["value"],
                width=2 if prob == 0.5 else 1.3,
                dash="solid" if tail > 0.2 else "dash" if tail > 0.07 else "dot",
                name=name,
                showlegend=index == table["prob"].nunique() // 2,
                hovertemplate=f"%{{x}}, %{{y:.4~g}}<extra>{prefix}{theme.percent(prob)}</extra>",
                **common,
            )
        )
    if level and not prefix:
        traces[0] |= {"name": f"{theme.percent(level)} bands on the centiles", "showlegend": True}
    return traces


def _end_labels(
    x: pd.Series, table: pd.DataFrame, colour: str, y: pd.Series, on_left: bool | None
) -> list[dict[str, Any]]:
    """The curves' levels, by default at the end where they lie further apart, and none crowded."""
    by_prob = table.groupby("prob")["value"]
    left, right = by_prob.first(), by_prob.last()
    on_left = np.ptp(left) > np.ptp(right) if on_left is None else on_left
    place = {
        "x": theme.values(x)[0 if on_left else -1],
        "xanchor": "right" if on_left else "left",
        "font": {"size": 12, "color": colour},
    }
    ends, kept = left if on_left else right, dict[float, float]()
    room = _LABEL_ROOM * np.ptp([*scatter.usual_range(y), *table["value"]])
    for prob in sorted(ends.index, key=lambda p: (p != 0.5, min(p, 1 - p))):
        if all(abs(ends[prob] - other) > room for other in kept.values()):
            kept[prob] = ends[prob]
    return [theme.note(theme.percent(p), y=kept[p], **place) for p in sorted(kept)]
