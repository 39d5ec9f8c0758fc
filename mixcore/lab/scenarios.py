"""Simulated tables whose true trend and quantiles are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from mixcore import limits
from mixcore.errors import SettingError
from mixcore.rows import listed
from mixcore.settings import finite_array, probabilities, whole_number

Curve = Callable[[np.ndarray], np.ndarray]

_LAST_X = 10.0
_GAMMA_SHAPE, _T_DF = 2.0, 3.0
_T_SD = (_T_DF / (_T_DF - 2)) ** 0.5
_BISECTIONS = 50


class Shape(NamedTuple):
    """A row follows one of `branches`, picked with the probabilities `shares`."""

    branches: tuple[Curve, ...]
    shares: tuple[float, ...] = (1.0,)


class Noise(NamedTuple):
    """A law with mean 0 and variance 1, and its standard deviation along x."""

    cdf: Curve
    quantile: Curve
    sd: Curve = np.ones_like


SHAPES = {
    "line": Shape((lambda x: 2 + 0.6 * x,)),
    "waves": Shape((lambda x: 5 + 2.5 * np.sin(1.6 * x),)),
    "step": Shape((lambda x: np.where(x < _LAST_X / 2, 3.0, 7.0),)),
    "growth": Shape((lambda x: 12 - 7 * np.exp(-0.8 * x) + 4 * special.expit(2 * (x - 7)),)),
    "branches": Shape((lambda x: 4 + 0.6 * x, lambda x: 4 - 0.2 * x), (0.6, 0.4)),
}
NOISES = {
    "constant": Noise(special.ndtr, special.ndtri),
    "fanning": Noise(special.ndtr, special.ndtri, lambda x: 0.3 * 6 ** (x / _LAST_X)),
    "skewed": Noise(
        lambda e: special.gammainc(
            _GAMMA_SHAPE, np.maximum(_GAMMA_SHAPE + e * _GAMMA_SHAPE**0.5, 0)
        ),
        lambda p: (special.gammaincinv(_GAMMA_SHAPE, p) - _GAMMA_SHAPE) / _GAMMA_SHAPE**0.5,
    ),
    "heavy-tailed": Noise(
        lambda e: special.stdtr(_T_DF, e * _T_SD), lambda p: special.stdtrit(_T_DF, p) / _T_SD
    ),
}


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """y = shape(x) + noise, with x uniform from 0 to 10 and noise whose SD is about 1.

    `shape` is one of `SHAPES` and `noise` one of `NOISES`. More `rows` with the same seed extend
    the table and leave its first rows as they were.
    """

    shape: str = "waves"
    noise: str = "constant"
    rows: int = 300
    seed: int = 1

    def __post_init__(self) -> None:
        for name, choices in (("shape", SHAPES), ("noise", NOISES)):
            if (value := getattr(self, name)) not in list(choices):
                raise SettingError(f"{name} must be one of {listed(choices)}, not {value!r}.")
        object.__setattr__(self, "rows", whole_number("rows", self.rows))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, least=0))
        limits.refuse_past(limits.ROWS, self.rows, "rows", "Simulate fewer.")

    def table(self) -> pd.DataFrame:
        """The simulated rows, with columns x and y."""
        place, pick, rank = np.random.default_rng(self.seed).random((self.rows, 3)).T
        x, noise = _LAST_X * place, NOISES[self.noise]
        branch = np.searchsorted(np.cumsum(self._shares)[:-1], pick)
        centres = self._centres(x)[branch, np.arange(self.rows)]
        return pd.DataFrame({"x": x, "y": centres + noise.sd(x) * noise.quantile(rank)})

    def trend(self, x: Any) -> np.ndarray:
        """The true E[y | x]."""
        return self._shares @ self._centres(finite_array("x", x).ravel())

    def quantiles(self, x: Any, probs: Sequence[float]) -> np.ndarray:
        """The true quantiles of y given x, as (x, prob)."""
        x, wanted = finite_array("x", x).ravel(), probabilities("probs", probs)
        noise = NOISES[self.noise]
        centres, sd = self._centres(x)[..., None], noise.sd(x)[:, None]
        # A mixture's quantile lies between those of its branches, which for one branch is exact.
        own = centres + sd * noise.quantile(wanted)
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(_BISECTIONS if len(centres) > 1 else 0):
            middle = (low + high) / 2
            short = np.tensordot(self._shares, noise.cdf((middle - centres) / sd), 1) < wanted
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return (low + high) / 2

    @property
    def _shares(self) -> np.ndarray:
        return np.array(SHAPES[self.shape].shares)

    def _centres(self, x: np.ndarray) -> np.ndarray:
        return np.array([branch(x) for branch in SHAPES[self.shape].branches])
