"""A sweep: independent proposals, then at times the Gibbs update and a Hamiltonian trajectory.

Labels and parameters pin each other down, so the Gibbs update alone creeps. The other two moves
sum the labels out, and are shaped by normal approximations at the posterior's modes. A poor
approximation costs speed, but never changes what is sampled.

The proposals are by far the cheapest move. The better they do in a chain's first sweeps, the
less often the others are made; after those sweeps nothing adapts.
"""

import math
from typing import NamedTuple

import numpy as np

from mixcore.models.regression.gibbs import gibbs_update
from mixcore.models.regression.posterior import Batch, Posterior, dot, log_posterior, new_batch
from mixcore.numerics.compiler import kernel
from mixcore.numerics.linalg import solve_lower, solve_upper

_JUMPS = 2
TRIAL_JUMPS = 400
# The other moves are made in every sweep up to the first of these acceptance rates, and in the
# least share of sweeps from the second.
_POOR, _GOOD, _LEAST_EFFORT = 0.5, 0.75, 0.125
_LEAPFROG_STEPS = 3
_STEP_SIZES = (0.1, 0.8)


class Modes(NamedTuple):
    """Each mode's place, the Cholesky factor of its curvature, and its share of the posterior."""

    centres: np.ndarray
    factors: np.ndarray
    shares: np.ndarray


@kernel
def run_sweeps(
    post: Posterior,
    modes: Modes,
    theta: np.ndarray,
    height: float,
    tally: np.ndarray,
    keep: np.ndarray,
    out: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """Update `theta` once per entry of `keep`, recording it in `out` where that is true.

    `height` is the log posterior at `theta`, and the new one is returned. `tally` holds the trial
    jumps made, those accepted, and the credit towards the other moves.
    """
    batch, gradient, kept = new_batch(len(post.edges) // 2), np.empty(theta.size), 0
    proposal = np.empty(theta.size)
    # The more rows to a parameter, the closer the posterior is to normal.
    freedom = 4 + 2 * theta.size + post.y.size / (10 * theta.size)
    for wanted in keep:
        for _ in range(_JUMPS):
            odds = _propose(modes, theta, proposal, freedom, rng)
            reached = log_posterior(post, proposal, batch, gradient[:0])
            accepted = _accept(theta, proposal, reached - height + odds, rng)
            height = reached if accepted else height
            if tally[0] < TRIAL_JUMPS:
                tally[0], tally[1] = tally[0] + 1, tally[1] + accepted
        effort = (_GOOD - tally[1] / tally[0]) / (_GOOD - _POOR)
        tally[2] += min(max(effort, _LEAST_EFFORT), 1.0)
        if tally[2] >= 1:
            tally[2] -= 1
            for j in range(theta.size):
                proposal[j] = theta[j]
            gibbs_update(post, proposal, batch, rng)
            reached = log_posterior(post, proposal, batch, gradient)
            # A reversible update stays exact if steps out of the guarded region are refused.
            allowed = reached > -np.inf or height == -np.inf
            if not _accept(theta, proposal, 0.0 if allowed else -np.inf, rng):
                reached = log_posterior(post, theta, batch, gradient)
            factor = modes.factors[_pick(modes, rng)]
            height = _glide(post, factor, theta, reached, gradient, batch, rng)
        if wanted:
            for j in range(theta.size):
                out[kept, j] = theta[j]
            kept += 1
    return height


@kernel
def in_units(thetas: np.ndarray, units: np.ndarray, spread: float) -> np.ndarray:
    """Coefficients and SDs in the data's units. BLAS would round by the number of draws."""
    values = np.empty(thetas.shape)
    for s in range(len(thetas)):
        for j in range(len(units)):
            values[s, j] = dot(units[j], thetas[s], len(units))
        for j in range(len(units), thetas.shape[1]):
            values[s, j] = spread * math.exp(thetas[s, j])
    return values


@kernel
def _pick(modes: Modes, rng: np.random.Generator) -> int:
    remaining = rng.random()
    for m in range(modes.shares.size):
        remaining -= modes.shares[m]
        if remaining < 0:
            break
    return m


@kernel
def _accept(
    theta: np.ndarray, proposal: np.ndarray, log_ratio: float, rng: np.random.Generator
) -> bool:
    accepted = -rng.standard_exponential() < log_ratio
    if accepted:
        for j in range(theta.size):
            theta[j] = proposal[j]
    return accepted


@kernel
def _glide(
    post: Posterior,
    factor: np.ndarray,
    theta: np.ndarray,
    height: float,
    gradient: np.ndarray,
    batch: Batch,
    rng: np.random.Generator,
) -> float:
    """A short Hamiltonian trajectory, with a mode's curvature as mass. Returns the new height."""
    size = theta.size
    proposal, momentum, velocity = np.empty(size), np.empty(size), np.empty(size)
    for j in range(size):
        proposal[j], momentum[j] = theta[j], rng.standard_normal()
    energy, reached = 0.5 * dot(momentum, momentum, size) - height, height
    step = _STEP_SIZES[0] + (_STEP_SIZES[1] - _STEP_SIZES[0]) * rng.random()
    for leap in range(_LEAPFROG_STEPS + 1):
        solve_lower(factor, gradient, size)
        for j in range(size):
            momentum[j] += (step if 0 < leap < _LEAPFROG_STEPS else step / 2) * gradient[j]
            velocity[j] = momentum[j]
        if leap < _LEAPFROG_STEPS:
            solve_upper(factor, velocity, size)
            for j in range(size):
                proposal[j] += step * velocity[j]
            reached = log_posterior(post, proposal, batch, gradient)
    log_ratio = energy + reached - 0.5 * dot(momentum, momentum, size)
    return reached if _accept(theta, proposal, log_ratio, rng) else height


@kernel
def _propose(
    modes: Modes, theta: np.ndarray, proposal: np.ndarray, freedom: float, rng: np.random.Generator
) -> float:
    """Draw from Student's t at some mode, and return the log ratio of proposal densities."""
    size, m = theta.size, _pick(modes, rng)
    spread = math.sqrt(freedom / 2 / rng.standard_gamma(freedom / 2))
    for j in range(size):
        proposal[j] = spread * rng.standard_normal()
    solve_upper(modes.factors[m], proposal, size)
    for j in range(size):
        proposal[j] += modes.centres[m, j]
    return _log_proposal(modes, theta, freedom) - _log_proposal(modes, proposal, freedom)


@kernel
def _log_proposal(modes: Modes, theta: np.ndarray, freedom: float) -> float:
    total = -np.inf
    for m in range(modes.shares.size):
        log_height, distance = math.log(modes.shares[m]), 0.0
        for j in range(theta.size):
            standardised = 0.0
            for i in range(j, theta.size):
                standardised += modes.factors[m, i, j] * (theta[i] - modes.centres[m, i])
            distance += standardised * standardised
            log_height += math.log(modes.factors[m, j, j])
        log_height -= 0.5 * (freedom + theta.size) * math.log1p(distance / freedom)
        total = np.logaddexp(total, log_height)
    return total
