"""The default smoother's sweep: the mixture given the residuals, then the curves given labels."""

import numpy as np

from mixcore.models.smoother.components import MixtureState
from mixcore.models.smoother.history import History, record
from mixcore.models.smoother.labels import LabelSpace, tally, update_labels
from mixcore.models.smoother.residual_components import (
    ResidualPrior,
    update_centred_weights,
    update_components,
)
from mixcore.models.smoother.shared_curves import (
    Curve,
    evaluate,
    evaluate_inverse_spread,
    update_spread,
    update_trend,
)
from mixcore.models.smoother.weights import WeightPrior
from mixcore.numerics.compiler import kernel

# Components mix more slowly than the curves and cost less, so they get extra turns.
_COMPONENT_ROUNDS = 2


@kernel
def run_sweeps(
    y: np.ndarray,
    points: np.ndarray,
    weight_prior: WeightPrior,
    settling_prior: ResidualPrior,
    settled_prior: ResidualPrior,
    trend: Curve,
    spread: Curve,
    state: MixtureState,
    settling: np.ndarray,
    space: LabelSpace,
    keep: np.ndarray,
    history: History,
    rng: np.random.Generator,
) -> None:
    weights, means, roots, concentration, occupied, order, labels = state
    terms = settled_prior.predictors
    moments = np.empty((weights.size, len(points) + 1, len(points) + 1))
    work = np.empty((4, y.size))
    residuals, inverse_spreads, centres, sharpness = work[0], work[1], work[2], work[3]
    draw = 0
    for kept in keep:
        prior = settling_prior if settling[0] else settled_prior
        settling[0] = max(settling[0] - 1, 0)
        _standardise(y, trend, spread, residuals, inverse_spreads, points[-1])
        for _ in range(_COMPONENT_ROUNDS):
            update_labels(points, weights, means, roots, labels, space, rng)
            occupied[0] = tally(points, labels, moments)
            update_centred_weights(
                moments, weight_prior, prior, concentration, order, weights, means, rng
            )
            update_components(moments, prior, weights, means, roots, rng)
        _row_components(terms, points, labels, means, roots, centres, sharpness)
        for term in range(terms):
            update_trend(trend, term, residuals, inverse_spreads, centres, sharpness, rng)
            update_spread(spread, term, residuals, inverse_spreads, centres, sharpness, rng)
        if kept:
            record(history, draw)
            draw += 1


@kernel
def _standardise(
    y: np.ndarray,
    trend: Curve,
    spread: Curve,
    residuals: np.ndarray,
    inverse_spreads: np.ndarray,
    out: np.ndarray,
) -> None:
    """Start each sweep from the coefficients alone, so that rounding never outlives a chunk."""
    for i in range(y.size):
        residuals[i], inverse_spreads[i] = y[i], 1.0
    for term in range(len(trend.coefficients)):
        evaluate(trend.design, term, trend.coefficients[term], trend.by_cell)
        evaluate_inverse_spread(spread.design, term, spread.coefficients[term], spread.by_cell)
        levels, level_cell = trend.by_cell, trend.design.cell[term]
        inverses, inverse_cell = spread.by_cell, spread.design.cell[term]
        for i in range(y.size):
            residuals[i] -= levels[level_cell[i]]
            inverse_spreads[i] *= inverses[inverse_cell[i]]
    for i in range(y.size):
        out[i] = residuals[i] * inverse_spreads[i]


@kernel
def _row_components(
    predictors: int,
    points: np.ndarray,
    labels: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    centres: np.ndarray,
    sharpness: np.ndarray,
) -> None:
    """The mean and inverse SD of each row's residual, given its label."""
    last = len(points) - 1
    for i in range(labels.size):
        centres[i], sharpness[i] = means[labels[i], last], roots[labels[i], last, last]
    for j in range(predictors, last):
        for i in range(labels.size):
            centres[i] -= roots[labels[i], last, j] * points[j, i] / sharpness[i]
