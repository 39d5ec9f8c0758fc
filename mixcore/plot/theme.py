"""One look for every figure, in colours that suit colour-blind readers and a light or dark page.

Figures are assembled from plain dicts, which is far quicker than plotly's checked objects.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mixcore.rows import is_continuous

Trace = dict[str, Any]

# Okabe and Ito's palette, with the blue lightened and the yellow darkened to suit both pages.
PALETTE = ("#1f83c4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8d6bd1", "#a39b1c")
BLUE, ORANGE, GREEN = PALETTE[:3]
GREY = "#7d8896"

_RULE = "rgba(125,136,150,0.18)"
_AXIS = {
    "gridcolor": _RULE,
    "linecolor": "rgba(125,136,150,0.6)",
    "showline": True,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 15}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": "Source Sans, system-ui, sans-serif", "size": 13, "color": "#1f2933"},
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": PALETTE,
        "margin": {"l": 10, "r": 10, "t": 36, "b": 10},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "{": "&#123;", "$": "&#36;"})


def literal(text: object) -> str:
    """Text that plotly shows as it is, with no tag, hover template or LaTeX read into it."""
    return str(text).translate(_ENTITIES)


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def faded(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.3g})"


def percent(prob: float) -> str:
    return f"{100 * prob:.6g}%"


def values(column: Any) -> np.ndarray | list[str]:
    """Numbers, dates or categories as plotly takes them."""
    column = pd.Series(column)
    if not is_continuous(column):
        return [literal(value) for value in column]
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.dt.tz_localize(None).to_numpy("datetime64[ms]")
    return column.to_numpy(dtype=float, na_value=np.nan)


def line(
    x: Any, y: Any, *, colour: str, width: float = 2, dash: str = "solid", **more: Any
) -> Trace:
    """A line, in the legend if it has a `name`. `more` holds other properties of a trace."""
    style = {"color": colour, "width": width, "dash": dash}
    return _scatter(x, y, {"mode": "lines", "line": style} | more)


def points(x: Any, y: Any, *, colour: Any = GREY, size: Any = 5, **more: Any) -> Trace:
    return _scatter(x, y, {"mode": "markers", "marker": {"color": colour, "size": size}} | more)


def band(
    x: Any, lower: Any, upper: Any, *, colour: str, opacity: float = 0.2, **more: Any
) -> Trace:
    """The area between two curves."""
    x = pd.Series(x)
    outline = np.concatenate([np.asarray(upper), np.asarray(lower)[::-1]])
    shading = {"fill": "toself", "fillcolor": faded(colour, opacity), "hoverinfo": "skip"}
    return line(pd.concat([x, x[::-1]]), outline, colour=colour, width=0, **shading | more)


def intervals(middle: Any, lower: Any, upper: Any, *, colour: str) -> dict[str, Any]:
    """The `error_x` or `error_y` of a trace."""
    middle, lower, upper = map(np.asarray, (middle, lower, upper))
    lengths = {"array": upper - middle, "arrayminus": middle - lower}
    return {"type": "data", "symmetric": False, "color": colour, "width": 0, **lengths}


def axis(title: object, **more: Any) -> dict[str, Any]:
    return {"title": {"text": literal(title)}, **more}


def note(text: str, **place: Any) -> dict[str, Any]:
    """An annotation with no arrow."""
    return {"text": literal(text), "showarrow": False, "font": {"size": 12}} | place


def figure(
    traces: Iterable[Trace], *, frames: Sequence[Mapping[str, Any]] = (), **layout: Any
) -> go.Figure:
    """A themed figure. Properties are nested dicts: `marker_color` and the like are not read."""
    spec = {"data": list(traces), "layout": {"template": _TEMPLATE, **layout}, "frames": frames}
    return go.Figure(spec, _validate=False)


def panels(
    contents: Mapping[str, Sequence[Trace]],
    *,
    columns: int,
    x: str,
    y: str = "",
    shared: bool = True,
    **layout: Any,
) -> go.Figure:
    """Small multiples, each under its title, on a `shared` x axis or on their own."""
    rows = -(-len(contents) // columns)
    traces, titles = [], []
    for index, (title, members) in enumerate(contents.items()):
        suffix = index + 1 if index else ""
        across, up = f"x{suffix}", f"y{suffix}"
        traces += [trace | {"xaxis": across, "yaxis": up} for trace in members]
        lowest = index + columns >= len(contents)
        tied = {"showticklabels": lowest} | ({"matches": "x"} if index else {})
        layout[f"xaxis{suffix}"] = axis(x if lowest else "", **tied if shared else {})
        layout[f"yaxis{suffix}"] = axis("" if index % columns else y)
        corner = {"xref": f"{across} domain", "yref": f"{up} domain", "x": 0, "y": 1}
        titles.append(note(title, xanchor="left", yanchor="bottom", **corner))
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.14, "ygap": 0.25}
    above_titles = {"y": 1, "yref": "container", "yanchor": "top"}
    height = max(360, 80 + 150 * rows)
    defaults: dict[str, Any] = {"height": height, "legend": above_titles, "margin": {"t": 60}}
    return figure(traces, grid=grid, annotations=titles, **defaults | layout)


def _scatter(x: Any, y: Any, properties: dict[str, Any]) -> Trace:
    shown = "name" in properties
    return {"type": "scatter", "x": values(x), "y": values(y), "showlegend": shown} | properties
