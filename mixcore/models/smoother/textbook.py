"""The textbook joint mixture, by Gibbs sampling.

    (y, x) ~ Σ πₖ N(μₖ, Λₖ⁻¹),   μₖ ~ N(m, B⁻¹),   Λₖ ~ Wishart(df, S⁻¹)

Draws are in the data's units with the response first: `means`, and upper-triangular `roots`
with Λ = rootᵀ root. The kernels list the columns in the reverse order, about the data's median.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixcore.models.base import Arrays
from mixcore.models.smoother import components
from mixcore.models.smoother.components import MIXTURE_DRAWS, MixtureArrays, MixtureState, draw_root
from mixcore.models.smoother.history import History, as_draw, record
from mixcore.models.smoother.labels import LabelSpace, tally, update_labels
from mixcore.models.smoother.priors import NormalWishart
from mixcore.models.smoother.weights import WeightPrior, update_weights
from mixcore.numerics.compiler import inlined_kernel, kernel
from mixcore.numerics.linalg import cholesky, draw_normal


class ComponentPrior(NamedTuple):
    mean_precision: np.ndarray
    mean_shift: np.ndarray
    scale: np.ndarray
    df: float


@dataclass(frozen=True, eq=False)
class TextbookSampler:
    x: np.ndarray
    y: np.ndarray
    components: int
    weights: WeightPrior
    prior: NormalWishart

    def draw_prior(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        size = len(self.points)
        means, roots = np.zeros((self.components, size)), np.zeros((self.components, size, size))
        no_rows = np.zeros((self.components, size + 1, size + 1))
        update_components(no_rows, self._kernel_prior, means, roots, rng)
        return self.weights.draw(self.components, rng) | {
            "means": means,
            "roots": roots,
            "occupied": np.zeros(1),
            "labels": np.zeros(len(self.y), np.uint8),
        }

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Equal components, half as wide as the data, centred on rows picked at random."""
        picks = rng.integers(len(self.y), size=self.components)
        return self.draw_prior(rng) | {
            "weights": np.full(self.components, 1 / self.components),
            "means": self.points[:, picks].T.copy(),
            "roots": np.tile(np.diag(2 / self.points.std(axis=1)), (self.components, 1, 1)),
        }

    def advance(
        self, state: dict[str, np.ndarray], rng: np.random.Generator, keep: np.ndarray
    ) -> dict[str, np.ndarray]:
        history = History.of(state, MIXTURE_DRAWS, keep.sum())
        space = LabelSpace.of(self.components, len(self.points))
        priors = self.weights, self._kernel_prior
        _run(self.points, *priors, MixtureState.of(state), space, keep, history, rng)
        return self._publish(history.draws(state, MIXTURE_DRAWS))

    def as_draw(self, state: Arrays) -> dict[str, np.ndarray]:
        return self._publish(as_draw(state, MIXTURE_DRAWS))

    def conditional(self, draws: Arrays) -> Callable[[np.ndarray], MixtureArrays]:
        slice_at = components.slicer(draws["weights"], *_reversed(draws))
        return lambda x: slice_at(x[:, ::-1])

    def outlines(self, draw: Arrays, axis: int) -> tuple[np.ndarray, np.ndarray]:
        position = self.x.shape[1] - 1 - axis
        points = components.outlines(*_reversed(draw), position)
        return points[..., position], points[..., -1]

    @cached_property
    def points(self) -> np.ndarray:
        """Centred, so that single precision is spent on the differences between rows."""
        return np.array(np.vstack([self.x.T[::-1], self.y]) - self._centre[:, None], order="C")

    @cached_property
    def _centre(self) -> np.ndarray:
        return np.append(np.median(self.x, axis=0)[::-1], np.median(self.y))

    @cached_property
    def _kernel_prior(self) -> ComponentPrior:
        precision, scale = (
            np.flip(m).copy() for m in (self.prior.mean_precision, self.prior.scale)
        )
        shift = precision @ (np.flip(self.prior.mean) - self._centre)
        return ComponentPrior(precision, shift, scale, self.prior.df)

    def _publish(self, draws: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        means, roots = _reversed(draws)
        return draws | {"means": means + self._centre[::-1], "roots": roots}


def _reversed(draws: Arrays) -> tuple[np.ndarray, np.ndarray]:
    return draws["means"][..., ::-1], draws["roots"][..., ::-1, ::-1]


@kernel
def _run(
    points: np.ndarray,
    weight_prior: WeightPrior,
    prior: ComponentPrior,
    state: MixtureState,
    space: LabelSpace,
    keep: np.ndarray,
    history: History,
    rng: np.random.Generator,
) -> None:
    weights, means, roots, concentration, occupied, order, labels = state
    moments = np.empty((weights.size, len(points) + 1, len(points) + 1))
    draw = 0
    for kept in keep:
        update_labels(points, weights, means, roots, labels, space, rng)
        occupied[0] = tally(points, labels, moments)
        update_weights(moments, weight_prior, concentration, order, weights, rng)
        update_components(moments, prior, means, roots, rng)
        if kept:
            record(history, draw)
            draw += 1


@kernel
def update_components(
    moments: np.ndarray,
    prior: ComponentPrior,
    means: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Each precision given its mean, then each mean given its precision."""
    size = means.shape[1]
    if size == 2:  # as a constant, the size lets the compiler unroll every loop
        _update_each(moments, prior, means, roots, np.int64(2), rng)
    else:
        _update_each(moments, prior, means, roots, size, rng)


@inlined_kernel
def _update_each(
    moments: np.ndarray,
    prior: ComponentPrior,
    means: np.ndarray,
    roots: np.ndarray,
    size: int,
    rng: np.random.Generator,
) -> None:
    mean_precision, mean_shift, scale, df = prior
    matrix, vector = np.empty((size, size)), np.empty(size)
    for k in range(len(means)):
        count = moments[k, 0, 0]
        for i in range(size):
            for j in range(i + 1):
                cross = means[k, i] * moments[k, j + 1, 0] + means[k, j] * moments[k, i + 1, 0]
                scatter = moments[k, i + 1, j + 1] - cross + count * means[k, i] * means[k, j]
                matrix[i, j] = scale[i, j] + scatter
        cholesky(matrix, size)
        draw_root(matrix, df + count, roots, k, vector, rng)
        for i in range(size):
            vector[i] = mean_shift[i]
            for j in range(size):
                precision = 0.0
                for m in range(max(i, j), size):
                    precision += roots[k, m, i] * roots[k, m, j]
                matrix[i, j] = mean_precision[i, j] + count * precision
                vector[i] += precision * moments[k, j + 1, 0]
        draw_normal(matrix, vector, rng)
        for i in range(size):
            means[k, i] = vector[i]
