"""Pareto-smoothed importance sampling (Vehtari et al., 2024), for many rows at once."""

import math

import numpy as np
from scipy import special

from mixcore.numerics.compiler import kernel

FEWEST_DRAWS = 25
# The estimate of k is drawn towards 0.5 with the weight of this many observations.
_PRIOR_WEIGHT = 10


def smooth_tail(ratios: np.ndarray) -> np.ndarray:
    """Smooth the largest of each row's ascending importance ratios in place, and return k.

    A tail with too many ties to fit is left alone. Its k is 0 if that is because the ratios
    barely vary, and infinite if a few of them dwarf the rest.
    """
    draws = ratios.shape[1]
    count = int(min(draws / 5, 3 * math.sqrt(draws)))
    cutoff = ratios[:, -count - 1, None]
    with np.errstate(all="ignore"):
        shape, scale = _fit(ratios[:, -count:] - cutoff)
        hazards = -np.log1p(-(np.arange(count) + 0.5) / count)
        smoothed = cutoff + scale[:, None] * np.expm1(shape[:, None] * hazards) / shape[:, None]
    fitted = np.isfinite(shape) & (scale > 0)
    ratios[fitted, -count:] = np.minimum(smoothed, ratios[:, -1:])[fitted]
    return np.where(fitted, shape, np.where(cutoff[:, 0] > 1e-3 * ratios[:, -1], 0.0, np.inf))


def _fit(excesses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The generalised Pareto shape and scale of each ascending row, by Zhang and Stephens."""
    count = excesses.shape[1]
    points = 30 + int(math.sqrt(count))
    steps = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    quartile = excesses[:, int(count / 4 + 0.5) - 1, None]
    grid = 1 / excesses[:, -1:] + steps / (3 * quartile)
    shapes = _mean_logs(grid, excesses)
    weights = special.softmax(count * (np.log(-grid / shapes) - shapes - 1), axis=1)
    best = (weights * grid).sum(axis=1)
    shape = _mean_logs(best[:, None].copy(), excesses)[:, 0]
    return (count * shape + _PRIOR_WEIGHT / 2) / (count + _PRIOR_WEIGHT), -shape / best


@kernel
def _mean_logs(grid: np.ndarray, excesses: np.ndarray) -> np.ndarray:
    """The mean of log(1 - b x) over a row's x, for each of its b; products spare most logs."""
    out = np.empty(grid.shape)
    for i in range(len(grid)):
        for j in range(grid.shape[1]):
            total, product = 0.0, 1.0
            for m in range(excesses.shape[1]):
                product *= 1 - grid[i, j] * excesses[i, m]
                if not 1e-50 < product < 1e50:
                    total, product = total + math.log(product), 1.0
            out[i, j] = (total + math.log(product)) / excesses.shape[1]
    return out
