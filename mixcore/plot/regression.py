"""Figures of a mixture's components, and of the rows that belong to them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.plot import chains, scatter, theme
from mixcore.plot.theme import Trace
from mixcore.rows import is_continuous
from mixcore.sampling.fit import Fit

# Enough to place and colour a point, and quick.
_POINT_DRAWS = 200
_TRACE_DRAWS = 250
_CURVE_POINTS = 80
_UNLIKELY = 0.05


def components(
    fit: Fit, *, level: float = 0.9, along: str | None = None, held: Mapping[str, Any] | None = None
) -> go.Figure:
    """Each component's mean over the rows, dotted where it is unlikely, with a credible band.

    A row takes the colour of its likeliest component, and is fainter the less certain that is.
    """
    along = scatter.axis_predictor(fit.model, along)
    rows, shares = _memberships(fit)
    y, marks, lines = rows[fit.model.response], [], []
    for k, x, curve in _curves(fit, level, along, held):
        colour, own = theme.colour(k), (shares["component"] == k + 1).to_numpy(dtype=bool)
        marker = {
            "color": colour,
            "size": _size(rows),
            "opacity": 0.7 * shares["certainty"][own] ** 2,
        }
        marks.append(theme.points(rows[along][own], y[own], marker=marker, legendgroup=str(k)))
        lines += _banded(k, x, curve, "fitted", solid=curve["p"] > _UNLIKELY)
    axes: dict[str, Any] = {
        "xaxis": theme.axis(along),
        "yaxis": theme.axis(fit.model.response, range=_padded(y)),
    }
    return theme.figure([*marks, *lines], annotations=_sample_note(fit), **axes)


def gate(
    fit: Fit, *, level: float = 0.9, along: str | None = None, held: Mapping[str, Any] | None = None
) -> go.Figure:
    """Each component's probability along one predictor, before the response is seen."""
    along = scatter.axis_predictor(fit.model, along)
    curves = _curves(fit, level, along, held)
    return theme.figure(
        [trace for k, x, curve in curves for trace in _banded(k, x, curve, "p", solid=True)],
        xaxis=theme.axis(along),
        yaxis=theme.axis("probability of the component", range=[0, 1]),
    )


def coefficients(fit: Fit, *, truth: Mapping[str, Mapping[str, float]] | None = None) -> go.Figure:
    """The interval plot of `summary`, with a cross at any `truth` given by block and term."""
    figure = chains.summary(fit)
    # Often drawn narrow, beside the tables, where the title would meet the download buttons.
    figure.update_layout(margin={"b": 70})
    if truth:
        names = mx.summary(fit)[["block", "term"]].itertuples(index=False)
        known = [truth.get(block, {}).get(term, np.nan) for block, term in names]
        marker = {"symbol": "x-thin", "size": 9, "line": {"width": 2, "color": theme.GREY}}
        figure.add_trace(theme.points(known, range(len(known)), marker=marker, name="true value"))
    return figure


def errors(fit: Fit) -> go.Figure:
    """Each chain's path for every component's sigma."""
    table = mx.traces(mx.thinned(fit, draws=_TRACE_DRAWS), of="parameters")
    contents: dict[str, list[Trace]] = {}
    for (block, chain), path in table[table["term"] == "sigma"].groupby(["block", "chain"]):
        shade = theme.faded(theme.colour(chain - 1), 0.7)
        line = theme.line(path["sweep"], path["value"], colour=shade, width=1)
        legend = {
            "name": f"Chain {chain}",
            "legendgroup": str(chain),
            "showlegend": block == "comp1",
        }
        contents.setdefault(f"{block}: sigma", []).append(line | legend)
    return theme.panels(contents, columns=min(len(contents), 2), x="sweep")


def residuals(fit: Fit, *, standardised: bool = False) -> go.Figure:
    """Residuals against fitted values, a panel per component, coloured by membership of it."""
    rows, shares = _memberships(fit, standardised=standardised)
    contents = {}
    for k in range(1, sum(name.startswith("q_") for name in shares) + 1):
        ranked, colour = shares.sort_values(f"q_{k}"), theme.colour(k - 1)
        marker = {
            "color": ranked[f"q_{k}"].to_numpy(),
            "colorscale": [[0, theme.faded(theme.GREY, 0.12)], [1, theme.faded(colour, 0.9)]],
            "cmin": 0,
            "cmax": 1,
            "size": _size(rows),
        }
        hover = {"text": _row_names(ranked), "hovertemplate": _hover("membership")}
        ends = ranked[f"fitted_{k}"].agg(["min", "max"])
        contents[f"Component {k}"] = [
            theme.points(ranked[f"fitted_{k}"], ranked[f"residual_{k}"], marker=marker, **hover),
            theme.line(ends, [0, 0], colour=theme.GREY, width=1, hoverinfo="skip"),
        ]
    y = "standardised residual" if standardised else "residual"
    size = {"height": 60 + 260 * len(contents), "margin": {"t": 30}} if len(contents) > 1 else {}
    return theme.panels(contents, columns=1, x="fitted value", y=y, shared=False, **size)


def decomposition(fit: Fit) -> go.Figure:
    """The response's histogram split by membership, under the density that the fit expects."""
    table = mx.decomposition(fit, _some_rows(fit, 20 * scatter.MOST_POINTS))
    table["middle"] = (table["lower"] + table["upper"]) / 2
    bars, lines = [], []
    for k, part in table.groupby("component"):
        colour, common = theme.colour(k - 1), {"legendgroup": str(k)}
        heights = {"x": theme.values(part["middle"]), "y": theme.values(part["observed"])}
        shading = {"marker": {"color": theme.faded(colour, 0.3), "line": {"width": 0}}}
        bars.append({"type": "bar", "showlegend": False} | heights | shading | common)
        name = f"Component {k}"
        lines.append(
            theme.line(part["middle"], part["expected"], colour=colour, name=name) | common
        )
    total = table.groupby("middle")["expected"].sum()
    lines.append(theme.line(total.index, total, colour=theme.GREY, width=3, name="Mixture"))
    axes: dict[str, Any] = {"xaxis": theme.axis(fit.model.response), "yaxis": theme.axis("density")}
    return theme.figure([*bars, *lines], barmode="stack", bargap=0.04, **axes)


def predictions(fit: Fit, *, level: float = 0.95) -> go.Figure:
    """Rows against their predictive intervals, ranked by median and coloured by certainty."""
    rows, shares = _memberships(fit)
    probs = [(1 - level) / 2, 0.5, (1 + level) / 2]
    limits = mx.quantiles(_light(fit), rows, probs=probs)["value"].to_numpy().reshape(-1, 3)
    order, ranks = np.argsort(limits[:, 1], kind="stable"), np.arange(1, len(rows) + 1)
    (lower, median, upper), y = limits[order].T, rows[fit.model.response].iloc[order]
    inside = ((lower <= y) & (y <= upper)).mean()
    marker = {
        "color": shares["certainty"].to_numpy()[order],
        "colorscale": [[0, theme.PALETTE[4]], [1, theme.PALETTE[6]]],
        "colorbar": {
            "title": {"text": "certainty", "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
        },
        "cmin": min(0.5, shares["certainty"].min()),
        "cmax": 1,
        "size": _size(rows),
    }
    name = f"{theme.percent(level)} intervals, holding {inside:.1%} of the rows"
    return theme.figure(
        [
            theme.band(ranks, lower, upper, colour=theme.GREY, opacity=0.25, name=name),
            theme.points(
                ranks, y, marker=marker, text=_row_names(y), hovertemplate=_hover("certainty")
            ),
            theme.line(ranks, median, colour=theme.GREY, name="Median"),
        ],
        xaxis=theme.axis("rank of the predictive median"),
        yaxis=theme.axis(fit.model.response),
        annotations=_sample_note(fit),
    )


def _some_rows(fit: Fit, most: int) -> pd.DataFrame:
    rows = fit.model.rows.table
    return rows.sample(most, random_state=0) if len(rows) > most else rows


def _sample_note(fit: Fit) -> list[dict[str, Any]]:
    if len(fit.model.rows) <= scatter.MOST_POINTS:
        return []
    text = f"a random {scatter.MOST_POINTS:,} of the {len(fit.model.rows):,} fitted rows"
    return [theme.note(text, xref="paper", yref="paper", x=1, y=0)]


def _light(fit: Fit) -> Fit:
    return mx.thinned(fit, draws=-(-_POINT_DRAWS // fit.chains))


def _memberships(fit: Fit, *, standardised: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to draw, and their results apart from the columns whose names may have changed."""
    rows = _some_rows(fit, scatter.MOST_POINTS)
    found = mx.membership(_light(fit), rows, standardised=standardised)
    return rows, found.iloc[:, rows.shape[1] :]


def _curves(
    fit: Fit, level: float, along: str, held: Mapping[str, Any] | None
) -> list[tuple[int, pd.Series, pd.DataFrame]]:
    at = mx.grid(fit, along=along, held=held, points=_CURVE_POINTS)
    table = mx.component_curves(fit, at, level=level).iloc[:, at.shape[1] :]
    return [(k - 1, at[along], curve) for k, curve in table.groupby("component")]


def _banded(k: int, x: pd.Series, curve: pd.DataFrame, name: str, *, solid: Any) -> list[Trace]:
    middle, lower, upper = (curve[name + end] for end in ("", "_lower", "_upper"))
    common: dict[str, Any] = {"colour": theme.colour(k), "legendgroup": str(k)}
    label = f"Component {k + 1}"
    if not is_continuous(x):
        bars = theme.intervals(middle, lower, upper, colour=theme.colour(k))
        return [theme.points(x, middle, size=12, error_y=bars, name=label, **common)]
    return [
        theme.band(x, lower, upper, opacity=0.18, **common),
        theme.line(x, middle, width=1.5, dash="dot", hoverinfo="skip", **common),
        theme.line(x, middle.where(middle.notna() & solid), width=3, name=label, **common),
    ]


def _padded(column: pd.Series) -> list[float]:
    low, high = scatter.usual_range(column)
    return [low - 0.06 * (high - low), high + 0.06 * (high - low)]


def _size(rows: pd.DataFrame) -> int:
    return 7 if len(rows) <= 600 else 5


def _row_names(rows: pd.DataFrame | pd.Series) -> list[str]:
    return [theme.literal(label) for label in rows.index]


def _hover(colour: str) -> str:
    return f"row %{{text}}: %{{y:.4~g}}<br>{colour} %{{marker.color:.2f}}<extra></extra>"
