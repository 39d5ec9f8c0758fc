"""The smoother's settings, and the model that they describe."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

import mixcore as mx
from app import state
from app.settings import Setting, dict_of, list_of, number, one_of, text, whole
from app.sources import Source
from mixcore import limits

Y = Setting("y", None, text, per_table=True)
X = Setting("x", None, text, per_table=True)
MORE_X = Setting("more_x", [], list_of(text), per_table=True)
LOGGED = Setting("log_x", [], list_of(text), per_table=True)
BY = Setting("by", None, text, per_table=True)
TRANSFORM = Setting("transform", "auto", one_of("auto", "none", "log", "power"), per_table=True)
POWER = Setting("power", 0.5, number(-3, 3))

PRIOR = Setting("prior", "adaptive", one_of("adaptive", "textbook"))
SMOOTHNESS = Setting("smoothness", 0.0, number(-1, 1))
COMPONENTS = Setting("components", None, whole(1, limits.SMOOTHER_COMPONENTS))
WEIGHTS = Setting("weights", "finite", one_of("finite", "process"))
CONCENTRATION = Setting("concentration", None, number(0))
# By column, in its units. What is left unset comes from `NormalWishart.for_data`.
MEAN = Setting("mean", {}, dict_of(number()), per_table=True)
MEAN_PRECISION = Setting("mean_precision", {}, dict_of(number(0)), per_table=True)
SCALE = Setting("scale", {}, dict_of(number(0)), per_table=True)
DF = Setting("df", None, number(0), per_table=True)

_last_learned: WeakKeyDictionary[Source, Any] = WeakKeyDictionary()


@dataclass(frozen=True)
class Spec:
    """Everything that defines a smoother. Unlike the model, it is cheap to make and compare."""

    source: Source
    y: str
    xs: tuple[str, ...]
    logged: tuple[str, ...]
    by: str | None
    transform: str | float
    components: int | None
    weights: mx.Dirichlet | mx.DirichletProcess | None
    prior: mx.AdaptivePrior | mx.NormalWishart

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.y, *self.xs, *([self.by] if self.by else [])]))

    def build(self) -> mx.Smoother:
        # What is learned from the data does not depend on the smoothness, and is slow to find.
        prior = None if isinstance(self.prior, mx.AdaptivePrior) else self.prior
        basis = vars(self) | {"source": None, "prior": prior}
        last_basis, learned = _last_learned.get(self.source, (None, {}))
        model = mx.Smoother(
            mx.smoother_formula(self.y, self.xs, logged=self.logged),
            self.source.table[self.columns],
            components=self.components,
            weights=self.weights,
            prior=self.prior,
            by=self.by,
            transform=self.transform,
            learned=learned if basis == last_basis else {},
        )
        _last_learned[self.source] = basis, model.learned
        return model


def spec(source: Source) -> Spec:
    """The smoother that the settings describe. Raises if they make no sense."""
    y, *xs = _distinct_columns(source)
    textbook = is_textbook()
    transform = POWER.get() if TRANSFORM.get() == "power" else TRANSFORM.get()
    return Spec(
        source,
        y,
        tuple(xs),
        logged=() if textbook else tuple(x for x in xs if x in LOGGED.get()),
        by=BY.get() if BY.get() in source.table and BY.get() not in (y, *xs) else None,
        transform="none" if textbook else transform,
        components=COMPONENTS.get() if WEIGHTS.get() == "finite" else None,
        weights=_weights(),
        prior=_textbook_prior(source) if textbook else mx.AdaptivePrior(SMOOTHNESS.get()),
    )


def columns(source: Source) -> list[str]:
    """The response and then the predictors."""
    y, x = (name if name in source.table else None for name in (Y.get(), X.get()))
    # A column that was not chosen steps aside for one that was.
    first_y, first_x = source.starting_columns
    y = (first_x if x == first_y else first_y) if y is None else y
    x = (first_y if y == first_x else first_x) if x is None else x
    return [y, x, *(name for name in MORE_X.get() if name in source.table and name not in (x, y))]


def is_textbook() -> bool:
    return PRIOR.get() == "textbook"


def textbook_start(source: Source) -> mx.NormalWishart:
    names = _distinct_columns(source)
    return state.remember(
        "textbook start", (source, names), lambda: mx.NormalWishart.for_data(source.table[names])
    )


def adopt(model: mx.Smoother, source: Source) -> Spec:
    """Move every control to a model's settings, and return the spec that they then describe."""
    formula = model.columns.formula
    transform = "log" if model.response in formula.logged else model.transform
    Y.set(model.response)
    X.set(formula.predictors[0])
    MORE_X.set(list(formula.predictors[1:]))
    LOGGED.set([name for name in formula.predictors if name in formula.logged])
    BY.set(model.by)
    TRANSFORM.set(transform if isinstance(transform, str) else "power")
    if not isinstance(transform, str):
        POWER.set(float(transform))
    adopt_prior(model)
    return spec(source)


def adopt_prior(model: mx.Smoother) -> None:
    """Move the sliders to a model's components, weights and prior."""
    COMPONENTS.set(model.components)
    WEIGHTS.set("process" if isinstance(model.weights, mx.DirichletProcess) else "finite")
    CONCENTRATION.set(model.weights and model.weights.concentration)
    if isinstance(prior := model.prior, mx.NormalWishart):
        names = [name for name in (model.response, *model.predictors) if name != model.by]
        PRIOR.set("textbook")
        MEAN.set(dict(zip(names, prior.mean, strict=True)))
        for setting, matrix in ((MEAN_PRECISION, prior.mean_precision), (SCALE, prior.scale)):
            setting.set(dict(zip(names, np.diag(matrix).tolist(), strict=True)))
        DF.set(prior.df)
    else:
        PRIOR.set("adaptive")
        SMOOTHNESS.set(prior.smoothness if prior else 0.0)


def _distinct_columns(source: Source) -> list[str]:
    names = columns(source)
    if names[0] == names[1]:
        raise mx.SettingError(f"'{names[0]}' is both y and x. Choose two different columns.")
    return names


def _weights() -> mx.Dirichlet | mx.DirichletProcess | None:
    concentration = CONCENTRATION.get()
    if WEIGHTS.get() == "process":
        return mx.DirichletProcess(concentration)
    return None if concentration is None else mx.Dirichlet(concentration)


def _textbook_prior(source: Source) -> mx.NormalWishart:
    names, start = columns(source), textbook_start(source)

    def by_column(setting: Setting, defaults: np.ndarray) -> list[float]:
        return [setting.get().get(name, value) for name, value in zip(names, defaults, strict=True)]

    return mx.NormalWishart(
        by_column(MEAN, start.mean),
        np.diag(by_column(MEAN_PRECISION, np.diag(start.mean_precision))),
        np.diag(by_column(SCALE, np.diag(start.scale))),
        start.df if DF.get() is None else DF.get(),
    )
