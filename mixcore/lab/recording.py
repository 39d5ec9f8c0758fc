"""The textbook Gibbs sampler, recorded sweep by sweep."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixcore import limits
from mixcore.errors import SettingError
from mixcore.lab.lines import drawn_trends
from mixcore.lab.prior import require_smoother
from mixcore.models.smoother.model import Smoother
from mixcore.models.smoother.priors import DirichletProcess, NormalWishart
from mixcore.sampling.fit import ChainState, Fit
from mixcore.settings import whole_number

_MOST_POINTS = 1_000


@dataclass(frozen=True, eq=False)
class Recording:
    """One chain, from its start. Draw s of `fit` is the state after s sweeps.

    `labels[s, i]` is the component, counted from 1, that sweep s gave to row i of `points`; at
    the start it is 0. `points` holds the fitted rows, or a thousand of them.
    """

    fit: Fit
    points: pd.DataFrame
    labels: np.ndarray
    warmup: int

    @property
    def trends(self) -> pd.DataFrame:
        """x, sweep, that sweep's trend as `value`, and the `average` of those since warm-up."""
        table = drawn_trends(self.fit)
        sweep = table["draw"] - 1
        totals = table["value"].where(sweep > self.warmup).groupby(table["x"]).cumsum()
        average = totals / (sweep - self.warmup)
        return table.assign(sweep=sweep, average=average)[["x", "sweep", "value", "average"]]


def record(model: Smoother, *, sweeps: int = 100, warmup: int = 20, seed: int = 1) -> Recording:
    """Run the first chain of `mixcore.sample(model, seed=seed)`, keeping every label."""
    _require_textbook(require_smoother(model))
    sweeps, warmup = whole_number("sweeps", sweeps), whole_number("warmup", warmup, least=0)
    limits.refuse_past(limits.RECORDED_SWEEPS, sweeps, "recorded sweeps", "Ask for fewer.")
    (stream,) = np.random.SeedSequence(whole_number("seed", seed, least=0)).spawn(1)
    rng, table = np.random.default_rng(stream), model.rows.table
    shown = np.linspace(0, len(table) - 1, min(len(table), _MOST_POINTS)).round().astype(int)
    state = model.start(rng)
    start = model.samplers[0].as_draw({name: values.copy() for name, values in state.items()})
    singles, labels = [start], np.zeros((sweeps + 1, len(shown)), np.uint8)
    for sweep in range(1, sweeps + 1):
        singles.append(model.advance(state, rng, np.ones(1, dtype=bool)))
        labels[sweep] = state["labels"][shown] + 1
    draws = {name: np.stack([one[name] for one in singles], axis=1) for name in start}
    chain = ChainState(state, dict(rng.bit_generator.state))
    # A fit counts draws from one, so a warm-up of -1 makes its first draw sweep zero.
    fit = Fit(model, draws, (chain,), seed, warmup=-1, thin=1, sweeps=sweeps)
    return Recording(fit, table.iloc[shown], labels, warmup)


def _require_textbook(model: Smoother) -> None:
    # The other samplers reorder rows or components, so a colour would not follow a cluster.
    if not isinstance(model.prior, NormalWishart) or isinstance(model.weights, DirichletProcess):
        raise SettingError(
            "Only the textbook sampler with finite weights can be recorded. Give the smoother "
            "prior=mixcore.NormalWishart.for_data(table[[y, x]]) and Dirichlet weights."
        )
    if len(model.predictors) > 1:
        raise SettingError("A recording shows one predictor. Leave out the others, and `by`.")
