"""The smoother as users specify it: a formula, a table and priors."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.errors import SettingError
from mixcore.mixture import Mixture
from mixcore.models.base import Arrays, Model, Parameters, replaced
from mixcore.models.smoother import description, recorded, samplers
from mixcore.models.smoother.adaptive import AdaptiveSampler
from mixcore.models.smoother.columns import Columns
from mixcore.models.smoother.formula import parse
from mixcore.models.smoother.priors import AdaptivePrior, Dirichlet, DirichletProcess, NormalWishart
from mixcore.models.smoother.samplers import Group, Sampler
from mixcore.models.smoother.textbook import TextbookSampler
from mixcore.models.smoother.weights import WeightPrior
from mixcore.numerics.streams import new_stream, stored_generator
from mixcore.rows import Rows, listed, positive_numbers
from mixcore.scales import BoxCox, Identity, Scale
from mixcore.settings import number_between, whole_number


@dataclass(frozen=True, eq=False)
class Smoother:
    """A scatter-plot smoother made from a joint normal mixture.

    `formula` names the response and the predictors, any of them inside log(). `components` is
    the most that may be used; one gives a straight line. `by` names a column whose levels are
    smoothed separately. `transform` is "auto", "none", "log" or a Box-Cox power, and "auto"
    leaves the textbook prior and a single component untransformed.

    `learned` holds what was taken from the data. It is filled in for you, and saved with a fit.
    """

    formula: str
    data: pd.DataFrame = field(repr=False)
    _: KW_ONLY
    components: int | None = None
    weights: Dirichlet | DirichletProcess | None = None
    prior: AdaptivePrior | NormalWishart | None = None
    by: str | None = None
    transform: str | float = "auto"
    learned: Arrays = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        columns = self.columns
        # The caller's later edits to the table must not reach a fit.
        object.__setattr__(self, "data", self.data.copy(deep=False))
        if self.components is not None:
            object.__setattr__(self, "components", whole_number("components", self.components))
        if not isinstance(self.weights, Dirichlet | DirichletProcess | None):
            raise SettingError("weights must be a mixcore.Dirichlet or a mixcore.DirichletProcess.")
        if not isinstance(self.prior, AdaptivePrior | NormalWishart | None):
            raise SettingError("prior must be a mixcore.AdaptivePrior or a mixcore.NormalWishart.")
        names = [self.response, *columns.formula.predictors]
        if isinstance(self.prior, NormalWishart) and len(self.prior.mean) != len(names):
            raise SettingError(
                f"The prior's mean has {len(self.prior.mean)} entries, but the formula has "
                f"{len(names)} columns. Give one each for {listed(names)}, in that order."
            )
        remedy = "Ask for fewer, or lower the Dirichlet process's concentration."
        limits.refuse_past(limits.SMOOTHER_COMPONENTS, self.component_count, "components", remedy)
        if not self.learned:
            object.__setattr__(self, "learned", self._learn())

    @cached_property
    def columns(self) -> Columns:
        return Columns.of(parse(self.formula), self.data, self.by)

    @property
    def rows(self) -> Rows:
        return self.columns.rows

    @property
    def response(self) -> str:
        return self.columns.formula.response

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.columns.formula.predictors + (() if self.by is None else (self.by,))

    @property
    def weight_prior(self) -> Dirichlet | DirichletProcess:
        return self.weights or Dirichlet(2.0)

    @property
    def component_count(self) -> int:
        if isinstance(self.weights, DirichletProcess) and self.components != 1:
            return max(self.components or 0, self.weights.truncation)
        roomy = isinstance(self.prior, NormalWishart) or len(self.columns.formula.predictors) > 1
        return self.components or (20 if roomy else 10)

    @cached_property
    def scale(self) -> Scale:
        return samplers.scale_from(self.learned)

    @cached_property
    def samplers(self) -> list[Sampler]:
        """One for each group."""
        weights, count = WeightPrior.of(self.weight_prior), self.component_count
        if not self._adapts:
            given = self.prior if isinstance(self.prior, NormalWishart) else None
            groups = [(x, self.scale.forward(y)) for x, y in self.columns.groups]
            return [
                TextbookSampler(x, y, count, weights, given or samplers.vague_prior(x, y))
                for x, y in groups
            ]
        smoothness = self.prior.smoothness if isinstance(self.prior, AdaptivePrior) else 0.0
        return [
            AdaptiveSampler(
                group.x,
                self.scale.forward(group.y),
                group.scores,
                samplers.layout_from(self.learned, i),
                count,
                weights,
                smoothness,
            )
            for i, group in enumerate(self._prepared)
        ]

    def replace(self, **changes: Any) -> Self:
        return replaced(self, changes | {"learned": {}})

    def describe(self) -> list[str]:
        count = self.component_count
        lowest = min(y.min() for _, y in self.columns.groups)
        sentences = [
            *self.columns.describe(),
            description.of_weights(self.weight_prior, count),
            description.of_prior(self.prior or AdaptivePrior(), count),
            description.of_scale(self.scale, self.response, lowest),
        ]
        step = max(recorded.rounding_step(y) for _, y in self.columns.groups)
        if self._adapts and step:
            sentences.append(f"'{self.response}' is taken as rounded to the nearest {step:.3g}.")
        return sentences + self.caveats()

    def caveats(self) -> list[str]:
        table, names = self.rows.table, [self.response, *self.columns.formula.predictors]
        codes, flagged = self.columns.codes(table), np.zeros((len(table), len(names)), dtype=bool)
        for code, (x, y) in enumerate(self.columns.groups):
            flagged[codes == code] = np.column_stack([recorded.wild(v) for v in (y, *x.T)])
        return [
            description.of_wild_values(table[name][wild], tamed=self._adapts)
            for name, wild in zip(names, flagged.T, strict=True)
            if wild.any()
        ]

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        states = [sampler.start(rng) for sampler in self.samplers]
        if self.by is not None:
            states = [state | {"stream": new_stream(rng)} for state in states]
        return self._joined(states)

    def resume(self, other: Model, state: Arrays) -> None:
        """Never: warm-up is cheap here, and a fresh start keeps the chains dispersed."""

    def advance(
        self, state: dict[str, np.ndarray], rng: np.random.Generator, keep: np.ndarray
    ) -> dict[str, np.ndarray]:
        if self.by is None:
            return self.samplers[0].advance(state, rng, keep)
        # With one shared stream, the split into chunks would change what each group draws.
        kept = []
        for sampler, part in zip(self.samplers, self.split(state), strict=True):
            with stored_generator(part["stream"]) as stream:
                kept.append(sampler.advance(part, stream, keep))
        return self._joined(kept)

    def draw_prior(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """One draw from the prior, shaped (1, ...) like the draws of `advance`."""
        return self._joined([s.as_draw(s.draw_prior(rng)) for s in self.samplers])

    def conditional(self, draws: Arrays) -> Callable[[pd.DataFrame], Mixture]:
        maps = [
            s.conditional(part) for s, part in zip(self.samplers, self.split(draws), strict=True)
        ]
        shape = self.component_count, len(next(iter(draws.values())))

        def mixture_at(table: pd.DataFrame) -> Mixture:
            x = self.columns.matrix(table)
            if self.by is None:
                return Mixture(*maps[0](x), self.scale)
            codes, parts = self.columns.codes(table), np.empty((3, len(x), *shape))
            for code in np.unique(codes):
                parts[:, codes == code] = maps[code](x[codes == code])
            return Mixture(parts[0], parts[1], parts[2], self.scale)

        return mixture_at

    def relabel(self, draws: Arrays) -> tuple[Arrays, list[str]]:
        """Unchanged: the components are a means to the curves, and none is summarised."""
        return draws, []

    def parameters(self, draws: Arrays) -> Parameters:
        parameters = {}
        for suffix, part in zip(self.columns.suffixes, self.split(draws), strict=True):
            block = f"mixture{suffix}"
            parameters[block, "occupied components"] = part["occupied"]
            parameters[block, "largest weight"] = part["weights"].max(axis=-1)
            if WeightPrior.of(self.weight_prior).learned:
                parameters[block, "concentration"] = part["concentration"]
        return parameters

    def split(self, arrays: Arrays) -> list[dict[str, np.ndarray]]:
        """Each group's share of a state or of draws."""
        return [
            {
                name.removesuffix(suffix): values
                for name, values in arrays.items()
                if name.removesuffix(suffix).isidentifier()
            }
            for suffix in self.columns.suffixes
        ]

    def _joined(self, parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        pairs = zip(self.columns.suffixes, parts, strict=True)
        return {name + suffix: values for suffix, part in pairs for name, values in part.items()}

    @property
    def _adapts(self) -> bool:
        return not isinstance(self.prior, NormalWishart) and self.components != 1

    @cached_property
    def _prepared(self) -> list[Group]:
        return [samplers.prepare(x, y) for x, y in self.columns.groups]

    def _learn(self) -> dict[str, np.ndarray]:
        scale = self._chosen_scale()
        if self._adapts:
            return samplers.learn(self._prepared, scale)
        return samplers.scale_arrays(scale or Identity())

    def _chosen_scale(self) -> Scale | None:
        transform = self.transform
        if self.response in self.columns.formula.logged:
            if transform not in ("auto", "log", 0):
                raise SettingError("The formula takes the response's log, so leave out transform.")
            transform = "log"
        if transform in ("auto", "none"):
            return Identity() if transform == "none" else None
        name = "transform, unless 'auto', 'none' or 'log',"
        power = 0.0 if transform == "log" else number_between(name, transform, -3, 3)
        y = positive_numbers(self.rows.table[self.response])
        # The textbook prior is stated on the plain log or Box-Cox scale.
        unit = 1.0 if isinstance(self.prior, NormalWishart) else float(np.median(y))
        return BoxCox(power, unit, 10 * float(y.max()))
