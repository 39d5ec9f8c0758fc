"""Mixture weights given the counts: finite Dirichlet, or truncated stick-breaking."""

import math
from typing import NamedTuple, Self

import numpy as np

from mixcore.models.smoother.priors import (
    CONCENTRATION_RATE,
    CONCENTRATION_SHAPE,
    Dirichlet,
    DirichletProcess,
)
from mixcore.numerics.compiler import kernel

_SMALLEST_WEIGHT = 1e-300


class WeightPrior(NamedTuple):
    """A prior on the weights, as kernels take it. A learned concentration starts from its mean."""

    concentration: float
    sticks: bool
    learned: bool
    shape: float = CONCENTRATION_SHAPE
    rate: float = CONCENTRATION_RATE

    @classmethod
    def of(cls, prior: Dirichlet | DirichletProcess) -> Self:
        concentration = prior.concentration or CONCENTRATION_SHAPE / CONCENTRATION_RATE
        return cls(concentration, isinstance(prior, DirichletProcess), prior.concentration is None)

    def draw(self, components: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Weights and concentration from the prior."""
        alpha = rng.gamma(self.shape) / self.rate if self.learned else self.concentration
        weights = np.empty(components)
        draw_weights(np.zeros((components, 1, 1)), self.sticks, alpha, weights, rng)
        return {"weights": weights, "concentration": np.array([alpha])}


@kernel
def update_weights(
    moments: np.ndarray,
    prior: WeightPrior,
    concentration: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """New weights, given each component's count in `moments[k, 0, 0]`."""
    if prior.sticks:
        _reorder_sticks(moments, concentration[0], means, roots, rng)
    if prior.learned:
        alpha = concentration[0]
        proposal = alpha * math.exp(0.8 * rng.standard_normal())
        gain = _log_posterior(proposal, moments, prior) - _log_posterior(alpha, moments, prior)
        if gain > -rng.standard_exponential():
            concentration[0] = proposal
    draw_weights(moments, prior.sticks, concentration[0], weights, rng)


@kernel
def draw_weights(
    moments: np.ndarray, sticks: bool, alpha: float, weights: np.ndarray, rng: np.random.Generator
) -> None:
    count, later, remaining, total = weights.size, _rows(moments), 1.0, 0.0
    for k in range(count):
        size = moments[k, 0, 0]
        later -= size
        if not sticks:
            weights[k] = max(rng.standard_gamma(alpha / count + size), _SMALLEST_WEIGHT)
        elif k < count - 1:
            taken, left = rng.standard_gamma(1 + size), rng.standard_gamma(alpha + later)
            weights[k] = remaining * taken / (taken + left)
            remaining *= left / (taken + left)
        else:
            weights[k] = remaining
        total += weights[k]
    for k in range(count):
        weights[k] = max(weights[k] / total, _SMALLEST_WEIGHT)


@kernel
def _rows(moments: np.ndarray) -> float:
    total = 0.0
    for k in range(len(moments)):
        total += moments[k, 0, 0]
    return total


@kernel
def _log_posterior(alpha: float, moments: np.ndarray, prior: WeightPrior) -> float:
    """Of log alpha, with the sticks integrated out: given them, it would barely move."""
    total, later = prior.shape * math.log(alpha) - prior.rate * alpha, _rows(moments)
    for k in range(len(moments) - 1):
        if later == 0:
            break
        total += math.log(alpha) - math.lgamma(1 + alpha + later)
        later -= moments[k, 0, 0]
        total += math.lgamma(alpha + later)
    return total


@kernel
def _reorder_sticks(
    moments: np.ndarray,
    alpha: float,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Offer to swap neighbours, since Gibbs updates alone leave a large cluster on a late stick."""
    later = moments[-1, 0, 0]
    for k in range(len(moments) - 3, -1, -1):
        first, second = moments[k, 0, 0], moments[k + 1, 0, 0]
        # Barker's rule: Metropolis would carry each cluster along with the scan.
        odds = (alpha + later + second) / (alpha + later + first)
        if first != second and rng.random() * (1 + odds) < odds:
            for i in range(moments.shape[1]):
                for j in range(moments.shape[1]):
                    moments[k, i, j], moments[k + 1, i, j] = moments[k + 1, i, j], moments[k, i, j]
            for i in range(means.shape[1]):
                means[k, i], means[k + 1, i] = means[k + 1, i], means[k, i]
                for j in range(i + 1):
                    roots[k, i, j], roots[k + 1, i, j] = roots[k + 1, i, j], roots[k, i, j]
        later += moments[k + 1, 0, 0]
