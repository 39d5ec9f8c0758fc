"""Searching for the posterior's modes, so that no chain starts in a poor one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import optimize, special

from mixcore.models.regression.gibbs import gibbs_update
from mixcore.models.regression.posterior import BATCH, Posterior, log_posterior, new_batch, weigh
from mixcore.models.regression.sweep import Modes
from mixcore.numerics.blas import one_blas_thread

_STARTS_PER_STICK = 16
_SETTLING_SWEEPS = 15
_SEARCH_ROWS = 4_000
_MOST_MODES = 4
# Modes this far below the best, in log posterior mass, are left out.
_NEGLIGIBLE = 8.0
# Modes that assign the rows alike, to within this share of each component, are one mode.
_ALIKE = 0.1
# Floors the curvature, or a flat prior would give an empty component's mode endless mass.
_LEAST_CURVATURE = 0.1


@dataclass(frozen=True, eq=False)
class _Peak:
    """A peak that the guard rules out has its height lowered, to rank below all others."""

    theta: np.ndarray
    height: float


def find_modes(post: Posterior, kinds: Sequence[int]) -> Modes:
    """The modes that matter, best first. Components of one kind share a formula.

    The search has its own fixed generator: its result belongs to the model and not to a run.
    """
    # The optimiser makes thousands of tiny LAPACK calls, which threads slow severalfold.
    with one_blas_thread():
        return _weigh_peaks(post, _search(post, kinds, np.random.default_rng(0)))


def height_at(post: Posterior, theta: np.ndarray) -> float:
    return log_posterior(post, theta, new_batch(post.components), np.empty(0))


def distances(modes: Modes, thetas: np.ndarray) -> np.ndarray:
    """Squared Mahalanobis distances, as (mode, draw)."""
    return (((thetas - modes.centres[:, None]) @ modes.factors) ** 2).sum(axis=2)


def design_of(post: Posterior, block: int) -> np.ndarray:
    first = post.first_column[block]
    return post.columns[first : first + post.edges[block + 1] - post.edges[block]]


def _search(post: Posterior, kinds: Sequence[int], rng: np.random.Generator) -> list[_Peak]:
    some = _some_rows(post, rng)
    peaks = [_explore(some, labels, rng) for labels in _partitions(some, rng)]
    for _ in range(post.components - 1):
        best = max(peaks, key=lambda peak: peak.height)
        peaks += [_explore(some, labels, rng) for labels in _swaps(some, best)]
        if max(peak.height for peak in peaks) < best.height + 1:
            break
    peaks = _distinct(some, peaks, kinds)
    if some is post:
        return peaks
    return _distinct(some, [_climb(post, peak.theta) for peak in peaks], kinds)


def _weigh_peaks(post: Posterior, peaks: list[_Peak]) -> Modes:
    """Each peak's share of the posterior, by Laplace's approximation."""
    factors = np.array([_curvature_factor(post, peak.theta) for peak in peaks])
    volumes = -np.log(np.diagonal(factors, axis1=1, axis2=2)).sum(axis=1)
    masses = np.array([peak.height for peak in peaks]) + volumes
    order = [m for m in np.argsort(-masses) if masses[m] > masses.max() - _NEGLIGIBLE]
    centres = np.array([peak.theta for peak in peaks])
    return Modes(centres[order], factors[order], special.softmax(masses[order]))


def _height_and_slope(post: Posterior, theta: np.ndarray) -> tuple[float, np.ndarray]:
    gradient, smooth = np.empty(theta.size), post._replace(guarded=False)
    return log_posterior(smooth, theta, new_batch(post.components), gradient), gradient


def _some_rows(post: Posterior, rng: np.random.Generator) -> Posterior:
    if post.y.size <= _SEARCH_ROWS:
        return post
    rows = rng.choice(post.y.size, _SEARCH_ROWS, replace=False)
    return post._replace(y=post.y[rows], columns=post.columns.take(rows, axis=1))


def _partitions(post: Posterior, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Labels that split the rows by level, by spread, by slope or by a predictor."""
    residual = post.y - np.linalg.lstsq(post.columns.T, post.y)[0] @ post.columns
    varying = post.columns[np.ptp(post.columns, axis=1) > 1e-6]
    for start in range(max(1, _STARTS_PER_STICK * (post.components - 1))):
        x = varying[rng.integers(len(varying))] if len(varying) else post.y
        score = (residual, np.abs(residual), residual * x, x, post.y)[start % 5]
        cuts = rng.dirichlet(np.full(post.components, 3.0)).cumsum()[:-1]
        yield rng.permutation(post.components)[np.searchsorted(np.quantile(score, cuts), score)]


def _swaps(post: Posterior, peak: _Peak) -> Iterator[np.ndarray]:
    """Labels that hand two components each other's rows."""
    labels = _shares(post, peak.theta).argmax(axis=0)
    for j, k in combinations(range(post.components), 2):
        yield np.select([labels == j, labels == k], [k, j], labels)


def _explore(post: Posterior, labels: np.ndarray, rng: np.random.Generator) -> _Peak:
    """Fit each block to its rows by least squares, let the sampler settle, and climb."""
    theta = np.concatenate([post.prior_mean, np.zeros(post.components)])
    for block in range(len(post.first_column)):
        stick, own = block - post.components, slice(*post.edges[block : block + 2])
        rows = labels == block if stick < 0 else labels >= stick
        x = design_of(post, block)[:, rows]
        target = (post.y if stick < 0 else np.where(labels > stick, 1.0, -1.0))[rows]
        target = target - theta[own] @ x
        step = np.linalg.solve(x @ x.T + 1e-6 * np.eye(len(x)), x @ target)
        theta[own] += step
        if stick < 0 and rows.sum() > len(x):
            theta[post.edges[-1] + block] = np.log(np.std(target - step @ x) + 1e-6)
    batch = new_batch(post.components)
    for _ in range(_SETTLING_SWEEPS):
        gibbs_update(post, theta, batch, rng)
    return _climb(post, theta)


def _widths(post: Posterior, theta: np.ndarray) -> np.ndarray:
    """Rough posterior SDs, which put the parameters on a par for the optimiser."""
    sds = np.minimum(np.exp(theta[post.edges[-1] :]), 1.0)
    blocks = np.concatenate([sds, np.full(post.components - 1, 2.0)])
    widths = np.concatenate([np.repeat(blocks, np.diff(post.edges)), np.ones(post.components)])
    return widths * np.sqrt(post.components / post.y.size)


def _climb(post: Posterior, theta: np.ndarray) -> _Peak:
    widths = _widths(post, theta)

    def depth(step: np.ndarray) -> tuple[float, np.ndarray]:
        height, slope = _height_and_slope(post, theta + widths * step)
        if not np.isfinite(height + slope.sum()):
            return 1e300, np.zeros(theta.size)
        return -height, -slope * widths

    options = {"maxfun": 300, "gtol": 1e-3, "ftol": 0.0}
    found = optimize.minimize(depth, 0 * theta, jac=True, method="L-BFGS-B", options=options)
    top = theta + widths * found.x
    ruled_out = height_at(post, top) == -np.inf
    return _Peak(top, -found.fun - 1e9 * ruled_out)


def _shares(post: Posterior, theta: np.ndarray) -> np.ndarray:
    """Each component's probability for each row, as (component, row)."""
    batch, parts = new_batch(post.components), []
    for start in range(0, post.y.size, BATCH):
        count = min(BATCH, post.y.size - start)
        weigh(post, theta, start, count, batch)
        parts.append(batch.shares[:, :count].copy())
    return np.concatenate(parts, axis=1)


def _distinct(post: Posterior, peaks: list[_Peak], kinds: Sequence[int]) -> list[_Peak]:
    """The highest few, without those that only renumber components of one kind."""
    unlike = np.not_equal.outer(kinds, kinds)
    # Rounded, so that rounding error does not choose between mirror images.
    top = max(peak.height for peak in peaks)
    peaks = sorted(peaks, key=lambda peak: round(top - peak.height, 1))
    kept: list[tuple[_Peak, np.ndarray]] = []
    for peak in peaks:
        if len(kept) == _MOST_MODES or peak.height < top - 3 * _NEGLIGIBLE:
            break
        shares = _shares(post, peak.theta)
        gaps = (_differences(shares, other) + unlike for _, other in kept)
        if all(gap[optimize.linear_sum_assignment(gap)].max() > _ALIKE for gap in gaps):
            kept.append((peak, shares))
    return [peak for peak, _ in kept]


def _differences(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1, how unlike each pair of components is in the rows it holds."""
    sizes = np.add.outer(first.sum(axis=1), second.sum(axis=1))
    return np.abs(first[:, None] - second).sum(axis=2) / (sizes + 1)


def _curvature_factor(post: Posterior, theta: np.ndarray) -> np.ndarray:
    """The Cholesky factor of minus the Hessian, by differences of the gradient."""
    widths, nudge = _widths(post, theta), 1e-2
    slope = _height_and_slope(post, theta)[1]
    changes = [slope - _height_and_slope(post, theta + step)[1] for step in np.diag(nudge * widths)]
    scaled = np.nan_to_num(np.array(changes) * widths / nudge, posinf=0, neginf=0)
    values, vectors = np.linalg.eigh((scaled + scaled.T) / 2)
    floors = np.maximum(_LEAST_CURVATURE * widths**2 @ vectors**2, 1e-12 * np.abs(values).max())
    curvature = (vectors * np.maximum(np.abs(values), floors)) @ vectors.T
    return np.linalg.cholesky(curvature) / widths[:, None]
