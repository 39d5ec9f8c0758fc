"""Priors for the regression mixture."""

from dataclasses import dataclass
from typing import NamedTuple

from mixcore.settings import number_between

_HALF_T_FREEDOM = 3.0
# Flat to any table, and yet an empty component or a separating gate cannot overflow.
_FLAT_SD = 1e5


class Hyperparameters(NamedTuple):
    """A prior in the sampler's terms; see `Posterior`."""

    coefficient_sd: float
    gate_sd: float
    shape: float
    rate: float
    bend: float
    tail: float
    guarded: bool


@dataclass(frozen=True)
class WeakPrior:
    """The default: proper, weakly informative and free of units.

    Each design is made orthonormal, so that a coefficient is the change for one SD of a
    predictor. A component's coefficients are normal around a flat line at the mean of y, with
    SD `coefficient_scale` times that of y. Its sigma is half-t on 3 degrees of freedom, with
    scale `sigma_scale` times the SD of y. The gate's are normal around zero with SD `gate_scale`.
    """

    coefficient_scale: float = 2.5
    sigma_scale: float = 1.0
    gate_scale: float = 2.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, number_between(name, value, 1e-4, 1e4))

    def hyperparameters(self, spread: float, resolution: float) -> Hyperparameters:
        """`resolution` keeps sigma from zero, where tied values have an infinite likelihood."""
        return Hyperparameters(
            self.coefficient_scale,
            self.gate_scale,
            shape=_HALF_T_FREEDOM / 2,
            rate=(resolution / spread) ** 2 / 2,
            bend=_HALF_T_FREEDOM * self.sigma_scale**2,
            tail=(_HALF_T_FREEDOM + 1) / 2,
            guarded=False,
        )

    def describe(self) -> str:
        return (
            f"Weak prior: per SD of a predictor, coefficients have SD {self.coefficient_scale:g} "
            f"times that of the response, and the gate's {self.gate_scale:g}; each sigma is half-t "
            f"with scale {self.sigma_scale:g} times the response's SD."
        )


@dataclass(frozen=True)
class FlatPrior:
    """bmixlm's: flat coefficients, and Gamma(shape, rate) precisions in the data's own units."""

    shape: float = 0.01
    rate: float = 0.01

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", number_between("shape", self.shape, 1e-6, 1e6))
        object.__setattr__(self, "rate", number_between("rate", self.rate, 1e-30, 1e30))

    def hyperparameters(self, spread: float, resolution: float) -> Hyperparameters:
        rate = self.rate / spread**2
        return Hyperparameters(_FLAT_SD, _FLAT_SD, self.shape, rate, 0.0, 0.0, guarded=True)

    def describe(self) -> str:
        return (
            f"Flat prior on the coefficients; each precision is Gamma({self.shape:g}, "
            f"{self.rate:g}) in the response's own units."
        )
