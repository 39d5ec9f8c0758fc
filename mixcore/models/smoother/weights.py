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
        weights, order = np.empty(components), np.arange(components, dtype=float)
        _draw_weights(np.zeros(components), self.sticks, alpha, order, weights, rng)
        return {"weights": weights, "concentration": np.array([alpha]), "order": order}


@kernel
def update_weights(
    moments: np.ndarray,
    prior: WeightPrior,
    concentration: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """New weights, given each component's count in `moments[k, 0, 0]`.

    Stick j belongs to component `order[j]`. The update is reversible, so it can also serve as a
    Metropolis proposal.
    """
    counts, alpha = np.empty(weights.size), concentration[0]
    for j in range(counts.size):
        counts[j] = moments[int(order[j]), 0, 0]
    if prior.learned and rng.random() < 0.5:
        proposal = alpha * math.exp(rng.standard_normal())
        gain = _log_posterior(proposal, counts, prior) - _log_posterior(alpha, counts, prior)
        if gain > -rng.standard_exponential():
            concentration[0] = proposal
    elif prior.sticks:
        _reorder_sticks(counts, alpha, order, rng)
    _draw_weights(counts, prior.sticks, concentration[0], order, weights, rng)


@kernel
def _draw_weights(
    counts: np.ndarray,
    sticks: bool,
    alpha: float,
    order: np.ndarray,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> None:
    later, remaining, total = counts.sum(), 1.0, 0.0
    for j, count in enumerate(counts):
        later -= count
        if not sticks:
            weight = max(rng.standard_gamma(alpha / counts.size + count), _SMALLEST_WEIGHT)
        elif j < counts.size - 1:
            taken, left = rng.standard_gamma(1 + count), rng.standard_gamma(alpha + later)
            weight, remaining = (
                remaining * taken / (taken + left),
                remaining * left / (taken + left),
            )
        else:
            weight = remaining
        weights[int(order[j])] = weight
        total += weight
    for k in range(counts.size):
        weights[k] = max(weights[k] / total, _SMALLEST_WEIGHT)


@kernel
def _log_posterior(alpha: float, counts: np.ndarray, prior: WeightPrior) -> float:
    """Of log alpha, with the sticks integrated out: given them, it would barely move."""
    total, later = prior.shape * math.log(alpha) - prior.rate * alpha, counts.sum()
    for j in range(counts.size - 1):
        if later == 0:
            break
        total += math.log(alpha) - math.lgamma(1 + alpha + later)
        later -= counts[j]
        total += math.lgamma(alpha + later)
    return total


@kernel
def _reorder_sticks(
    counts: np.ndarray, alpha: float, order: np.ndarray, rng: np.random.Generator
) -> None:
    """Offer to swap neighbours, since Gibbs updates alone leave a large cluster on a late stick."""
    later = np.zeros(counts.size)
    for j in range(counts.size - 2, -1, -1):
        later[j] = later[j + 1] + counts[j + 1]
    for _ in range(counts.size - 2):
        j = int(rng.random() * (counts.size - 2))
        rest = alpha + later[j + 1]
        if counts[j] != counts[j + 1] and rng.random() * (rest + counts[j]) < rest + counts[j + 1]:
            counts[j], counts[j + 1] = counts[j + 1], counts[j]
            order[j], order[j + 1] = order[j + 1], order[j]
            later[j] = later[j + 1] + counts[j + 1]
