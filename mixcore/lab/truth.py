"""A fit against the truth of the scenario that made its table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixcore.errors import SettingError
from mixcore.lab.lines import PROBS, TREND, curve_name, curves, drawn_trends
from mixcore.lab.scenarios import Scenario
from mixcore.models.base import Model
from mixcore.sampling.convergence import rhat_and_ess
from mixcore.sampling.fit import Fit


@dataclass(frozen=True, eq=False)
class Errors:
    """`table` is that of `curves`, with the `truth`, the `error` and whether the band `covers`."""

    model: Model
    level: float
    table: pd.DataFrame

    @property
    def accuracy(self) -> pd.DataFrame:
        """Each curve's root mean square `error`, and its band's `coverage` and mean `width`.

        `coverage` is the share of x at which the band holds the truth. Errors at neighbouring x
        go together, so on one table it can be far from `level` even when the bands are right.
        """
        parts = {
            "error": self.table["error"] ** 2,
            "coverage": self.table["covers"],
            "width": self.table["upper"] - self.table["lower"],
        }
        means = pd.DataFrame(parts).groupby(self.table["curve"], sort=False).mean()
        return means.assign(error=np.sqrt(means["error"])).reset_index()


def require_truth(model: Model, truth: Scenario) -> None:
    if not isinstance(truth, Scenario):
        raise SettingError(f"truth must be a mixcore.lab.Scenario, not {type(truth).__name__}.")
    if (model.response, *model.predictors) != ("y", "x"):
        raise SettingError("A scenario's truth is about y given x, so fit 'y ~ x' to its table.")


def against_truth(
    fit: Fit, truth: Scenario, *, probs: Sequence[float] = PROBS, level: float = 0.9
) -> Errors:
    """Set a fit's trend and quantiles beside those of the scenario that made its table."""
    require_truth(fit.model, truth)
    table = curves(fit, probs=probs, level=level)
    x = table["x"][table["curve"] == TREND]
    known = {TREND: truth.trend(x)} | {curve_name(p): truth.quantiles(x, [p])[:, 0] for p in probs}
    table["truth"] = np.concatenate(list(known.values()))
    table["error"] = table["value"] - table["truth"]
    table["covers"] = table["truth"].between(table["lower"], table["upper"])
    return Errors(fit.model, level, table)


def trend_error(fit: Fit, truth: Scenario) -> tuple[float, float]:
    """The trend's root mean square error, and its Monte Carlo error by the delta method."""
    trends = drawn_trends(fit).pivot(index="x", columns="draw", values="value")
    gaps = trends.to_numpy() - truth.trend(trends.index)[:, None]
    mean_gap = gaps.mean(axis=1)
    error = np.sqrt(np.mean(mean_gap**2))
    influence = mean_gap @ gaps / (len(gaps) * error)
    _, (ess,) = rhat_and_ess(influence.reshape(1, fit.chains, fit.kept))
    return float(error), float(influence.std() / np.sqrt(ess))
