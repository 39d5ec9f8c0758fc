"""Figures of a fit. Each function returns a plotly `Figure`."""

from mixcore.plot import lab
from mixcore.plot.cases import score
from mixcore.plot.chains import diagnose, summary, traces
from mixcore.plot.checks import coverage, simulate, worm
from mixcore.plot.comparison import compare
from mixcore.plot.densities import density, ellipses, heatmap
from mixcore.plot.lines import curves, quantiles, trend
from mixcore.plot.regression import (
    coefficients,
    components,
    decomposition,
    errors,
    gate,
    predictions,
    residuals,
)

__all__ = [
    "coefficients",
    "compare",
    "components",
    "coverage",
    "curves",
    "decomposition",
    "density",
    "diagnose",
    "ellipses",
    "errors",
    "gate",
    "heatmap",
    "lab",
    "predictions",
    "quantiles",
    "residuals",
    "score",
    "simulate",
    "summary",
    "traces",
    "trend",
    "worm",
]
