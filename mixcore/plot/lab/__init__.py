"""Figures of the experiments in `mixcore.lab`."""

from mixcore.plot.lab.animation import gibbs
from mixcore.plot.lab.comparisons import errors, overlay, sensitivity, truth
from mixcore.plot.lab.priors import occupancy, prior_ellipses, prior_trends
from mixcore.plot.lab.sweeps import scores, sweep, trial, true_errors
from mixcore.plot.lab.teaching import blend, chain_paths, chain_trends, cut, p_and_q, switching

__all__ = [
    "blend",
    "chain_paths",
    "chain_trends",
    "cut",
    "errors",
    "gibbs",
    "occupancy",
    "overlay",
    "p_and_q",
    "prior_ellipses",
    "prior_trends",
    "scores",
    "sensitivity",
    "sweep",
    "switching",
    "trial",
    "true_errors",
    "truth",
]
