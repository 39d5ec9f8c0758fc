"""The default prior's components, which describe the residual e given the predictors.

A point is (u, v, e): the predictors' normal scores, their standardised values and squares, and e.

- A *global* component has u ~ N(0, I), like the data as a whole, and e ~ N(a, s²). It shapes
  the noise alike at every x.
- A *local* one has u ~ N(m, S) and e ~ N(a + bᵀv, s²). It changes the shape along x, and is
  either *broad* or, rarely, *narrow* in u.

Each is of the kind that the data favour, so skewness and heavy tails are learned from all rows
unless they really do vary with x. v has no density of its own: its rows of the root are zero.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from mixcore.models.smoother.components import draw_root
from mixcore.models.smoother.weights import WeightPrior, update_weights
from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import cholesky, solve_lower, solve_upper


class PlacePrior(NamedTuple):
    """How often a kind of local component occurs, and the normal-inverse-Wishart on its (m, S)."""

    share: float
    weight: float
    df: float
    scale: float


class ResidualPrior(NamedTuple):
    """(a, b) is Student t, so departures are gentle unless the data insist; 1/s² is Gamma.

    The prior is also tilted by N(Σ πₖ aₖ; 0, mean_level_sd²). Without that, the trend could trade
    places with the spread times a common level, and chains would wander along that ridge.
    """

    predictors: int
    broad: PlacePrior = PlacePrior(share=0.2, weight=3.0, df=30.0, scale=24.0)
    narrow: PlacePrior = PlacePrior(share=0.005, weight=0.1, df=4.0, scale=0.3)
    mean_level_sd: float = 0.1
    line_df: float = 12.0
    level_sd: float = 0.8
    slope_sd: float = 0.4
    noise_shape: float = 3.0
    noise_rate: float = 2.2

    def global_only(self) -> Self:
        return self._replace(
            broad=self.broad._replace(share=0.0), narrow=self.narrow._replace(share=0.0)
        )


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
    """The usual update as a proposal, accepted by the ratio of the tilts."""
    new_concentration, new_order, new_weights = concentration.copy(), order.copy(), weights.copy()
    update_weights(moments, weight_prior, new_concentration, new_order, new_weights, rng)
    gain = tilt(prior, weights, means) - tilt(prior, new_weights, means)
    if gain > -rng.standard_exponential():
        concentration[0] = new_concentration[0]
        for k in range(weights.size):
            weights[k], order[k] = new_weights[k], new_order[k]


@kernel
def update_components(
    moments: np.ndarray,
    prior: ResidualPrior,
    weights: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Each component's kind, with its line and place integrated out, and then the rest."""
    p, last = prior.predictors, means.shape[1] - 1
    line_factor, line = np.empty((last - p + 1, last - p + 1)), np.empty(last - p + 1)
    width_factor, row = np.empty((p, p)), np.empty(p)
    levels = _mean_level(weights, means)
    for k in range(weights.size):
        count = moments[k, 0, 0]
        tightness = _draw_tightness(prior, means[k, last], roots, k, rng)
        _line_posterior(moments, k, prior, roots[k, last, last], tightness, line_factor, line)
        levels -= weights[k] * means[k, last]
        line_factor[0, 0] += (weights[k] / prior.mean_level_sd) ** 2
        line[0] -= weights[k] * levels / prior.mean_level_sd**2
        slopes = _weigh_slopes(line_factor, line, math.sqrt(tightness) / prior.slope_sd)
        local, place = _draw_kind(moments, k, prior, slopes, width_factor, rng)

        for j in range(line.size):
            line[j] = line[j] + rng.standard_normal() if local or j == 0 else 0.0
        solve_upper(line_factor, line, last)
        rate = prior.noise_rate + 0.5 * max(_residual_squares(moments, k, p, line), 0.0)
        sharpness = math.sqrt(rng.standard_gamma(prior.noise_shape + 0.5 * count) / rate)
        means[k, last], roots[k, last, last] = line[0], sharpness
        levels += weights[k] * line[0]

        for j in range(p, last):
            roots[k, last, j] = -line[j - p + 1] * sharpness
        for j in range(p):
            means[k, j] = 0.0
            for m in range(j + 1):
                roots[k, j, m] = m == j
        if local:
            _weigh_place(moments, k, place, width_factor)
            draw_root(width_factor, place.df + p - 1 + count, roots, k, row, rng)
            weight = place.weight + count
            for j in range(p):
                row[j] = rng.standard_normal() / math.sqrt(weight)
            solve_lower(roots[k], row, p)
            for j in range(p):
                means[k, j] = moments[k, j + 1, 0] / weight + row[j]


@kernel
def tilt(prior: ResidualPrior, weights: np.ndarray, means: np.ndarray) -> float:
    """Minus the log of the prior's tilt towards a mean level of zero."""
    return 0.5 * (_mean_level(weights, means) / prior.mean_level_sd) ** 2


@kernel
def _mean_level(weights: np.ndarray, means: np.ndarray) -> float:
    total = 0.0
    for k in range(weights.size):
        total += weights[k] * means[k, -1]
    return total


@inlined_kernel
def _draw_tightness(
    prior: ResidualPrior, level: float, roots: np.ndarray, k: int, rng: np.random.Generator
) -> float:
    """The Gamma multiplier of the line's prior precision, which makes that prior a Student t."""
    last = roots.shape[1] - 1
    terms, squares = 1, (level / prior.level_sd) ** 2
    for j in range(prior.predictors, last):
        terms += roots[k, last, j] != 0
        squares += (roots[k, last, j] / roots[k, last, last] / prior.slope_sd) ** 2
    return rng.standard_gamma(0.5 * (prior.line_df + terms)) * 2 / (prior.line_df + squares)


@inlined_kernel
def _regressor(term: int, p: int) -> int:
    """Where the line's level and slopes find their column in the moments."""
    return p + term if term else 0


@inlined_kernel
def _line_posterior(
    moments: np.ndarray,
    k: int,
    prior: ResidualPrior,
    sharpness: float,
    tightness: float,
    precision: np.ndarray,
    shift: np.ndarray,
) -> None:
    p = prior.predictors
    for i in range(shift.size):
        shift[i] = moments[k, -1, _regressor(i, p)] * sharpness**2
        for j in range(i + 1):
            precision[i, j] = moments[k, _regressor(i, p), _regressor(j, p)] * sharpness**2
        precision[i, i] += tightness / (prior.slope_sd if i else prior.level_sd) ** 2


@inlined_kernel
def _weigh_slopes(precision: np.ndarray, shift: np.ndarray, prior_sharpness: float) -> float:
    """The log Bayes factor for slopes. Leaves the posterior's factor and whitened mean.

    The level comes first, so the leading entries are the posterior of a global component.
    """
    cholesky(precision, shift.size)
    solve_lower(precision, shift, shift.size)
    total = 0.0
    for j in range(1, shift.size):
        total += 0.5 * shift[j] ** 2 - math.log(precision[j, j] / prior_sharpness)
    return total


@inlined_kernel
def _draw_kind(
    moments: np.ndarray,
    k: int,
    prior: ResidualPrior,
    slopes: float,
    factor: np.ndarray,
    rng: np.random.Generator,
) -> tuple[bool, PlacePrior]:
    """Whether the component is local and, if so, the prior on its place."""
    plain = math.log(1 - prior.broad.share - prior.narrow.share)
    broad = math.log(prior.broad.share) + slopes + _weigh_place(moments, k, prior.broad, factor)
    narrow = math.log(prior.narrow.share) + slopes + _weigh_place(moments, k, prior.narrow, factor)
    top = max(plain, broad, narrow)
    plain, broad, narrow = math.exp(plain - top), math.exp(broad - top), math.exp(narrow - top)
    cut = rng.random() * (plain + broad + narrow)
    return cut < broad + narrow, prior.broad if cut < broad else prior.narrow


@kernel
def _weigh_place(moments: np.ndarray, k: int, prior: PlacePrior, factor: np.ndarray) -> float:
    """The log Bayes factor for u ~ N(m, S) against N(0, I). Leaves the posterior scale's factor."""
    p, count = len(factor), moments[k, 0, 0]
    df, weight = prior.df + p - 1, prior.weight + count
    for i in range(p):
        for j in range(i + 1):
            centring = moments[k, i + 1, 0] * moments[k, j + 1, 0] / weight
            factor[i, j] = moments[k, i + 1, j + 1] - centring
        factor[i, i] += prior.scale
    log_root_determinant = cholesky(factor, p)
    if count == 0:
        return 0.0
    total = -(df + count) * log_root_determinant
    for j in range(p):
        total += math.lgamma(0.5 * (df + count - j)) - math.lgamma(0.5 * (df - j))
        total += 0.5 * (df * math.log(prior.scale) + math.log(prior.weight / weight))
        total += 0.5 * (count * math.log(2) + moments[k, j + 1, j + 1])
    return total


@inlined_kernel
def _residual_squares(moments: np.ndarray, k: int, p: int, line: np.ndarray) -> float:
    total = moments[k, -1, -1]
    for i in range(line.size):
        column = _regressor(i, p)
        total += line[i] * (line[i] * moments[k, column, column] - 2 * moments[k, -1, column])
        for j in range(i):
            total += 2 * line[i] * line[j] * moments[k, column, _regressor(j, p)]
    return total
