"""The default prior's components, which describe the residual e given the predictors.

A point is (u, v, e): the predictors' normal scores, the regressors of a component's line over the
spread, and e. Component k has u ~ N(m, S) and e ~ N(a + bᵀv, s²). v has no density of its own:
its rows of the root are zero. How far the components differ in b and in (m, S) is their *variety*.
"""

import math
from typing import NamedTuple

import numpy as np

from mixcore.models.smoother.components import draw_root
from mixcore.models.smoother.variety import PLACES, SLOPES, factor_place, place_prior
from mixcore.models.smoother.weights import WeightPrior, update_weights
from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import draw_normal, solve_lower


class ResidualPrior(NamedTuple):
    """A level a is normal, and 1/s² is Gamma.

    Given the weights, the levels are tilted by N(Σ πₖ aₖ; 0, mean_level_sd²). Without that, the
    trend could trade places with the spread times a common level, and chains would wander.
    """

    predictors: int
    mean_level_sd: float = 0.1
    level_sd: float = 0.9
    noise_shape: float = 3.0
    noise_rate: float = 2.2


@kernel
def update_centred_weights(
    moments: np.ndarray,
    weight_prior: WeightPrior,
    prior: ResidualPrior,
    concentration: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """The usual update as a proposal, accepted by the ratio of the levels' priors."""
    new_concentration, new_order, new_weights = concentration.copy(), order.copy(), weights.copy()
    update_weights(moments, weight_prior, new_concentration, new_order, new_weights, rng)
    gain = tilt(prior, weights, means) - tilt(prior, new_weights, means)
    gain += _log_mass(prior, weights) - _log_mass(prior, new_weights)
    if gain > -rng.standard_exponential():
        concentration[0] = new_concentration[0]
        for k in range(weights.size):
            weights[k], order[k] = new_weights[k], new_order[k]


@kernel
def update_components(
    moments: np.ndarray,
    prior: ResidualPrior,
    variety: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Each component's line, then its noise, then its place."""
    p, last = prior.predictors, means.shape[1] - 1
    precision, line = np.empty((last - p + 1, last - p + 1)), np.empty(last - p + 1)
    factor, row = np.empty((p, p)), np.empty(p)
    slope_precision, place = math.exp(-2 * variety[SLOPES]), place_prior(variety[PLACES], p)
    levels = _mean_level(weights, means)
    for k in range(weights.size):
        count = moments[k, 0, 0]
        levels -= weights[k] * means[k, last]
        _line_likelihood(moments, k, p, roots[k, last, last], precision, line)
        precision[0, 0] += prior.level_sd**-2 + (weights[k] / prior.mean_level_sd) ** 2
        line[0] -= weights[k] * levels / prior.mean_level_sd**2
        for j in range(1, line.size):
            precision[j, j] += slope_precision
        draw_normal(precision, line, rng)
        levels += weights[k] * line[0]

        rate = prior.noise_rate + 0.5 * max(_residual_squares(moments, k, p, line), 0.0)
        sharpness = math.sqrt(rng.standard_gamma(prior.noise_shape + 0.5 * count) / rate)
        means[k, last], roots[k, last, last] = line[0], sharpness
        for j in range(p, last):
            roots[k, last, j] = -line[j - p + 1] * sharpness

        factor_place(moments, k, place, factor)
        draw_root(factor, place.df + count, roots, k, row, rng)
        for j in range(p):
            row[j] = rng.standard_normal() / math.sqrt(place.weight + count)
        solve_lower(roots[k], row, p)
        for j in range(p):
            means[k, j] = moments[k, j + 1, 0] / (place.weight + count) + row[j]


@kernel
def tilt(prior: ResidualPrior, weights: np.ndarray, means: np.ndarray) -> float:
    """Minus the log of the prior's tilt towards a mean level of zero."""
    return 0.5 * (_mean_level(weights, means) / prior.mean_level_sd) ** 2


@inlined_kernel
def log_prior(prior: ResidualPrior, level: float, sharpness: float) -> float:
    """The density of a component's a and log s, up to a constant."""
    noise = 2 * prior.noise_shape * math.log(sharpness) - prior.noise_rate * sharpness**2
    return noise - 0.5 * (level / prior.level_sd) ** 2


@kernel
def _mean_level(weights: np.ndarray, means: np.ndarray) -> float:
    total = 0.0
    for k in range(weights.size):
        total += weights[k] * means[k, -1]
    return total


@inlined_kernel
def _log_mass(prior: ResidualPrior, weights: np.ndarray) -> float:
    """What the tilt leaves of the levels' prior. Dividing by it keeps the weights' prior exact."""
    variance = prior.mean_level_sd**2
    for weight in weights:
        variance += (weight * prior.level_sd) ** 2
    return -0.5 * math.log(variance)


@inlined_kernel
def _regressor(term: int, p: int) -> int:
    """Where the line's level and slopes find their column in the moments."""
    return p + term if term else 0


@inlined_kernel
def _line_likelihood(
    moments: np.ndarray, k: int, p: int, sharpness: float, precision: np.ndarray, shift: np.ndarray
) -> None:
    for i in range(shift.size):
        shift[i] = moments[k, -1, _regressor(i, p)] * sharpness**2
        for j in range(i + 1):
            precision[i, j] = moments[k, _regressor(i, p), _regressor(j, p)] * sharpness**2


@inlined_kernel
def _residual_squares(moments: np.ndarray, k: int, p: int, line: np.ndarray) -> float:
    total = moments[k, -1, -1]
    for i in range(line.size):
        column = _regressor(i, p)
        total += line[i] * (line[i] * moments[k, column, column] - 2 * moments[k, -1, column])
        for j in range(i):
            total += 2 * line[i] * line[j] * moments[k, column, _regressor(j, p)]
    return total
