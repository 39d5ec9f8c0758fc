"""The regression mixture, as the runner and the analyses see it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import linalg, special

from mixcore import limits
from mixcore.errors import DataError, FormulaError, SettingError
from mixcore.mixture import Mixture
from mixcore.models.base import Arrays, Model, Parameters, replaced
from mixcore.models.regression.caveats import caveats, disagreement
from mixcore.models.regression.draws import coefficients, conditional, relabelled
from mixcore.models.regression.layout import Layout, lay_out
from mixcore.models.regression.modes import design_of, distances, find_modes, height_at
from mixcore.models.regression.posterior import Posterior
from mixcore.models.regression.priors import FlatPrior, WeakPrior
from mixcore.models.regression.sweep import Modes, in_units, run_sweeps
from mixcore.numerics.blas import one_blas_thread
from mixcore.rows import Rows, complete_rows, listed

_OVERDISPERSION = 1.5


@dataclass(frozen=True, eq=False)
class RegressionMixture:
    """y follows one of several linear regressions, chosen by a probit gate.

    There is one formula per component. With two, Φ(gate) is the probability of the second. With
    more, a row stops at component k unless stick k of the gate passes it on. With one, the gate
    is ignored. `prior` is a `WeakPrior` unless given.
    """

    formulas: Sequence[str]
    data: pd.DataFrame = field(repr=False)
    _: KW_ONLY
    gate: str = "~ 1"
    prior: WeakPrior | FlatPrior | None = None

    def __post_init__(self) -> None:
        formulas = [self.formulas] if isinstance(self.formulas, str) else self.formulas
        if not isinstance(formulas, Sequence) or not formulas:
            raise FormulaError("Give a list with one formula per component, as in ['y ~ x'] * 2.")
        limits.refuse_past(limits.REGRESSION_COMPONENTS, len(formulas), "components", "Use fewer.")
        if not isinstance(self.prior, WeakPrior | FlatPrior | None):
            raise SettingError(f"prior must be a WeakPrior or a FlatPrior, not {self.prior!r}.")
        object.__setattr__(self, "formulas", tuple(formulas))
        self.layout  # noqa: B018 (building it checks the formulas against the data)
        # The caller's later edits to the table must not reach a fit.
        object.__setattr__(self, "data", self.data.copy(deep=False))

    @cached_property
    @one_blas_thread()
    def layout(self) -> Layout:
        return lay_out(self.formulas, self.gate, self.data)

    @property
    def rows(self) -> Rows:
        return self.layout.rows

    @property
    def response(self) -> str:
        return self.layout.response

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(self.rows.table.columns[1:])

    @property
    def by(self) -> None:
        return None

    def replace(self, **changes: Any) -> Self:
        return replaced(self, changes)

    def design_matrix(self, block: str, data: pd.DataFrame | None = None) -> pd.DataFrame:
        """The design of "comp1", "gate" and so on, on the fitted rows or on complete new ones."""
        if block not in self.layout.blocks:
            raise SettingError(f"No block is called {block!r}. Use {listed(self.layout.blocks)}.")
        design = self.layout.blocks[block].design
        names = [column.name for column in design.formula.columns]
        rows = self.rows if data is None else complete_rows(data, names, least=1)
        if data is not None and len(rows.left_out):
            raise DataError(f"Rows {listed(rows.left_out.index)} have gaps. Fill or remove them.")
        return pd.DataFrame(design.columns(rows.table).T, rows.table.index, design.names)

    def describe(self) -> list[str]:
        count, rows = len(self.formulas), f"fitted to {len(self.rows):,} rows"
        lines = [f"A linear regression, {self.formulas[0]}, {rows}."]
        if count > 1:
            role = "the second component" if count == 2 else "passing each component in turn"
            lines = [
                f"A mixture of {count} linear regressions, {rows}.",
                *(f"Component {k + 1}: {formula}" for k, formula in enumerate(self.formulas)),
                f"Gate, for the probability of {role}: {self.gate}",
            ]
        designs = (block.design for block in self.layout.blocks.values())
        firsts = {levels.name: levels[0] for design in designs for levels in design.levels.values()}
        lines += [f"'{name}' is a factor whose first level is '{v}'." for name, v in firsts.items()]
        return [*lines, self._prior.describe()]

    def caveats(self) -> list[str]:
        """None before sampling: all of this model's come from the draws, through `relabel`."""
        return []

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        modes = self._modes
        m = rng.choice(len(modes.shares), p=modes.shares)
        normals = _OVERDISPERSION * rng.standard_normal(modes.centres.shape[1])
        return self._state(modes.centres[m] + linalg.solve_triangular(modes.factors[m].T, normals))

    def resume(self, other: Model, state: Arrays) -> dict[str, np.ndarray] | None:
        """Project the other chain's lines on these designs, unless that lands far from a mode."""
        if not isinstance(other, RegressionMixture) or len(other.formulas) != len(self.formulas):
            return None
        if not np.array_equal(other.layout.y, self.layout.y):
            return None
        old, new = other._posterior, self._posterior
        *parts, log_sds = np.split(state["theta"], old.edges[1:])
        lines = (part @ design_of(old, b) for b, part in enumerate(parts))
        projected = [design_of(new, b) @ line / len(line) for b, line in enumerate(lines)]
        theta = np.concatenate([*projected, log_sds])
        if distances(self._modes, theta[None]).min() > special.chdtri(theta.size, 1e-6):
            return None
        return self._state(theta)

    def advance(
        self, state: dict[str, np.ndarray], rng: np.random.Generator, keep: np.ndarray
    ) -> dict[str, np.ndarray]:
        modes, post = Modes(*(state[name] for name in Modes._fields)), self._posterior
        thetas = np.empty((int(keep.sum()), state["theta"].size))
        theta, height, tally = state["theta"], state["height"], state["tally"]
        height[0] = run_sweeps(post, modes, theta, height[0], tally, keep, thetas, rng)
        *parts, sigmas = np.split(in_units(thetas, *self._units), post.edges[1:], axis=1)
        draws = {f"comp{k + 1}": part for k, part in enumerate(parts[: post.components])}
        if post.components > 1:
            draws["gate"] = np.stack(parts[post.components :], axis=1)
        solution = distances(modes, thetas).argmin(axis=0).astype(np.int8)
        return {**draws, "sigma": sigmas, "solution": solution}

    def conditional(self, draws: Arrays) -> Callable[[pd.DataFrame], Mixture]:
        return conditional(self.layout, draws)

    def relabel(self, draws: Arrays) -> tuple[Arrays, list[str]]:
        flat = {name: np.concatenate(values) for name, values in draws.items()}
        agreed, doubtful = relabelled(self.layout, flat)
        by_chain = {name: values.reshape(draws[name].shape) for name, values in agreed.items()}
        found = caveats(self.layout, self._prior, agreed, doubtful)
        return by_chain, [*found, *disagreement(self.parameters(by_chain))]

    def parameters(self, draws: Arrays) -> Parameters:
        found = {}
        for k, (name, values) in enumerate(coefficients(self.layout, draws).items()):
            for j, term in enumerate(self.layout.blocks[name].design.names):
                found[name, term] = values[..., j]
            if k < len(self.formulas):
                found[name, "sigma"] = draws["sigma"][..., k]
        return found

    def __getstate__(self) -> dict[str, Any]:
        # The designs are the bulk of a large model, and quick to make again.
        return {name: value for name, value in vars(self).items() if name != "_posterior"}

    def _state(self, theta: np.ndarray) -> dict[str, np.ndarray]:
        height, tally = np.array([height_at(self._posterior, theta)]), np.array([0.0, 0.0, 1.0])
        return {"theta": theta, "height": height, "tally": tally, **self._modes._asdict()}

    @property
    def _prior(self) -> WeakPrior | FlatPrior:
        return self.prior or WeakPrior()

    @cached_property
    @one_blas_thread()
    def _posterior(self) -> Posterior:
        return self.layout.posterior(self._prior)

    @cached_property
    def _units(self) -> tuple[np.ndarray, float]:
        return self.layout.units, float(self.layout.y.std())

    @cached_property
    def _modes(self) -> Modes:
        return find_modes(self._posterior, self.layout.kinds)
