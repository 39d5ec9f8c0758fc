"""The record of a run."""

from dataclasses import dataclass
from typing import Any

from mixcore.errors import SettingError
from mixcore.models.base import Arrays, Model


@dataclass(frozen=True, eq=False)
class ChainState:
    """All that a chain needs to carry on, its generator included."""

    arrays: Arrays
    generator: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Posterior draws, as named arrays shaped (chain, draw, ...), and how they were made.

    Draw j, counting from one, is the state after sweep `warmup + j * thin`. Each chain has run
    `sweeps` sweeps.
    """

    model: Model
    draws: Arrays
    states: tuple[ChainState, ...]
    seed: int
    warmup: int
    thin: int
    sweeps: int

    @property
    def chains(self) -> int:
        return len(self.states)

    @property
    def kept(self) -> int:
        """Draws per chain."""
        return next(iter(self.draws.values())).shape[1]

    def __repr__(self) -> str:
        run = (
            f"{self.chains} chains of {self.kept:,} draws "
            f"(warm-up {self.warmup:,}, thin {self.thin}, seed {self.seed})."
        )
        return "\n".join([f"Fit: {run}", *self.model.describe()])


def require_fit(fit: Fit) -> Fit:
    if not isinstance(fit, Fit):
        raise SettingError(
            f"A Fit is needed, not a {type(fit).__name__}. Use mixcore.sample first."
        )
    return fit
