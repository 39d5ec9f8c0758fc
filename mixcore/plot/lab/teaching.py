"""Figures that each make one point about mixtures."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

import mixcore as mx
from mixcore.lab.lines import PROBS
from mixcore.lab.variation import short
from mixcore.plot import theme
from mixcore.plot.densities import outline_traces
from mixcore.plot.lab import parts
from mixcore.plot.lines import quantiles
from mixcore.sampling.fit import Fit

_POINTS = 150
_VISIBLE_WEIGHT = 0.02


def blend(fit: Fit, at: float) -> go.Figure:
    """How the last draw's ellipses make its trend: their lines, and their weights at one x."""
    draw = mx.thinned(fit, draws=1)
    own = mx.component_curves(draw, mx.grid(draw, points=_POINTS))
    here = mx.component_curves(draw, [at]).query("p > @_VISIBLE_WEIGHT")
    traces = outline_traces(mx.ellipses(draw))
    for component, line in own.groupby("component"):
        shade = theme.colour(int(component) - 1)
        heights = line["fitted"].where(line["p"] > _VISIBLE_WEIGHT)
        traces.append(theme.line(line.iloc[:, 0], heights, colour=shade, width=1.5, dash="dash"))
    traces += parts.lines(
        mx.lab.drawn_trends(draw), "value", per="draw", name="Trend", colour=theme.GREY, width=3.5
    )
    traces.append(
        theme.points(
            here.iloc[:, 0],
            here["fitted"],
            colour=[theme.colour(k - 1) for k in here["component"]],
            size=(8 + 22 * here["p"]).tolist(),
            mode="markers+text",
            text=[f" {p:.0%}" for p in here["p"]],
            textposition="middle right",
        )
    )
    figure = parts.over_rows(fit.model, traces).update_layout(parts.axes(fit.model))
    return _ruled(figure, at)


def cut(fit: Fit, at: float, *, probs: Sequence[float] = PROBS) -> go.Figure:
    """The centile curves, and the line along which `plot.density` would slice them."""
    return _ruled(quantiles(fit, probs=probs), at)


def chain_trends(fit: Fit) -> go.Figure:
    """Each chain's own estimate of the trend."""
    means = (
        mx.lab.drawn_trends(fit).groupby(["chain", "group", "x"], as_index=False)["value"].mean()
    )
    traces = []
    for index, (chain, own) in enumerate(means.groupby("chain")):
        name, colour = f"Chain {chain}", theme.colour(index)
        traces += parts.lines(own, "value", per="chain", name=name, colour=colour)
    return parts.over_rows(fit.model, traces)


def chain_paths(fit: Fit) -> go.Figure:
    """Each chain's trace of the trend, at the x where the chains disagree most."""
    table = mx.lab.drawn_trends(fit)
    means = table.groupby(["group", "x", "chain"])["value"].mean().unstack()
    group, x = (means.max(axis=1) - means.min(axis=1)).idxmax()
    there = table[(table["group"] == group) & (table["x"] == x)]
    sweeps = [fit.warmup + fit.thin * (draw + 1) for draw in range(fit.kept)]
    traces = [
        theme.line(sweeps, own["value"], colour=theme.faded(theme.colour(index), 0.8), width=1.2)
        for index, (_, own) in enumerate(there.groupby("chain"))
    ]
    title = f"trend at {fit.model.predictors[0]} = {short(x)}"
    return theme.figure(traces, xaxis=theme.axis("sweep"), yaxis=theme.axis(title))


def switching(fit: Fit) -> go.Figure:
    """At the middle x, with the chains end to end: each component's mean, and the trend."""
    table = mx.traces(fit, of="components")
    wide = table.pivot(index=["chain", "sweep"], columns=["term", "block"], values="value")
    draws = range(1, len(wide) + 1)
    means = [
        theme.points(draws, path, colour=theme.colour(k), size=4, name=f"Component {k + 1}")
        for k, (_, path) in enumerate(wide["mean"].items())
    ]
    trend = theme.points(draws, (wide["weight"] * wide["mean"]).sum(axis=1), size=4)
    contents = {"Each component's mean": means, "The trend, which ignores labels": [trend]}
    figure = theme.panels(
        contents, columns=1, x="draws, chain after chain", y=fit.model.response, height=480
    )
    ends = [chain * fit.kept + 0.5 for chain in range(1, fit.chains)]
    return _ruled(figure.update_yaxes(matches="y"), *ends)


def p_and_q(fit: Fit) -> go.Figure:
    """The rows, coloured by the second component's probability before and after seeing y."""
    model, table = fit.model, mx.membership(fit)
    x, y = (model.rows.table[name] for name in (model.predictors[0], model.response))
    titles = {"p_2": "p: given x", "q_2": "q: given x and y"}
    contents = {
        title: [
            theme.points(
                x,
                y,
                marker={"color": table[column].to_numpy(), "coloraxis": "coloraxis", "size": 7},
            )
        ]
        for column, title in titles.items()
    }
    shades = {
        "colorscale": [[0, theme.BLUE], [0.5, "#b4bac2"], [1, theme.ORANGE]],
        "cmin": 0,
        "cmax": 1,
        "colorbar": {
            "title": {"text": "probability of component 2", "side": "right"},
            "thickness": 12,
        },
    }
    names: dict[str, Any] = {"x": model.predictors[0], "y": model.response}
    return theme.panels(
        contents, columns=2, coloraxis=shades, height=420, margin={"t": 30}, **names
    )


def _ruled(figure: go.Figure, *places: float) -> go.Figure:
    rule = {
        "type": "line",
        "yref": "y domain",
        "y0": 0,
        "y1": 1,
        "line": {"color": theme.GREY, "width": 1.5},
    }
    return figure.update_layout(shapes=[rule | {"x0": x, "x1": x} for x in places])
