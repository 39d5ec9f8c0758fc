"""The conditional mixture: what every model says about y, given x and a posterior draw."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import special

from mixcore.numerics import normal_mixtures as kernels
from mixcore.scales import BoxCox, Identity, Scale, SoftLog


@dataclass(frozen=True)
class Mixture:
    """On `scale`, y is a mixture of normals. Methods take and return the data's own units.

    The arrays are C-contiguous doubles shaped (row, component, draw).
    """

    weights: np.ndarray
    means: np.ndarray
    sds: np.ndarray
    scale: Scale = field(default_factory=Identity)

    def component(self, k: int) -> "Mixture":
        """One component with its weight as it stands, so that the parts add up to the whole."""
        weights, means, sds = (np.ascontiguousarray(part[:, k : k + 1]) for part in self._parts)
        return Mixture(weights, means, sds, self.scale)

    def mean(self) -> np.ndarray:
        """E[y], as (row, draw)."""
        if isinstance(self.scale, Identity):
            return np.einsum("iks,iks->is", self.weights, self.means)
        # Recorded zeros are spread either side of zero, so only their average is held above it.
        unshifted, offset = self.scale, 0.0
        if isinstance(unshifted, SoftLog):
            unshifted, offset = SoftLog(unshifted.knee), unshifted.offset
        return np.maximum(kernels.expectations(*self._parts, *_quadrature(unshifted)) - offset, 0)

    def quantiles(self, probs: np.ndarray) -> np.ndarray:
        """Each draw's quantiles, as (row, prob, draw)."""
        return self.scale.inverse(self._roots(probs))

    def predictive_quantiles(self, probs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Quantiles of the average over draws, as (row, prob), and then each draw's own."""
        roots = self._roots(probs)
        pooled = kernels.pooled_quantiles(*self._parts, probs, roots)
        return self.scale.inverse(_uncrossed(pooled, probs)), self.scale.inverse(roots)

    def density(self, y: np.ndarray) -> np.ndarray:
        """The density at y, which is shaped (row, point), as (row, point, draw)."""
        heights = kernels.densities(*self._parts, self._on_scale(y))
        return heights * np.exp(self.scale.log_slope(y))[..., None]

    def log_density(self, y: np.ndarray) -> np.ndarray:
        """The log density of each row's y, as (row, draw); finite for the farthest outlier."""
        points = self._on_scale(y)
        with np.errstate(divide="ignore"):
            logs = np.log(kernels.densities(*self._parts, points[:, None].copy())[:, 0])
        kernels.repair_logs(*self._parts, points, logs)
        return logs + self.scale.log_slope(y)[:, None]

    def tail_areas(self, y: np.ndarray) -> np.ndarray:
        """The predictive probabilities below and above each row's y, as (2, row)."""
        return kernels.tail_areas(*self._parts, self._on_scale(y))

    def standardised(self, y: np.ndarray) -> np.ndarray:
        """How many SDs each row's y lies from each component, as (row, component, draw)."""
        return (self._on_scale(y)[:, None, None] - self.means) / self.sds

    def responsibilities(self, y: np.ndarray) -> np.ndarray:
        """Each component's probability given y too, as (row, component, draw)."""
        with np.errstate(divide="ignore"):
            logs = np.log(self.weights / self.sds) - 0.5 * self.standardised(y) ** 2
        return special.softmax(logs, axis=1)

    def draw(self, uniforms: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """One y per row and draw, from standard variates of that shape."""
        passed = self.weights[:, :-1].cumsum(axis=1) < uniforms[:, None]
        labels = passed.sum(axis=1, keepdims=True)
        means, sds = (np.take_along_axis(part, labels, axis=1)[:, 0] for part in self._parts[1:])
        return self.scale.inverse(means + sds * normals)

    @property
    def _parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.weights, self.means, self.sds

    def _on_scale(self, y: np.ndarray) -> np.ndarray:
        # A fresh copy, since a read-only or strided array would compile another kernel.
        return np.array(self.scale.forward(y), dtype=float, order="C")

    def _roots(self, probs: np.ndarray) -> np.ndarray:
        roots = kernels.quantiles_by_draw(*self._parts, probs, special.ndtri(probs))
        return _uncrossed(roots, probs)


def _uncrossed(roots: np.ndarray, probs: np.ndarray) -> np.ndarray:
    """Keep order even between probabilities closer together than the roots' tolerance."""
    order = np.argsort(probs)
    for below, above in pairwise(order):
        np.maximum(roots[:, below], roots[:, above], out=roots[:, above])
    return roots


@lru_cache(maxsize=16)
def _quadrature(scale: BoxCox | SoftLog) -> tuple[np.ndarray, tuple[float, float], np.ndarray]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    rule = np.column_stack([nodes, weights / weights.sum()])
    return rule, scale.reach, scale.inverse(np.linspace(*scale.reach, 16_384))
