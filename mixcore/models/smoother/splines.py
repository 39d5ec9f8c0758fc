"""Additive cubic B-splines, and the prior that keeps them smooth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline

DEGREE = 3
_KNOTS_PER_ZONE = 3
_RANK_SHARE = 0.6
# 3 would make bends equally likely per unit of x, and 0 equally likely per knot.
_SPACING_POWER = 0.25


class Design(NamedTuple):
    """The basis at the fitted rows. Rows are grouped into cells that share one value of x.

    Term t owns cells `bounds[t]` to `bounds[t + 1]`; a cell's four non-zero basis values start
    at coefficient `first`.
    """

    cell: np.ndarray
    bounds: np.ndarray
    first: np.ndarray
    values: np.ndarray


class RoughnessPrior(NamedTuple):
    """Independent normals on contrasts of each term's coefficients.

    All contrasts but two are changes of slope; the last two are the level and the slope at the
    middle. Contrast j applies `stencils[t, j]` from coefficient `starts[j]`. Its log variance
    is `base[t, j] + blend[j] @ roughness`, where `roughness` holds an overall level, with a
    normal prior, and then one Laplace departure for each zone of x.
    """

    stencils: np.ndarray
    starts: np.ndarray
    base: np.ndarray
    blend: np.ndarray
    level_sd: float
    zone_scale: float

    def contrasts(self, term: int) -> np.ndarray:
        size = len(self.starts)
        matrix = np.zeros((size, size))
        matrix[np.arange(size)[:, None], self.starts[:, None] + np.arange(3)] = self.stencils[term]
        return matrix

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Roughness from the prior, and coefficients given it."""
        roughness = rng.laplace(0, self.zone_scale, (len(self.base), self.blend.shape[1]))
        roughness[:, 0] = rng.normal(0, self.level_sd, len(self.base))
        return roughness, self.draw_coefficients(roughness, rng)

    def draw_coefficients(self, roughness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        values = rng.normal(0, np.exp(0.5 * (self.base + roughness @ self.blend.T)))
        return np.array([np.linalg.solve(self.contrasts(t), v) for t, v in enumerate(values)])


@dataclass(frozen=True, eq=False)
class Splines:
    """One spline per predictor, on `knots` shaped (predictor, knot).

    With no roughness it is a straight line in x, but for gaps between knots that are more than
    `longest_gap` times the median: those count as only that long.
    """

    knots: np.ndarray
    longest_gap: float = np.inf

    @property
    def size(self) -> int:
        """Coefficients per term."""
        return self.knots.shape[1] + DEGREE - 1

    def matrix(self, x: np.ndarray, *, straight_beyond: bool) -> np.ndarray:
        """The dense basis at x. Past the knots, curves carry straight on or stay level."""
        each = np.eye(self.size)
        return np.hstack(
            [self.values(t, each, v, straight_beyond=straight_beyond) for t, v in enumerate(x.T)]
        )

    def values(
        self, term: int, coefficients: np.ndarray, x: np.ndarray, *, straight_beyond: bool
    ) -> np.ndarray:
        """The curves in the columns of `coefficients`, at values of one predictor."""
        inside = np.clip(x, *self.knots[term, [0, -1]])
        spline = BSpline.construct_fast(self._padded(term), coefficients, DEGREE)
        beyond = (x - inside)[:, None] * spline(inside, nu=1) if straight_beyond else 0
        return spline(inside) + beyond

    def centres(self, term: int) -> np.ndarray:
        """Where each coefficient sits. A straight line's values there are its coefficients."""
        return np.convolve(self._padded(term)[1:-1], np.ones(DEGREE) / DEGREE, "valid")

    def design(self, x: np.ndarray, *, cells_per_knot: int | None = None) -> Design:
        """A cell for each distinct value or, for a slowly varying curve, for each small range."""
        cells, bounds, firsts, values = [], [0], [], []
        for term, column in enumerate(x.T):
            knots, key = self.knots[term], column
            if cells_per_knot:
                key = np.floor(cells_per_knot * np.interp(column, knots, np.arange(len(knots))))
            _, cell, counts = np.unique(key, return_inverse=True, return_counts=True)
            centres = np.clip(np.bincount(cell, column) / counts, knots[0], knots[-1])
            basis = BSpline.design_matrix(centres, self._padded(term), DEGREE)
            cells.append(cell + bounds[-1])
            bounds.append(bounds[-1] + len(centres))
            firsts.append(basis.indices[:: DEGREE + 1])
            values.append(basis.data.reshape(-1, DEGREE + 1))
        first = np.concatenate(firsts).astype(np.uint32)
        return Design(np.array(cells, np.uint32), np.array(bounds), first, np.concatenate(values))

    def prior(
        self, *, level_sd: float, slope_sd: float, roughness_sd: float, zone_scale: float
    ) -> RoughnessPrior:
        size, middle = self.size, self.size // 2
        stencils, base = [], []
        for term in range(len(self.knots)):
            gaps = np.diff(self.centres(term))
            gaps = np.minimum(gaps, self.longest_gap * np.median(gaps))
            spans = (gaps[:-1] + gaps[1:]) / 2
            left, right = spans / gaps[:-1], spans / gaps[1:]
            bends = np.column_stack([left, -left - right, right])
            stencils.append(np.vstack([bends, [0, 1, 0], [-1, 0, 1]]))
            # Knots crowd where the data do, and so may bends.
            bend_variances = (spans / np.median(spans)) ** _SPACING_POWER / size**3
            rise_sd = 2 * slope_sd / size
            base.append(np.log([*bend_variances, level_sd**2, rise_sd**2]))
        zones = np.linspace(0, size - 3, max(2, round(size / _KNOTS_PER_ZONE)))
        tents = np.maximum(1 - np.abs(np.arange(size - 2)[:, None] - zones) / zones[1], 0)
        blend = np.pad(np.column_stack([np.ones(size - 2), tents]), ((0, 2), (0, 0)))
        starts = np.append(np.arange(size - 2), [middle - 1] * 2)
        return RoughnessPrior(
            np.array(stencils), starts, np.array(base), blend, roughness_sd, zone_scale
        )

    def _padded(self, term: int) -> np.ndarray:
        knots, steps = self.knots[term], np.arange(1, DEGREE + 1)
        before = knots[0] - (knots[1] - knots[0]) * steps[::-1]
        return np.concatenate([before, knots, knots[-1] + (knots[-1] - knots[-2]) * steps])


def place_knots(x: np.ndarray, intervals: int) -> np.ndarray:
    """Knots spaced between evenly and by quantile: fine where data crowd, yet never absent."""
    knots = []
    for column in x.T:
        ordered = np.sort(column)
        marks = np.unique(np.quantile(ordered, np.linspace(0, 1, intervals // 2 + 2)))
        ranks = np.searchsorted(ordered, marks) + np.searchsorted(ordered, marks, "right")
        # Into a long tail, or towards a stray value, the gaps grow by degrees.
        centre, width = np.median(marks), np.subtract(*np.quantile(marks, [0.75, 0.25]))
        eased = np.arcsinh((marks - centre) / width)
        position = _RANK_SHARE * _to_unit(ranks) + (1 - _RANK_SHARE) * _to_unit(eased)
        inner = np.interp(np.linspace(0, 1, intervals + 1)[1:-1], position, eased)
        knots.append([marks[0], *(centre + width * np.sinh(inner)), marks[-1]])
    return np.array(knots)


def _to_unit(increasing: np.ndarray) -> np.ndarray:
    return (increasing - increasing[0]) / (increasing[-1] - increasing[0])
