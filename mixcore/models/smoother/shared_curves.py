"""Updates of the trend f and the log spread g that all components share.

Given its label, a row has residual × exp(-g) ~ N(centre, 1 / sharpness²), where the residual is
y less f and its component's slopes. Roughness is never updated given the coefficients alone, which
would pin it down: for f they are integrated out, and for g they move with it.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from mixcore.models.smoother.splines import DEGREE, Design, RoughnessPrior
from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import cholesky, solve_lower, solve_upper
from mixcore.numerics.special import exp

_TREND_MOVES = 6
_SPREAD_MOVES = 3
# Smaller variances are invisible in any data and would ruin the Cholesky factor.
_LEAST_LOG_VARIANCE = -22.0
_LOG_VARIANCE_REACH = 40.0


class Curve(NamedTuple):
    """A curve's basis and prior, its state, and working memory.

    `guess` counts as a normal measurement of each coefficient, of precision `guess_weight`.
    """

    design: Design
    prior: RoughnessPrior
    coefficients: np.ndarray
    roughness: np.ndarray
    learn: bool
    guess: np.ndarray
    guess_weight: float
    by_cell: np.ndarray
    sums: np.ndarray
    gram: np.ndarray
    factor: np.ndarray
    work: np.ndarray

    @classmethod
    def of(
        cls,
        design: Design,
        prior: RoughnessPrior,
        coefficients: np.ndarray,
        roughness: np.ndarray,
        learn: bool,
        guess: np.ndarray,
        guess_weight: float,
    ) -> Self:
        cells, size = len(design.first), coefficients.shape[1]
        shapes = cells, (4, cells), (size, size), (size, size), (5, size)
        memory = (np.zeros(shape) for shape in shapes)
        return cls(design, prior, coefficients, roughness, learn, guess, guess_weight, *memory)


@kernel
def evaluate(design: Design, term: int, coefficients: np.ndarray, by_cell: np.ndarray) -> None:
    _, bounds, first, values = design
    for c in range(np.uint64(bounds[term]), np.uint64(bounds[term + 1])):
        total = 0.0
        for a in range(DEGREE + 1):
            total += values[c, a] * coefficients[np.uint64(first[c] + a)]
        by_cell[c] = total


@kernel
def update_trend(
    curve: Curve,
    term: int,
    residuals: np.ndarray,
    inverse_spreads: np.ndarray,
    centres: np.ndarray,
    sharpness: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Metropolis on the roughness, then an exact draw of one term of f. Keeps `residuals`."""
    design, prior, coefficients, roughness, learn, _, _, by_cell, sums, gram, factor, work = curve
    cell, rough, shift, mean = design.cell[term], roughness[term], work[0], work[1]
    for c in range(design.bounds[term], design.bounds[term + 1]):
        sums[0, c] = sums[1, c] = 0.0
    for i in range(cell.size):
        residuals[i] += by_cell[cell[i]]
        weight = inverse_spreads[i] * sharpness[i] ** 2
        sums[0, cell[i]] += weight * inverse_spreads[i]
        sums[1, cell[i]] += weight * (residuals[i] * inverse_spreads[i] - centres[i])
    _gram(curve, term)
    _project(curve, term, sums[1], shift)
    evidence = _factorise(prior, term, rough, gram, factor) + _whiten(factor, shift, mean)
    accepted = True
    for move in range(_TREND_MOVES if learn else 0):
        index, old, log_prior_ratio = _nudge(prior, rough, move, rng)
        proposed = _factorise(prior, term, rough, gram, factor) + _whiten(factor, shift, mean)
        accepted = proposed - evidence + log_prior_ratio > -rng.standard_exponential()
        if accepted:
            evidence = proposed
        else:
            rough[index] = old
    if not accepted:
        evidence = _factorise(prior, term, rough, gram, factor) + _whiten(factor, shift, mean)
    if math.isfinite(evidence):
        for j in range(mean.size):
            coefficients[term, j] = mean[j] + rng.standard_normal()
        solve_upper(factor, coefficients[term], DEGREE)
    evaluate(design, term, coefficients[term], by_cell)
    for i in range(cell.size):
        residuals[i] -= by_cell[cell[i]]


@kernel
def update_spread(
    curve: Curve,
    term: int,
    residuals: np.ndarray,
    inverse_spreads: np.ndarray,
    centres: np.ndarray,
    sharpness: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Metropolis on one term of g, proposing from a Fisher-scoring step. Keeps `inverse_spreads`.

    `by_cell` holds exp(-g) before and after.
    """
    design, prior, coefficients, roughness, learn, _, _, by_cell, sums, gram, factor, work = curve
    cell, rough, current = design.cell[term], roughness[term], coefficients[term]
    shift, proposal, proposal_shift = work[0], work[1], work[2]
    white, mean = work[3], work[4]
    # By cell: Fisher information, rows, and the two sums that the likelihood depends on.
    for c in range(design.bounds[term], design.bounds[term + 1]):
        sums[0, c] = sums[1, c] = sums[2, c] = sums[3, c] = 0.0
    for i in range(cell.size):
        inverse_spreads[i] /= by_cell[cell[i]]
        scaled, centre = residuals[i] * inverse_spreads[i] * sharpness[i], centres[i] * sharpness[i]
        sums[0, cell[i]] += 2 + centre * centre
        sums[1, cell[i]] += 1
        sums[2, cell[i]] += scaled * scaled
        sums[3, cell[i]] += scaled * centre
    _gram(curve, term)
    misfit = _expand(curve, term, current, shift)
    for move in range(1 + (_SPREAD_MOVES if learn else 0)):
        # The first move stays partly where it is, which lets a chain far out in the tail return.
        stay = 0.0 if move else 1 - rng.random() ** 3
        index, old, log_ratio = _nudge(prior, rough, move - 1, rng) if move else (0, rough[0], 0.0)
        log_ratio += _factorise(prior, term, rough, gram, factor)
        _whiten(factor, shift, mean)
        _multiply_upper(factor, current, white)
        for j in range(mean.size):
            noise = math.sqrt(1 - stay * stay) * rng.standard_normal()
            proposal[j] = mean[j] + stay * (white[j] - mean[j]) + noise
            log_ratio += 0.5 * (noise * noise / (1 - stay * stay) - proposal[j] ** 2)
        solve_upper(factor, proposal, DEGREE)
        proposal_misfit = _expand(curve, term, proposal, proposal_shift)
        # The way back: the same step, from the proposal, at the old roughness.
        new, rough[index] = rough[index], old
        log_ratio -= _factorise(prior, term, rough, gram, factor)
        _whiten(factor, proposal_shift, mean)
        _multiply_upper(factor, proposal, white)
        for j in range(mean.size):
            mean[j] += stay * (white[j] - mean[j])
        _multiply_upper(factor, current, white)
        for j in range(mean.size):
            log_ratio += 0.5 * (white[j] ** 2 - (white[j] - mean[j]) ** 2 / (1 - stay * stay))
        if log_ratio + proposal_misfit - misfit > -rng.standard_exponential():
            rough[index], misfit = new, proposal_misfit
            for j in range(mean.size):
                current[j], shift[j] = proposal[j], proposal_shift[j]
    evaluate_inverse_spread(design, term, current, by_cell)
    for i in range(cell.size):
        inverse_spreads[i] *= by_cell[cell[i]]


@kernel
def evaluate_inverse_spread(
    design: Design, term: int, coefficients: np.ndarray, by_cell: np.ndarray
) -> None:
    evaluate(design, term, coefficients, by_cell)
    for c in range(design.bounds[term], design.bounds[term + 1]):
        by_cell[c] = exp(-by_cell[c])


@kernel
def prior_along(curve: Curve, term: int, direction: np.ndarray) -> tuple[float, float]:
    """The second and first derivatives of minus the log prior, guess included, in a direction."""
    prior, coefficients = curve.prior, curve.coefficients[term]
    second = first = 0.0
    for j, start in enumerate(prior.starts):
        step = contrast = 0.0
        for a in range(3):
            step += prior.stencils[term, j, a] * direction[start + a]
            contrast += prior.stencils[term, j, a] * coefficients[start + a]
        pull = step * exp(-_log_variance(prior, term, j, curve.roughness[term]))
        guess_pull = curve.guess_weight * direction[j]
        second += pull * step + guess_pull * direction[j]
        first += pull * contrast + guess_pull * (coefficients[j] - curve.guess[term, j])
    return second, first


@inlined_kernel
def _expand(curve: Curve, term: int, coefficients: np.ndarray, shift: np.ndarray) -> float:
    """Fill in the linear term of the scoring step at `coefficients`.

    Returns the log likelihood plus ½ γᵀ gram γ, the part that the proposal's precision omits.
    """
    design, sums, by_cell = curve.design, curve.sums, curve.by_cell
    evaluate(design, term, coefficients, by_cell)
    total = 0.0
    for j in range(shift.size):
        total += curve.guess_weight * curve.guess[term, j] * coefficients[j]
    for c in range(np.uint64(design.bounds[term]), np.uint64(design.bounds[term + 1])):
        g, inverse = by_cell[c], exp(-by_cell[c])
        squares, cross = sums[2, c] * inverse * inverse, sums[3, c] * inverse
        total += 0.5 * (sums[0, c] * g * g - squares) + cross - sums[1, c] * g
        by_cell[c] = sums[0, c] * g + squares - cross - sums[1, c]
    _project(curve, term, by_cell, shift)
    return total


@kernel
def _nudge(
    prior: RoughnessPrior, roughness: np.ndarray, move: int, rng: np.random.Generator
) -> tuple[int, float, float]:
    """Move the level, or else a random zone, in place: (index, old value, log prior ratio)."""
    index = 1 + int(rng.random() * (roughness.size - 1)) if move else 0
    old = roughness[index]
    step = (
        prior.zone_scale * (1.5 + 5 * rng.random()) if move else 0.7 + 4 * rng.random() ** 2
    ) * rng.standard_normal()
    roughness[index] = new = old + step
    if move:
        return index, old, (abs(old) - abs(new)) / prior.zone_scale
    return index, old, 0.5 * (old * old - new * new) / prior.level_sd**2


@inlined_kernel
def _gram(curve: Curve, term: int) -> None:
    """The coefficients' precision from the guess and from cells weighted by `sums[0]`."""
    (_, bounds, first, values), weights, gram = curve.design, curve.sums[0], curve.gram
    for i in range(len(gram)):
        for j in range(max(0, i - DEGREE), i + 1):
            gram[i, j] = curve.guess_weight * (i == j)
    for c in range(np.uint64(bounds[term]), np.uint64(bounds[term + 1])):
        start, basis = np.uint64(first[c]), (values[c, 0], values[c, 1], values[c, 2], values[c, 3])
        for a in range(DEGREE + 1):
            weighted = weights[c] * basis[a]
            for b in range(a + 1):
                gram[start + np.uint64(a), start + np.uint64(b)] += weighted * basis[b]


@inlined_kernel
def _project(curve: Curve, term: int, by_cell: np.ndarray, out: np.ndarray) -> None:
    _, bounds, first, values = curve.design
    for j in range(out.size):
        out[j] = curve.guess_weight * curve.guess[term, j]
    for c in range(np.uint64(bounds[term]), np.uint64(bounds[term + 1])):
        value, start = by_cell[c], np.uint64(first[c])
        for a in range(DEGREE + 1):
            out[start + np.uint64(a)] += value * values[c, a]


@kernel
def _factorise(
    prior: RoughnessPrior, term: int, roughness: np.ndarray, gram: np.ndarray, factor: np.ndarray
) -> float:
    """Factorise gram plus the prior precision; return half the log of prior over posterior det."""
    stencils, starts = prior.stencils, prior.starts
    for i in range(len(gram)):
        for j in range(max(0, i - DEGREE), i + 1):
            factor[i, j] = gram[i, j]
    total = 0.0
    for j in range(starts.size):
        log_variance = _log_variance(prior, term, j, roughness)
        total -= 0.5 * log_variance
        precision, start = exp(-log_variance), starts[j]
        for a in range(3):
            for b in range(a + 1):
                factor[start + a, start + b] += (
                    precision * stencils[term, j, a] * stencils[term, j, b]
                )
    return total - cholesky(factor, DEGREE)


@inlined_kernel
def _log_variance(prior: RoughnessPrior, term: int, j: int, roughness: np.ndarray) -> float:
    total = prior.base[term, j]
    for m in range(roughness.size):
        total += prior.blend[j, m] * roughness[m]
    return min(max(total, _LEAST_LOG_VARIANCE), _LOG_VARIANCE_REACH)


@kernel
def _whiten(factor: np.ndarray, shift: np.ndarray, out: np.ndarray) -> float:
    """Set `out` to L⁻¹ shift, the posterior mean in whitened terms; return half its square."""
    for j in range(out.size):
        out[j] = shift[j]
    solve_lower(factor, out, DEGREE)
    total = 0.0
    for value in out:
        total += 0.5 * value * value
    return total


@kernel
def _multiply_upper(factor: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    for j in range(out.size):
        total = 0.0
        for i in range(j, min(out.size, j + DEGREE + 1)):
            total += factor[i, j] * vector[i]
        out[j] = total
