"""The smoother's priors: on the weights, and on the components."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from mixcore.errors import SettingError
from mixcore.rows import complete_rows, varying_numbers
from mixcore.settings import finite_array, number_between, positive_number

# A learned concentration is Gamma(shape, rate), which exceeds the ceiling once in 10,000.
CONCENTRATION_SHAPE, CONCENTRATION_RATE = 2.0, 2.0
_CONCENTRATION_CEILING = 5.9
LEFTOVER_MASS = 1e-4


@dataclass(frozen=True)
class Dirichlet:
    """Finite mixture weights. `concentration` is the total, shared equally by the components."""

    concentration: float = 2.0

    def __post_init__(self) -> None:
        value = positive_number("concentration", self.concentration)
        object.__setattr__(self, "concentration", value)


@dataclass(frozen=True)
class DirichletProcess:
    """Stick-breaking weights. Left out, `concentration` is learned under a Gamma(2, 2) prior."""

    concentration: float | None = None

    def __post_init__(self) -> None:
        if self.concentration is not None:
            value = positive_number("concentration", self.concentration)
            object.__setattr__(self, "concentration", value)

    @property
    def truncation(self) -> int:
        """How many sticks leave the last with a negligible expected weight."""
        alpha = self.concentration or _CONCENTRATION_CEILING
        return 1 + math.ceil(-math.log(LEFTOVER_MASS) / math.log1p(1 / alpha))


@dataclass(frozen=True)
class AdaptivePrior:
    """The default: components share a smooth trend and spread, whose roughness is learned.

    `smoothness` runs from -1 (wiggly) through 0 (as learned) to 1 (stiff).
    """

    smoothness: float = 0.0

    def __post_init__(self) -> None:
        value = number_between("smoothness", self.smoothness, -1, 1)
        object.__setattr__(self, "smoothness", value)


@dataclass(frozen=True)
class NormalWishart:
    """The textbook prior, in the data's units with the response first.

    Each mean is N(mean, inv(mean_precision)), and each precision, independently, is Wishart with
    expectation df * inv(scale). Arrays are held as tuples, so priors compare by value.
    """

    mean: Any
    mean_precision: Any
    scale: Any
    df: float

    def __post_init__(self) -> None:
        mean = finite_array("mean", self.mean).ravel()
        object.__setattr__(self, "mean", tuple(mean.tolist()))
        for name in ("mean_precision", "scale"):
            matrix = _positive_definite(name, getattr(self, name), mean.size)
            object.__setattr__(self, name, tuple(map(tuple, matrix.tolist())))
        object.__setattr__(self, "df", positive_number("df", self.df))
        if self.df <= mean.size - 1:
            raise SettingError(
                f"df must be above {mean.size - 1} for a Wishart prior on {mean.size} columns, "
                f"not {self.df:g}."
            )

    @classmethod
    def for_data(cls, table: pd.DataFrame) -> Self:
        """A starting point for a table of the response and then the predictors.

        Centres spread like the data, and components are about a third as wide.
        """
        rows = complete_rows(table, list(table.columns), least=2).table
        values = np.array([varying_numbers(rows[name]) for name in rows])
        variances, df = values.var(axis=1), len(values) + 6
        return cls(values.mean(axis=1), np.diag(1 / variances), np.diag(df * variances / 9), df)


def _positive_definite(name: str, value: Any, size: int) -> np.ndarray:
    matrix = finite_array(name, value)
    if matrix.shape != (size, size):
        raise SettingError(
            f"{name} must be a {size} by {size} matrix, to match mean; its shape is {matrix.shape}."
        )
    diagonal = np.diag(matrix)
    if (diagonal > 0).all():
        unitless = matrix / np.outer(np.sqrt(diagonal), np.sqrt(diagonal))
        if np.allclose(unitless, unitless.T) and np.linalg.eigvalsh(unitless)[0] > 1e-12:
            return matrix
    raise SettingError(
        f"{name} must be symmetric and positive definite, such as a diagonal of positive numbers."
    )
