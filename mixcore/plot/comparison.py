"""The figure of a comparison of fits."""

import pandas as pd
import plotly.graph_objects as go

from mixcore.plot import theme


def compare(table: pd.DataFrame) -> go.Figure:
    """From the table of `mixcore.compare`: each fit's shortfall, with two standard errors."""
    gap, reach, places = table["elpd_diff"], 2 * table["elpd_diff_se"], range(len(table))
    bars = theme.intervals(gap, gap - reach, gap + reach, colour=theme.BLUE)
    names = {"tickvals": list(places), "ticktext": [theme.literal(name) for name in table.index]}
    hover = "%{x:.1f}<extra></extra>"
    return theme.figure(
        [theme.points(gap, places, colour=theme.BLUE, size=10, error_x=bars, hovertemplate=hover)],
        xaxis=theme.axis("elpd, less the best fit's", zeroline=True, zerolinecolor=theme.GREY),
        yaxis={"range": [len(table) - 0.5, -0.5], **names},
        height=110 + 44 * len(table),
        margin={"t": 10},
    )
