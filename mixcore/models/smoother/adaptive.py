"""The default smoother: a joint normal mixture around a shared trend and spread.

    y = f(x) + exp(g(x)) e,      (u(x), e) ~ Σ πₖ N(μₖ, Σₖ)

f and g are additive splines whose roughness is learned zone by zone, and u is the predictors'
normal score. One component fits u exactly, so components are spent on the shape of the noise
alone and never on where x happens to fall, and a smooth trend is learned from all rows at once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mixcore.models.base import Arrays
from mixcore.models.smoother import components
from mixcore.models.smoother.adaptive_sweep import run_sweeps
from mixcore.models.smoother.components import MIXTURE_DRAWS, MixtureArrays, MixtureState
from mixcore.models.smoother.history import History, as_draw
from mixcore.models.smoother.labels import LabelSpace
from mixcore.models.smoother.layout import Layout
from mixcore.models.smoother.residual_components import (
    ResidualPrior,
    tilt,
    update_components,
)
from mixcore.models.smoother.shared_curves import Curve
from mixcore.models.smoother.splines import Design, RoughnessPrior, Splines
from mixcore.models.smoother.weights import WeightPrior

_CURVES = ("trend", "spread")
_DRAWS = (*MIXTURE_DRAWS, *_CURVES, "trend_roughness", "spread_roughness")
_STARTING_COMPONENTS = 3
# Local components are held back at first, so that the trend settles on the bulk of the data.
_SETTLING_SWEEPS = 100
# The change in log roughness at either end of the smoothness slider.
_SLIDER_REACH = 14.0
# An outline bends with the trend, so it needs more points than an ellipse.
_OUTLINE_POINTS = 241
_LEARNING_ROWS, _LEARNING_SWEEPS = 10_000, 600


@dataclass(frozen=True, eq=False)
class AdaptiveSampler:
    x: np.ndarray
    y: np.ndarray
    scores: np.ndarray
    layout: Layout
    components: int
    weights: WeightPrior
    smoothness: float

    def draw_prior(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        size, prior = len(self.covariates) + 1, self.residual_prior
        means, roots = np.zeros((self.components, size)), self._plain_roots(self.components)
        no_rows, untilted = np.zeros((self.components, size + 1, size + 1)), np.zeros(len(means))
        while True:
            # With no rows, each update forgets most of what the last one left.
            for _ in range(12):
                update_components(no_rows, prior, untilted, means, roots, rng)
            state = self.weights.draw(self.components, rng)
            if tilt(prior, state["weights"], means) < rng.standard_exponential():
                break
        state |= {
            "means": means,
            "roots": roots,
            "occupied": np.zeros(1),
            "settling": np.zeros(1),
            "labels": np.zeros(len(self.y), np.uint8),
        }
        for name, curve_prior in zip(_CURVES, self.roughness_priors, strict=True):
            roughness, coefficients = curve_prior.draw(rng)
            if self._held_roughness:
                roughness = self._held_roughness[name].copy()
                coefficients = curve_prior.draw_coefficients(roughness, rng)
            state |= {name: coefficients, f"{name}_roughness": roughness}
        return state

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """The pilot curves, with components and roughness scattered about them."""
        state = self.draw_prior(rng)
        count = min(self.components, _STARTING_COMPONENTS)
        state["settling"][0] = _SETTLING_SWEEPS
        state["weights"][:] = 1e-300
        state["weights"][:count] = 1 / count
        state["roots"][:count] = self._plain_roots(count)
        state["means"][:count] = 0
        state["means"][:count, -1] = rng.normal(0, 0.5, count)
        pilots = self.layout.pilot_trend, self.layout.pilot_spread
        for name, pilot, level in zip(_CURVES, pilots, self.layout.pilot_roughness, strict=True):
            state[name] = pilot.copy()
            if not self._held_roughness:
                state[f"{name}_roughness"][:] = 0
                state[f"{name}_roughness"][:, 0] = level + rng.normal(0, 1.5, len(pilot))
        return state

    def advance(
        self, state: dict[str, np.ndarray], rng: np.random.Generator, keep: np.ndarray
    ) -> dict[str, np.ndarray]:
        history = History.of(state, _DRAWS, keep.sum())
        learn = not self._held_roughness
        trend, spread = (
            Curve.of(design, prior, state[name], state[f"{name}_roughness"], learn)
            for name, design, prior in zip(
                _CURVES, self.designs, self.roughness_priors, strict=True
            )
        )
        y = (self.y - self.layout.centre) / self.layout.unit
        points = np.array([*self.covariates, y])
        space = LabelSpace.of(self.components, len(points))
        priors = self.weights, self.residual_prior.global_only(), self.residual_prior
        chain = trend, spread, MixtureState.of(state), state["settling"]
        run_sweeps(y, points, *priors, *chain, space, keep, history, rng)
        return history.draws(state, _DRAWS)

    def as_draw(self, state: Arrays) -> dict[str, np.ndarray]:
        return as_draw(state, _DRAWS)

    def conditional(self, draws: Arrays) -> Callable[[np.ndarray], MixtureArrays]:
        slice_at = components.slicer(draws["weights"], draws["means"], draws["roots"])

        def mixture_at(x: np.ndarray) -> MixtureArrays:
            weights, means, sds = slice_at(
                np.hstack([self.layout.scores(x), self.layout.regressors(x)])
            )
            trend, spread = self._curves(draws, x)
            means *= spread[:, None]
            means += trend[:, None]
            sds *= spread[:, None]
            return weights, means, sds

        return mixture_at

    def outlines(self, draw: Arrays, axis: int) -> tuple[np.ndarray, np.ndarray]:
        p, means, roots = self.x.shape[1], draw["means"], draw["roots"]
        described = [*range(p), -1]
        unbent = means[:, described], roots[:, described][..., described]
        points = components.outlines(*unbent, axis, count=_OUTLINE_POINTS)
        x = self.layout.positions(points[..., :-1].reshape(-1, p))
        shape = points.shape[:2]
        slopes = -roots[:, -1, p:-1] / roots[:, -1, -1:]
        bends = np.einsum("kj,kij->ki", slopes, self.layout.regressors(x).reshape(*shape, -1))
        trend, spread = self._curves({name: draw[name][None] for name in _CURVES}, x)
        y = trend.reshape(shape) + spread.reshape(shape) * (points[..., -1] + bends)
        return x[:, axis].reshape(shape), y

    @cached_property
    def covariates(self) -> np.ndarray:
        """u and v of every row, as (coordinate, row)."""
        return np.array(
            [*(self.scores @ self.layout.whitening).T, *self.layout.regressors(self.x).T]
        )

    @cached_property
    def designs(self) -> tuple[Design, Design]:
        trend, spread = self._splines
        return trend.design(self.x), spread.design(self.x, cells_per_knot=6)

    @cached_property
    def roughness_priors(self) -> tuple[RoughnessPrior, RoughnessPrior]:
        trend, spread = self._splines
        slope_sd = 3 + 2 * float(np.ptp(self.layout.pilot_trend))
        return (
            trend.prior(level_sd=3, slope_sd=slope_sd, roughness_sd=6.0, zone_scale=1.5),
            # The spread's level is pinned: the components' own SDs already carry it.
            spread.prior(level_sd=0.05, slope_sd=1.5, roughness_sd=3.5, zone_scale=1.0),
        )

    @cached_property
    def residual_prior(self) -> ResidualPrior:
        prior = ResidualPrior(self.x.shape[1])
        # Local components would rebuild the very bends that a stiff trend is asked to drop.
        return prior.global_only() if self.smoothness > 0 else prior

    @cached_property
    def _held_roughness(self) -> dict[str, np.ndarray]:
        """Off the slider's middle: what a short run learns, shifted, and then held fixed."""
        if self.smoothness == 0:
            return {}
        rng = np.random.default_rng(0)
        rows = np.sort(rng.permutation(len(self.y))[:_LEARNING_ROWS])
        learner = replace(
            self, x=self.x[rows], y=self.y[rows], scores=self.scores[rows], smoothness=0.0
        )
        keep = np.arange(_LEARNING_SWEEPS) >= _LEARNING_SWEEPS // 4
        draws = learner.advance(learner.start(rng), rng, keep)
        held = {name: draws[f"{name}_roughness"].mean(axis=0) for name in _CURVES}
        shift = _SLIDER_REACH * self.smoothness * (1 + abs(self.smoothness)) / 2
        held["trend"][:, 0] -= shift
        held["spread"][:, 0] -= shift if shift > 0 else shift / 3
        return held

    @cached_property
    def _splines(self) -> tuple[Splines, Splines]:
        return Splines(self.layout.trend_knots), Splines(self.layout.spread_knots)

    def _plain_roots(self, count: int) -> np.ndarray:
        """Global components with unit spread."""
        p = self.x.shape[1]
        return np.tile(
            np.diag([1.0] * p + [0.0] * (len(self.covariates) - p) + [1.0]), (count, 1, 1)
        )

    def _curves(self, draws: Arrays, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The trend and the spread in the response's terms, each as (row, draw)."""
        trend_basis, spread_basis = self._splines
        count = len(draws["trend"])
        trend = trend_basis.matrix(x, straight_beyond=True) @ draws["trend"].reshape(count, -1).T
        logs = spread_basis.matrix(x, straight_beyond=False) @ draws["spread"].reshape(count, -1).T
        unit = self.layout.unit
        return self.layout.centre + unit * trend, unit * np.exp(np.clip(logs, -50, 50))
