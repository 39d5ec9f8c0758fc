"""The regression mixture's settings, and the model that they describe."""

from contextlib import suppress
from dataclasses import dataclass

import mixcore as mx
from app import smoothing
from app.settings import Setting, dict_of, list_of, number, one_of, text, whole
from app.sources import Source
from mixcore import limits
from mixcore.formulas import Formula, parse, quote

RUN = "regression"
GATE = "gate"

COUNT = Setting("regressions", 2, whole(1, limits.REGRESSION_COMPONENTS), per_table=True)
# By block: "comp1"... and "gate". What is left unset comes from `_starting_formulas`.
FORMULAS = Setting("formulas", {}, dict_of(text), per_table=True)
COMPLETE_IN = Setting("complete_in", [], list_of(text), per_table=True)

PRIOR = Setting("regression_prior", "weak", one_of("weak", "flat"))
COEFFICIENT_SCALE = Setting("coefficient_scale", mx.WeakPrior.coefficient_scale, number(0))
SIGMA_SCALE = Setting("sigma_scale", mx.WeakPrior.sigma_scale, number(0))
GATE_SCALE = Setting("gate_scale", mx.WeakPrior.gate_scale, number(0))
SHAPE = Setting("precision_shape", mx.FlatPrior.shape, number(0))
RATE = Setting("precision_rate", mx.FlatPrior.rate, number(0))

_EXAMPLES = {
    "vignette": {"comp1": "y ~ a + b + c", "comp2": "y ~ c + d + e", GATE: "~ f + g"},
    "tonedata": {GATE: "~ 1"},
}


@dataclass(frozen=True)
class Spec:
    """Everything that defines a regression mixture, cheap to make and compare."""

    source: Source
    formulas: tuple[str, ...]
    gate: str
    prior: mx.WeakPrior | mx.FlatPrior
    complete_in: tuple[str, ...]

    @property
    def columns(self) -> list[str]:
        """The columns that the readable formulas use as they stand, the response among them."""
        found = (read(self.source, text) for text in (*self.formulas, self.gate))
        return [c.name for f in found if f for c in f.every_column if not c.categorical]

    def build(self) -> mx.RegressionMixture:
        table = self.source.table
        table = table.dropna(subset=list(self.complete_in)) if self.complete_in else table
        return mx.RegressionMixture(self.formulas, table, gate=self.gate, prior=self.prior)


def spec(source: Source) -> Spec:
    """The model that the settings describe. Raises if the prior makes no sense."""
    written = formulas(source)
    gate = written.pop(GATE, "~ 1")
    complete_in = tuple(name for name in COMPLETE_IN.get() if name in source.table)
    return Spec(source, tuple(written.values()), gate, _prior(), complete_in)


def formulas(source: Source) -> dict[str, str]:
    """The text of each block in use. A component that is new starts as a copy of the last."""
    known = _starting_formulas(source) | FORMULAS.get()
    found: dict[str, str] = {}
    for k in range(1, COUNT.get() + 1):
        found[f"comp{k}"] = known.get(f"comp{k}", found.get(f"comp{k - 1}", ""))
    return found | ({GATE: known[GATE]} if len(found) > 1 else {})


def read(source: Source, formula: str) -> Formula | None:
    """None for a faulty formula, which is reported where the model is built."""
    with suppress(mx.MixcoreError):
        return parse(formula, list(source.table))
    return None


def adopt(model: mx.RegressionMixture | Spec, source: Source) -> Spec:
    """Move the controls to a model's formulas and prior, and return the spec they describe."""
    COUNT.set(len(model.formulas))
    FORMULAS.set({f"comp{k + 1}": f for k, f in enumerate(model.formulas)} | {GATE: model.gate})
    if isinstance(prior := model.prior or mx.WeakPrior(), mx.FlatPrior):
        values = {PRIOR: "flat", SHAPE: prior.shape, RATE: prior.rate}
    else:
        values = {
            PRIOR: "weak",
            COEFFICIENT_SCALE: prior.coefficient_scale,
            SIGMA_SCALE: prior.sigma_scale,
            GATE_SCALE: prior.gate_scale,
        }
    for setting, value in values.items():
        setting.set(value)
    return spec(source)


def _starting_formulas(source: Source) -> dict[str, str]:
    y, x = map(quote, smoothing.columns(source)[:2])
    return {"comp1": f"{y} ~ {x}", GATE: f"~ {x}"} | _EXAMPLES.get(source.example or "", {})


def _prior() -> mx.WeakPrior | mx.FlatPrior:
    if PRIOR.get() == "flat":
        return mx.FlatPrior(SHAPE.get(), RATE.get())
    return mx.WeakPrior(COEFFICIENT_SCALE.get(), SIGMA_SCALE.get(), GATE_SCALE.get())
