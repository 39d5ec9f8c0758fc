"""What the default prior takes from the data before sampling: knots, units and normal scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from mixcore.models.smoother.pilot import PilotFit
from mixcore.models.smoother.splines import Splines, place_knots

_SCORE_MARKS = 41
_END_ROWS = 10
_MOST_SDS = 4


def spline_bases(x: np.ndarray) -> tuple[Splines, Splines]:
    """Bases for the trend and the spread. The prior does the smoothing, so they are generous."""
    rows, terms = x.shape
    intervals = int(np.clip(9 * rows**0.25 / terms**0.5, 8, 120))
    return _bases(place_knots(x, intervals), place_knots(x, max(4, int(intervals / 3))))


def _bases(trend_knots: np.ndarray, spread_knots: np.ndarray) -> tuple[Splines, Splines]:
    # A log spread that ran straight on along a long, sparse tail of x would explode.
    return Splines(trend_knots), Splines(spread_knots, longest_gap=3.0)


@dataclass(frozen=True, eq=False)
class Layout:
    """Arrays only, since it is saved with a fit: draws mean nothing without it.

    The sampler sees (y - centre) / unit, where the pilot fit is near zero with unit spread in
    the middle of the data.
    """

    trend_knots: np.ndarray
    spread_knots: np.ndarray
    centre: np.ndarray
    unit: np.ndarray
    score_marks: np.ndarray
    score_ladder: np.ndarray
    whitening: np.ndarray
    pilot_trend: np.ndarray
    pilot_spread: np.ndarray
    pilot_roughness: np.ndarray

    @classmethod
    def of(
        cls, x: np.ndarray, scores: np.ndarray, trend: Splines, spread: Splines, pilot: PilotFit
    ) -> Self:
        trend_levels = pilot.trend[:, [trend.size // 2]]
        spread_levels = pilot.spread[:, [spread.size // 2]]
        unit = np.exp(spread_levels.sum())
        ladder = np.linspace(-1, 1, _SCORE_MARKS) * scores.max()
        marks = np.quantile(x, special.ndtr(ladder), axis=0, method="hazen").T
        correlation = np.atleast_2d(np.corrcoef(scores.T))
        return cls(
            trend.knots,
            spread.knots,
            np.array(trend_levels.sum()),
            np.array(unit),
            marks,
            ladder,
            np.linalg.inv(np.linalg.cholesky(correlation)).T,
            (pilot.trend - trend_levels) / unit,
            pilot.spread - spread_levels,
            np.array([pilot.trend_roughness, pilot.spread_roughness]),
        )

    @property
    def splines(self) -> tuple[Splines, Splines]:
        return _bases(self.trend_knots, self.spread_knots)

    def scores(self, x: np.ndarray) -> np.ndarray:
        """Uncorrelated normal scores of any x; a tied value gets the middle of its ranks.

        Scores shoot off at the ends of a bounded x, so the outermost few rows share one.
        """
        reach = -special.ndtri(min(0.05, 2 * _END_ROWS * special.ndtr(self.score_ladder[0])))
        columns = []
        for column, marks in zip(x.T, self.score_marks, strict=True):
            distinct, tie = np.unique(marks, return_inverse=True)
            masses = np.bincount(tie, self._masses)
            middles = np.bincount(tie, self._masses * self.score_ladder) / masses
            columns.append(np.interp(column, distinct, middles))
        return np.clip(np.column_stack(columns), -reach, reach) @ self.whitening

    def line_shapes(self) -> np.ndarray:
        """Each standardised predictor, each square and a constant, as (regressor, coefficient)."""
        marks, trend = self.score_marks, self.splines[0]
        x = np.column_stack([trend.centres(term) for term in range(len(marks))])
        centre = np.average(marks, axis=1, weights=self._masses)
        sd = np.sqrt(np.average((marks - centre[:, None]) ** 2, axis=1, weights=self._masses))
        plain = np.clip((x - centre) / sd, -_MOST_SDS, _MOST_SDS)
        return np.array([*plain.T, *(plain.T**2 - 1) / np.sqrt(3), np.ones(len(plain))])

    def positions(self, scores: np.ndarray) -> np.ndarray:
        """The x that has these normal scores, before whitening."""
        pairs = zip(scores.T, self.score_marks, strict=True)
        return np.column_stack([np.interp(u, self.score_ladder, marks) for u, marks in pairs])

    @property
    def _masses(self) -> np.ndarray:
        return np.exp(-0.5 * self.score_ladder**2)
