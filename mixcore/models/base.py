"""What the runner and the analyses ask of a model."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from mixcore.errors import SettingError
from mixcore.mixture import Mixture
from mixcore.rows import Rows, listed

Arrays = Mapping[str, np.ndarray]
Parameters = dict[tuple[str, str], np.ndarray]


class Model(Protocol):
    """A frozen dataclass whose fields are its settings and its `data`."""

    @property
    def data(self) -> pd.DataFrame:
        """The table as it was given."""

    @property
    def rows(self) -> Rows:
        """The rows that are fitted, in the table's order, and those left out."""

    @property
    def response(self) -> str: ...

    @property
    def predictors(self) -> tuple[str, ...]:
        """Every column that the conditional mixture depends on."""

    @property
    def by(self) -> str | None:
        """The predictor, if any, whose levels each get curves of their own."""

    def replace(self, **changes: Any) -> Self:
        """The same model with some settings, or the data, changed."""

    def describe(self) -> list[str]:
        """The model, its priors and whatever was chosen from the data, in sentences."""

    def caveats(self) -> list[str]:
        """Anything about the rows that a reader of the results should be warned of."""

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """A chain's first state; different generators give dispersed starts."""

    def resume(self, other: "Model", state: Arrays) -> dict[str, np.ndarray] | None:
        """A first state carried over from a chain of another model, if that makes sense."""

    def advance(
        self, state: dict[str, np.ndarray], rng: np.random.Generator, keep: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Run one sweep per entry of `keep`, updating `state` in place.

        Returns the draws of the sweeps marked true, shaped (draw, ...). The state and the
        generator must hold everything, so that the way sweeps are split changes nothing.
        """

    def conditional(self, draws: Arrays) -> Callable[[pd.DataFrame], Mixture]:
        """Given draws shaped (draw, ...), the map from complete rows to their mixture.

        The map is called on block after block, so work that depends on the draws alone
        belongs outside it.
        """

    def relabel(self, draws: Arrays) -> tuple[Arrays, list[str]]:
        """Draws shaped (chain, draw, ...) with labels made to agree, and any caveats."""

    def parameters(self, draws: Arrays) -> Parameters:
        """What a summary reports of relabelled draws: (block, term) to (chain, draw)."""


def replaced(model: Any, changes: Mapping[str, Any]) -> Any:
    """A copy of a model with `changes`, which must name its settings."""
    settings = [setting.name for setting in dataclasses.fields(model)]
    if unknown := changes.keys() - settings:
        raise SettingError(f"{listed(unknown)} cannot be set. Choose from {listed(settings)}.")
    return dataclasses.replace(model, **changes)
