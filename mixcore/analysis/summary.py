"""Parameters, traces and the verdict on convergence."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from mixcore.analysis.places import grid
from mixcore.errors import SettingError
from mixcore.models.base import Parameters
from mixcore.sampling.convergence import ESS_BAR, RHAT_BAR, assess, rhat_and_ess, watched_curves
from mixcore.sampling.evaluate import every_draw
from mixcore.sampling.fit import Fit, require_fit


@dataclass(frozen=True)
class Diagnosis:
    """The worst R-hat and least ESS over the curves; `messages` begins with the verdict."""

    rhat: float
    ess: float
    converged: bool
    messages: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.messages)


def summary(fit: Fit) -> pd.DataFrame:
    """Each parameter's posterior mean, SD, quantiles, ESS and R-hat."""
    parameters = _parameters(fit)
    values = np.array(list(parameters.values()), dtype=float)
    pooled = values.reshape(len(values), -1)
    rhat, ess = rhat_and_ess(values)
    low, median, high = np.quantile(pooled, [0.025, 0.5, 0.975], axis=1)
    table = pd.DataFrame(list(parameters), columns=["block", "term"])
    return table.assign(
        mean=pooled.mean(axis=1),
        sd=pooled.std(axis=1, ddof=min(1, pooled.shape[1] - 1)),
        **{"q2.5": low, "q50": median, "q97.5": high},
        ess=ess,
        rhat=rhat,
    )


def traces(
    fit: Fit, *, of: Literal["curves", "parameters", "components"] = "curves"
) -> pd.DataFrame:
    """Draws in a long table: block, term, chain, sweep and value.

    "curves" and "parameters" do not depend on labels. "components" gives each component's
    weight, mean and SD at the middle of the data, as the sampler labelled them.
    """
    sources = {"curves": _curves, "parameters": _parameters, "components": _components}
    if of not in sources:
        raise SettingError(f"of must be 'curves', 'parameters' or 'components', not {of!r}.")
    series = sources[of](fit)
    per_series = fit.chains * fit.kept
    blocks, terms = (
        np.repeat(np.array(part, object), per_series) for part in zip(*series, strict=True)
    )
    sweeps = fit.warmup + fit.thin * np.arange(1, fit.kept + 1)
    return pd.DataFrame(
        {
            "block": blocks,
            "term": terms,
            "chain": np.tile(np.repeat(np.arange(1, fit.chains + 1), fit.kept), len(series)),
            "sweep": np.tile(sweeps, fit.chains * len(series)),
            "value": np.array(list(series.values()), dtype=float).ravel(),
        }
    )


def diagnose(fit: Fit) -> Diagnosis:
    """Whether the curves have converged, and anything else that a reader should be told."""
    found = assess(fit)
    figures = f"R-hat is at most {found.rhat:.3f} and ESS at least {found.ess:,.0f}"
    if found.converged:
        verdict = f"Converged: over the trend and quantile curves, {figures}."
    elif any(np.isnan(values).any() for values in fit.draws.values()):
        verdict = "The sampler broke down: some draws are not numbers. Try a simpler model."
    elif found.ess == 0:
        verdict = "Too few draws to judge convergence. Draw more."
    elif found.rhat > RHAT_BAR:
        verdict = (
            f"Not converged: the chains disagree about the {found.worst_rhat} (R-hat "
            f"{found.rhat:.3f}; at most {RHAT_BAR} is wanted). Draw more; if they still disagree, "
            "the data support rival solutions, which the traces will show."
        )
    else:
        verdict = (
            f"Not converged: the chains agree, but hold only {found.ess:,.0f} effective draws of "
            f"the {found.least_ess} (at least {ESS_BAR} are wanted). Draw more."
        )
    messages = [verdict, *fit.model.relabel(fit.draws)[1], *fit.model.caveats()]
    if fit.chains == 1:
        messages.append("With one chain, R-hat compares its quarters and can miss a poor mode.")
    if left_out := len(fit.model.rows.left_out):
        messages.append(
            f"{left_out:,} of {len(fit.model.data):,} rows were left out for missing values."
        )
    return Diagnosis(found.rhat, found.ess, found.converged, tuple(messages))


def _curves(fit: Fit) -> Parameters:
    return {("curves", name): values for name, values in watched_curves(fit).items()}


def _parameters(fit: Fit) -> Parameters:
    return require_fit(fit).model.parameters(fit.model.relabel(fit.draws)[0])


def _components(fit: Fit) -> Parameters:
    middle = grid(fit, points=3).head(2).tail(1)
    mixture = fit.model.conditional(every_draw(fit.draws))(middle)
    parts = {"weight": mixture.weights[0], "mean": mixture.means[0], "sd": mixture.sds[0]}
    return {
        (f"comp{k + 1}", term): values[k].reshape(fit.chains, fit.kept)
        for k in range(mixture.weights.shape[1])
        for term, values in parts.items()
    }
