"""What both of the smoother's samplers do with normal components."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from mixcore.models.base import Arrays
from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import solve_upper
from mixcore.numerics.normal_mixtures import normalise_logs

MixtureArrays = tuple[np.ndarray, np.ndarray, np.ndarray]
MIXTURE_DRAWS = ("weights", "means", "roots", "concentration", "occupied")


class MixtureState(NamedTuple):
    """The joint mixture's part of a chain's state, as kernels take it."""

    weights: np.ndarray
    means: np.ndarray
    roots: np.ndarray
    concentration: np.ndarray
    occupied: np.ndarray
    order: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, state: Arrays) -> Self:
        return cls._make(state[name] for name in cls._fields)


@inlined_kernel
def draw_root(
    factor: np.ndarray,
    df: float,
    roots: np.ndarray,
    k: int,
    row: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Bartlett's draw of the root of a Wishart(df, (factor factorᵀ)⁻¹), into `roots[k]`."""
    size = row.size
    for i in range(size):
        for j in range(size):
            row[j] = rng.standard_normal() if j < i else 0.0
        # With df barely above its bound the last chi-square can underflow to a singular root.
        row[i] = math.sqrt(2 * max(rng.standard_gamma(0.5 * (df - (size - 1 - i))), 1e-30))
        solve_upper(factor, row, size)
        for j in range(i + 1):
            roots[k, i, j] = row[j]


def slicer(
    weights: np.ndarray, means: np.ndarray, roots: np.ndarray
) -> Callable[[np.ndarray], MixtureArrays]:
    """Given draws of a joint mixture, the map from x, as (row, predictor), to y's mixture."""
    peaks = np.log(weights) + np.log(roots.diagonal(axis1=-2, axis2=-1)[..., :-1]).sum(axis=-1)
    draws_last = [np.array(part.T, order="C") for part in (peaks, means, roots.swapaxes(-1, -2))]

    def slice_at(x: np.ndarray) -> MixtureArrays:
        weights, means, sds = np.empty((3, len(x), *draws_last[0].shape))
        _slice(np.array(x, order="C"), *draws_last, weights, means, sds)
        return weights, means, sds

    return slice_at


@kernel
def _slice(
    x: np.ndarray,
    peaks: np.ndarray,
    centres: np.ndarray,
    roots: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    sds: np.ndarray,
) -> None:
    """A weight is ∝ π N(x; μ, Σ), determinant and all; the rest is the normal conditional."""
    components, draws = peaks.shape
    last = x.shape[1]
    for i in range(len(x)):
        for k in range(components):
            weight, distance = weights[i, k], means[i, k]
            for s in range(draws):
                weight[s] = peaks[k, s]
            for j in range(last + 1):
                for s in range(draws):
                    distance[s] = roots[j, 0, k, s] * (x[i, 0] - centres[0, k, s])
                for m in range(1, min(j + 1, last)):
                    for s in range(draws):
                        distance[s] += roots[j, m, k, s] * (x[i, m] - centres[m, k, s])
                for s in range(draws if j < last else 0):
                    weight[s] -= 0.5 * distance[s] * distance[s]
            for s in range(draws):
                sds[i, k, s] = 1 / roots[last, last, k, s]
            for s in range(draws):
                distance[s] = centres[last, k, s] - distance[s] * sds[i, k, s]
        normalise_logs(weights[i])


def outlines(means: np.ndarray, roots: np.ndarray, axis: int, *, count: int = 73) -> np.ndarray:
    """Ellipses that hold 80% of each component, as (component, point, dimension).

    They are drawn for one predictor and the response; other predictors follow the one.
    """
    plane = [axis, -1]
    spread = np.linalg.inv(roots)
    # The triangle of a QR is a Cholesky factor that survives a very thin ellipse.
    triangle = np.linalg.qr(spread[:, plane].swapaxes(1, 2), mode="r")
    angles = np.linspace(0, 2 * np.pi, count)
    circle = math.sqrt(-2 * math.log(0.2)) * np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = circle @ triangle
    covariances = np.einsum("kij,kj->ki", spread, spread[:, axis])
    points = offsets[..., :1] * (covariances / covariances[:, [axis]])[:, None]
    points[..., -1] = offsets[..., 1]
    return means[:, None] + points
