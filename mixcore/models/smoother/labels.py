"""The label update, which dominates a sweep.

It works component by component over blocks of rows in single precision, so that every inner
loop is vectorised. Sums that feed later updates are kept in double precision.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.special import exp2_single, larger

_BLOCK = 320
_LANES = 32
# Distances are scaled so that their squares are already powers of two.
_TO_BITS = math.sqrt(0.5 / math.log(2))


class LabelSpace(NamedTuple):
    """Working memory, made once for a chunk of sweeps."""

    points: np.ndarray
    heights: np.ndarray
    peaks: np.ndarray
    running: np.ndarray
    totals: np.ndarray
    cuts: np.ndarray
    picks: np.ndarray

    @classmethod
    def of(cls, components: int, dimensions: int) -> Self:
        shapes = (dimensions, _BLOCK), (components, _BLOCK), components, _BLOCK, _BLOCK, _BLOCK
        return cls._make([*(np.zeros(s, np.float32) for s in shapes), np.zeros(_BLOCK, np.int32)])


@kernel
def update_labels(
    points: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    labels: np.ndarray,
    space: LabelSpace,
    rng: np.random.Generator,
) -> None:
    """Draw each column of `points` a label, given the components."""
    dimensions, rows = points.shape
    block, heights, peaks, running, totals, cuts, picks = space
    for k in range(weights.size):
        height = weights[k]
        for j in range(dimensions):
            if roots[k, j, j]:
                height *= roots[k, j, j] / roots[0, j, j]
        peaks[k] = math.log2(height)
    for first in range(0, rows, _BLOCK):
        count = min(_BLOCK, rows - first)
        padded = -(-count // _LANES) * _LANES
        for j in range(dimensions):
            for i in range(count):
                block[j, i] = points[j, np.uint64(first + i)]
        for i in range(0, count, 2):
            # One double holds enough bits for two single-precision uniforms.
            scaled = rng.random() * 2.0**24
            whole = np.floor(scaled)
            cuts[i], cuts[i + 1] = (whole + 0.5) * 2.0**-24, scaled - whole
        _log_heights(block, padded, peaks, means, roots, heights, running)
        _pick(heights, padded, running, totals, cuts, picks)
        for i in range(count):
            labels[np.uint64(first + i)] = picks[i]


@inlined_kernel
def _log_heights(
    block: np.ndarray,
    count: int,
    peaks: np.ndarray,
    means: np.ndarray,
    roots: np.ndarray,
    heights: np.ndarray,
    running: np.ndarray,
) -> None:
    """Each component's weighted log2 density at each point.

    The first two axes share one pass, which is all that a scatter plot needs.
    """
    for k in range(peaks.size):
        peak, mean_0, mean_1 = peaks[k], np.float32(means[k, 0]), np.float32(means[k, 1])
        root_00 = np.float32(_TO_BITS * roots[k, 0, 0])
        root_10 = np.float32(_TO_BITS * roots[k, 1, 0])
        root_11 = np.float32(_TO_BITS * roots[k, 1, 1])
        for i in range(count):
            gap = block[0, i] - mean_0
            along, across = root_00 * gap, root_10 * gap + root_11 * (block[1, i] - mean_1)
            heights[k, i] = peak - along * along - across * across
        for j in range(2, len(block)):
            if not roots[k, j, j]:
                continue
            for i in range(count):
                running[i] = 0
            for m in range(j + 1):
                root, mean = np.float32(_TO_BITS * roots[k, j, m]), np.float32(means[k, m])
                for i in range(count if root else 0):
                    running[i] += root * (block[m, i] - mean)
            for i in range(count):
                heights[k, i] -= running[i] * running[i]


@inlined_kernel
def _pick(
    heights: np.ndarray,
    count: int,
    top: np.ndarray,
    totals: np.ndarray,
    cuts: np.ndarray,
    picks: np.ndarray,
) -> None:
    """Invert each point's cumulative probabilities at its uniform in `cuts`.

    Sums run in `totals`: a loop that read one row of `heights` and wrote the next would be
    suspected of overlap, and not vectorised.
    """
    for i in range(count):
        top[i], totals[i], picks[i] = -np.inf, 0, 0
    for k in range(len(heights)):
        for i in range(count):
            top[i] = larger(top[i], heights[k, i])
    for k in range(len(heights)):
        for i in range(count):
            heights[k, i] = totals[i] = totals[i] + exp2_single(heights[k, i] - top[i])
    for i in range(count):
        cuts[i] *= totals[i]
    for k in range(len(heights) - 1):
        for i in range(count):
            picks[i] += heights[k, i] < cuts[i]


@kernel
def tally(points: np.ndarray, labels: np.ndarray, moments: np.ndarray) -> int:
    """Fill each component's lower triangle of Σ (1, point)(1, point)ᵀ; count those occupied."""
    moments.fill(0.0)
    for i in range(labels.size):
        k, first, second = labels[i], points[0, i], points[1, i]
        moments[k, 0, 0] += 1
        moments[k, 1, 0] += first
        moments[k, 1, 1] += first * first
        moments[k, 2, 0] += second
        moments[k, 2, 1] += second * first
        moments[k, 2, 2] += second * second
    for j in range(2, len(points)):
        for i in range(labels.size):
            k, value = labels[i], points[j, i]
            moments[k, j + 1, 0] += value
            for m in range(j + 1):
                moments[k, j + 1, m + 1] += value * points[m, i]
    occupied = 0
    for k in range(len(moments)):
        occupied += moments[k, 0, 0] > 0
    return occupied
