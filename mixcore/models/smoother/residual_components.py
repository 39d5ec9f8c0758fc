"""The default prior's components, over u (the predictors' normal scores) and e (the residual).

A *global* component has u ~ N(0, I), like the data as a whole, and e ~ N(a, s²): it shapes the
noise alike at every x. A *local* one has u ~ N(m, S) and e ~ N(a + bᵀu, s²): it changes the
shape in one region. Each component is one or the other as the data decide, so skewness and
heavy tails are learned from all rows unless they really do vary with x.
"""

import math
from typing import NamedTuple

import numpy as np

from mixcore.models.smoother.components import draw_root
from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import cholesky, solve_lower, solve_upper


class ResidualPrior(NamedTuple):
    """(a, b) is Student t; 1/s² is Gamma; (m, S) is normal-inverse-Wishart."""

    local_share: float = 0.3
    line_df: float = 4.0
    level_sd: float = 0.8
    slope_sd: float = 0.5
    noise_shape: float = 1.5
    noise_rate: float = 0.75
    place_weight: float = 0.5
    width_df: float = 4.0
    width_scale: float = 1.5


@kernel
def update_components(
    moments: np.ndarray,
    prior: ResidualPrior,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Each component's kind, with its line and place integrated out, and then the rest."""
    p = means.shape[1] - 1
    line_factor, line = np.empty((p + 1, p + 1)), np.empty(p + 1)
    width_factor, row = np.empty((p, p)), np.empty(p)
    for k in range(len(means)):
        count = moments[k, 0, 0]
        log_odds = _weigh_slopes(moments, k, prior, means, roots, line_factor, line, rng)
        log_odds += _weigh_place(moments, k, prior, width_factor)
        odds = prior.local_share * math.exp(min(log_odds, 600.0))
        local = rng.random() * (odds + 1 - prior.local_share) < odds

        for j in range(p + 1):
            line[j] = line[j] + rng.standard_normal() if local or j == 0 else 0.0
        solve_upper(line_factor, line, p)
        squares = max(_residual_squares(moments, k, line), 0.0)
        shape, rate = prior.noise_shape + 0.5 * count, prior.noise_rate + 0.5 * squares
        sharpness = math.sqrt(rng.standard_gamma(shape) / rate)

        if local:
            draw_root(width_factor, prior.width_df + p - 1 + count, roots, k, row, rng)
            weight = prior.place_weight + count
            for j in range(p):
                row[j] = rng.standard_normal() / math.sqrt(weight)
            solve_lower(roots[k], row, p)
            for j in range(p):
                means[k, j] = moments[k, j + 1, 0] / weight + row[j]
        else:
            for j in range(p):
                means[k, j] = 0.0
                for m in range(j + 1):
                    roots[k, j, m] = m == j
        means[k, p], roots[k, p, p] = line[0], sharpness
        for j in range(p):
            means[k, p] += line[j + 1] * means[k, j]
            roots[k, p, j] = -line[j + 1] * sharpness


@inlined_kernel
def _weigh_slopes(
    moments: np.ndarray,
    k: int,
    prior: ResidualPrior,
    means: np.ndarray,
    roots: np.ndarray,
    factor: np.ndarray,
    line: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """The log Bayes factor for slopes. Leaves the posterior's factor and whitened mean.

    The level comes first, so the leading entries are the posterior of a global component.
    """
    p = line.size - 1
    sharpness, level, terms, squares = roots[k, p, p], means[k, p], 1, 0.0
    for j in range(p):
        slope = -roots[k, p, j] / sharpness
        level -= slope * means[k, j]
        terms += slope != 0
        squares += (slope / prior.slope_sd) ** 2
    squares += (level / prior.level_sd) ** 2
    # The Student t as a normal whose precision has a Gamma multiplier.
    tightness = rng.standard_gamma(0.5 * (prior.line_df + terms)) * 2 / (prior.line_df + squares)
    for i in range(p + 1):
        line[i] = moments[k, p + 1, i] * sharpness**2
        for j in range(i + 1):
            factor[i, j] = moments[k, i, j] * sharpness**2
        factor[i, i] += tightness / (prior.slope_sd if i else prior.level_sd) ** 2
    cholesky(factor, p)
    solve_lower(factor, line, p)
    total = 0.0
    for j in range(1, p + 1):
        total += 0.5 * line[j] ** 2 - math.log(factor[j, j] * prior.slope_sd / math.sqrt(tightness))
    return total


@inlined_kernel
def _weigh_place(moments: np.ndarray, k: int, prior: ResidualPrior, factor: np.ndarray) -> float:
    """The log Bayes factor for u ~ N(m, S) against N(0, I). Leaves the posterior scale's factor."""
    p, count = len(factor), moments[k, 0, 0]
    df, weight = prior.width_df + p - 1, prior.place_weight + count
    for i in range(p):
        for j in range(i + 1):
            centring = moments[k, i + 1, 0] * moments[k, j + 1, 0] / weight
            factor[i, j] = moments[k, i + 1, j + 1] - centring
        factor[i, i] += prior.width_scale
    log_root_determinant = cholesky(factor, p)
    if count == 0:
        return 0.0
    total = -(df + count) * log_root_determinant
    for j in range(p):
        total += math.lgamma(0.5 * (df + count - j)) - math.lgamma(0.5 * (df - j))
        total += 0.5 * (df * math.log(prior.width_scale) + math.log(prior.place_weight / weight))
        total += 0.5 * (count * math.log(2) + moments[k, j + 1, j + 1])
    return total


@inlined_kernel
def _residual_squares(moments: np.ndarray, k: int, line: np.ndarray) -> float:
    last = line.size
    total = moments[k, last, last]
    for i in range(last):
        total += line[i] * (line[i] * moments[k, i, i] - 2 * moments[k, last, i])
        for j in range(i):
            total += 2 * line[i] * line[j] * moments[k, i, j]
    return total
