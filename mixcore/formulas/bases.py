"""Functions of a column that learn from the fitted rows, and then stay fixed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

Basis = Callable[[np.ndarray], np.ndarray]


def center(x: np.ndarray) -> Basis:
    return partial(_shifted, x.mean(), 1.0)


def scale(x: np.ndarray) -> Basis:
    return partial(_shifted, x.mean(), x.std(ddof=1))


def poly(x: np.ndarray, degree: int = 1) -> Basis:
    """Polynomials that are orthonormal over the fitted rows, as in R."""
    standardise = scale(x)
    triangle = np.linalg.qr(np.vander(standardise(x), degree + 1, increasing=True), mode="r")
    triangle *= np.sign(np.diag(triangle))[:, None]
    return partial(_polynomials, standardise, np.linalg.inv(triangle)[:, 1:])


def bs(x: np.ndarray, df: int = 3) -> Basis:
    """Cubic B-splines with knots at quantiles, less the first, which the intercept covers."""
    from scipy.interpolate import BSpline

    knots = np.pad(_knots(x, df - 1), 3, mode="edge")
    return _Spline(BSpline(knots, np.eye(df + 1)[:, 1:], 3), knots[0], knots[-1])


def ns(x: np.ndarray, df: int = 3) -> Basis:
    """Natural cubic splines: each coefficient is the rise from the first knot to a later one."""
    from scipy.interpolate import CubicSpline

    knots = _knots(x, df + 1)
    curves = CubicSpline(knots, np.eye(df + 1)[:, 1:], bc_type="natural")
    return _Spline(curves, knots[0], knots[-1])


@dataclass(frozen=True)
class _Spline:
    """Beyond the outer knots it carries on straight, where a cubic would run away."""

    curves: Callable[..., np.ndarray]
    low: float
    high: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        inside = np.clip(x, self.low, self.high)
        return self.curves(inside) + (x - inside)[:, None] * self.curves(inside, 1)


def _knots(x: np.ndarray, count: int) -> np.ndarray:
    places = np.linspace(0, 1, count)
    knots = np.quantile(x, places)
    return knots if (np.diff(knots) > 0).all() else np.quantile(np.unique(x), places)


def _shifted(centre: float, spread: float, x: np.ndarray) -> np.ndarray:
    return (x - centre) / spread


def _polynomials(standardise: Basis, coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.vander(standardise(x), len(coefficients), increasing=True) @ coefficients
