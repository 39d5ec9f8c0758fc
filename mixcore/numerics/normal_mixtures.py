"""Kernels over mixtures of normals.

Weights, means and SDs are shaped (row, component, draw). Draws come last so that the inner
loops run over contiguous memory and are vectorised.
"""

import math

import numpy as np

from mixcore.numerics.compiler import kernel, summing_kernel
from mixcore.numerics.special import INV_ROOT_TWO_PI, exp, larger, normal_cdf, normal_density

# Draws whose roots are sought together; a slow one holds up only its own batch.
_BATCH = 64
# A last Halley step from this close, relative to the tail area, lands within about its cube.
_CLOSE = 3e-3
# The average over draws has bumps finer than any one draw's, and must agree with scores.
_CLOSER = 1e-4
_MAX_STEPS = 200
_REACH = 40.0
_UNDERFLOW = 1e-250
_NEGLIGIBLE = 1e-9


@kernel
def normalise_logs(logs: np.ndarray) -> None:
    """Turn log weights shaped (component, draw) into weights that sum to one, in place."""
    top = logs[0].copy()
    total = np.zeros(top.size)
    for k in range(1, len(logs)):
        for s in range(top.size):
            top[s] = larger(top[s], logs[k, s])
    for k in range(len(logs)):
        for s in range(top.size):
            logs[k, s] = exp(logs[k, s] - top[s])
            total[s] += logs[k, s]
    for s in range(top.size):
        total[s] = 1 / total[s]
    for k in range(len(logs)):
        for s in range(top.size):
            logs[k, s] *= total[s]


@kernel
def densities(weights: np.ndarray, means: np.ndarray, sds: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The density at each y, which is shaped (row, point), as (row, point, draw)."""
    rows, components, draws = weights.shape
    out = np.zeros((rows, y.shape[1], draws))
    for i in range(rows):
        for k in range(components):
            for j in range(y.shape[1]):
                point = y[i, j]
                for s in range(draws):
                    inverse = 1 / sds[i, k, s]
                    z = (point - means[i, k, s]) * inverse
                    out[i, j, s] += weights[i, k, s] * inverse * normal_density(z)
    return out


@kernel
def repair_logs(
    weights: np.ndarray, means: np.ndarray, sds: np.ndarray, y: np.ndarray, logs: np.ndarray
) -> None:
    """Where a log density, shaped (row, draw), has underflowed, sum it again on the log scale."""
    rows, components, draws = weights.shape
    for i in range(rows):
        for s in range(draws):
            if logs[i, s] < math.log(_UNDERFLOW):
                total = -np.inf
                for k in range(components):
                    z = (y[i] - means[i, k, s]) / sds[i, k, s]
                    height = weights[i, k, s] * INV_ROOT_TWO_PI / sds[i, k, s]
                    total = np.logaddexp(total, math.log(height) - 0.5 * z * z)
                logs[i, s] = total


@summing_kernel
def tail_areas(
    weights: np.ndarray, means: np.ndarray, sds: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The predictive areas below and above each row's y, each accurate however small."""
    rows, components, draws = weights.shape
    out = np.empty((2, rows))
    for i in range(rows):
        below = above = 0.0
        point = y[i]
        for k in range(components):
            for s in range(draws):
                z = (point - means[i, k, s]) / sds[i, k, s]
                tail = normal_cdf(-abs(z))
                below += weights[i, k, s] * (tail if z < 0 else 1 - tail)
                above += weights[i, k, s] * (1 - tail if z < 0 else tail)
        out[0, i], out[1, i] = below / draws, above / draws
    return out


@kernel
def expectations(
    weights: np.ndarray,
    means: np.ndarray,
    sds: np.ndarray,
    rule: np.ndarray,
    reach: tuple[float, float],
    table: np.ndarray,
) -> np.ndarray:
    """The mean of a function, by a quadrature rule of (node, weight) rows, as (row, draw).

    The function is tabulated evenly over `reach`; it is flat below that and linear above.
    """
    rows, components, draws = weights.shape
    out = np.zeros((rows, draws))
    per_unit = (table.size - 1) / (reach[1] - reach[0])
    for i in range(rows):
        for k in range(components):
            for s in range(draws):
                if weights[i, k, s] < _NEGLIGIBLE:
                    continue
                total = 0.0
                for j in range(len(rule)):
                    point = means[i, k, s] + sds[i, k, s] * rule[j, 0]
                    place = max((point - reach[0]) * per_unit, 0.0)
                    cell = int(min(place, table.size - 2.0))
                    rise = table[cell + 1] - table[cell]
                    total += rule[j, 1] * (table[cell] + (place - cell) * rise)
                out[i, s] += weights[i, k, s] * total
    return out


@kernel
def _cdf_with_slopes(
    weights: np.ndarray,
    means: np.ndarray,
    inverse_sds: np.ndarray,
    first: int,
    points: np.ndarray,
    out: np.ndarray,
) -> None:
    """The CDF and its two derivatives, as rows of `out`, at one point per draw from `first` on."""
    count = points.size
    cdf, slope, bend = out[0, :count], out[1, :count], out[2, :count]
    for s in range(count):
        cdf[s] = slope[s] = bend[s] = 0.0
    for k in range(len(weights)):
        weight, mean, inverse = weights[k, first:], means[k, first:], inverse_sds[k, first:]
        for s in range(count):
            z = (points[s] - mean[s]) * inverse[s]
            area, height = weight[s] * normal_cdf(z), weight[s] * inverse[s] * normal_density(z)
            turn = height * z * inverse[s]
            cdf[s] += area
            slope[s] += height
            bend[s] -= turn


@kernel
def _close_in(
    point: float, miss: float, slope: float, bend: float, low: float, high: float, tolerance: float
) -> tuple[float, float, float, bool]:
    """One step of Halley's method, or of bisection where a long step could start a cycle."""
    low, high = (point, high) if miss < 0 else (low, point)
    step = miss / slope
    curvature = 0.5 * step * bend / slope
    moved = point - (step / (1 - curvature) if abs(curvature) < 0.5 else step)
    if not (low <= moved <= high and abs(moved - point) <= 0.5 * (high - low)):
        middle = 0.5 * (low + high)
        return middle, low, high, middle <= low or middle >= high
    return moved, low, high, abs(miss) <= tolerance and abs(curvature) < 10 * _CLOSE


@kernel
def _locate(weights: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    """Per draw: a centre, a width, and two points that bracket every quantile."""
    out = np.zeros((4, weights.shape[1]))
    for s in range(weights.shape[1]):
        out[2, s], out[3, s] = np.inf, -np.inf
    for k in range(len(weights)):
        for s in range(weights.shape[1]):
            out[0, s] += weights[k, s] * means[k, s]
            out[1, s] += weights[k, s] * sds[k, s]
        for s in range(weights.shape[1]):
            out[2, s] = -larger(-out[2, s], _REACH * sds[k, s] - means[k, s])
            out[3, s] = larger(out[3, s], means[k, s] + _REACH * sds[k, s])
    return out


@kernel
def quantiles_by_draw(
    weights: np.ndarray, means: np.ndarray, sds: np.ndarray, probs: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Each draw's quantiles, as (row, prob, draw).

    `starts` holds the standard normal quantiles. Later rows start from the standardised root
    of the row before, since neighbours differ mostly in centre and width.
    """
    rows, _, draws = weights.shape
    out = np.empty((rows, probs.size, draws))
    values = np.empty((3, _BATCH))
    low, high = np.empty(_BATCH), np.empty(_BATCH)
    previous = np.empty((4, draws))
    for i in range(rows):
        inverse_sds = 1 / sds[i]
        place = _locate(weights[i], means[i], sds[i])
        for j, prob in enumerate(probs):
            tolerance = _CLOSE * min(prob, 1 - prob)
            for first in range(0, draws, _BATCH):
                points = out[i, j, first : first + _BATCH]
                for b in range(points.size):
                    s = first + b
                    start = (out[i - 1, j, s] - previous[0, s]) / previous[1, s] if i else starts[j]
                    low[b], high[b] = place[2, s], place[3, s]
                    points[b] = min(max(place[0, s] + place[1, s] * start, low[b]), high[b])
                for _ in range(_MAX_STEPS):
                    _cdf_with_slopes(weights[i], means[i], inverse_sds, first, points, values)
                    settled = True
                    for b in range(points.size):
                        miss, slope, bend = values[0, b] - prob, values[1, b], values[2, b]
                        points[b], low[b], high[b], done = _close_in(
                            points[b], miss, slope, bend, low[b], high[b], tolerance
                        )
                        settled &= done
                    if settled:
                        break
        previous = place
    return out


@kernel
def pooled_quantiles(
    weights: np.ndarray, means: np.ndarray, sds: np.ndarray, probs: np.ndarray, by_draw: np.ndarray
) -> np.ndarray:
    """Quantiles of the mixture averaged over draws, which each draw's own quantiles bracket."""
    rows, _, draws = weights.shape
    out = np.empty((rows, probs.size))
    values, points = np.empty((3, draws)), np.empty(draws)
    for i in range(rows):
        inverse_sds = 1 / sds[i]
        for j, prob in enumerate(probs):
            low, high, point = np.inf, -np.inf, 0.0
            for root in by_draw[i, j]:
                low, high, point = min(low, root), max(high, root), point + root / draws
            for _ in range(_MAX_STEPS):
                points.fill(point)
                _cdf_with_slopes(weights[i], means[i], inverse_sds, np.int64(0), points, values)
                miss, slope, bend = -prob, 0.0, 0.0
                for s in range(draws):
                    miss += values[0, s] / draws
                    slope += values[1, s] / draws
                    bend += values[2, s] / draws
                point, low, high, done = _close_in(
                    point, miss, slope, bend, low, high, _CLOSER * min(prob, 1 - prob)
                )
                if done:
                    break
            out[i, j] = point
    return out
