"""The default smoother's sweep: the mixture given the residuals, then the curves given labels."""

from typing import NamedTuple

import numpy as np

from mixcore.models.smoother.components import MixtureState
from mixcore.models.smoother.history import History, record
from mixcore.models.smoother.labels import LabelSpace, tally, update_labels
from mixcore.models.smoother.residual_components import (
    ResidualPrior,
    update_centred_weights,
    update_components,
)
from mixcore.models.smoother.ridges import trade_scale, trade_slopes
from mixcore.models.smoother.shared_curves import (
    Curve,
    evaluate,
    evaluate_inverse_spread,
    update_spread,
    update_trend,
)
from mixcore.models.smoother.variety import SLOPES, settle, update_variety
from mixcore.models.smoother.weights import WeightPrior
from mixcore.numerics.compiler import kernel

# Components mix more slowly than the curves and cost less, so they get extra turns.
_COMPONENT_ROUNDS = 2


class Lines(NamedTuple):
    """The regressors of the components' lines, at each row and as the trend's coefficients."""

    at_rows: np.ndarray
    shapes: np.ndarray


@kernel
def run_sweeps(
    y: np.ndarray,
    points: np.ndarray,
    lines: Lines,
    weight_prior: WeightPrior,
    prior: ResidualPrior,
    trend: Curve,
    spread: Curve,
    state: MixtureState,
    variety: np.ndarray,
    settling: np.ndarray,
    space: LabelSpace,
    keep: np.ndarray,
    history: History,
    rng: np.random.Generator,
) -> None:
    """`settling` counts down the sweeps for which the variety is set rather than learned."""
    weights, means, roots, concentration, occupied, order, labels = state
    terms = prior.predictors
    moments = np.empty((weights.size, len(points) + 1, len(points) + 1))
    counts, work = moments[:, 0, 0], np.empty((4, y.size))
    residuals, inverse_spreads, centres, sharpness = work[0], work[1], work[2], work[3]
    draw = 0
    for kept in keep:
        settling[0] = max(settling[0] - 1, 0)
        _standardise(y, lines, trend, spread, residuals, inverse_spreads, points)
        for _ in range(_COMPONENT_ROUNDS):
            update_labels(points, weights, means, roots, labels, space, rng)
            occupied[0] = tally(points, labels, moments)
            update_centred_weights(
                moments, weight_prior, prior, concentration, order, weights, means, rng
            )
            if settling[0]:
                settle(variety, settling[0])
            else:
                update_variety(moments, terms, variety, means, roots, rng)
            update_components(moments, prior, variety, weights, means, roots, rng)
        _row_components(lines, labels, means, roots, residuals, centres, sharpness)
        for term in range(terms):
            update_trend(trend, term, residuals, inverse_spreads, centres, sharpness, rng)
            update_spread(spread, term, residuals, inverse_spreads, centres, sharpness, rng)
        trade_slopes(trend, lines.shapes, variety[SLOPES], counts, roots, rng)
        trade_scale(spread, prior, counts, weights, means, roots, rng)
        if kept:
            record(history, draw)
            draw += 1


@kernel
def _standardise(
    y: np.ndarray,
    lines: Lines,
    trend: Curve,
    spread: Curve,
    residuals: np.ndarray,
    inverse_spreads: np.ndarray,
    points: np.ndarray,
) -> None:
    """Start each sweep from the coefficients alone, so that rounding never outlives a chunk."""
    terms = len(trend.coefficients)
    for i in range(y.size):
        residuals[i], inverse_spreads[i] = y[i], 1.0
    for term in range(terms):
        evaluate(trend.design, term, trend.coefficients[term], trend.by_cell)
        evaluate_inverse_spread(spread.design, term, spread.coefficients[term], spread.by_cell)
        levels, level_cell = trend.by_cell, trend.design.cell[term]
        inverses, inverse_cell = spread.by_cell, spread.design.cell[term]
        for i in range(y.size):
            residuals[i] -= levels[level_cell[i]]
            inverse_spreads[i] *= inverses[inverse_cell[i]]
    for j in range(terms, len(points)):
        out, values = points[j], lines.at_rows[j - terms] if j < len(points) - 1 else residuals
        for i in range(y.size):
            out[i] = values[i] * inverse_spreads[i]


@kernel
def _row_components(
    lines: Lines,
    labels: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    residuals: np.ndarray,
    centres: np.ndarray,
    sharpness: np.ndarray,
) -> None:
    """Take each row's slopes off its residual, and look up the mean and inverse SD of the rest."""
    last, slopes = means.shape[1] - 1, np.empty(len(means))
    for i in range(labels.size):
        centres[i], sharpness[i] = means[labels[i], last], roots[labels[i], last, last]
    for j, regressor in enumerate(lines.at_rows):
        for k in range(slopes.size):
            slopes[k] = -roots[k, last, last - len(lines.at_rows) + j] / roots[k, last, last]
        for i in range(labels.size):
            residuals[i] -= slopes[labels[i]] * regressor[i]
