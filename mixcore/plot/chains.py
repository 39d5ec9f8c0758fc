"""Figures of the draws themselves."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go

import mixcore as mx
from mixcore.errors import SettingError
from mixcore.plot import theme
from mixcore.rows import listed
from mixcore.sampling.fit import Fit

_TRACE_DRAWS = 250
_MOST_PANELS = 12
_MOST_CHAINS = 8


def traces(
    fit: Fit,
    *,
    of: Literal["curves", "parameters", "components"] = "curves",
    block: str | None = None,
) -> go.Figure:
    """Each chain's path, for all the quantities of `mixcore.traces` or for one `block` of them.

    Of more than twelve quantities, twelve are shown, evenly spread.
    """
    table = mx.traces(mx.thinned(fit, draws=_TRACE_DRAWS), of=of)
    table = _in_blocks(table, None if block is None else [block])
    quantities = list(table.groupby(["block", "term"], sort=False, observed=True))
    shown = np.linspace(0, len(quantities) - 1, min(len(quantities), _MOST_PANELS)).round()
    several_blocks = table["block"].nunique() > 1
    contents = {}
    for panel, index in enumerate(shown):
        (name, term), paths = quantities[int(index)]
        contents[f"{name}: {term}" if several_blocks else term] = [
            theme.line(
                path["sweep"],
                path["value"],
                colour=theme.faded(theme.colour(place), 0.7),
                width=1,
                name=f"Chain {place + 1}",
                legendgroup=str(chain),
                showlegend=panel == 0,
            )
            for place, (chain, path) in enumerate(list(paths.groupby("chain"))[:_MOST_CHAINS])
        ]
    return theme.panels(
        contents, columns=min(len(contents), 2 if len(contents) < 9 else 3), x="sweep"
    )


def diagnose(fit: Fit) -> go.Figure:
    """The traces of the curves on which convergence is judged."""
    return traces(fit)


def summary(fit: Fit, *, blocks: Sequence[str] | None = None) -> go.Figure:
    """Each parameter's posterior median and 95% interval, in all `blocks` or in those named."""
    table = _in_blocks(mx.summary(fit), blocks).reset_index(drop=True)
    marks = []
    for index, (block, part) in enumerate(table.groupby("block", sort=False, observed=True)):
        colour = theme.colour(index)
        bars = theme.intervals(part["q50"], part["q2.5"], part["q97.5"], colour=colour)
        name = theme.literal(block)
        marks.append(
            theme.points(part["q50"], part.index, colour=colour, size=8, error_x=bars, name=name)
        )
    terms = {"tickvals": list(table.index), "ticktext": [theme.literal(t) for t in table["term"]]}
    return theme.figure(
        marks,
        xaxis=theme.axis(
            "median and 95% credible interval", zeroline=True, zerolinecolor=theme.GREY
        ),
        yaxis={"range": [len(table) - 0.5, -0.5], **terms},
        height=max(300, 110 + 24 * len(table)),
    )


def _in_blocks(table: pd.DataFrame, blocks: Sequence[str] | None) -> pd.DataFrame:
    known = list(table["block"].unique())
    if unknown := [block for block in blocks or () if block not in known]:
        raise SettingError(f"There is no block {listed(unknown)}. Choose from {listed(known)}.")
    return table[table["block"].isin(blocks)] if blocks else table
