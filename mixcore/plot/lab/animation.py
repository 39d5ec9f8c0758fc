"""The Gibbs sampler as an animation, whose frames all travel with the figure."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.lab.recording import Recording
from mixcore.lab.variation import short
from mixcore.plot import theme
from mixcore.plot.lab import parts
from mixcore.plot.theme import Trace

# The first sweeps are shown in their two halves.
_HALVED_SWEEPS = 3
_FRAME_MILLISECONDS = 160
_CURRENT, _AVERAGE = theme.GREY, "#e0344b"
_ON_WEIGHTS: dict[str, Any] = {"xaxis": "x2", "yaxis": "y2"}
_ON_TRACE: dict[str, Any] = {"xaxis": "x3", "yaxis": "y3"}


def gibbs(recording: Recording) -> go.Figure:
    """Labels, ellipses, weights, the current trend, its running average and a trace."""
    model, trends = recording.fit.model, recording.trends
    x, y = (recording.points[name] for name in (model.predictors[0], model.response))
    middle = trends[trends["x"] == trends["x"].iloc[len(trends) // 2]]
    states = [_state(recording, curve, middle) for _, curve in trends.groupby("sweep")]
    script = list(_script(recording))
    names = [name for name, *_ in script]
    frames = [
        {
            "name": name,
            "data": [{"marker": {"color": recording.labels[labelled]}}, *states[drawn]],
            "layout": {"title": {"text": words}, "updatemenus": [{"buttons": _buttons(following)}]},
        }
        for (name, words, labelled, drawn), following in zip(
            script, names[1:] + names[:1], strict=True
        )
    ]
    count = recording.fit.draws["weights"].shape[-1]
    shades = [theme.GREY, *map(theme.colour, range(count))]
    marker = {
        "color": recording.labels[0],
        "size": 6 if len(x) < 500 else 4,
        "colorscale": [[k / count, shade] for k, shade in enumerate(shades)],
        "cmin": 0,
        "cmax": count,
    }
    points = theme.points(x, y, marker=marker, hoverinfo="skip")
    layout = _layout(recording, middle) | _controls(names)
    layout["title"]["text"] = script[0][1]
    return theme.figure([points, *states[0]], frames=frames, **layout)


def _script(recording: Recording) -> Iterator[tuple[str, str, int, int]]:
    """Each frame's name and caption, and the sweeps whose labels and components it shows."""
    yield "0", "Start: ellipses dropped on random points", 0, 0
    for sweep in range(1, len(recording.labels)):
        if sweep <= _HALVED_SWEEPS:
            yield f"{sweep - 1}½", f"Sweep {sweep}: each point picks an ellipse", sweep, sweep - 1
            stage = "each ellipse refits its points"
        elif sweep <= recording.warmup:
            stage = "burn-in, left out of the average"
        else:
            stage = f"{sweep - recording.warmup} in the average"
        yield str(sweep), f"Sweep {sweep}: {stage}", sweep, sweep


def _state(recording: Recording, curve: pd.DataFrame, middle: pd.DataFrame) -> list[Trace]:
    """Everything but the points, after one sweep. All are scatter traces, which redraw fast."""
    sweep = int(curve["sweep"].iloc[0])
    outlines = mx.ellipses(recording.fit, draw=sweep)
    heaviest, ellipses, bars = outlines["weight"].max(), [], []
    for component, outline in outlines.groupby("component"):
        shade, weight = theme.colour(int(component) - 1), outline["weight"].iloc[0]
        strength = (weight / heaviest) ** 0.5
        ellipses.append(
            theme.line(
                outline["x"][::2],
                outline["y"][::2],
                colour=theme.faded(shade, 0.15 + 0.85 * strength),
                fill="toself",
                fillcolor=theme.faded(shade, 0.14 * strength),
            )
        )
        bars.append(theme.line([component] * 2, [0, weight], colour=shade, width=10, **_ON_WEIGHTS))
    so_far = middle[middle["sweep"] <= sweep]
    traces = [
        *ellipses,
        *bars,
        theme.line(curve["x"], curve["value"], colour=_CURRENT, name="This sweep"),
        theme.line(curve["x"], curve["average"], colour=_AVERAGE, width=3.5, name="Average"),
        theme.line(so_far["sweep"], so_far["value"], colour=_CURRENT, width=1.2, **_ON_TRACE),
        theme.line(so_far["sweep"], so_far["average"], colour=_AVERAGE, **_ON_TRACE),
    ]
    return [trace | {"hoverinfo": "skip"} for trace in traces]


def _layout(recording: Recording, middle: pd.DataFrame) -> dict[str, Any]:
    """Every range is fixed, so that only the sampler moves."""
    model, weights = recording.fit.model, recording.fit.draws["weights"]
    main, lower = parts.axes(model), [0, 0.18]
    low, high = middle["value"].min(), middle["value"].max()
    place = short(middle["x"].iloc[0])
    burn_in = {"type": "rect", "xref": "x3", "yref": "y3 domain", "x0": 0, "x1": recording.warmup}
    shading = {"y0": 0, "y1": 1, "fillcolor": theme.faded(theme.GREY, 0.15), "line": {"width": 0}}
    corner = {"x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return {
        "height": 585,
        "margin": {"t": 92, "b": 84},
        "title": {"x": 0, "y": 0.99, "yanchor": "top", "font": {"size": 15}},
        "xaxis": main["xaxis"],
        "yaxis": main["yaxis"] | {"domain": [0.38, 1]},
        "xaxis2": theme.axis("component", domain=[0, 0.3], anchor="y2")
        | {"range": [0.4, weights.shape[-1] + 0.6], "showticklabels": False, "showgrid": False},
        "yaxis2": {"domain": lower, "anchor": "x2", "range": [0, 1.05 * weights.max()]},
        "xaxis3": theme.axis("sweep", domain=[0.42, 1], anchor="y3", range=[0, len(middle) - 1]),
        "yaxis3": {
            "domain": lower,
            "anchor": "x3",
            "range": [low, high] + 0.05 * (high - low) * np.array([-1, 1]),
        },
        "shapes": [burn_in | shading],
        "annotations": [
            theme.note("Weights", xref="x2 domain", yref="y2 domain", **corner),
            theme.note(
                f"Trend at {model.predictors[0]} = {place}",
                xref="x3 domain",
                yref="y3 domain",
                **corner,
            ),
        ],
    }


def _animate(label: str, frames: list[Any] | None, milliseconds: int = 0) -> dict[str, Any]:
    """A control that shows the named frames, or with None all that remain."""
    options = {
        "mode": "immediate",
        "fromcurrent": True,
        "frame": {"duration": milliseconds, "redraw": True},
        "transition": {"duration": 0},
    }
    return {"label": label, "method": "animate", "args": [frames, options]}


def _buttons(following: str) -> list[dict[str, Any]]:
    """Plotly cannot step, so each frame points the Step button at the one that follows it."""
    return [
        _animate("Play", None, _FRAME_MILLISECONDS),
        _animate("Pause", [None]),
        _animate("Step", [following]),
    ]


def _controls(names: list[str]) -> dict[str, Any]:
    menu = {
        "type": "buttons",
        "direction": "left",
        "buttons": _buttons(names[1]),
        "showactive": False,
        "bgcolor": "#e8f2fa",
        "bordercolor": theme.BLUE,
        "font": {"color": "#14598a"},
        "x": 0,
        "xanchor": "left",
        "y": 1,
        "yanchor": "bottom",
        "pad": {"b": 28},
    }
    slider = {
        "steps": [_animate(name, [name]) for name in names],
        "currentvalue": {"visible": False},
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "ticklen": 0,
        "minorticklen": 0,
        "tickwidth": 0,
        "bgcolor": theme.faded(theme.BLUE, 0.4),
        "borderwidth": 0,
        "pad": {"t": 48},
        "transition": {"duration": 0},
    }
    legend = {"y": 1, "font": {"size": 12}}
    return {"updatemenus": [menu], "sliders": [slider], "legend": legend}
