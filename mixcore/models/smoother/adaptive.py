"""The default smoother: a joint normal mixture around a shared trend and spread.

    y = f(x) + bₖᵀ v(x) + exp(g(x)) e,      (u(x), e) ~ N(μₖ, Σₖ) with probability πₖ

f and g are additive splines whose roughness is learned zone by zone, v holds a constant, each
predictor and its square, and u is the predictors' normal score. One component fits u exactly, so
components are spent on the shape of the noise alone and never on where x happens to fall, and a
smooth trend is learned from all rows at once.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from mixcore.models.base import Arrays
from mixcore.models.smoother import components, variety
from mixcore.models.smoother.adaptive_sweep import Lines, run_sweeps
from mixcore.models.smoother.components import MIXTURE_DRAWS, MixtureArrays, MixtureState
from mixcore.models.smoother.history import History, as_draw
from mixcore.models.smoother.labels import LabelSpace
from mixcore.models.smoother.layout import Layout
from mixcore.models.smoother.residual_components import ResidualPrior, tilt, update_components
from mixcore.models.smoother.shared_curves import Curve
from mixcore.models.smoother.splines import Design, RoughnessPrior
from mixcore.models.smoother.weights import WeightPrior
from mixcore.numerics.blas import one_blas_thread

# The pilot's spread counts as one rough measurement. Without it, where rows are few, the spread can
# collapse while the components' lines thread them.
PILOT_WEIGHTS = (0.0, 0.5)

_CURVES = ("trend", "spread")
_DRAWS = (*MIXTURE_DRAWS, *_CURVES, "trend_roughness", "spread_roughness", "variety")
_STARTING_COMPONENTS = 3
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
        state = self._draw_mixture(rng, held_for=0)
        for name, curve_prior in zip(_CURVES, self.roughness_priors, strict=True):
            roughness, coefficients = curve_prior.draw(rng)
            if self._held_roughness:
                roughness = self._held_roughness[name].copy()
                coefficients = curve_prior.draw_coefficients(roughness, rng)
            state |= {name: coefficients, f"{name}_roughness": roughness}
        return state

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """The pilot curves, with components and roughness scattered about them."""
        state = self._draw_mixture(rng, held_for=variety.SETTLING)
        count = min(self.components, _STARTING_COMPONENTS)
        state["weights"][:] = 1e-300
        state["weights"][:count] = 1 / count
        state["roots"][:count] = self._plain_roots(count)
        state["means"][:count, -1] = rng.normal(0, 0.5, count)
        curves = zip(_CURVES, self.roughness_priors, self._pilots, strict=True)
        for (name, prior, pilot), level in zip(curves, self.layout.pilot_roughness, strict=True):
            roughness = np.zeros((len(pilot), prior.blend.shape[1]))
            roughness[:, 0] = level + rng.normal(0, 1.5, len(pilot))
            roughness = self._held_roughness.get(name, roughness)
            state |= {name: pilot.copy(), f"{name}_roughness": roughness.copy()}
        return state

    def advance(
        self, state: dict[str, np.ndarray], rng: np.random.Generator, keep: np.ndarray
    ) -> dict[str, np.ndarray]:
        history = History.of(state, _DRAWS, keep.sum())
        learn = not self._held_roughness
        parts = self.designs, self.roughness_priors, self._pilots, PILOT_WEIGHTS
        trend, spread = (
            Curve.of(design, prior, state[name], state[f"{name}_roughness"], learn, pilot, weight)
            for name, design, prior, pilot, weight in zip(_CURVES, *parts, strict=True)
        )
        y = (self.y - self.layout.centre) / self.layout.unit
        points = np.array([*self.places, *self.lines.at_rows, y])
        space = LabelSpace.of(self.components, len(points))
        given = y, points, self.lines, self.weights, self.residual_prior
        chain = trend, spread, MixtureState.of(state), state["variety"], state["settling"]
        run_sweeps(*given, *chain, space, keep, history, rng)
        return history.draws(state, _DRAWS)

    def as_draw(self, state: Arrays) -> dict[str, np.ndarray]:
        return as_draw(state, _DRAWS)

    def conditional(self, draws: Arrays) -> Callable[[np.ndarray], MixtureArrays]:
        means, roots, slopes = self._parts(draws)
        slice_at, slopes = components.slicer(draws["weights"], means, roots), slopes.T.copy()

        @one_blas_thread()
        def mixture_at(x: np.ndarray) -> MixtureArrays:
            weights, means, sds = slice_at(self.layout.scores(x))
            trend, spread = self._curves(draws, x)
            means *= spread[:, None]
            means += trend[:, None]
            means += np.tensordot(self._regressors(x).T, slopes, axes=1)
            sds *= spread[:, None]
            return weights, means, sds

        return mixture_at

    def outlines(self, draw: Arrays, axis: int) -> tuple[np.ndarray, np.ndarray]:
        means, roots, slopes = self._parts(draw)
        whitening = linalg.block_diag(self.layout.whitening, 1)
        means, roots = means @ np.linalg.inv(whitening), roots @ whitening.T
        points = components.outlines(means, roots, axis, count=_OUTLINE_POINTS)
        x = self.layout.positions(points[..., :-1].reshape(-1, self.x.shape[1]))
        shape = points.shape[:2]
        lines = np.einsum("kj,jki->ki", slopes, self._regressors(x).reshape(-1, *shape))
        trend, spread = self._curves({name: draw[name][None] for name in _CURVES}, x)
        y = trend.reshape(shape) + lines + spread.reshape(shape) * points[..., -1]
        return x[:, axis].reshape(shape), y

    @cached_property
    def places(self) -> np.ndarray:
        """u of every row, as (coordinate, row)."""
        return np.array((self.scores @ self.layout.whitening).T, order="C")

    @cached_property
    def lines(self) -> Lines:
        return Lines(self._regressors(self.x), self._line_shapes)

    @cached_property
    def designs(self) -> tuple[Design, Design]:
        trend, spread = self.layout.splines
        return trend.design(self.x), spread.design(self.x, cells_per_knot=6)

    @cached_property
    def roughness_priors(self) -> tuple[RoughnessPrior, RoughnessPrior]:
        trend, spread = self.layout.splines
        slope_sd = 3 + 2 * float(np.ptp(self.layout.pilot_trend))
        return (
            trend.prior(level_sd=3, slope_sd=slope_sd, roughness_sd=6.0, zone_scale=1.5),
            spread.prior(level_sd=0.5, slope_sd=1.5, roughness_sd=3.5, zone_scale=1.0),
        )

    @cached_property
    def residual_prior(self) -> ResidualPrior:
        return ResidualPrior(self.x.shape[1])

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
    def _line_shapes(self) -> np.ndarray:
        return self.layout.line_shapes()

    @property
    def _pilots(self) -> tuple[np.ndarray, np.ndarray]:
        return self.layout.pilot_trend, self.layout.pilot_spread

    def _draw_mixture(self, rng: np.random.Generator, *, held_for: float) -> dict[str, np.ndarray]:
        """From the prior, with the components alike if the variety is held for any sweeps."""
        # Components that differ along x would rebuild the bends that a stiff trend is to drop.
        held_for = np.inf if self.smoothness > 0 else held_for
        prior, roots = self.residual_prior, self._plain_roots(self.components)
        means, size = np.zeros(roots.shape[:2]), roots.shape[1] + 1
        no_rows, untilted = np.zeros((len(means), size, size)), np.zeros(len(means))
        varied = np.full(2, variety.ALIKE) if held_for else variety.draw_prior(rng)
        state = self.weights.draw(self.components, rng)
        while True:
            update_components(no_rows, prior, varied, untilted, means, roots, rng)
            if tilt(prior, state["weights"], means) < rng.standard_exponential():
                break
        return state | {
            "means": means,
            "roots": roots,
            "variety": varied,
            "occupied": np.zeros(1),
            "settling": np.full(1, float(held_for)),
            "labels": np.zeros(len(self.y), np.uint8),
        }

    def _plain_roots(self, count: int) -> np.ndarray:
        """Components with no slopes, spread over all of u, with unit noise."""
        p = self.x.shape[1]
        return np.tile(np.diag([1.0] * p + [0.0] * len(self._line_shapes) + [1.0]), (count, 1, 1))

    def _parts(self, draws: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The components' means and roots in (u, e), and their slopes in the response's terms."""
        p, roots = self.x.shape[1], draws["roots"]
        described = [*range(p), -1]
        slopes = -self.layout.unit * roots[..., -1, p:-1] / roots[..., -1, -1:]
        return draws["means"][..., described], roots[..., described, :][..., described], slopes

    def _regressors(self, x: np.ndarray) -> np.ndarray:
        """v as (regressor, row). It is made of the trend's splines, so either can take it over."""
        trend, p = self.layout.splines[0], x.shape[1]
        return np.array(
            [
                trend.values(j % p, shape[:, None], x[:, j % p], straight_beyond=True)[:, 0]
                for j, shape in enumerate(self._line_shapes)
            ]
        )

    def _curves(self, draws: Arrays, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The trend and the spread in the response's terms, each as (row, draw)."""
        trend_basis, spread_basis = self.layout.splines
        count = len(draws["trend"])
        trend = trend_basis.matrix(x, straight_beyond=True) @ draws["trend"].reshape(count, -1).T
        logs = spread_basis.matrix(x, straight_beyond=False) @ draws["spread"].reshape(count, -1).T
        unit = self.layout.unit
        return self.layout.centre + unit * trend, unit * np.exp(np.clip(logs, -50, 50))
