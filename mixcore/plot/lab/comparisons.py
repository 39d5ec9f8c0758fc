"""A fit beside the truth, beside other fits, and beside itself under other priors."""

from collections.abc import Sequence

import plotly.graph_objects as go

import mixcore as mx
from mixcore.errors import SettingError
from mixcore.lab.lines import TREND
from mixcore.lab.scenarios import Scenario
from mixcore.lab.sensitivities import Sensitivity
from mixcore.lab.truth import Errors, require_truth
from mixcore.plot import theme
from mixcore.plot.lab import parts
from mixcore.sampling.fit import Fit

# Enough for lines without bands, and few enough to redraw several fits as a slider moves.
_OVERLAY_DRAWS = 250


def truth(found: Errors) -> go.Figure:
    """The fitted trend and centiles, with the true ones dashed."""
    trend, centiles = parts.split(found.table)
    name = f"Trend, {theme.percent(found.level)} band"
    traces = [
        *parts.bands(trend, colour=theme.ORANGE),
        *parts.lines(centiles, "value", name="Centiles", colour=theme.BLUE, width=1.3),
        *parts.lines(trend, "value", name=name, colour=theme.ORANGE, width=3),
        *parts.lines(centiles, "truth", width=1.2, **parts.TRUTH_STYLE),
        *parts.lines(trend, "truth", name="Truth", width=2.5, **parts.TRUTH_STYLE),
    ]
    return parts.over_rows(found.model, traces)


def errors(found: Errors) -> go.Figure:
    """Each curve and its band less the truth, with marks wherever the band misses it."""
    table = found.table.copy()
    table[["lower", "upper"]] = table[["lower", "upper"]].sub(table["truth"], axis=0)
    contents = {}
    for name, curve in table.groupby("curve", sort=False):
        colour, missed = theme.ORANGE if name == TREND else theme.BLUE, curve[~curve["covers"]]
        contents[f"{name}: band holds the truth at {curve['covers'].mean():.0%} of x"] = [
            *parts.bands(curve, colour=colour),
            *parts.lines(curve, "error", colour=colour),
            theme.line(curve["x"], 0 * curve["x"], width=1.2, **parts.TRUTH_STYLE),
            theme.points(missed["x"], 0 * missed["x"], colour=theme.PALETTE[3], size=6),
        ]
    height = 60 + 100 * len(contents)
    return theme.panels(contents, columns=1, x="x", y="error", height=height, margin={"t": 24})


def overlay(
    fits: Sequence[Fit], *, probs: Sequence[float] = (0.1, 0.9), truth: Scenario | None = None
) -> go.Figure:
    """Several fits' trends and, dotted, their centiles, each labelled by what sets it apart."""
    if len({(fit.model.response, *fit.model.predictors) for fit in fits}) != 1:
        raise SettingError("Give one or more fits, all of the same response and predictors.")
    traces = []
    for index, (fit, name) in enumerate(zip(fits, mx.lab.differences(fits), strict=True)):
        light = mx.thinned(fit, draws=max(1, _OVERLAY_DRAWS // fit.chains))
        trend, centiles = parts.split(mx.lab.curves(light, probs=probs))
        colour = theme.colour(index + (truth is not None and index >= 2))  # Green is the truth's.
        own = [
            *parts.lines(trend, "value", name=name, colour=colour, width=2.5),
            *parts.lines(centiles, "value", colour=colour, width=1.2, dash="dot"),
        ]
        traces += [trace | {"legendgroup": str(index)} for trace in own]
    if truth is not None:
        require_truth(fits[0].model, truth)
        traces.append(parts.true_trend(truth, trend["x"]))
    return parts.over_rows(fits[0].model, traces)


def sensitivity(found: Sensitivity) -> go.Figure:
    """For each curve, how far other priors move it, against its own credible band."""
    table, ends = found.table, ["lower", "upper", "least", "greatest"]
    table[ends] = table[ends].sub(table["value"], axis=0)
    contents = {}
    for index, (name, curve) in enumerate(table.groupby("curve", sort=False)):
        names = [f"{theme.percent(found.level)} credible band", "Range over the priors"]
        band, moved = ("", "") if index else names
        contents[str(name)] = [
            *parts.bands(curve, name=band, colour=theme.BLUE),
            *parts.bands(curve, "least", "greatest", name=moved, colour=theme.ORANGE, opacity=0.7),
        ]
    x = found.model.predictors[0]
    return theme.panels(
        contents, columns=min(2, len(contents)), x=x, y="change in the curve", height=460
    )
