"""How far the default prior's components differ along x: two numbers, both learned.

One is the log SD of their slopes. The other is the log ratio of the variance of u between
components to that within them. With both low the noise has one shape at every x, learned from all
rows. They are continuous and shared because a switch on each component splits the posterior into
modes that chains seldom cross between.
"""

import math
from typing import NamedTuple

import numpy as np

from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import cholesky, solve_lower

SLOPES, PLACES = 0, 1
# The value of either at which the components are as good as alike.
ALIKE = -12.0
SETTLING = 100

_PRIOR_MEANS, _PRIOR_SDS = (-2.0, -3.0), (1.5, 2.0)
_EXPLORING_SWEEPS, _EXPLORING = 80, (0.0, 1.0)
_MOVES = 2
_LEAST_DF, _DF_PER_WEIGHT = 3.0, 8.0


class PlacePrior(NamedTuple):
    """The normal-inverse-Wishart on a component's (m, S)."""

    weight: float
    df: float
    scale: float


def draw_prior(rng: np.random.Generator) -> np.ndarray:
    return rng.normal(_PRIOR_MEANS, _PRIOR_SDS)


@kernel
def place_prior(variety: float, predictors: int) -> PlacePrior:
    """The variances between and within components add up to about one, as u's does."""
    weight = math.exp(-variety)
    df = _LEAST_DF + _DF_PER_WEIGHT * weight
    return PlacePrior(weight, df + predictors - 1, df * weight / (1 + weight))


@kernel
def settle(variety: np.ndarray, sweeps_left: float) -> None:
    """Set the variety for a chain's first `SETTLING` sweeps.

    The components start alike, so that the trend settles on the bulk of the data. They are then
    set loose, to find any clusters before the trend has hardened into a step between them.
    """
    for which in (SLOPES, PLACES):
        variety[which] = ALIKE if sweeps_left > _EXPLORING_SWEEPS else _EXPLORING[which]


@kernel
def update_variety(
    moments: np.ndarray,
    predictors: int,
    variety: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Metropolis with the slopes and places integrated out, so they must be drawn next."""
    slopes = means.shape[1] - 1 - predictors
    precision, shift = np.empty((slopes, slopes)), np.empty(slopes)
    factor = np.empty((predictors, predictors))
    for which in (SLOPES, PLACES):
        mean, sd, current = _PRIOR_MEANS[which], _PRIOR_SDS[which], -np.inf
        for move in range(1 + _MOVES):
            step = sd * (0.2 + 1.3 * rng.random()) * rng.standard_normal() if move else 0.0
            value = variety[which] + step
            total, place = -0.5 * ((value - mean) / sd) ** 2, place_prior(value, predictors)
            for k in range(len(moments)):
                if moments[k, 0, 0] and which == PLACES:
                    total += _weigh_place(moments, k, place, factor)
                elif moments[k, 0, 0]:
                    level, sharpness = means[k, -1], roots[k, -1, -1]
                    total += _weigh_slopes(moments, k, level, sharpness, value, precision, shift)
            if total - current > -rng.standard_exponential():
                variety[which], current = value, total


@kernel
def factor_place(moments: np.ndarray, k: int, prior: PlacePrior, factor: np.ndarray) -> float:
    """Factorise the posterior scale of a component's S, and return the factor's log determinant."""
    p, count = len(factor), moments[k, 0, 0]
    weight = prior.weight + count
    for i in range(p):
        for j in range(i + 1):
            centring = moments[k, i + 1, 0] * moments[k, j + 1, 0] / weight
            factor[i, j] = moments[k, i + 1, j + 1] - centring
        factor[i, i] += prior.scale
    return cholesky(factor, p)


@kernel
def _weigh_place(moments: np.ndarray, k: int, prior: PlacePrior, factor: np.ndarray) -> float:
    """A component's log evidence in u, less a constant."""
    p, count = len(factor), moments[k, 0, 0]
    weight = prior.weight + count
    total = -(prior.df + count) * factor_place(moments, k, prior, factor)
    for j in range(p):
        total += math.lgamma(0.5 * (prior.df + count - j)) - math.lgamma(0.5 * (prior.df - j))
        total += 0.5 * (prior.df * math.log(prior.scale) + math.log(prior.weight / weight))
    return total


@inlined_kernel
def _weigh_slopes(
    moments: np.ndarray,
    k: int,
    level: float,
    sharpness: float,
    log_sd: float,
    precision: np.ndarray,
    shift: np.ndarray,
) -> float:
    """The log Bayes factor for a component's slopes, against none."""
    first = moments.shape[1] - 1 - shift.size
    for i in range(shift.size):
        shift[i] = (moments[k, -1, first + i] - level * moments[k, first + i, 0]) * sharpness**2
        for j in range(i + 1):
            precision[i, j] = moments[k, first + i, first + j] * sharpness**2
        precision[i, i] += math.exp(-2 * log_sd)
    total = -shift.size * log_sd - cholesky(precision, shift.size)
    solve_lower(precision, shift, shift.size)
    for value in shift:
        total += 0.5 * value * value
    return total
