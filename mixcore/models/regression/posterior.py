"""The posterior density with the labels summed out, and its gradient.

With K components there are 2K - 1 linear blocks: the components, then the gate's sticks. Stick k
passes a row on to the later components with probability Φ(η_k). The parameter vector holds each
block's coefficients in turn, and then the K log SDs.
"""

import math
from typing import NamedTuple

import numpy as np

from mixcore.numerics.compiler import kernel, summing_kernel
from mixcore.numerics.special import exp, larger, mills_ratio, normal_density

# Rows handled at a time, so that the work stays in the cache however long the table is.
# Shorter runs defeat prefetching, and a power of two makes the work arrays share cache lines.
BATCH = 2_040


class Posterior(NamedTuple):
    """The data and prior, with y in units of its SD and each design made orthonormal.

    Block b has the coefficients `edges[b]:edges[b + 1]`, and its design starts at row
    `first_column[b]` of `columns`. Coefficients have independent normal priors. A component's
    precision t has prior density t^(shape - 1) exp(-rate t) (1 + bend t)^-tail.

    Under a flat prior a component with too few rows has endless mass, which swallows any chain
    that strays there. `guarded` rules such states out, as in Diebolt and Robert (1994).
    """

    y: np.ndarray
    columns: np.ndarray
    first_column: np.ndarray
    edges: np.ndarray
    prior_mean: np.ndarray
    prior_precision: np.ndarray
    shape: float
    rate: float
    bend: float
    tail: float
    guarded: bool

    @property
    def components(self) -> int:
        return len(self.edges) // 2


class Batch(NamedTuple):
    """Working space for a batch of rows, which are the last axis."""

    linear: np.ndarray  # each component's residual, then each stick's η
    shares: np.ndarray  # each component's probability given x and y
    hazards: np.ndarray  # per stick, φ / Φ at η and at -η
    spare: np.ndarray


@kernel
def new_batch(components: int) -> Batch:
    return Batch(
        np.empty((2 * components - 1, BATCH)),
        np.empty((components, BATCH)),
        np.empty((2 * components, BATCH)),
        np.empty((3, BATCH)),
    )


@summing_kernel
def dot(first: np.ndarray, second: np.ndarray, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += first[i] * second[i]
    return total


@summing_kernel
def _sum(values: np.ndarray, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += values[i]
    return total


@kernel
def _fill_linear(post: Posterior, theta: np.ndarray, start: int, count: int, batch: Batch) -> None:
    components, y = len(batch.shares), post.y[start:]
    for b in range(len(batch.linear)):
        out, is_component = batch.linear[b], b < components
        for i in range(count):
            out[i] = y[i] if is_component else 0.0
        for j in range(post.edges[b], post.edges[b + 1]):
            column = post.columns[post.first_column[b] + j - post.edges[b], start:]
            coefficient = -theta[j] if is_component else theta[j]
            for i in range(count):
                out[i] += coefficient * column[i]


@kernel
def weigh(post: Posterior, theta: np.ndarray, start: int, count: int, batch: Batch) -> float:
    """Fill the batch for `count` rows from `start`, and return their log likelihood."""
    _fill_linear(post, theta, start, count, batch)
    components = len(batch.shares)
    nearest, left, total = batch.spare[0], batch.spare[1], batch.spare[2]
    for i in range(count):
        nearest[i], left[i], total[i] = np.inf, 1.0, 0.0
    for k in range(components):
        residual, half = batch.linear[k], 0.5 * math.exp(-2 * theta[post.edges[-1] + k])
        for i in range(count):
            nearest[i] = -larger(-nearest[i], -half * residual[i] * residual[i])
    for k in range(components):
        residual, share = batch.linear[k], batch.shares[k]
        inverse = math.exp(-theta[post.edges[-1] + k])
        half = 0.5 * inverse * inverse
        for i in range(count):
            share[i] = left[i] * inverse * exp(nearest[i] - half * residual[i] * residual[i])
        if k < components - 1:
            _break_stick(batch, k, count)
        for i in range(count):
            total[i] += share[i]
    for k in range(components):
        share = batch.shares[k]
        for i in range(count):
            share[i] /= total[i]
    return _sum_of_logs(total, nearest, count)


@kernel
def _break_stick(batch: Batch, k: int, count: int) -> None:
    eta, share, left = batch.linear[len(batch.shares) + k], batch.shares[k], batch.spare[1]
    passing, stopping = batch.hazards[2 * k], batch.hazards[2 * k + 1]
    for i in range(count):
        passing[i] = normal_density(eta[i])
        stopping[i] = passing[i] * mills_ratio(abs(eta[i]))
    for i in range(count):
        height, tail = passing[i], stopping[i]
        passes, stops = (tail, 1 - tail) if eta[i] < 0 else (1 - tail, tail)
        passing[i], stopping[i] = height / passes, height / stops
        share[i] *= stops
        left[i] *= passes


@kernel
def _sum_of_logs(values: np.ndarray, less: np.ndarray, count: int) -> float:
    """Σ (log value - less), taking a logarithm only when a running product nears its limits."""
    total, product = 0.0, 1.0
    for i in range(count):
        total -= less[i]
        if 1e-100 < product * values[i] < 1e100:
            product *= values[i]
        else:
            total, product = total + math.log(product) + math.log(values[i]), 1.0
    return total + math.log(product)


@kernel
def _add_gradient(
    post: Posterior, theta: np.ndarray, start: int, count: int, batch: Batch, gradient: np.ndarray
) -> None:
    components = len(batch.shares)
    pull, later = batch.spare[0], batch.spare[1]
    for i in range(count):
        later[i] = 0.0
    for b in range(len(batch.linear) - 1, -1, -1):
        if b < components:
            residual, share = batch.linear[b], batch.shares[b]
            precision = math.exp(-2 * theta[post.edges[-1] + b])
            for i in range(count):
                pull[i] = share[i] * residual[i] * precision
            gradient[post.edges[-1] + b] += dot(pull, residual, count) - _sum(share, count)
        else:
            k = b - components
            passing, stopping = batch.hazards[2 * k], batch.hazards[2 * k + 1]
            share, following = batch.shares[k], batch.shares[k + 1]
            for i in range(count):
                later[i] += following[i]
                pull[i] = later[i] * passing[i] - share[i] * stopping[i]
        for j in range(post.edges[b], post.edges[b + 1]):
            column = post.columns[post.first_column[b] + j - post.edges[b], start:]
            gradient[j] += dot(column, pull, count)


@kernel
def log_posterior(post: Posterior, theta: np.ndarray, batch: Batch, gradient: np.ndarray) -> float:
    """The log density up to a constant. Its gradient is written to `gradient`, unless empty."""
    total, rows = 0.0, np.zeros(len(batch.shares))
    for j in range(theta.size):
        if j < post.edges[-1]:
            slope = post.prior_precision[j] * (post.prior_mean[j] - theta[j])
            total -= 0.5 * slope * (post.prior_mean[j] - theta[j])
        else:
            precision = math.exp(-2 * theta[j])
            bent = post.bend * precision
            slope = 2 * (post.rate * precision - post.shape + post.tail * bent / (1 + bent))
            total -= 2 * post.shape * theta[j] + post.rate * precision
            total -= post.tail * math.log1p(bent)
        if gradient.size:
            gradient[j] = slope
    for start in range(0, post.y.size, BATCH):
        count = min(BATCH, post.y.size - start)
        total += weigh(post, theta, start, count, batch)
        for k in range(rows.size):
            rows[k] += _sum(batch.shares[k], count)
        if gradient.size:
            _add_gradient(post, theta, start, count, batch, gradient)
    for k in range(rows.size):
        if post.guarded and rows[k] < post.edges[k + 1] - post.edges[k] + 1:
            return -np.inf
    return total
