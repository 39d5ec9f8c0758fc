"""Moves along which the likelihood is flat, where Gibbs steps alone would crawl.

Each trades something between a shared curve and the components that hold rows. No row's density
changes, so only the prior decides and the data are not read.
"""

import math

import numpy as np

from mixcore.models.smoother.residual_components import ResidualPrior, log_prior, tilt
from mixcore.models.smoother.shared_curves import Curve, prior_along
from mixcore.numerics.compiler import kernel

_SCALE_MOVES, _SCALE_STEP = 2, 0.3


@kernel
def trade_slopes(
    trend: Curve,
    shapes: np.ndarray,
    log_slope_sd: float,
    counts: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Add a multiple of each regressor to the trend, and take it off the components' slopes."""
    terms, slope_precision = len(trend.coefficients), math.exp(-2 * log_slope_sd)
    for j in range(len(shapes)):
        precision, gradient = prior_along(trend, j % terms, shapes[j])
        for k in range(counts.size):
            if counts[k]:
                precision += slope_precision
                gradient += slope_precision * roots[k, -1, terms + j] / roots[k, -1, -1]
        step = rng.standard_normal() / math.sqrt(precision) - gradient / precision
        for m in range(shapes.shape[1]):
            trend.coefficients[j % terms, m] += step * shapes[j, m]
        for k in range(counts.size):
            if counts[k]:
                roots[k, -1, terms + j] += step * roots[k, -1, -1]


@kernel
def trade_scale(
    spread: Curve,
    prior: ResidualPrior,
    counts: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Widen the spread by a factor, and shrink the components' levels and SDs by it."""
    level = np.ones(spread.coefficients.shape[1])
    for _ in range(_SCALE_MOVES):
        step = _SCALE_STEP * rng.standard_normal()
        precision, gradient = prior_along(spread, 0, level)
        gain = -step * (gradient + 0.5 * precision * step)
        factor, shrunk = math.exp(step), means.copy()
        for k in range(counts.size):
            if counts[k]:
                shrunk[k, -1] /= factor
                gain += log_prior(prior, shrunk[k, -1], roots[k, -1, -1] * factor) - step
                gain -= log_prior(prior, means[k, -1], roots[k, -1, -1])
        gain += tilt(prior, weights, means) - tilt(prior, weights, shrunk)
        if gain > -rng.standard_exponential():
            for m in range(level.size):
                spread.coefficients[0, m] += step
            for k in range(counts.size):
                means[k, -1] = shrunk[k, -1]
                for j in range(roots.shape[2] if counts[k] else 0):
                    roots[k, -1, j] *= factor
