"""New cases on the centile chart."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.analysis.curves import CENTILES
from mixcore.plot import scatter, theme
from mixcore.plot.lines import quantiles
from mixcore.plot.theme import Trace
from mixcore.rows import numbers
from mixcore.sampling.fit import Fit

_MOST_LABELS = 12
_COLOUR = "#d6336c"  # No group has it.


def score(
    fit: Fit,
    cases: pd.DataFrame,
    *,
    probs: Sequence[float] = CENTILES,
    along: str | None = None,
    held: Mapping[str, Any] | None = None,
) -> go.Figure:
    """The centile curves with each case marked, hollow if its score is extrapolated.

    A case is scored at its own predictors, which may not be those at which the curves are `held`.
    """
    model = fit.model
    along = scatter.axis_predictor(model, along)
    step = max(1, -(-len(cases) // scatter.MOST_POINTS))
    scores = mx.score(fit, cases.iloc[::step]).dropna(subset="centile")
    x = scores.iloc[:, model.predictors.index(along)]
    y = numbers(scores.iloc[:, len(model.predictors)])
    name = "Case" + ("s" if step == 1 else f"s (one in {step:,})")
    marks = [
        _marks(x[chosen], y[chosen], scores[chosen], title, symbol, len(scores) <= _MOST_LABELS)
        for title, symbol, chosen in (
            (name, "diamond", ~scores["extrapolated"].to_numpy()),
            (f"{name}, extrapolated", "diamond-open", scores["extrapolated"].to_numpy()),
        )
        if chosen.any()
    ]
    chart = quantiles(fit, probs=probs, along=along, held=held).to_dict()
    if "range" in (y_axis := chart["layout"]["yaxis"]):  # Far-off rows are hidden; no case may be.
        low, high = min([*y_axis["range"], *y]), max([*y_axis["range"], *y])
        y_axis["range"] = [low - 0.03 * (high - low), high + 0.03 * (high - low)]
    return theme.figure([*chart["data"], *marks], **chart["layout"])


def _marks(
    x: pd.Series, y: np.ndarray, scores: pd.DataFrame, name: str, symbol: str, labelled: bool
) -> Trace:
    pairs = zip(scores["centile"], scores["z"], strict=True)
    outline = {"width": 2 if symbol.endswith("open") else 1, "color": "white"}
    return theme.points(
        x,
        y,
        name=name,
        mode="markers+text" if labelled else "markers",
        marker={"color": _COLOUR, "size": 12 if labelled else 7, "symbol": symbol, "line": outline},
        text=[_centile(centile) for centile in scores["centile"]],
        textposition="top center",
        hovertext=[f"centile {_centile(centile)}, z {z:.2f}" for centile, z in pairs],
        hovertemplate="%{x}, %{y}<extra>%{hovertext}</extra>",
        cliponaxis=False,
    )


def _centile(centile: float) -> str:
    text = "<0.1" if centile < 0.1 else ">99.9" if centile > 99.9 else f"{centile:.1f}"
    return theme.literal(f"{text}%")
