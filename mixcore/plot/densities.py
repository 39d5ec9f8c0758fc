"""The conditional density: one slice of it, a map of it, and the components behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.analysis.places import resolve
from mixcore.errors import SettingError
from mixcore.plot import scatter, theme
from mixcore.plot.theme import Trace
from mixcore.sampling.fit import Fit

_MOST_SLICES = 24
_SLICE_POINTS = 240
_MAP_CELLS = (70, 90)
# A map needs thousands of densities, and shades that the eye can barely tell apart.
_MAP_DRAWS = 120
_VISIBLE_SHARE = 0.005
_VISIBLE_WEIGHT = 0.005


def density(
    fit: Fit,
    at: Any,
    *,
    probs: Sequence[float] = (0.03, 0.5, 0.97),
    level: float = 0.9,
    draw: int | None = None,
) -> go.Figure:
    """The density of the response at given predictors.

    One slice shows the weighted components that add up to it, and shades the tails beyond
    `probs`. Components that swap labels blur when averaged, so `draw` shows those of one draw of
    the first chain instead. Several slices are overlaid with their credible bands.
    """
    places = resolve(fit, at)
    if len(places) > _MOST_SLICES:
        raise SettingError(f"Give at most {_MOST_SLICES} slices to plot, or use plot.heatmap.")
    rows = [places.iloc[[index]] for index in range(len(places))]
    notes: list[dict[str, Any]] = []
    if len(rows) == 1:
        traces, notes = _one_slice(fit, rows[0], probs, level, draw)
    else:
        traces = [t for i, row in enumerate(rows) for t in _outline(fit, row, i, level)]
    return theme.figure(
        traces,
        xaxis=theme.axis(fit.model.response),
        yaxis=theme.axis("density", rangemode="tozero"),
        annotations=notes,
    )


def heatmap(
    fit: Fit, *, along: str | None = None, held: Mapping[str, Any] | None = None
) -> go.Figure:
    """The density of the response at each x, shaded relative to its peak at that x."""
    model = fit.model
    along = scatter.axis_predictor(model, along)
    low, high = scatter.usual_range(model.rows.table[model.response])
    heights = np.linspace(low - 0.08 * (high - low), high + 0.08 * (high - low), _MAP_CELLS[1])
    light = mx.thinned(fit, draws=max(1, _MAP_DRAWS // fit.chains))
    maps = []
    grid = mx.grid(fit, along=along, held=held, points=_MAP_CELLS[0])
    for group, colour, at in scatter.groups(model, grid):
        z = mx.density(light, at, grid=heights)["density"].to_numpy().reshape(len(at), -1)
        peaks = np.maximum(z.max(axis=1, keepdims=True), np.finfo(float).tiny)
        shade = colour or theme.BLUE
        maps.append(
            {
                "type": "heatmap",
                "x": theme.values(at[along]),
                "y": heights,
                "z": (z / peaks).T.astype(np.float32),
                "zmin": 0,
                "zmax": 1,
                "zsmooth": "best",
                "colorscale": [[0, theme.faded(shade, 0)], [1, theme.faded(shade, 0.85)]],
                "colorbar": {"title": {"text": "share of peak", "side": "right"}, "thickness": 12},
                "showscale": not group,
                "showlegend": bool(group),
                "name": group,
                "hovertemplate": "%{x}, %{y:.4~g}: %{z:.0%} of the peak<extra></extra>",
            }
        )
    return scatter.over_data(model, along, [], below=maps)


def ellipses(fit: Fit, *, chain: int = 0, draw: int = -1, along: str | None = None) -> go.Figure:
    """The smoother's components in one draw, darker the more they weigh."""
    model = fit.model
    along = scatter.axis_predictor(model, along)
    outlines = mx.ellipses(fit, chain=chain, draw=draw, along=along)
    traces = []
    for _, colour, table in scatter.groups(model, outlines):
        traces += outline_traces(table.iloc[:, -4:], colour=colour)
    return scatter.over_data(model, along, [], below=traces)


def outline_traces(outlines: pd.DataFrame, *, colour: str | None = None) -> list[Trace]:
    """Filled shapes from a table of component, weight, x and y; each in its own colour if None."""
    outlines = outlines.set_axis(["component", "weight", "x", "y"], axis="columns")
    heaviest = outlines["weight"].max()
    traces = []
    for component, outline in outlines.groupby("component"):
        weight = outline["weight"].iloc[0]
        if weight >= _VISIBLE_WEIGHT:
            shade, strength = colour or theme.colour(int(component) - 1), weight / heaviest
            traces.append(
                theme.line(
                    outline["x"],
                    outline["y"],
                    colour=theme.faded(shade, 0.3 + 0.7 * strength),
                    width=1 + strength,
                    fill="toself",
                    fillcolor=theme.faded(shade, 0.3 * strength),
                    text=f"Component {component}: weight {weight:.1%}",
                    hoverinfo="text",
                )
            )
    return traces


def _heights(fit: Fit, row: pd.DataFrame, probs: Sequence[float]) -> np.ndarray:
    """Values of the response that span a slice, with room for the quantiles to be marked."""
    low, high = mx.quantiles(fit, row, probs=[min([0.002, *probs]), max([0.998, *probs])])["value"]
    return np.linspace(low - 0.05 * (high - low), high + 0.05 * (high - low), _SLICE_POINTS)


def _outline(fit: Fit, row: pd.DataFrame, index: int, level: float) -> list[Trace]:
    y = _heights(fit, row, ())
    table = mx.density(fit, row, grid=y, level=level)
    name = theme.literal(", ".join(f"{n} = {_short(row[n].iloc[0])}" for n in row))
    common: dict[str, Any] = {"colour": theme.colour(index), "legendgroup": name}
    return [
        theme.band(y, table["lower"], table["upper"], **common),
        theme.line(y, table["density"], name=name, **common),
    ]


def _one_slice(
    fit: Fit, row: pd.DataFrame, probs: Sequence[float], level: float, draw: int | None
) -> tuple[list[Trace], list[dict[str, Any]]]:
    y = _heights(fit, row, probs)
    table = mx.density(fit, row, grid=y, level=level)
    total = table["density"].to_numpy()
    uncertainty = f"{theme.percent(level)} band: uncertainty about the density"
    traces = [theme.band(y, table["lower"], table["upper"], colour=theme.GREY, name=uncertainty)]
    notes = []
    marks = mx.quantiles(fit, row, probs=probs)[["prob", "value"]].to_numpy() if len(probs) else []
    for prob, value in marks:
        tail = np.append(y[y < value], value) if prob < 0.5 else np.append(value, y[y > value])
        if prob != 0.5:
            top = np.interp(tail, y, total)
            traces.append(theme.band(tail, 0 * top, top, colour=theme.BLUE, opacity=0.2))
        height = np.interp(value, y, total)
        traces.append(theme.line([value] * 2, [0, height], colour=theme.BLUE, width=1))
        side = "right" if prob < 0.5 else "left" if prob > 0.5 else "center"
        notes.append(
            theme.note(theme.percent(prob), x=value, y=height, xanchor=side, yanchor="bottom")
        )
    traces += _component_traces(fit, row, y, draw)
    traces.append(theme.line(y, total, colour=theme.BLUE, width=3, name="Density", legendrank=1))
    return traces, notes


def _component_traces(fit: Fit, row: pd.DataFrame, y: np.ndarray, draw: int | None) -> list[Trace]:
    table = mx.density(fit if draw is None else _only(fit, draw), row, grid=y, components=True)
    parts = table["density"].to_numpy().reshape(-1, len(y))
    shares = parts.sum(axis=1) / parts.sum()
    visible = np.flatnonzero(shares >= _VISIBLE_SHARE)
    traces = [
        theme.line(
            y,
            parts[k],
            colour=theme.colour(int(k)),
            width=1.5,
            name="Weighted components",
            legendgroup="components",
            showlegend=bool(k == visible[0]),
            hovertemplate=f"Component {k + 1}: {shares[k]:.0%}<extra></extra>",
        )
        for k in visible
    ]
    if draw is not None:
        total = parts.sum(axis=0)
        traces.append(theme.line(y, total, colour=theme.GREY, dash="dash", name="Their sum"))
    return traces


def _only(fit: Fit, draw: int) -> Fit:
    if not -fit.kept <= draw < fit.kept:
        raise SettingError(f"The fit has only {fit.kept:,} draws per chain, so no draw {draw}.")
    draws = {name: values[:1, [draw]] for name, values in fit.draws.items()}
    return replace(fit, draws=draws, states=fit.states[:1])


def _short(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
