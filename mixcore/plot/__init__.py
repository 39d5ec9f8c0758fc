"""Figures of a fit. Each function returns a plotly `Figure`."""

from mixcore.plot import lab
from mixcore.plot.cases import score
from mixcore.plot.chains import diagnose, summary, traces
from mixcore.plot.checks import coverage, simulate, worm
from mixcore.plot.densities import density, ellipses, heatmap
from mixcore.plot.lines import curves, quantiles, trend

__all__ = [
    "coverage",
    "curves",
    "density",
    "diagnose",
    "ellipses",
    "heatmap",
    "lab",
    "quantiles",
    "score",
    "simulate",
    "summary",
    "traces",
    "trend",
    "worm",
]
