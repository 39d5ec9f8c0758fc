"""The Gibbs update: labels, each regression given its rows, and the gate by Albert and Chib.

One pass over the rows draws the labels and the gate's latent normals, and keeps only their
sums of squares and products.
"""

import math

import numpy as np

from mixcore.models.regression.posterior import BATCH, Batch, Posterior, dot, weigh
from mixcore.numerics.compiler import kernel
from mixcore.numerics.linalg import cholesky, solve_lower, solve_upper

# Under a vague Gamma prior, an empty component's precision would often round to zero.
_LEAST_PRECISION = 1e-12
_TAIL = -0.8


@kernel
def gibbs_update(
    post: Posterior, theta: np.ndarray, batch: Batch, rng: np.random.Generator
) -> None:
    blocks, components = len(batch.linear), len(batch.shares)
    widest = 0
    for b in range(blocks):
        widest = max(widest, post.edges[b + 1] - post.edges[b])
    # Per block: X'X in the lower triangle, then a row of X'v followed by v'v and the row count.
    sums = np.zeros((blocks, widest + 1, widest + 2))
    for start in range(0, post.y.size, BATCH):
        count = min(BATCH, post.y.size - start)
        weigh(post, theta, start, count, batch)
        _draw_labels(batch, count, rng)
        for b in range(blocks):
            _add_sums(post, b, start, count, batch, sums[b], rng)
    for b in range(blocks):
        if b < components:
            _draw_component(post, b, sums[b], theta, rng)
        else:
            _draw_stick(post, b, sums[b], theta, rng)


@kernel
def _draw_labels(batch: Batch, count: int, rng: np.random.Generator) -> None:
    labels, remaining = batch.spare[0], batch.spare[1]
    for i in range(count):
        labels[i], remaining[i] = 0.0, rng.random()
    for k in range(len(batch.shares) - 1):
        share = batch.shares[k]
        for i in range(count):
            remaining[i] -= share[i]
            labels[i] += remaining[i] >= 0


@kernel
def _draw_latent(
    eta: np.ndarray, labels: np.ndarray, stick: int, count: int, rng: np.random.Generator
) -> None:
    """Overwrite η with N(η, 1), given that it is positive just where the stick passed the row on.

    Rejection from the normal itself, or by Robert's (1995) method in its tail.
    """
    for i in range(count):
        side = 2.0 * (labels[i] > stick) - 1
        mean = side * eta[i]
        value = -1.0 if labels[i] >= stick else 0.0
        while value < 0 and mean > _TAIL:
            value = mean + rng.standard_normal()
        while value < 0:
            rate = 0.5 * (math.sqrt(mean * mean + 4) - mean)
            value = rng.standard_exponential() / rate
            if (value - 1 / rate) ** 2 > 2 * rng.standard_exponential():
                value = -1.0
        eta[i] = side * value


@kernel
def _add_sums(
    post: Posterior,
    b: int,
    start: int,
    count: int,
    batch: Batch,
    sums: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Add the rows that reach block b. v is a component's residual, or a stick's latent normal."""
    labels, inside, masked, v = batch.spare[0], batch.spare[1], batch.spare[2], batch.linear[b]
    stick, size = b - len(batch.shares), post.edges[b + 1] - post.edges[b]
    for i in range(count):
        inside[i] = labels[i] == b if stick < 0 else labels[i] >= stick
    if stick >= 0:
        _draw_latent(v, labels, stick, count, rng)
    for j in range(size + 1):
        column = post.columns[post.first_column[b] + j, start:] if j < size else v
        for i in range(count):
            masked[i] = inside[i] * column[i]
        for m in range(min(j + 1, size)):
            sums[j, m] += dot(masked, post.columns[post.first_column[b] + m, start:], count)
    sums[size, size] += dot(masked, v, count)
    sums[size, size + 1] += dot(inside, inside, count)


@kernel
def _factorise(post: Posterior, b: int, sums: np.ndarray, precision: float) -> np.ndarray:
    """The Cholesky factor of the precision of a block's coefficients."""
    size = post.edges[b + 1] - post.edges[b]
    factor = np.empty((size, size))
    for j in range(size):
        for m in range(j + 1):
            factor[j, m] = precision * sums[j, m]
        # The sliver keeps the factor real where a flat prior meets too few rows.
        factor[j, j] = factor[j, j] * (1 + 1e-12) + post.prior_precision[post.edges[b] + j]
    cholesky(factor, size)
    return factor


@kernel
def _draw_component(
    post: Posterior, k: int, sums: np.ndarray, theta: np.ndarray, rng: np.random.Generator
) -> None:
    """The precision and the coefficients in random order, which makes the update reversible."""
    first, size, log_sd = post.edges[k], post.edges[k + 1] - post.edges[k], post.edges[-1] + k
    precision, squares, rows = math.exp(-2 * theta[log_sd]), sums[size, size], sums[size, size + 1]
    # The prior's factor (1 + bend t)^-tail is a Gamma mixture of exponentials in t.
    rate = post.rate + post.bend * rng.standard_gamma(post.tail) / (1 + post.bend * precision)
    gamma, precision_first = rng.standard_gamma(post.shape + rows / 2), rng.random() < 0.5
    if precision_first:
        precision = max(gamma / (rate + squares / 2), _LEAST_PRECISION)
    factor, step = _factorise(post, k, sums, precision), np.empty(size)
    for j in range(size):
        gap = post.prior_mean[first + j] - theta[first + j]
        step[j] = precision * sums[size, j] + post.prior_precision[first + j] * gap
    solve_lower(factor, step, size)
    for j in range(size):
        step[j] += rng.standard_normal()
    solve_upper(factor, step, size)
    for j in range(size):
        theta[first + j] += step[j]
        squares += step[j] * (2 * dot(sums[j], step, j) + sums[j, j] * step[j] - 2 * sums[size, j])
    if not precision_first:
        precision = max(gamma / (rate + max(squares, 0.0) / 2), _LEAST_PRECISION)
    theta[log_sd] = -0.5 * math.log(precision)


@kernel
def _draw_stick(
    post: Posterior, b: int, sums: np.ndarray, theta: np.ndarray, rng: np.random.Generator
) -> None:
    """The coefficients, after rescaling all the latent normals together (Liu and Wu, 1999)."""
    first, size = post.edges[b], post.edges[b + 1] - post.edges[b]
    factor, shift = _factorise(post, b, sums, 1.0), sums[size, :size]
    solve_lower(factor, shift, size)
    unexplained, rows = sums[size, size] - dot(shift, shift, size), sums[size, size + 1]
    stretch = math.sqrt(2 * rng.standard_gamma(rows / 2) / unexplained) if unexplained > 0 else 1.0
    for j in range(size):
        shift[j] = stretch * shift[j] + rng.standard_normal()
    solve_upper(factor, shift, size)
    for j in range(size):
        theta[first + j] = shift[j]
