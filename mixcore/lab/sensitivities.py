"""How far the curves move when the prior is nudged, beside how uncertain they are anyway."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixcore.lab.lines import PROBS, curves
from mixcore.lab.prior import require_smoother
from mixcore.lab.trials import DRAWS, Effort, last, rounds, spread
from mixcore.lab.variation import Setting, changes, hyperparameters, label, short, vary
from mixcore.models.smoother.model import Smoother
from mixcore.models.smoother.priors import AdaptivePrior, DirichletProcess, NormalWishart

_SMOOTHNESS_STEP = 0.25


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The `curves` of a model, and of the same model under each of `settings` fitted so far."""

    model: Smoother
    settings: tuple[Setting, ...]
    level: float
    own: pd.DataFrame
    others: tuple[pd.DataFrame, ...]

    @property
    def done(self) -> float:
        return (1 + len(self.others)) / (1 + len(self.settings))

    @property
    def table(self) -> pd.DataFrame:
        """The model's own `curves`, with the `least` and `greatest` value under any prior.

        `shift` is the furthest that the curve moves, in half-widths of its credible band, and
        `moved_by` is the setting that moves it so.
        """
        values = np.array([table["value"] for table in (self.own, *self.others)])
        moves = np.abs(values - values[0])
        names = np.array(["", *map(label, self.settings)])
        return self.own.assign(
            least=values.min(axis=0),
            greatest=values.max(axis=0),
            shift=moves.max(axis=0) / ((self.own["upper"] - self.own["lower"]) / 2),
            moved_by=names[moves.argmax(axis=0)],
        )

    @property
    def verdict(self) -> str:
        table = self.table
        worst = table.loc[table["shift"].fillna(0).idxmax()]
        if not worst["moved_by"]:
            return "No curve moves: these settings make no difference to this model."
        place = short(worst["x"])
        largest = (
            f"The largest shift is {worst['shift']:.2f} half-widths of the band, for the "
            f"{worst['curve']} at {self.model.predictors[0]} = {place}, with {worst['moved_by']}."
        )
        if worst["shift"] <= 1:
            return f"No curve moves by more than its own uncertainty. {largest}"
        share = (table["shift"] > 1).mean()
        return (
            f"The prior matters: over {max(share, 0.01):.0%} of their length, the curves move by "
            f"more than their own uncertainty. {largest}"
        )


def reasonable_priors(model: Smoother) -> list[Setting]:
    """A step each way in the hyperparameters, one at a time: choices as easy to defend."""
    prior = require_smoother(model).prior or AdaptivePrior()
    if isinstance(prior, NormalWishart):
        steps = {"scale_factor": [0.5, 2.0], "mean_precision_factor": [0.25, 4.0]}
    else:
        either_way = (prior.smoothness - _SMOOTHNESS_STEP, prior.smoothness + _SMOOTHNESS_STEP)
        steps = {"smoothness": [value for value in either_way if abs(value) <= 1]}
    middle = model.weight_prior.concentration or 1.0
    # A process needs more sticks the higher its concentration, so it takes smaller steps.
    step = 2 if isinstance(model.weights, DirichletProcess) else 4
    steps["concentration"] = [middle / step, middle * step]
    return [{name: value} for name in hyperparameters(model) for value in steps.get(name, ())]


def sensitivity(
    model: Smoother,
    settings: Sequence[Setting] | None = None,
    *,
    probs: Sequence[float] = PROBS,
    level: float = 0.9,
    draws: int = DRAWS,
    seed: int = 1,
) -> Sensitivity:
    """Fit the model, and again under each setting: by default, its `reasonable_priors`."""
    return last(run_sensitivity(model, settings, probs=probs, level=level, draws=draws, seed=seed))


def run_sensitivity(
    model: Smoother,
    settings: Sequence[Setting] | None = None,
    *,
    probs: Sequence[float] = PROBS,
    level: float = 0.9,
    draws: int = DRAWS,
    seed: int = 1,
) -> Iterator[Sensitivity]:
    """`sensitivity`, a few fits at a time. Stop iterating to stop the work."""
    effort, chosen = Effort(draws, seed), tuple(settings or reasonable_priors(model))
    for setting in chosen:
        changes(model, setting)
    tables: list[pd.DataFrame] = []
    for batch in rounds([{}, *chosen]):
        tables += spread(_curves, [(model, setting, effort, probs, level) for setting in batch])
        if len(tables) > 1:
            yield Sensitivity(model, chosen, level, tables[0], tuple(tables[1:]))


def _curves(
    model: Smoother, setting: Setting, effort: Effort, probs: Sequence[float], level: float
) -> pd.DataFrame:
    return curves(effort.fit(vary(model, **setting)), probs=probs, level=level)
