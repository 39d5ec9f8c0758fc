"""Scales for the response: increasing maps from the data's units to where it is modelled."""

from dataclasses import dataclass

import numpy as np
from scipy import special

_TINY = 1e-300


@dataclass(frozen=True)
class Identity:
    def forward(self, y: np.ndarray) -> np.ndarray:
        return y

    def inverse(self, z: np.ndarray) -> np.ndarray:
        return z

    def log_slope(self, y: np.ndarray) -> np.ndarray:
        return np.zeros(np.shape(y))


@dataclass(frozen=True)
class BoxCox:
    """((y / unit)^power - 1) / power, the logarithm at power 0.

    It carries on as a straight line above `ceiling`, far beyond the data. Otherwise the mean of
    a wide component would be astronomical, or for a negative power infinite.
    """

    power: float
    unit: float
    ceiling: float

    def forward(self, y: np.ndarray) -> np.ndarray:
        curved = special.boxcox(np.clip(y / self.unit, _TINY, self._top), self.power)
        return curved + np.maximum(y - self.ceiling, 0) * self._top_slope

    def inverse(self, z: np.ndarray) -> np.ndarray:
        bottom, top = special.boxcox([1e-30, self._top], self.power)
        curved = self.unit * special.inv_boxcox(np.clip(z, bottom, top), self.power)
        return curved + np.maximum(z - top, 0) / self._top_slope

    def log_slope(self, y: np.ndarray) -> np.ndarray:
        ratio = np.clip(y / self.unit, _TINY, self._top)
        return np.where(y > 0, (self.power - 1) * np.log(ratio) - np.log(self.unit), -np.inf)

    @property
    def reach(self) -> tuple[float, float]:
        """The stretch outside which the inverse is flat (below) or straight (above)."""
        bottom = 1e-6 ** (1 / max(1 - 3 * self.power, 1)) if self.power <= 0 else 0.0
        low, high = special.boxcox([bottom, self._top], self.power)
        return float(low), float(high)

    @property
    def _top(self) -> float:
        return self.ceiling / self.unit

    @property
    def _top_slope(self) -> float:
        return float(self._top ** (self.power - 1) / self.unit)


@dataclass(frozen=True)
class SoftLog:
    """log(exp(y / knee) - 1): a logarithm well below `knee`, a straight line well above it.

    It keeps every limit positive without bending the whole scale. `offset` makes room for
    recorded zeros.
    """

    knee: float
    offset: float = 0.0

    def forward(self, y: np.ndarray) -> np.ndarray:
        ratio = self._ratio(y)
        return ratio + np.log(-np.expm1(-ratio))

    def inverse(self, z: np.ndarray) -> np.ndarray:
        return np.maximum(self.knee * np.logaddexp(0, z) - self.offset, 0)

    def log_slope(self, y: np.ndarray) -> np.ndarray:
        inside = -np.log(-np.expm1(-self._ratio(y))) - np.log(self.knee)
        return np.where(y + self.offset > 0, inside, -np.inf)

    @property
    def reach(self) -> tuple[float, float]:
        """The stretch outside which the inverse is flat (below) or straight (above)."""
        return -25.0, 25.0

    def _ratio(self, y: np.ndarray) -> np.ndarray:
        return np.maximum((y + self.offset) / self.knee, _TINY)


Scale = Identity | BoxCox | SoftLog
