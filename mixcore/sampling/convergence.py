"""Whether the chains agree, judged on curves, which do not depend on component labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixcore.mixture import Mixture
from mixcore.rows import is_continuous, numbers
from mixcore.sampling.evaluate import every_draw, gather, thinned
from mixcore.sampling.fit import Fit

RHAT_BAR = 1.01
ESS_BAR = 400

_CURVES = ("trend", "3% quantile", "median", "97% quantile")
_PROBS = np.array([0.03, 0.5, 0.97])
_PLACES = np.array([0.02, 0.15, 0.3, 0.5, 0.7, 0.85, 0.98])
_MOST_DRAWS = 5_000
_FEWEST_DRAWS = 8


@dataclass(frozen=True)
class Convergence:
    """The worst R-hat and least bulk ESS over the watched curves, and where each was."""

    rhat: float
    ess: float
    worst_rhat: str
    least_ess: str

    @property
    def converged(self) -> bool:
        return self.rhat <= RHAT_BAR and self.ess >= ESS_BAR


def watched_curves(fit: Fit) -> dict[str, np.ndarray]:
    """The trend and three quantiles at rows spread through the data, each as (chain, draw)."""
    probe, names = _probe_rows(fit)

    def curves(_: slice, mixture: Mixture) -> np.ndarray:
        return np.concatenate([mixture.mean()[:, None], mixture.quantiles(_PROBS)], axis=1)

    values = gather(fit.model, every_draw(fit.draws), probe, curves)
    return {
        f"{curve}{name}": values[i, j].reshape(fit.chains, fit.kept)
        for j, curve in enumerate(_CURVES)
        for i, name in enumerate(names)
    }


def assess(fit: Fit, *, first_failure: bool = False) -> Convergence:
    """With `first_failure`, one curve that fails is answer enough, and far quicker to find."""
    curves = watched_curves(thinned(fit, draws=_MOST_DRAWS))
    if first_failure:
        suspect = max(curves, key=lambda name: _disagreement(curves[name]))
        if not (verdict := _judge({suspect: curves[suspect]})).converged:
            return verdict
    return _judge(curves)


def _disagreement(values: np.ndarray) -> float:
    halves = np.concatenate([part.mean(axis=1) for part in np.array_split(values, 2, axis=1)])
    return float(halves.std() / values.std()) if np.ptp(values) else 0.0


def _judge(curves: dict[str, np.ndarray]) -> Convergence:
    rhat, ess = rhat_and_ess(np.stack(list(curves.values())))
    # A curve that never moves, such as a limit held at zero, has nothing to converge.
    if np.isnan(rhat).all():
        return Convergence(np.inf, 0.0, "curves", "curves")
    names = list(curves)
    worst, least = int(np.nanargmax(rhat)), int(np.nanargmin(ess))
    return Convergence(float(rhat[worst]), float(ess[least]), names[worst], names[least])


def rhat_and_ess(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat and bulk ESS of (quantity, chain, draw); NaN if undefined."""
    from arviz_stats.base import array_stats  # slow to import, and early curves do not need it

    count, chains, kept = values.shape
    rhat, ess = np.full((2, count), np.nan)
    moving = np.ptp(values, axis=(1, 2)) > 0
    if kept >= _FEWEST_DRAWS and moving.any():
        values = values[moving]
        if chains == 1:
            values = values[..., kept % 2 :].reshape(len(values), 2, -1)
        with np.errstate(divide="ignore", invalid="ignore"):
            rhat[moving] = array_stats.rhat(values, chain_axis=1, draw_axis=2)
            ess[moving] = array_stats.ess(values, chain_axis=1, draw_axis=2)
    return rhat, ess


def _probe_rows(fit: Fit) -> tuple[pd.DataFrame, list[str]]:
    """Rows at set ranks of the first continuous predictor, and one from each level of a factor."""
    table = fit.model.rows.table[list(fit.model.predictors)]
    continuous = [name for name in table if is_continuous(table[name])]
    factors = [name for name in table if name not in continuous]
    ranks = np.round(_PLACES * (len(table) - 1)).astype(int)
    picks = np.argpartition(numbers(table[continuous[0]]), ranks)[ranks] if continuous else ranks
    for name in factors:
        firsts = np.flatnonzero(~table[name].duplicated())[: len(_PLACES)]
        picks = np.concatenate([picks, firsts])
    probe = table.iloc[picks]
    labels = [_place(row, [*continuous[:1], *factors[:1]]) for _, row in probe.iterrows()]
    distinct = ~pd.Index(labels).duplicated()
    return probe[distinct], [label for label, new in zip(labels, distinct, strict=True) if new]


def _place(row: pd.Series, names: list[str]) -> str:
    shown = [f"{row[n]:.6g}" if isinstance(row[n], float) else str(row[n]) for n in names]
    parts = [f"{name} = {value}" for name, value in zip(names, shown, strict=True)]
    return f" at {', '.join(parts)}" if parts else ""
